"""Lines on their way from the connection to the game, which may be slow to fetch them."""

from inputd_protocol.lines import Edge, Gap, Goodbye, Line, TableChange
from inputd_protocol.table import Table
from inputd_protocol.ticks import SECOND_NS, tick_time_ns
from inputd_protocol.view import View
from inputd_protocol.wire.limits import FROZEN_NS

MAX_WAITING_LINES = 50_000
_OLD_PRESS_NS = SECOND_NS
_SILENCE = Gap("silence")


class Mailbox:
    def __init__(self, now_ns: int, table: Table) -> None:
        self.mirror = View(table)  # the state at the end of the stream so far
        self.lines_age = True  # they do not under a stepped clock
        self.new_stream_gap: Gap | None = None  # the line from which a game is in the last stream
        self._holds_new_stream = False
        self._lines: list[Line] = []
        self._is_neutral = False
        self._overflowed = False
        self._popped_ns = now_ns
        self._first_edge_ns: int | None = None

    def __bool__(self) -> bool:
        return bool(self._lines) or self._overflowed

    def put(self, now_ns: int, line: Line) -> None:
        self.mirror.apply(line)
        self._add([line])
        if isinstance(line, Goodbye):
            self._is_neutral = True
        elif isinstance(line, Edge) and self._first_edge_ns is None:
            self._first_edge_ns = now_ns

    def fall_silent(self) -> None:
        """The game reads neutral. The mirror stays, since the stream may yet go on."""
        if not self._is_neutral:
            self._is_neutral = True
            self._add([_SILENCE])

    def resume(self) -> None:
        """The same stream goes on, so what the silence closed is opened again."""
        if not self._is_neutral:
            return
        self._is_neutral = False
        if self._lines[-1:] == [_SILENCE]:
            self._lines.pop()  # the game never saw it, so nothing was closed
        else:
            self._add(self.mirror.snapshot(self.mirror.players))

    def start_again(self, reason: str, tick: int, table: Table) -> None:
        """A new stream starts, and its snapshot follows."""
        has_changed = table != self.mirror.table
        self.mirror = View(table)
        self.mirror.advance(tick)
        self._is_neutral = False
        gap = self.new_stream_gap = Gap(reason)
        self._holds_new_stream = True
        self._add([gap, self._table_line()] if has_changed else [gap])

    def pop_all(self, now_ns: int) -> list[Line]:
        lines, self._lines = self._lines, []
        has_ended = bool(lines) and isinstance(lines[-1], Goodbye)
        if self._overflowed or (self._holds_old_presses(now_ns) and not has_ended):
            state = [] if self._is_neutral else self.mirror.snapshot(self.mirror.players)
            goodbyes = [line for line in lines if isinstance(line, Goodbye)]
            gap = Gap("unpolled")
            lines = [gap, self._table_line(), *goodbyes[:1], *state]
            if self._holds_new_stream:
                self.new_stream_gap = gap
        self._overflowed = self._holds_new_stream = False
        self._popped_ns = now_ns
        self._first_edge_ns = None
        return lines

    def _add(self, lines: list[Line]) -> None:
        if len(self._lines) >= MAX_WAITING_LINES:
            self._lines.clear()
            self._overflowed = True
        self._lines += lines

    def _holds_old_presses(self, now_ns: int) -> bool:
        return (
            self.lines_age
            and now_ns - self._popped_ns > FROZEN_NS
            and self._first_edge_ns is not None
            and now_ns - self._first_edge_ns > _OLD_PRESS_NS
        )

    def _table_line(self) -> TableChange:
        tick, table = self.mirror.tick, self.mirror.table
        return TableChange(tick, tick_time_ns(tick, table.tick_hz), table)
