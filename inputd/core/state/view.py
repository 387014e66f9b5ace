"""The state of what a game sees: its `View`, and how far its callbacks have got."""

from collections import deque
from typing import Annotated, Any, get_args

from msgspec import Meta

from inputd.core.state.forms import (
    Form,
    Layout,
    Real,
    Scope,
    Whole,
    keyed,
    many,
    one_of,
    optional,
    require,
    struct,
    unordered,
)
from inputd.core.state.values import Number, Parts, Tick
from inputd_protocol import lines
from inputd_protocol.callbacks import Callbacks
from inputd_protocol.commands import MAX_TIME_SCALE
from inputd_protocol.view import OpenAction, PlayerView

_LINES = {
    kind: struct(kind, tick=Tick, player=Number, ticks=Tick, charge=Tick | None)
    for kind in get_args(lines.Line)
    if issubclass(kind, lines.PlayerLine)
}
EDGE = _LINES[lines.Edge]
LINES = many(one_of(_LINES), deque)

_PLAYER = Layout(
    {
        "deltas": dict[str, tuple[Real, Real]],
        "time_scale": Annotated[float, Meta(ge=0, le=MAX_TIME_SCALE)],
        "ended_parts": dict[str, Parts],
        "cooled_parts": dict[tuple[str, bool], Parts],
        "_scaled_since": Tick,
        "_scaled_parts": Parts,
        "_pause_from": Tick,
        "_pause_until": Tick,
        "_ticks_paused_before": Tick,
        "open": keyed(
            str, struct(OpenAction, begin=EDGE, began_parts=Whole, trigger=optional(EDGE))
        ),
        "axes": keyed(str, _LINES[lines.AxisChange]),
        "pads": many(_LINES[lines.PadChange]),
        "moved": keyed(str, _LINES[lines.Moved]),
        "rebound": keyed(str, _LINES[lines.Rebound]),
        "rebound_axes": keyed(str, _LINES[lines.Rebound]),
        "device": optional(_LINES[lines.DeviceChange]),
        "triggered": keyed(str, EDGE),
        "ended": unordered(str),
    }
)
_PLAYERS = keyed(Number, _PLAYER.made_by(lambda *_: PlayerView()))
_UNTOUCHED = vars(PlayerView())


def _pack_players(players: dict[int, PlayerView], scope: Scope) -> Any:
    """Merely asking about a player makes their view."""
    known = {n: players[n] for n in sorted(players) if vars(players[n]) != _UNTOUCHED}
    return _PLAYERS.pack(known, scope)


def _check_view(callbacks: Callbacks, _: Scope) -> None:
    view, is_open = callbacks._view, set()
    for number, player in view.players.items():
        for name, activation in player.open.items():
            begin, trigger = activation.begin, activation.latest
            is_own = all((it.player, it.action) == (number, name) for it in (begin, trigger))
            require(is_own and name in view.actions, "an edge is that of another action")
            is_open.add((number, name))
        for name, change in player.axes.items():
            is_alike = type(change.value) is type(view.axes_at_rest[name])
            require(is_alike, "an axis has other dimensions than in the config")
    require(callbacks._next_tick.keys() <= is_open, "an action that is over awaits a callback")


VIEW = Layout(
    {"tick": Tick, "players": Form(_PLAYERS.wire, _pack_players, _PLAYERS.unpack)},
    given="table actions axes_at_rest motion_axes flags contexts",
    idle="legends _has_had_gap",
)
CALLBACKS = Layout(
    {"_next_tick": dict[tuple[Number, str], Tick]},
    given="on_line on_edge on_tick _view",
    check=_check_view,
)
