"""Learns a mapping line by asking for each control in turn. The asking is the caller's."""

from typing import NamedTuple

from inputd.core.controls import BUTTONS
from inputd.core.pads.codes import EV_ABS, EV_KEY, EV_SYN, SYN_REPORT
from inputd.core.pads.device import RESTS_AT_END, Device
from inputd.core.pads.numbering import numbering_of
from inputd.core.pads.sdl_lines import HAT_BITS, Element, format_line

# Distances from where an input rests. An axis is 2 long, and a button 1.
_MOVED, _RETURNED = 0.6, 0.3

_Key = tuple[int, int]  # a type and a code


class Question(NamedTuple):
    prompt: str
    control: str
    half: int = 0  # which way, for a stick


QUESTIONS = (
    Question("Press the bottom face button", "south"),
    Question("Press the right face button", "east"),
    Question("Press the left face button", "west"),
    Question("Press the top face button", "north"),
    *(Question(f"Press the d-pad {way}", f"dpad_{way}") for way in ("up", "down", "left", "right")),
    *(
        question
        for side in ("left", "right")
        for question in (
            Question(f"Press the {side} shoulder button", f"{side}_shoulder"),
            Question(f"Pull the {side} trigger", f"{side}_trigger"),
            Question(f"Push the {side} stick right", f"{side}_x", 1),
            Question(f"Push the {side} stick left", f"{side}_x", -1),
            Question(f"Push the {side} stick down", f"{side}_y", 1),
            Question(f"Push the {side} stick up", f"{side}_y", -1),
            Question(f"Click the {side} stick", f"{side}_stick_click"),
        )
    ),
    Question("Press back (select, view, share or minus)", "back"),
    Question("Press start (menu, options or plus)", "start"),
    Question("Press the guide button (home or the logo)", "guide"),
)


class Answer(NamedTuple):
    element: Element
    taken_by: str | None = None  # the control that has this input already, if it was refused


class Interview:
    """An answer is an input that moves and returns. The device must be described at rest."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._numbering = numbering_of(device)
        self._rest = {(EV_KEY, code): 0.0 for code in device.keys} | {
            (EV_ABS, code): span.rest or 0.0 for code, span in device.axes.items()
        }
        self._offsets: dict[_Key, float] = {}  # from rest, now
        self._peaks: dict[_Key, float] = {}  # of the inputs that moved for this question
        self._left_over: set[_Key] = set()  # still away from rest since an earlier question
        self._answers: dict[Question, Element | None] = {}

    @property
    def question(self) -> Question | None:
        """None when all are answered. A stick on a whole axis needs only one way asked."""
        whole = {element.control for element in self._elements() if not element.control_half}
        open_ones = (q for q in QUESTIONS if q not in self._answers and q.control not in whole)
        return next(open_ones, None)

    def skip(self) -> None:
        if question := self.question:
            self._answers[question] = None
        self._begin_question()

    def go_back(self) -> None:
        if self._answers:
            self._answers.popitem()
        self._begin_question()

    def line(self) -> str | None:
        """None if every question was skipped."""
        elements = self._elements()
        return format_line(self._device, elements) if elements else None

    def feed(self, type: int, code: int, value: int) -> Answer | None:
        if (type, code) == (EV_SYN, SYN_REPORT):
            return self._end_report()
        if (type, code) in self._rest:
            axes = self._device.axes
            position = float(value != 0) if type == EV_KEY else axes[code].position(value)
            self._track((type, code), position - self._rest[type, code])
        return None

    def _track(self, key: _Key, offset: float) -> None:
        self._offsets[key] = offset
        if key in self._left_over:
            if abs(offset) < _RETURNED:
                self._left_over.remove(key)
        elif abs(offset) >= _MOVED:
            # A released stick swings past its centre, so only the first way counts.
            peak = self._peaks.setdefault(key, offset)
            self._peaks[key] = max(peak, offset) if peak > 0 else min(peak, offset)

    def _end_report(self) -> Answer | None:
        question = self.question
        if question is None or not self._peaks:
            return None
        key = max(self._peaks, key=lambda key: self._rank(key, question))
        peak = self._peaks[key]
        if self._offsets[key] * (1 if peak > 0 else -1) >= _RETURNED:
            return None
        element = self._element(question, key, 1 if peak > 0 else -1)
        taken_by = next((e.control for e in self._elements() if _overlap(e, element)), None)
        if taken_by is None:
            self._answers[question] = element
        self._begin_question()
        return Answer(element, taken_by)

    def _rank(self, key: _Key, question: Question) -> tuple[bool, float]:
        """A trigger may also press a button, and a button may also move a pressure axis."""
        is_analog = key[0] == EV_ABS and key[1] in self._numbering.axes
        return is_analog != (question.control in BUTTONS), abs(self._peaks[key])

    def _element(self, question: Question, key: _Key, way: int) -> Element:
        control, half, (type, code) = question.control, question.half, key
        if type == EV_KEY:
            return Element(control, half, "b", self._numbering.buttons.index(code))
        if code not in self._numbering.axes:
            bit = next(bit for bit, where in HAT_BITS.items() if where == (code & 1, way))
            return Element(control, half, "h", self._numbering.hats.index(code & ~1), hat_bit=bit)
        number = self._numbering.axes.index(code)
        if abs(self._rest[key]) >= RESTS_AT_END:
            return Element(control, half, "a", number, inverted=way < 0)
        if half:
            return Element(control, 0, "a", number, inverted=way != half)
        return Element(control, 0, "a", number, half=way)

    def _begin_question(self) -> None:
        self._peaks.clear()
        self._left_over = {key for key, offset in self._offsets.items() if abs(offset) >= _RETURNED}

    def _elements(self) -> list[Element]:
        return [element for element in self._answers.values() if element]


def _overlap(one: Element, other: Element) -> bool:
    same = (one.kind, one.number, one.hat_bit) == (other.kind, other.number, other.hat_bit)
    return same and one.half * other.half >= 0
