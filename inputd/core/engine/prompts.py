"""What is printed on each family of device, and a player's legend made of that."""

from collections.abc import Iterable, Mapping

from inputd.core.config.bindings import format_axis_sources, format_chord, name_of
from inputd.core.config.model import ActionSpec, AxisBinding, AxisSources, Choice, Chord
from inputd.core.config.saved import write_saved
from inputd.core.controls import ANY_BUTTON, MODIFIERS, is_on_desk
from inputd.core.engine.keymap import Keymap
from inputd_protocol.keyboard import SIGNS
from inputd_protocol.legend import Caption, Legend

_MAX_KEPT_LEGENDS = 64  # of one keymap

# fmt: off
_PRINTED = {
    #                     xbox     playstation  nintendo
    "south":             ("A",     "Cross",     "B"),
    "east":              ("B",     "Circle",    "A"),
    "west":              ("X",     "Square",    "Y"),
    "north":             ("Y",     "Triangle",  "X"),
    "left_shoulder":     ("LB",    "L1",        "L"),
    "right_shoulder":    ("RB",    "R1",        "R"),
    "left_trigger":      ("LT",    "L2",        "ZL"),
    "right_trigger":     ("RT",    "R2",        "ZR"),
    "left_stick_click":  ("LS",    "L3",        "Left stick click"),
    "right_stick_click": ("RS",    "R3",        "Right stick click"),
    "back":              ("View",  "Share",     "Minus"),
    "start":             ("Menu",  "Options",   "Plus"),
    "guide":             ("Xbox",  "PS",        "Home"),
}
# fmt: on
_COLUMNS = {"xbox": 0, "playstation": 1, "nintendo": 2}
_ON_ANY_DEVICE = SIGNS | {
    "key_escape": "Esc",
    "mouse_left": "Left click",
    "mouse_right": "Right click",
    "mouse_middle": "Middle click",
    **{
        f"{side}_{axis}": f"{side.title()} stick {axis.upper()}"
        for side in ("left", "right")
        for axis in "xy"
    },
}
_HELD_FIRST = ("shoulder", "trigger", *MODIFIERS)  # as in LB+A and Ctrl+S
_ARROWS = (("key_left", "key_right"), ("key_up", "key_down"))


def legend_of(
    keymap: Keymap, family: str, labels: frozenset[tuple[str, str]], shared: bool = False
) -> Legend:
    """The same object for as long as it is the same legend, as a rule.

    On a keyboard that is `shared`, the keys that go to another player are no prompt.
    """
    legend = keymap.legends.get((family, labels, shared))
    if legend is None:
        if len(keymap.legends) >= _MAX_KEPT_LEGENDS:
            keymap.legends.clear()
        printer = _Printer(family, dict(labels), keymap.passed_as_own if shared else keymap.passed)
        legend = keymap.legends[family, labels, shared] = printer.legend(keymap)
    return legend


class _Printer:
    def __init__(self, family: str, labels: Mapping[str, str], keys: frozenset[str]) -> None:
        self._keys = keys  # those that reach the player
        self._family = family
        self._labels = labels

    def legend(self, keymap: Keymap) -> Legend:
        actions = {
            name: Caption(self._action(spec), tuple(map(format_chord, keymap.written(name))))
            for name, spec in keymap.bound.items()
        }
        axes = {}
        for side in (side for name in keymap.axes for side in keymap.sides(name)):
            chords = keymap.chords(side)
            axes[str(side)] = Caption(self._first(chords), tuple(map(format_chord, chords)))
        for name, axis in keymap.axes.items():
            axes[name] = Caption(self._axis(axis.sources), format_axis_sources(axis.sources))
        tunings = {name: axis.tuning for name, axis in keymap.axes.items()}
        saved = write_saved(keymap.choices)
        wished = "" if keymap.wished == keymap.choices else write_saved(keymap.wished)
        return Legend(self._family, actions, axes, tunings, keymap.passed, saved, wished)

    def _action(self, spec: ActionSpec) -> str:
        motions = spec.sequence.motions if spec.sequence else ()
        steps = ([next(filter(None, map(self._choice, step)), "") for step in m] for m in motions)
        return self._first(spec.bind) or next((", ".join(each) for each in steps if all(each)), "")

    def _choice(self, choice: Choice) -> str:
        parts = [self._first([choice.controls])] if choice.controls else []
        if way := choice.direction:
            sideways = ("", "forward", "back") if way.relative else ("", "right", "left")
            words = filter(None, (("", "down", "up")[way.y], sideways[way.x]))
            parts.insert(0, "-".join(words).capitalize())
        verb = {"hold": "Hold ", "release": "Release "}.get(choice.kind, "")
        return verb + "+".join(parts) if all(parts) else ""

    def _first(self, chords: Iterable[Chord]) -> str:
        chord = next(filter(self._is_here, chords), ())
        in_order = sorted(chord, key=lambda each: (not each.endswith(_HELD_FIRST), each))
        return "+".join(map(self._label, in_order))

    def _axis(self, sources: AxisSources) -> str:
        levels = [each for each in sources.levels if self._is_here(AxisSources((each,)).controls)]
        motions = [each for each in sources.motions if self._is_here([each])]
        # Few pads have a gyro, so a stick goes before it.
        if levels and "mouse" not in motions:
            return self._binding(levels[0])
        return self._label(motions[0]) if motions else ""

    def _binding(self, binding: AxisBinding) -> str:
        if name := name_of(binding):
            return self._label(name)
        if binding == _ARROWS:
            return "Arrows"
        (left, right), *more = binding
        controls = (more[0][0], left, more[0][1], right) if more else (left, right)
        labels = [self._label(each) for each in controls if each]
        is_like_wasd = len(labels) == 4 and all(len(each) == 1 for each in labels)
        return ("" if is_like_wasd and self._family == "keyboard" else "/").join(labels)

    def _is_here(self, controls: Iterable[str]) -> bool:
        named = (each for each in controls if each != ANY_BUTTON)
        if self._family == "keyboard":
            return all(is_on_desk(each) and each in self._keys for each in named)
        return not any(map(is_on_desk, named))

    def _label(self, control: str) -> str:
        if control in _PRINTED and self._family in _COLUMNS:
            return _PRINTED[control][_COLUMNS[self._family]]
        if control == ANY_BUTTON and self._family == "keyboard":
            return "Any key"
        spelled = control.removeprefix("key_").replace("dpad", "d-pad").replace("_", " ")
        return self._labels.get(control) or _ON_ANY_DEVICE.get(control) or spelled.capitalize()
