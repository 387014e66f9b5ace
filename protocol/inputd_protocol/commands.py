"""What a game may tell the engine about one player."""

from collections.abc import Mapping

from msgspec import Struct

from inputd_protocol.keyboard import KEYS, MOTIONS, check_passable
from inputd_protocol.table import MAX_PLAYERS
from inputd_protocol.wording import no_such

MAX_MOTION = 1_000_000  # counts or degrees, at once
MAX_TIME_SCALE = 4
MAX_AXIS_SCALE = 1000
MAX_DEADZONE = 0.9
MAX_RUMBLE_MS = 30_000
MAX_LABEL_BYTES = 24
MAX_CANCEL_CONTROLS = 16
MAX_SAVED_BYTES = 256 * 1024


def check_number(name: str, value: object, low: float, high: float) -> None:
    """NaN is within no range."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        is_huge = isinstance(value, int) and value.bit_length() > 64
        shown = "a huge one" if is_huge else repr(value)[:40]
        raise ValueError(f"{name} is a number from {low:,} to {high:,}, not {shown}")


class _Command(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="command"):
    at_tick: int | None = None  # None, or a tick that has passed, means the next tick

    def check(self) -> None:
        """Raises ValueError, with the cause, for values that mean nothing under any config."""


class _AtOnce(_Command, frozen=True):
    def check(self) -> None:
        if self.at_tick is not None:
            raise ValueError(f"{self.__struct_config__.tag} cannot wait for a later tick")


class Flag(_Command, frozen=True, tag="flag"):
    name: str
    on: bool


class _OnActivation(_Command, frozen=True):
    action: str
    id: int | None = None  # None means whichever activation is open


class Trigger(_OnActivation, frozen=True, tag="trigger"):
    """A charging action triggers now, ready or not."""


class Finish(_OnActivation, frozen=True, tag="finish"):
    """An active action ends."""


class Interrupt(_OnActivation, frozen=True, tag="interrupt"):
    """An active action is interrupted, a charging one cancelled."""


class Clear(_Command, frozen=True, tag="clear"):
    """Every waiting stroke is missed."""


class Capture(_Command, frozen=True, tag="capture"):
    """While on, the game's own UI has the input."""

    on: bool


class Context(_Command, frozen=True, tag="context"):
    name: str


class Pause(_Command, frozen=True, tag="pause"):
    """Hit-stop: the player's timers stand still for so many ticks."""

    ticks: int


class Rebind(_Command, frozen=True, tag="rebind"):
    """Replace an action's bindings, each written as in a config. None restores the config's."""

    action: str
    bind: tuple[str, ...] | None = None
    axis: bool = False  # the name is that of an axis, or of one side of it


class Listen(_Command, frozen=True, tag="listen"):
    """Bind an action to the next control pressed. None stops listening."""

    action: str | None = None
    axis: bool = False  # as in a rebind
    keep: bool = False  # the bindings on other kinds of device
    swap: bool = False  # give the old binding to whatever had the new one
    cancel: tuple[str, ...] = ()  # controls that end it with no change

    def check(self) -> None:
        if len(self.cancel) > MAX_CANCEL_CONTROLS:
            raise ValueError(f"cancel may name at most {MAX_CANCEL_CONTROLS} controls")


class Tune(_Command, frozen=True, tag="tune"):
    """Set what is given of how an axis responds. With nothing given, restore the config's."""

    axis: str
    scale: float | None = None
    invert_x: bool | None = None
    invert_y: bool | None = None
    deadzone: float | None = None

    def check(self) -> None:
        check_number("scale", 0 if self.scale is None else self.scale, 0, MAX_AXIS_SCALE)
        check_number("deadzone", 0 if self.deadzone is None else self.deadzone, 0, MAX_DEADZONE)


class LoadBindings(_Command, frozen=True, tag="load_bindings"):
    """Replace every rebind and tuning with those of a saved text."""

    text: str
    keep: bool = False  # what the config has no name for waits for one, and is not skipped

    def check(self) -> None:
        if len(self.text.encode(errors="replace")) > MAX_SAVED_BYTES:
            raise ValueError(f"saved bindings may be at most {MAX_SAVED_BYTES // 1024} KiB long")


class TimeScale(_Command, frozen=True, tag="time_scale"):
    scale: float

    def check(self) -> None:
        check_number("the time scale", self.scale, 0, MAX_TIME_SCALE)


class Rumble(_Command, frozen=True, tag="rumble"):
    """Run the two motors of the player's pads, in place of any rumble that is running."""

    low: float
    high: float
    duration_ms: int

    def check(self) -> None:
        check_number("low", self.low, 0, 1)
        check_number("high", self.high, 0, 1)
        check_number("a rumble's length in ms", self.duration_ms, 0, MAX_RUMBLE_MS)


class Keys(_AtOnce, frozen=True, tag="input"):
    """Keys and mouse buttons of the game's window have changed."""

    values: Mapping[str, float]

    def check(self) -> None:
        super().check()
        for control, strength in self.values.items():
            check_passable(control)
            check_number("a key's strength", strength, 0, 1)


class Move(_AtOnce, frozen=True, tag="move"):
    """An amount of motion. Right and down are positive."""

    control: str
    dx: float
    dy: float

    def check(self) -> None:
        super().check()
        if self.control not in MOTIONS:
            raise ValueError(no_such("motion", self.control, MOTIONS, listed=True))
        check_number("dx", self.dx, -MAX_MOTION, MAX_MOTION)
        check_number("dy", self.dy, -MAX_MOTION, MAX_MOTION)


class FocusLost(_AtOnce, frozen=True, tag="focus_lost"):
    """What the game's keys and mouse buttons hold is void."""


class KeyLabels(_AtOnce, frozen=True, tag="key_labels"):
    """What is printed on these keys, beside those given before. "" restores a key's own."""

    labels: Mapping[str, str]

    def check(self) -> None:
        super().check()
        for key, label in self.labels.items():
            if key not in KEYS:
                raise ValueError(no_such("key", str(key), KEYS))
            is_text = isinstance(label, str) and label.isprintable()
            if not is_text or len(label.encode()) > MAX_LABEL_BYTES:
                raise ValueError(f"the label of {key} is at most {MAX_LABEL_BYTES} bytes of text")


class Seat(_AtOnce, frozen=True, tag="seat"):
    """Exchange the pads of two seats, whoever's game says so."""

    from_seat: int
    to_seat: int

    def check(self) -> None:
        super().check()
        for seat in (self.from_seat, self.to_seat):
            if type(seat) is not int or not 1 <= seat <= MAX_PLAYERS:
                raise ValueError(f"there is no seat {seat!r}. Seats run from 1 to {MAX_PLAYERS}")


WindowInput = Keys | Move | FocusLost
Command = (
    Flag | Trigger | Finish | Interrupt | Clear | Capture | Context | Pause | Rebind | Listen
) | (Tune | LoadBindings | TimeScale | Rumble | KeyLabels | Seat | WindowInput)
