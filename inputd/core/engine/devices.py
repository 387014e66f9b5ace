"""Which family of device a player is using."""

from msgspec.structs import replace

from inputd.core.engine.keymap import Keymap
from inputd.core.engine.output import Output
from inputd.core.events import WINDOW_PAD, Identity, Movement, Resume
from inputd_protocol.commands import KeyLabels
from inputd_protocol.lines import DeviceChange

_MIN_USED_COUNTS = 3  # of a mouse on one tick. Less is a knock on the desk
_NOT_OF_A_DESK = frozenset(("gyro", "any_button"))


class Devices:
    """Until one has been used, the last pad that was plugged in stands for it."""

    def __init__(self, output: Output) -> None:
        self.last_used: str | None = None  # the pad
        self.labels: frozenset[tuple[str, str]] = frozenset()
        self._output = output
        self._families = {WINDOW_PAD: "keyboard"}  # by pad
        self._family: str | None = None

    def family(self, passed: frozenset[str]) -> str:
        """Given the keys, mouse buttons and motions that reach the player's bindings."""
        return self._family or ("generic" if passed <= _NOT_OF_A_DESK else "keyboard")

    def plug(self, pad: str, identity: Identity) -> None:
        family = "keyboard" if identity.keyboard or identity.mouse else identity.family
        self._families[pad] = family
        if self.last_used == pad or (self.last_used is None and family != "keyboard"):
            self._change_to(family)

    def unplug(self, pad: str) -> None:
        self._families.pop(pad, None)

    def note_use(self, pad: str) -> None:
        if family := self._families.get(pad):
            self.last_used = pad
            self._change_to(family)

    def note_motion(self, movements: list[Movement], keymap: Keymap) -> None:
        of_mice = [each for each in movements if each.control == "mouse"]
        counts = sum(abs(each.dx) + abs(each.dy) for each in of_mice)
        if counts >= _MIN_USED_COUNTS and "mouse" in keymap.controls:
            self.note_use(of_mice[-1].pad)

    def label(self, command: KeyLabels) -> None:
        labels = dict(self.labels) | dict(command.labels)
        self.labels = frozenset((key, label) for key, label in labels.items() if label)

    def remember(self, memory: Resume) -> Resume:
        return replace(memory, last_used=self.last_used, family=self._family)

    def resume(self, memory: Resume) -> None:
        self._change_to(memory.family or "generic")
        self.last_used, self._family = memory.last_used, memory.family

    def _change_to(self, family: str) -> None:
        if family != (self._family or "generic"):
            self._output.notice(DeviceChange, family)
        self._family = family
