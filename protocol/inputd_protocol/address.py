"""Addresses, as users write them and as the daemon keeps them."""

import re
from typing import Any, NamedTuple

from inputd_protocol.wording import quote

DEFAULT_PORT = 7477
DEFAULT_ADDRESS = f"127.0.0.1:{DEFAULT_PORT}"

_ADDRESS = re.compile(r"(?:\[([\w:.%-]+)\]|([\w.-]+))(?::([0-9]{1,5}))?")


class Address(NamedTuple):
    """Where a datagram came from, and so where its reply goes."""

    remote: tuple[Any, ...]  # as the socket gave it
    local: bytes = b""  # which of the daemon's addresses it came to, where there are several

    def __str__(self) -> str:
        return format_address(*self.remote[:2])


Batch = list[tuple[bytes, Address]]


def parse_address(text: str) -> tuple[str, int]:
    """Read `HOST:PORT`, `[IPV6]:PORT` or a bare host. Raises ValueError with the cause."""
    if not isinstance(text, str):
        raise TypeError(f'an address is text, like "{DEFAULT_ADDRESS}", not {text!r}')
    match = _ADDRESS.fullmatch(text.strip())
    if match is None or (match[2] or "").isdigit():
        raise ValueError(
            f"{quote(text)} is not an address. "
            f"Write it like {DEFAULT_ADDRESS} or [::1]:{DEFAULT_PORT}"
        )
    port = int(match[3] or DEFAULT_PORT)
    if port > 0xFFFF:
        raise ValueError(f"there is no port {port}. The highest is 65535")
    return match[1] or match[2], port


def format_address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
