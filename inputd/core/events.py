"""Everything that enters the pipeline. A journal is this stream written down.

`time_ns` is game time, which counts from tick 0. Only between a live source and the runner, which
converts it, is it a reading of `inputd_client.clock.monotonic_ns`.
"""

from collections.abc import Mapping

from msgspec import Struct

from inputd_protocol.commands import Command

WINDOW_PAD = "window"  # the keyboard and mouse that a player's game passes on


class Identity(Struct, frozen=True):
    """What tells one pad from another, across unplugging."""

    name: str
    serial: str = ""
    port: str = ""
    keyboard: bool = False
    sysfs_path: str = ""  # a second name for its port, where some drivers give none or a shared one
    family: str = "generic"  # of a pad: also "xbox", "playstation" or "nintendo"
    mouse: bool = False


class Plug(Struct, frozen=True):
    """A pad arrives. `values` is how it was found, which presses nothing."""

    time_ns: int
    pad: str  # unique among the pads plugged in: "event5", "sdl:3", "script:1"
    identity: Identity
    player: int | None = None  # None until it is seated
    values: Mapping[str, float] = {}
    flat_zones: Mapping[str, float] = {}  # the deadzone that the device asks for, by raw axis


class Report(Struct, frozen=True):
    """The controls that one report of a pad changed, mapped but not filtered."""

    time_ns: int
    pad: str
    values: Mapping[str, float]
    stale: bool = False  # made in time that a stall dropped


class Movement(Struct, frozen=True):
    """An amount of motion, which a source may sum over a read. Right and down are positive."""

    time_ns: int
    pad: str
    control: str  # "mouse", in counts, or "gyro", in degrees of yaw and pitch
    dx: float
    dy: float


class Unplug(Struct, frozen=True):
    time_ns: int
    pad: str


class Order(Struct, frozen=True):
    """A game's command to one player."""

    time_ns: int
    player: int
    command: Command


class GameLost(Struct, frozen=True):
    """The game that owned a player is gone."""

    time_ns: int
    player: int


class Resume(Struct, frozen=True):
    """What a player remembers of an earlier part of a journal, and no plug or command can say.

    Spans are in 256ths of a tick, on the timer that each thing goes by.
    """

    time_ns: int
    player: int
    last_id: int = 0
    stopped: tuple[tuple[str, int, bool], ...] = ()  # action, how long ago, may it be followed
    cooling: tuple[tuple[str, bool, int], ...] = ()  # cooldown group, is it unscaled, what is left
    spent: tuple[tuple[str, int], ...] = ()  # flag, how long ago a trigger needed it
    totals: tuple[tuple[str, float, float], ...] = ()  # of each motion axis
    pushed: tuple[tuple[str, tuple[str, ...]], ...] = ()  # pads and controls, as they break ties
    last_used: str | None = None  # pad
    family: str | None = None
    has_window: bool = False  # whether its game has passed keys on since it last lost the focus


class Reconfigure(Struct, frozen=True):
    """A new config, as its text, takes over between two ticks."""

    time_ns: int
    text: str


class Shutdown(Struct, frozen=True):
    """The tick that takes this is the last, and closes whatever is open."""

    time_ns: int


class Barrier(Struct, frozen=True):
    """Run the ticks due up to this time. What is pushed later is too late for them."""

    time_ns: int
    dropped_ns: int = 0  # wall time that a stall cost since the barrier before


PadEvent = Plug | Report | Movement | Unplug
Fed = PadEvent | Order  # what a feeder may send
Event = Fed | GameLost | Resume | Reconfigure | Shutdown | Barrier


class Reading(Struct, frozen=True):
    """One moment of a pad after the filters: what the engine takes as input."""

    time_ns: int
    pad: str
    values: Mapping[str, float]  # every strength that changed, stick directions included
    pressed: tuple[str, ...] = ()
    released: tuple[str, ...] = ()
    stale: bool = False
    before_listen: bool = False  # the game passed it on, and only then began to listen


class Blur(Unplug, frozen=True):
    """To the engine, the game's keyboard and mouse are gone for the moment."""

    reason: str


EngineInput = Reading | Movement | Unplug  # of the engine
