"""The state of a stepped `Local`. It is imported by the first `save()` or `restore()`."""

from typing import Annotated, Any

from msgspec import Meta

from inputd import __version__
from inputd.core.state import StateCodec
from inputd.core.state.forms import Layout, Scope, keyed, many, require, unordered
from inputd.core.state.runner import CLOCK, ORDER, RUNNER, spares_in
from inputd.core.state.values import LISTEN, Control, Key, Levels, Nanoseconds, Number
from inputd.core.state.view import CALLBACKS, EDGE, LINES, VIEW
from inputd.io.sources.script.steps import MAX_PADS_A_PLAYER
from inputd_protocol.commands import MAX_LABEL_BYTES, KeyLabels

_Labels: Any = dict[Key, Annotated[str, Meta(max_length=MAX_LABEL_BYTES)]]
_PadNumber = Annotated[int, Meta(ge=1, le=MAX_PADS_A_PLAYER)]


def _check_local(local: Any, _: Scope) -> None:
    require(local.view.tick <= local._clock._tick, "the view is ahead of the engine")
    KeyLabels(local._labels).check()


_SCRIPT = Layout(
    {
        "_tap_ends_ns": dict[tuple[Number, _PadNumber, Control], Nanoseconds],
        "_known": unordered(str),
        "_pads": Layout({"_plugged": dict[str, Levels]}),
    }
)
LOCAL = Layout(
    {
        "_labels": _Labels,
        "_players": unordered(Number),
        "_addressed": unordered(Number),
        "_captured": unordered(Number),
        "_listens": keyed(Number, LISTEN),
        "_from_window": many(ORDER),
        # These two wait for the next poll, if a callback or a guard has raised.
        "_arrived": LINES,
        "_edges": many(EDGE),
        "_runner": RUNNER,
        "_clock": CLOCK,
        "view": VIEW,
        "_callbacks": CALLBACKS,
        "_keyboard": Layout({"_holders": dict[Key, list[Number]]}, given="_own_controls"),
        "_window": Layout({"_labels": _Labels, "_knows_layout": bool, "_had_focus": bool}),
        "_bots": Layout({"_script": _SCRIPT}, given="_runner _stamp_ns _read"),
    },
    given="player _guards _frames _pace _now_ns _polled_ns _process_id _plays_a_file _spares",
    idle="_applied _screens _guard_errors _after_capture _source _closed _is_polling",
    then=_check_local,
)
_CODEC = StateCodec(LOCAL, __version__)


def save(local: Any) -> bytes:
    return _CODEC.save(local, local._runner.config)


def restore(local: Any, state: bytes) -> None:
    """The spares of a restore that fails may be half filled in, so none is kept."""
    spares, local._spares = local._spares, {}
    displaced = spares_in(local._runner)
    _CODEC.restore(local, state, Scope(local._runner.config, local._guards, spares))
    local._spares = displaced
