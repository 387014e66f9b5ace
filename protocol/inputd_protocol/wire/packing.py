"""msgpack, held to its plain types and checked against the record that it should be."""

from collections.abc import Callable, Sized
from contextlib import suppress
from typing import Any, NoReturn, TypeVar

import msgpack
import msgspec

from inputd_protocol.wire.limits import MAX_ITEMS

T = TypeVar("T")
S = TypeVar("S", bound=msgspec.Struct)


class BadDataError(ValueError):
    """Something received is to be dropped. The argument is the cause that it is counted under."""


# The same bytes as `pack`, given that no text is ill-formed and no field is None.
pack_fast = msgspec.msgpack.encode


def pack(value: object) -> bytes:
    # The buffer grows as needed. By default each call would allocate a quarter of a megabyte.
    packer = msgpack.Packer(default=fields_of, unicode_errors="replace", buf_size=1024)
    packed: bytes = packer.pack(value)
    return packed


def fields_of(record: object) -> dict[str, Any]:
    """A record as a map, without the fields that are absent."""
    if not isinstance(record, msgspec.Struct):
        raise TypeError(f"cannot send {record!r}")
    if record.__struct_config__.omit_defaults:
        present = msgspec.to_builtins(record, builtin_types=(bytes,))
        return {name: getattr(record, name) for name in record.__struct_fields__ if name in present}
    fields = msgspec.structs.asdict(record)
    return {name: value for name, value in fields.items() if value is not None}


def unpack(data: bytes, *, has_few_items: bool = False) -> dict[str, Any]:
    """With `has_few_items`, the limit of one array or map holds for all of them together."""
    count = _ItemCount().add if has_few_items else None
    try:
        fields = msgpack.unpackb(
            data,
            list_hook=count,
            object_hook=count,
            max_ext_len=0,
            ext_hook=_no_extension,
            max_array_len=min(len(data), MAX_ITEMS),
            max_map_len=min(len(data), MAX_ITEMS),
        )
    except ValueError:
        raise BadDataError("malformed") from None
    if type(fields) is not dict:
        raise BadDataError("malformed")
    return fields


def convert(fields: dict[str, Any], record: type[T]) -> T:
    with suppress(msgspec.ValidationError):
        return msgspec.convert(fields, record, builtin_types=(bytes,))
    try:
        return msgspec.convert(_without_nils(fields), record, builtin_types=(bytes,))
    except msgspec.ValidationError:
        raise BadDataError("malformed") from None


def quick_reader(record: type[S]) -> Callable[[bytes], S]:
    """As `convert` after `unpack`, and several times as quick for a map with no unknown field.

    Those go the long way, since msgspec would skip them without holding them to the limits.
    """
    exact = msgspec.defstruct(record.__name__, [], bases=(record,), forbid_unknown_fields=True)
    decode = msgspec.msgpack.Decoder(exact).decode

    def read(data: bytes) -> S:
        try:
            return decode(data)  # type: ignore[return-value]
        except ValueError:
            return convert(unpack(data), record)

    return read


def _without_nils(value: Any, depth: int = 4) -> Any:
    """Nil means absent, also for a field whose default is something else. No record lies deeper."""
    if depth and type(value) is dict:
        return {k: _without_nils(v, depth - 1) for k, v in value.items() if v is not None}
    if depth and type(value) is list:
        return [_without_nils(each, depth - 1) for each in value]
    return value


class _ItemCount:
    def __init__(self) -> None:
        self._items = 0

    def add(self, items: Sized) -> Sized:
        self._items += 1 + len(items)
        if self._items > MAX_ITEMS:
            raise BadDataError("malformed")
        return items


def _no_extension(code: int, data: bytes) -> NoReturn:
    raise BadDataError("malformed")
