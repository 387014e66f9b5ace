"""What actions and axes are bound to: controls, chords and sets of directions."""

from collections.abc import Collection, Iterable, Sequence

from inputd.core.config.document import Value, read_document
from inputd.core.config.model import REFERENCE, AxisBinding, AxisSources, Chord
from inputd.core.controls import (
    ANY_BUTTON,
    MODIFIERS,
    PAIRS,
    STICK_DIRECTIONS,
    WHEEL,
    ControlKind,
    is_signed,
    kind_of,
    parse_control,
)
from inputd.errors import InputError, no_such, quote
from inputd_protocol.legend import SIDES

MAX_BINDINGS = 16
MAX_CHORD_CONTROLS = 4

_HALVES = {half: control for control, half in STICK_DIRECTIONS.items()}


def parse_bindings(words: Iterable[str]) -> tuple[Chord, ...]:
    """Read an action's bindings, each written as in a config. Raises ValueError with the cause."""
    chords = tuple(dict.fromkeys(map(parse_chord, words)))
    if len(chords) > MAX_BINDINGS:
        raise ValueError(f"an action may have at most {MAX_BINDINGS} bindings")
    return chords


def parse_chord(word: str) -> Chord:
    if "|" in word:
        raise ValueError('"|" is for steps. List the bindings, as in ["west", "north"]')
    members = word.split("+")
    if len(members) > MAX_CHORD_CONTROLS:
        raise ValueError(f"a chord may have at most {MAX_CHORD_CONTROLS} controls")
    chord = frozenset(map(parse_member, members))
    if len(chord) < len(members):
        raise ValueError(f"{quote(word)} names a control twice")
    return chord


def parse_member(word: str) -> str:
    """A control, or `@action`. Whether there is such an action is for the caller to check."""
    name = word.strip()
    is_reference = name.startswith(REFERENCE) and name != REFERENCE and name.isprintable()
    return name if is_reference else _parse_pressable(word)


def references(chords: Iterable[Chord]) -> list[str]:
    """The actions that these chords name with `@`."""
    return sorted({member[1:] for chord in chords for member in chord if member[0] == REFERENCE})


def check_references(chords: Iterable[Chord], actions: Collection[str]) -> None:
    for name in references(chords):
        if name not in actions:
            raise ValueError(no_such("action", name, actions))


def check_not_bare(word: str, actions: Collection[str]) -> None:
    """Says how to name an action, if this word is one and is no control."""
    if is_bare_action(word, actions):
        raise ValueError(
            f"{quote(word)} is an action. Write {quote(REFERENCE + word)} for its bindings"
        )


def is_bare_action(word: str, actions: Collection[str]) -> bool:
    if word not in actions:
        return False
    try:
        parse_member(word)
    except ValueError:
        return True
    return False


def check_not_cut(text: str, actions: Collection[str]) -> None:
    """Says why, if the text is about to be misread for want of a way to quote a name."""
    if REFERENCE in text and ("+" in text or "|" in text):
        for name in actions:
            head = name.replace("|", "+").partition("+")[0]
            if head != name and head not in actions and REFERENCE + name in text:
                raise ValueError('@ cannot name an action with "+" or "|" in its name')


def format_chord(chord: Chord) -> str:
    """Write a chord as a config would."""
    return "+".join(sorted(chord))


def is_bindable(control: str) -> bool:
    """Whether this is the name by which bindings know a control: not `left_x`, but its half."""
    try:
        return _parse_pressable(control) == control
    except ValueError:
        return False


def names_of_press(control: str) -> set[str]:
    """Every name under which a reading may hold one physical press of this control."""
    if control in STICK_DIRECTIONS and STICK_DIRECTIONS[control][1] > 0:
        return {control, STICK_DIRECTIONS[control][0]}
    for modifier in MODIFIERS:
        either, *sides = (f"key_{side}{modifier}" for side in ("", "left_", "right_"))
        if control == either or control in sides:
            return {either, *sides} if control == either else {either, control}
    return {control}


