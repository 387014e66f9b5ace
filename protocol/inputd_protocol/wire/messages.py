"""What the two streams carry: msgpack maps with a `type`, each after two bytes of length."""

from collections.abc import Mapping
from typing import Any, Self, get_args

from msgspec import Struct, msgpack, structs

from inputd_protocol import lines
from inputd_protocol.commands import Command
from inputd_protocol.legend import Caption, Legend, Tuning
from inputd_protocol.table import Table
from inputd_protocol.wire.limits import MAX_INTEGER, MAX_ITEMS, MAX_MESSAGE_BYTES
from inputd_protocol.wire.packing import BadDataError, convert, fields_of, pack, pack_fast, unpack

FEATURES = ("sync", "game")
LENGTH_BYTES = 2
MAX_TEXT_CHARS = 1000
_MAX_PAD_NAME_CHARS = 256


class Welcome(Struct, frozen=True):
    """The first message of a connection. A snapshot follows, and then `Ready`."""

    epoch: int
    stepped: bool
    tick: int  # the last that has run; -1 if none has
    table: Table
    player: int | None = None
    features: tuple[str, ...] = ()  # what the daemon offers beyond the first release
    totals_since: Mapping[str, int] | None = None  # by motion axis, the tick on which it became one


class Ready(Struct, frozen=True):
    pass


class Stepped(Struct, frozen=True):
    """This tick has run, and all its lines came before this message."""

    tick: int


class Polled(Struct, frozen=True):
    """The ticks for the poll of this number have run, and their lines came before this message."""

    number: int
    tick: int
    leads: bool = False
    in_step: bool = False  # whether the client's polls and the ticks come together


class Reply(Struct, frozen=True):
    id: int
    result: dict[str, Any] | None = None
    error: str | None = None


class Refused(Struct, frozen=True):
    """A request had no effect. The text is for the game's log."""

    text: str


class Rejected(Struct, frozen=True):
    """In place of the welcome: the game's config cannot be taken. The text is for the user."""

    text: str


class LegendChange(Struct, frozen=True):
    """The fields of these players' legends that have changed, each of them whole."""

    players: tuple[int, ...]
    family: str | None = None
    actions: Mapping[str, Caption] | None = None
    axes: Mapping[str, Caption] | None = None
    tunings: Mapping[str, Tuning] | None = None
    passed: tuple[str, ...] | None = None
    saved: str | None = None

    @classmethod
    def between(cls, old: Legend | None, new: Legend, players: list[int]) -> Self | None:
        fields = structs.asdict(new)
        del fields["wished"]  # which goes in `Settled`
        changed = {k: v for k, v in fields.items() if old is None or getattr(old, k) != v}
        if "passed" in changed:
            changed["passed"] = tuple(sorted(new.passed))
        return cls(tuple(players), **changed) if changed else None

    def applied_to(self, legend: Legend) -> Legend:
        changed = fields_of(self)
        del changed["players"]
        if self.passed is not None:
            changed["passed"] = frozenset(self.passed)
        return structs.replace(legend, **changed)


class Settled(Struct, frozen=True):
    """What the commands about bindings in so many bytes came to, but for those of a later tick."""

    ack: int
    tick: int
    text: str


class FedRumble(Struct, frozen=True):
    """A pad that this client feeds is to rumble so. All 0 stops it."""

    pad: str
    low: float
    high: float
    duration_ms: int


class Part(Struct, frozen=True, omit_defaults=True):
    """The next bytes of a message or request. Either stream may carry it."""

    data: bytes
    last: bool = False


class GameConfig(Struct, frozen=True):
    """The bytes of the game's config file, and what errors are to call it."""

    name: str
    data: bytes


class Step(Struct, frozen=True):
    """The ticks up to this one may run."""

    tick: int


class Poll(Struct, frozen=True):
    """The game is at the start of a frame."""

    number: int  # counts from 1 on each connection
    clock_ns: int  # any monotonic clock of the client's


class Call(Struct, frozen=True):
    method: str
    params: dict[str, Any] = {}
    id: int | None = None  # None asks for no reply


Message = (lines.Line | Welcome | Ready | Stepped | Polled | Reply | Refused) | (
    Rejected | LegendChange | Settled | FedRumble | Part
)
Request = Command | Step | Poll | Call | GameConfig | Part

# A client of the first release would take it for the action of that name, were it a `rebound`.
_AXIS_REBOUND = "axis_rebound"

