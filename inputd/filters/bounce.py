"""Hide the swings of a released stick."""

from inputd.filters.shape import CENTER, Point, length

MS = 1_000_000
JUMP = 1.05


class Unfiltered:
    """`bounce = "off"`, and what the other two rules offer."""

    def __init__(self, position: Point) -> None:
        self.shown = position
        self.deadline_ns: int | None = None  # when `expire` is due, if the stick stays still

    def move(self, time_ns: int, position: Point) -> None:
        self.shown = position

    def expire(self) -> None:
        """The deadline has come."""

    def end_tick(self) -> bool:
        """Whether the next tick may show something else although the stick stays still."""
        return False


class Jump(Unfiltered):
    """An axis reads 0 while it is more than JUMP from where it ended the tick before."""

    def __init__(self, position: Point) -> None:
        super().__init__(position)
        self._position = self._before = position

    def move(self, time_ns: int, position: Point) -> None:
        self._position = position
        self._judge()

    def end_tick(self) -> bool:
        self._judge()
        self._before = self._position
        return self.shown != self._position

    def _judge(self) -> None:
        (x, y), (x_before, y_before) = self._position, self._before
        self.shown = (
            0.0 if abs(x - x_before) > JUMP else x,
            0.0 if abs(y - y_before) > JUMP else y,
        )


class Gate(Unfiltered):
    """After a fast fall from the rim, the stick reads 0 until it proves to be held."""

    def __init__(self, position: Point) -> None:
        super().__init__(position)
        self._position = position
        self._armed_ns = -1

    def move(self, time_ns: int, position: Point) -> None:
        before, self._position = self._position, position
        if length(before) >= 0.5 and before[0] * position[0] + before[1] * position[1] < 0:
            self._armed_ns = time_ns + 40 * MS
        if time_ns < self._armed_ns and 0.2 < length(position) < 0.8:
            self.shown = CENTER
            self.deadline_ns = self.deadline_ns or time_ns + 20 * MS
        else:
            self.shown, self.deadline_ns = position, None

    def expire(self) -> None:
        self.shown, self.deadline_ns, self._armed_ns = self._position, None, -1


RULES = {"off": Unfiltered, "jump": Jump, "auto": Gate}
