"""The state of a player's actions: strokes, activations and cooldowns."""

from typing import Any

from inputd.core.engine.action import Action
from inputd.core.engine.actions import Actions
from inputd.core.engine.obstacles import GUARD
from inputd.core.engine.strokes import Activation, Obstacle, Stroke
from inputd.core.state.forms import (
    Form,
    InPlace,
    Layout,
    Level,
    Pool,
    Scope,
    generic,
    many,
    optional,
    require,
)
from inputd.core.state.presses import GESTURE
from inputd.core.state.values import Deadline, Parts, Tick

STROKE = Pool(Stroke)

# The engine knows a guard's by identity.
_OBSTACLE = Form(Obstacle | None, lambda it, _: it, lambda it, _: GUARD if it == GUARD else it)

STROKE.layout = Layout(
    {
        "pressed_tick": Tick,
        "renewed": bool,
        "made_at": Tick,
        "free_at": Tick | None,
        "released_at": Tick | None,
        "released_parts": Parts | None,
        "dies_at": Tick | None,
        "_peak": Level,
        "obstacle": _OBSTACLE,
        "origin": GESTURE,
        "gestures": many(GESTURE, at_least=1),
    },
    given="spec rule timer",
)

_ACTIVATION = Layout(
    {
        "id": Tick,
        "began_at": Tick,
        "handed_over_at": Deadline,
        "triggered_at": Tick | None,
        "triggered_parts": Parts,
        "_began_parts": Parts,
        "_handover_ticks": Tick,
        "stroke": STROKE,
    }
).made_by(lambda *_: object.__new__(Activation))


def _adopt_strokes(action: Action, _: Scope) -> None:
    if not (action.held or action.waiting or action.undecided or action.activation):
        return
    pending, spec = action.pending(), action.spec
    require(len(set(pending)) == len(pending), "a stroke waits twice")
    require(spec.unless or not action.undecided, "a stroke waits for no sequence")
    running = action.activation.stroke if action.activation else None
    for stroke in filter(None, (action.held, running, *pending)):
        require(getattr(stroke, "spec", spec) is spec, "two actions share a stroke")
        stroke.spec, stroke.rule, stroke.timer = spec, spec.rule, action.timer


_ACTION = Layout(
    {
        "repeat_at": Tick | None,
        "stopped_at": Tick | None,
        "stopped_parts": Parts,
        "may_be_followed": bool,
        "held": optional(STROKE),
        "waiting": optional(STROKE),
        "undecided": many(STROKE),
        "activation": optional(_ACTIVATION),
    },
    given="name spec timer rank _shared _clock _output",
    then=_adopt_strokes,
)


def _pack_actions(by_name: dict[str, Action], scope: Scope) -> Any:
    return {name: _ACTION.pack(by_name[name], scope) for name in sorted(by_name)}


def _fill_actions(by_name: dict[str, Action], records: Any, scope: Scope) -> None:
    for name in by_name.keys() - records.keys():
        del by_name[name]
    for name, record in records.items():
        _ACTION.fill(by_name[name], record, scope)


def _finish_actions(actions: Actions, _: Scope) -> None:
    actions._guards._answers.clear()  # which hold for one tick
    actions._shared.busy.clear()
    actions._shared.busy.update({n: it for n, it in actions.by_name.items() if it.activation})
    names: Any = actions.engaged
    actions.engaged = actions._in_order([actions.by_name[name] for name in set(names)])


ACTIONS = Layout(
    {
        "_last_id": Tick,
        "_changed_at": Tick | None,
        "by_name": InPlace(generic(dict, str, _ACTION), _pack_actions, _fill_actions),
        "engaged": many(Form(str, lambda action, _: action.name, lambda name, _: name)),
        "_shared": Layout({"cooled_parts": dict[tuple[str | None, bool], Parts]}, given="busy"),
        "_guards": Layout({}, given="by_action _player _clock _answers"),
    },
    given="_flags _axes _clock _output _rules _obstacles",
    then=_finish_actions,
)
