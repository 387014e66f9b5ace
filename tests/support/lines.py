"""Lines written briefly, for tests of what comes after the engine."""

from inputd_protocol.lines import AxisChange, Edge, EdgeKind
from inputd_protocol.table import ActionInfo, AxisInfo, Table
from inputd_protocol.ticks import tick_time_ns

TABLE = Table(
    60,
    (ActionInfo("attack"), ActionInfo("dodge", 30), ActionInfo("heavy", 0, 24, 90)),
    (AxisInfo("move", 2), AxisInfo("throttle", 1)),
    ("grounded",),
    ("foot", "menu"),
)

_MAY_FOLLOW = {
    "begin": {None, "end", "interrupt", "cancel"},
    "trigger": {"begin"},
    "cancel": {"begin"},
    "end": {"trigger"},
    "interrupt": {"trigger"},
}


def edge(tick, kind, action="attack", id=1, player=1, **fields):
    return Edge(tick, tick_time_ns(tick, 60), player, action, EdgeKind(kind), id, **fields)


def press(tick, action="attack", id=1, player=1):
    return [
        edge(tick, "begin", action, id, player),
        edge(tick, "trigger", action, id, player, charge=0, strength=1.0),
    ]


def tap(tick, action="attack", id=1, player=1):
    return [*press(tick, action, id, player), edge(tick, "end", action, id, player)]


def axis(tick, value, name="move", player=1):
    time_ns = tick_time_ns(tick, 60)
    return AxisChange(tick, time_ns, player, name, value, time_ns)


def sketch(lines):
    """Each line as a word: an edge's kind, starred if synthetic, or a gap's reason."""
    return [
        line.kind + "*" * line.synthetic
        if isinstance(line, Edge)
        else getattr(line, "reason", type(line).__name__)
        for line in lines
    ]


class Shapes:
    """Asserts that the edges it is shown keep to the three shapes of an activation."""

    def __init__(self):
        self._last = {}

    def check(self, line):
        if isinstance(line, Edge) and line.kind != "missed":
            kind, id = self._last.get((line.player, line.action), (None, None))
            assert kind in _MAY_FOLLOW[line.kind], (kind, line)
            assert line.kind == "begin" or line.id == id, (id, line)
            self._last[line.player, line.action] = line.kind, line.id