def _parse_pressable(word: str) -> str:
    control = parse_control(word)
    if kind_of(control) is ControlKind.PAIR:
        raise ValueError(f"{control} is an axis. Name one direction, such as {control}_up")
    if kind_of(control) is ControlKind.MOTION:
        raise ValueError(f"{control} is motion, which is never pressed. Bind it to an axis")
    return _HALVES.get((control, 1), control)


def parse_axis_sources(words: Iterable[str]) -> AxisSources:
    """Read an axis's bindings, each written as in a config. Raises ValueError with the cause."""
    try:
        return _sorted_out([_axis_source(_as_value(word)) for word in words])
    except InputError as error:
        raise ValueError(error.cause) from None


def read_axis_sources(value: Value) -> AxisSources:
    sources = value.each(_axis_source, MAX_BINDINGS)
    try:
        return _sorted_out(sources)
    except ValueError as error:
        value.fail(str(error))


def format_axis_sources(sources: AxisSources) -> tuple[str, ...]:
    """Write each binding as a config would: a control's name, or an inline table."""
    return *sources.motions, *(name_of(each) or _as_table(each) for each in sources.levels)


def name_of(binding: AxisBinding) -> str | None:
    """The one control that is this whole binding, if there is one."""
    positive = binding[0][1] or ""
    whole = STICK_DIRECTIONS.get(positive, (positive,))[0]
    return next((each for each in (*PAIRS, whole, positive) if axis_binding(each) == binding), None)


def axis_binding(control: str) -> AxisBinding:
    if control in PAIRS:
        return (f"{control}_left", f"{control}_right"), (f"{control}_up", f"{control}_down")
    if not is_signed(control):
        return ((None, control),)
    negative = _HALVES.get((control, -1), f"{control}_negative")
    return ((negative, _HALVES.get((control, 1), control)),)


def _as_table(binding: AxisBinding) -> str:
    controls = (control or "" for ends in binding for control in ends)
    sides = zip(SIDES[len(binding)], controls, strict=True)
    return "{ " + ", ".join(f'{side} = "{control}"' for side, control in sides) + " }"


def _as_value(word: str) -> Value:
    if not word.lstrip().startswith("{"):
        return Value(word, "", {})
    table = read_document(f"bind = {word}", "").fields(["bind"])["bind"]
    table.fields((*SIDES[2], *SIDES[1]))
    for _, cause in table.mistakes:
        raise ValueError(cause)
    return table


def _sorted_out(sources: Sequence[AxisBinding | str]) -> AxisSources:
    if len(sources) > MAX_BINDINGS:
        raise ValueError(f"an axis may have at most {MAX_BINDINGS} bindings")
    if len({2 if isinstance(each, str) else len(each) for each in sources}) > 1:
        raise ValueError('these mix 2-D bindings ("left_stick") with 1-D ones ("left_x")')
    return AxisSources(
        tuple(each for each in sources if not isinstance(each, str)),
        tuple(dict.fromkeys(each for each in sources if isinstance(each, str))),
    )


def _axis_source(value: Value) -> AxisBinding | str:
    """A level for each side, or the name of a motion."""
    if not value.is_table:
        control = value.parsed(lambda word: _for_an_axis(parse_control(word)))
        return control if kind_of(control) is ControlKind.MOTION else axis_binding(control)
    fields = value.fields((*SIDES[2], *SIDES[1]))
    keys = tuple(key for key, field in fields.items() if field.given)
    if keys not in SIDES.values():
        value.fail("give left, right, up and down, or else negative and positive")
    controls = [fields[key].parsed(_parse_side) for key in keys]
    return tuple(zip(controls[::2], controls[1::2], strict=True))


def _parse_side(word: str) -> str | None:
    return _for_an_axis(_parse_pressable(word)) if word else None


def _for_an_axis(control: str) -> str:
    if not suits_an_axis(control):
        raise ValueError(f"{control} holds no level for an axis to read. Bind it to an action")
    return control


def suits_an_axis(control: str) -> bool:
    return control != ANY_BUTTON and control not in WHEEL
