"""All that changes in a run, as bytes and back: for `Local.save` and `Local.restore`.

The engine knows nothing of this, and a tick pays nothing for it. Each of its classes has a
`Layout` here that accounts for every attribute, and a test audits whole games against them, so an
attribute that is added there and not here fails by name. What comes from the config is not saved,
but worked out again by the engine's own constructors.

    "inputd" | digest of the version and the config | CRC-32 of the rest | MessagePack

The bytes are taken for a stranger's. msgspec checks each field's type and range, and the layouts
check whatever the engine relies on between fields.
"""

import zlib
from functools import lru_cache
from hashlib import blake2b
from operator import attrgetter
from typing import Any

from msgspec import MsgspecError, msgpack

from inputd.core.config import Config
from inputd.core.state.forms import Layout, Scope
from inputd.errors import printable

MAX_STATE_BYTES = 4 * 1024 * 1024

_MAX_SIZE = f"{MAX_STATE_BYTES // 2**20} MiB"
_MAGIC = b"inputd"
_CRC_BYTES = 4
_MAX_CAUSE_CHARS = 200


class StateCodec:
    """For the objects of one layout, under any config."""

    def __init__(self, layout: Layout, version: str) -> None:
        self._version = version
        self._layout = layout
        self._parts_of = attrgetter(*layout.paths())
        self._encode = msgpack.Encoder().encode
        self._decode = msgpack.Decoder(layout.wire).decode

    def save(self, target: Any, config: Config) -> bytes:
        body = self._encode(self._layout.pack(target, Scope(config, {})))
        state = sealed(heading_of(self._version, config.text), body)
        if len(state) > MAX_STATE_BYTES:
            raise RuntimeError(
                f"so much input waits that the state is over {_MAX_SIZE}. Step first"
            )
        return state

    def restore(self, target: Any, state: bytes, scope: Scope) -> None:
        """Raises ValueError, and has then changed nothing."""
        body = _opened(heading_of(self._version, scope.config.text), state)
        # Filling in replaces attributes, and changes none of their old values.
        before = [(each, vars(each).copy()) for each in (target, *self._parts_of(target))]
        try:
            self._layout.fill(target, self._decode(body), scope)
            for check, each in scope.checks:
                check(each, scope)
        except BaseException as error:
            for each, attributes in before:
                vars(each).update(attributes)
            if isinstance(error, ValueError | LookupError | MsgspecError):
                raise ValueError(f"this state is damaged: {_cause(error)}") from None
            raise


@lru_cache(maxsize=8)
def heading_of(version: str, config_text: str) -> bytes:
    text = f"{version}\n{config_text}".encode(errors="surrogatepass")
    return _MAGIC + blake2b(text, digest_size=8).digest()


def sealed(heading: bytes, body: bytes) -> bytes:
    return heading + zlib.crc32(body).to_bytes(_CRC_BYTES) + body


def _opened(heading: bytes, state: object) -> bytes:
    if not isinstance(state, bytes | bytearray | memoryview):
        raise ValueError(f"give the bytes that save() gave, not {type(state).__name__}")
    if memoryview(state).nbytes > MAX_STATE_BYTES:
        raise ValueError(f"a state is at most {_MAX_SIZE} long")
    data = bytes(state)
    body = data[len(heading) + _CRC_BYTES :]
    if not data.startswith(_MAGIC):
        raise ValueError("these bytes are no state. Give those that save() gave")
    if body and not data.startswith(heading):
        raise ValueError("this state was saved under another config, or another version of inputd")
    if data != sealed(heading, body):
        raise ValueError("this state is damaged, or cut short")
    return body


def _cause(error: Exception) -> str:
    cause = f"there is no such thing: {error}" if isinstance(error, LookupError) else str(error)
    return printable(cause[:_MAX_CAUSE_CHARS])