_MESSAGES: dict[str, type[Message]] = {
    "welcome": Welcome,
    "ready": Ready,
    "edge": lines.Edge,
    "axis": lines.AxisChange,
    "pad": lines.PadChange,
    "paused": lines.Paused,
    _AXIS_REBOUND: lines.Rebound,
    "rebound": lines.Rebound,
    "motion": lines.Moved,
    "listen_cancelled": lines.ListenCancelled,
    "device": lines.DeviceChange,
    "time_scale": lines.ScaleChange,
    "rumble": lines.RumbleChange,
    "warning": lines.Warned,
    "table": lines.TableChange,
    "goodbye": lines.Goodbye,
    "stepped": Stepped,
    "polled": Polled,
    "reply": Reply,
    "refused": Refused,
    "rejected": Rejected,
    "legend": LegendChange,
    "settled": Settled,
    "fed_rumble": FedRumble,
    "part": Part,
}
_REQUESTS: dict[str, type[Request]] = {
    **{command.__struct_config__.tag: command for command in get_args(Command)},
    "step": Step,
    "poll": Poll,
    "call": Call,
    "config": GameConfig,
    "part": Part,
}
_TYPES = {record: name for name, record in (*_MESSAGES.items(), *_REQUESTS.items())}


class _WireEdge(
    lines.Edge,
    frozen=True,
    tag_field="type",
    tag="edge",
    omit_defaults=True,
    forbid_unknown_fields=True,
):
    pass


class _WireAxis(
    lines.AxisChange, frozen=True, tag_field="type", tag="axis", forbid_unknown_fields=True
):
    pass


class _WireMotion(
    lines.Moved, frozen=True, tag_field="type", tag="motion", forbid_unknown_fields=True
):
    pass


# Nearly all that is sent, and what a game waits for, so these skip the map in between.
_WIRE_RECORDS: dict[type, type[Struct]] = {
    lines.Edge: _WireEdge,
    lines.AxisChange: _WireAxis,
    lines.Moved: _WireMotion,
}
_LINES: dict[type, type[lines.Line]] = {wire: line for line, wire in _WIRE_RECORDS.items()}
_decode_wire_record = msgpack.Decoder(_WireEdge | _WireAxis | _WireMotion).decode


def frame(message: Message | Request) -> bytes:
    """A message as it stands in a stream. Raises ValueError if it is too long for one."""
    return frame_of(packed(message))


def frame_of(data: bytes) -> bytes:
    if len(data) > MAX_MESSAGE_BYTES:
        raise ValueError(f"{len(data)} bytes is past a message's limit of {MAX_MESSAGE_BYTES}")
    return len(data).to_bytes(LENGTH_BYTES) + data


def packed(message: Message | Request) -> bytes:
    if record := _WIRE_RECORDS.get(type(message)):
        return pack_fast(record(*structs.astuple(message)))
    fields = {"type": _TYPES[type(message)], **fields_of(message)}
    if isinstance(message, lines.PadChange):
        fields["name"] = message.name[:_MAX_PAD_NAME_CHARS]
    elif isinstance(message, lines.Warned | Refused | Rejected):
        fields["text"] = message.text[:MAX_TEXT_CHARS]
    elif isinstance(message, lines.Rebound) and fields.pop("axis", False):
        fields["type"] = _AXIS_REBOUND
    return pack(fields)


def read_message(data: bytes) -> Message:
    if len(data) < MAX_ITEMS:  # so that no array or map can be past that limit
        try:
            record = _decode_wire_record(data)
        except ValueError:
            pass  # another type, an unknown field, or malformed
        else:
            return _LINES[type(record)](*structs.astuple(record))
    fields = unpack(data)
    record = _record_for(fields, _MESSAGES)
    if record is lines.Rebound:
        fields["axis"] = fields["type"] == _AXIS_REBOUND
    message: Message = convert(fields, record)
    if isinstance(message, Welcome | lines.TableChange) and message.table.tick_hz < 1:
        raise BadDataError("malformed")
    return message


def read_request(data: bytes, *, is_joined: bool = False) -> Request:
    """A megabyte of tiny arrays would take longer than a tick to read, so parts may hold few."""
    fields = unpack(data, has_few_items=is_joined)
    request: Request = convert(fields, _record_for(fields, _REQUESTS))
    numbers = [value for value in structs.astuple(request) if isinstance(value, int)]
    if not all(0 <= number <= MAX_INTEGER for number in numbers):
        raise BadDataError("malformed")
    return request


def _record_for(fields: dict[str, Any], records: Mapping[str, type]) -> type[Any]:
    name = fields.get("type")
    if not isinstance(name, str) or name not in records:
        raise BadDataError("unknown type")
    return records[name]
