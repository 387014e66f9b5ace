"""Runs a game's callbacks: one for each edge, and one for each tick of an open activation."""

from collections import defaultdict
from collections.abc import Callable

from msgspec import Struct

from inputd_protocol.lines import Edge, EdgeKind, Line
from inputd_protocol.view import View

# Or a daemon that names a far tick could keep `poll()` from ever returning.
MAX_TICKS_MADE_UP = 100_000


class Progress(Struct, frozen=True):
    """One tick on which an action is charging or active."""

    tick: int
    player: int
    action: str
    id: int | None
    charge: int


OnEdge = Callable[[Edge], object]
OnProgress = Callable[[Progress], object]
OnLine = Callable[[Line], object]


class Callbacks:
    def __init__(self, view: View) -> None:
        self.on_line: list[OnLine] = []
        self.on_edge: defaultdict[tuple[str, EdgeKind], list[OnEdge]] = defaultdict(list)
        # By action, and the kind of edge that started the phase: begin for charge, else trigger.
        self.on_tick: defaultdict[tuple[str, EdgeKind], list[OnProgress]] = defaultdict(list)
        self._view = view
        self._next_tick: dict[tuple[int, str], int] = {}  # by player and action, while open

    def run_for(self, line: Line, current_tick: int) -> None:
        called: list[Callable[..., object]] = [*self.on_line]
        if isinstance(line, Edge):
            self._follow(line, current_tick)
            called += self.on_edge.get((line.action, line.kind), ())
        for callback in called:
            callback(line)

    def run_ticks_before(self, tick: int) -> None:
        """Call charge and update for the ticks that have not had them, in order of time."""
        if not self._next_tick or min(self._next_tick.values()) >= tick:
            return
        oldest = tick - MAX_TICKS_MADE_UP if self.on_tick else tick
        self._next_tick = {key: max(at, oldest) for key, at in self._next_tick.items()}
        while self._next_tick and (first := min(self._next_tick.values())) < tick:
            for key in [key for key, at in self._next_tick.items() if at == first]:
                self._next_tick[key] = first + 1
                if not self._run_tick(first, *key):
                    self._next_tick[key] = tick

    def _follow(self, edge: Edge, current_tick: int) -> None:
        key = edge.player, edge.action
        if edge.kind in (EdgeKind.BEGIN, EdgeKind.TRIGGER):
            # A snapshot may be dated long ago, when the last thing happened.
            self._next_tick[key] = max(edge.tick, current_tick) if edge.synthetic else edge.tick
        elif edge.kind is not EdgeKind.MISSED:
            self._next_tick.pop(key, None)

    def _run_tick(self, tick: int, player: int, action: str) -> bool:
        edge = self._view.player(player).open[action].latest
        callbacks = self.on_tick.get((action, edge.kind), ())
        for callback in callbacks:
            charge = self._view.charge(player, action, tick)
            callback(Progress(tick, player, action, edge.id, charge))
        return bool(callbacks)
