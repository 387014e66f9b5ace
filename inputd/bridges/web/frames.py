"""A socket's JSON, but for lines: what its address asks for, what it sends, what it is told."""

import json
from typing import Any, NamedTuple, TypeVar, get_args
from urllib.parse import parse_qsl

import msgspec
from msgspec import Raw, Struct, structs

from inputd.bridges.web.limits import MAX_COMMAND_BYTES
from inputd.errors import no_such, printable, quote
from inputd_client.base import PlayerChoice
from inputd_client.game_config import as_game_config
from inputd_protocol.commands import Command, LoadBindings
from inputd_protocol.wire.limits import MAX_INTEGER
from inputd_protocol.wire.messages import MAX_TEXT_CHARS, GameConfig, Step
from inputd_protocol.wire.packing import fields_of

EXTRAS = ("session", "legend", "flags")
_PARAMETERS = ("player", "watch", "config", "with")
_NULL = Raw(b"null")

_Record = TypeVar("_Record", bound=Struct)


class BadFrameError(ValueError):
    """The frame is dropped, and counted under `cause`."""

    def __init__(self, text: str, cause: str = "malformed") -> None:
        super().__init__(printable(text[:MAX_TEXT_CHARS]))
        self.cause = cause


class Query(NamedTuple):
    player: PlayerChoice
    watch: bool
    brings_config: bool
    extras: frozenset[str]


class _Answer(Struct):
    mac: str


class _Config(Struct):
    name: str = "the page's config"
    text: str = ""
    data: bytes | None = None  # in base64, for a file in any encoding


_REQUESTS: dict[str, type[Command | Step]] = {
    **{command.__struct_config__.tag: command for command in get_args(Command)},
    "step": Step,
}


def read_query(text: str) -> Query:
    """Raises ValueError with the cause."""
    given = dict(parse_qsl(text, keep_blank_values=True))
    extras = frozenset(filter(None, given.get("with", "").split(",")))
    for kind, names, known in (("parameter", given, _PARAMETERS), ("extra", extras, EXTRAS)):
        if unknown := set(names) - set(known):
            raise ValueError(no_such(kind, min(unknown), known, listed=True))
    watch = _read_switch(given, "watch")
    return Query(
        _read_player(given.get("player"), watch), watch, _read_switch(given, "config"), extras
    )


def _read_switch(given: dict[str, str], name: str) -> bool:
    if (text := given.get(name, "0")) not in ("0", "1"):
        raise ValueError(f"{name} is 1 or 0, not {quote(text)}")
    return text == "1"


def _read_player(text: str | None, watch: bool) -> PlayerChoice:
    if text is None:
        return None
    if text == "any" and not watch:
        return "any"
    if text.isascii() and text.isdecimal() and len(text) < 10:
        return int(text)
    raise ValueError(f'player is a whole number, or "any" to own one, not {quote(text)}')


def read_answer(frame: str | bytes) -> str:
    return _read(frame, {"answer": _Answer}).mac


def read_config(frame: str | bytes) -> GameConfig:
    """Raises ConnectError if it is too large, as for any game."""
    config = _read(frame, {"config": _Config})
    return as_game_config(config.name, config.text.encode() if config.data is None else config.data)


def read_request(frame: str | bytes) -> Command | Step:
    request = _read(frame, _REQUESTS)
    for name, value in structs.asdict(request).items():
        if isinstance(value, int) and not 0 <= value <= MAX_INTEGER:
            raise BadFrameError(f"{name} is a whole number from 0 to 2^63 - 1")
    try:
        if not isinstance(request, Step):
            request.check()
    except ValueError as error:
        raise BadFrameError(str(error)) from None
    return request


def _read(frame: str | bytes, records: dict[str, type[_Record]]) -> _Record:
    if not isinstance(frame, str):
        raise BadFrameError("a frame is text, not binary")
    data = frame.encode()
    try:
        # Values stay unparsed until it is known that a frame of this type may be so large.
        fields = msgspec.json.decode(data, type=dict[str, Raw])
        name = msgspec.json.decode(fields.get("type", _NULL), type=str | None)
        if name not in records:
            raise BadFrameError(no_such("type", name or "", records, listed=True))
        if len(data) > MAX_COMMAND_BYTES and records[name] not in (_Config, LoadBindings):
            raise BadFrameError(f"{name} may be at most {MAX_COMMAND_BYTES:,} bytes", "oversized")
        present = {key: value for key, value in fields.items() if value != _NULL}
        return msgspec.json.decode(msgspec.json.encode(present), type=records[name])
    except msgspec.DecodeError as error:
        raise BadFrameError(
            f"a frame is one JSON object, with the fields of its type: {error}"
        ) from None
    except RecursionError:
        raise BadFrameError("the frame is nested too deeply") from None


def event(name: str, **fields: Any) -> str:
    present = {key: value for key, value in fields.items() if value is not None}
    return json.dumps({"event": name, **msgspec.to_builtins(present)})


def as_request(command: Command) -> dict[str, Any]:
    """The object that `read_request` reads."""
    return {"type": command.__struct_config__.tag, **fields_of(command)}
