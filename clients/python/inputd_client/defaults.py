"""The daemon's address and key: as given, or else from the environment."""

import os
from collections.abc import Callable
from typing import TypeVar

from inputd_protocol.address import DEFAULT_ADDRESS, parse_address
from inputd_protocol.keys import MAX_KEY_FILE_BYTES, parse_key, parse_key_file
from inputd_protocol.wording import printable

_Value = TypeVar("_Value")


def find_address(given: str | None) -> tuple[str, int]:
    if given is not None:
        return parse_address(given)
    return _read_variable("INPUTD_ADDRESS", parse_address) or parse_address(DEFAULT_ADDRESS)


def find_key(given: str | None) -> bytes | None:
    if given:
        return parse_key(given)
    return _read_variable("INPUTD_KEY", parse_key) or _read_variable("INPUTD_KEY_FILE", _read_key)


def _read_variable(name: str, parse: Callable[[str], _Value]) -> _Value | None:
    text = os.environ.get(name)
    try:
        return parse(text) if text else None
    except ValueError as error:
        raise ValueError(printable(f"{name}: {error}")) from None


def _read_key(path: str) -> bytes:
    try:
        with open(path, "rb") as file:  # noqa: PTH123 (pathlib is slow to import)
            return parse_key_file(file.read(MAX_KEY_FILE_BYTES + 1))
    except OSError as error:
        cause = f"cannot be read: {error.strerror}. Name the daemon's key file, or unset this"
        raise ValueError(f"{path} {cause}") from None
    except ValueError as error:
        raise ValueError(f"{path} holds no key: {error}") from None
