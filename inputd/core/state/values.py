"""The ranges of numbers and the sets of names in a state, and the form of a command."""

from typing import Annotated, Any, Literal

from msgspec import Meta, json

from inputd.core.commands import ParsedLoad, ParsedRebind
from inputd.core.controls import BUTTONS, RAW_AXES, STICK_AXES, STICK_DIRECTIONS, TRIGGERS
from inputd.core.engine.clock import NEVER
from inputd.core.state.forms import Form, Level, Scope
from inputd_protocol.commands import MAX_TIME_SCALE, Command, Listen, LoadBindings, Rebind
from inputd_protocol.keyboard import PASSABLE
from inputd_protocol.legend import FAMILIES
from inputd_protocol.table import MAX_PLAYERS, TICK_PARTS

MAX_TICK = 2**42

Tick = Annotated[int, Meta(ge=-1, le=MAX_TICK)]  # or a moment, or a number of ticks
Deadline = Annotated[int, Meta(ge=-1, le=NEVER)]
Parts = Annotated[int, Meta(ge=0, le=MAX_TICK * MAX_TIME_SCALE * TICK_PARTS)]
Nanoseconds = Annotated[int, Meta(ge=0, le=NEVER)]
Number = Annotated[int, Meta(ge=1, le=MAX_PLAYERS)]  # of a player or a seat

_CONTROLS = (
    *(*BUTTONS, *TRIGGERS, *STICK_AXES, *STICK_DIRECTIONS, *PASSABLE),
    *(half for axis in RAW_AXES for half in (axis, f"{axis}_negative")),
    *(f"button_{number}" for number in range(1000)),
)
Control: Any = Literal[_CONTROLS]
Key: Any = Literal[tuple(PASSABLE)]
Family: Any = Literal[FAMILIES]
Levels: Any = dict[Control, Level]


def _command(kind: Any) -> Form:
    """As JSON, which holds an `at_tick` of any size."""
    decode = json.Decoder(kind).decode

    def pack(command: Command, _: Scope) -> bytes:
        if isinstance(command, ParsedRebind):
            command = Rebind(command.action, command.bind, command.axis, at_tick=command.at_tick)
        elif isinstance(command, ParsedLoad):
            command = LoadBindings(command.text, command.keep, at_tick=command.at_tick)
        return json.encode(decode(json.encode(command)))  # so that 1 and 1.0 are the same

    def unpack(record: bytes, _: Scope) -> Any:
        command = decode(record)
        command.check()
        return command

    return Form(bytes, pack, unpack)


COMMAND = _command(Command)
LISTEN = _command(Listen)
