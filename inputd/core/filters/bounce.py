"""What a bounce rule is, and the two simple ones. The default rule is in gate.py."""

from inputd.core.filters.shape import Point

JUMP = 1.05


class Unfiltered:
    """`bounce = "off"`, and what the other two rules offer."""

    def __init__(self, time_ns: int, position: Point) -> None:
        self.shown = position
        self.deadline_ns: int | None = None  # when `expire` is due, if the stick stays still

    def move(self, time_ns: int, position: Point) -> None:
        self.shown = position

    def expire(self) -> None:
        """The deadline has come."""

    def end_tick(self) -> bool:
        """Whether the next tick may show something else although the stick stays still."""
        return False

    def is_at_rest(self, since_ns: int) -> bool:
        """Whether a new rule, made at that past time with the stick as it is, would do the same."""
        return True


class Jump(Unfiltered):
    """An axis reads 0 while it is more than JUMP from where it ended the tick before."""

    def __init__(self, time_ns: int, position: Point) -> None:
        super().__init__(time_ns, position)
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
