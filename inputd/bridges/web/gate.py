"""Who is let in.

Any page in the user's browser can dial loopback, and its `Origin` gives it away. One that has
pointed its own name at this machine needs send no origin, and its `Host` gives it away.
"""

import hmac
import ipaddress
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from inputd.errors import InputError, quote

_PLACE = re.compile(
    r"(?:([a-z][a-z0-9+.-]*)://)?(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+))(?::([0-9]{1,5}))?"
)
_USUAL_PORTS = {"http": "80", "https": "443"}
_OF_NO_HOST = ("null", "file://")  # what browsers send for a file, or a sandboxed frame


class _Place(NamedTuple):
    scheme: str | None
    host: str
    port: str | None


def _read_place(text: str) -> _Place | None:
    if text in _OF_NO_HOST:
        return _Place("file", "", None)
    if not text.isascii() or not (match := _PLACE.fullmatch(text.lower())):
        return None
    return _Place(match[1], match[2] or match[3], match[4] or _USUAL_PORTS.get(match[1]))


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


class WebGate:
    def __init__(self, origins: Iterable[str], key: str | None) -> None:
        self._named = [self._read_option(each) for each in origins]
        self._key = None if key is None else bytes.fromhex(key)

    @property
    def has_key(self) -> bool:
        return self._key is not None

    def objection(self, hosts: Sequence[str], origins: Sequence[str]) -> str | None:
        """Why a request with these headers is refused, and the fix."""
        if len(hosts) != 1 or len(origins) > 1:
            return "a request has one Host, and at most one Origin"
        if not self._allows_host(_read_place(hosts[0])):
            header, value = "Host", hosts[0]
        elif origins and not self._allows_origin(_read_place(origins[0])):
            header, value = "Origin", origins[0]
            if value in _OF_NO_HOST:  # to name it would let in every site
                return (
                    f"the Origin {quote(value)} is that of a file, or of any site's sandboxed "
                    "frame. Serve the page from loopback, or use a key and --origin null"
                )
        else:
            return None
        return (
            f"the {header} {quote(value)} is not loopback. "
            "If it is yours, give it to `inputd bridge web` as --origin"
        )

    def is_answer(self, nonce: str, mac: str) -> bool:
        # What the daemon's keys are derived from starts with "inputd", so no answer is one of them.
        return self._is_mac(f"websocket {nonce}", mac)

    def may_scrape(self, peer: str, authorizations: Sequence[str]) -> bool:
        """Prometheus can answer no challenge, so from afar it shows a token that opens no more."""
        tokens = (each.removeprefix("Bearer ") for each in authorizations)
        return (
            not self.has_key
            or is_loopback(peer)
            or any(self._is_mac("metrics", token) for token in tokens)
        )

    def _is_mac(self, text: str, mac: str) -> bool:
        assert self._key is not None
        right = hmac.digest(self._key, text.encode(), "sha256").hex()
        return mac.isascii() and hmac.compare_digest(right, mac.lower())

    def _allows_host(self, host: _Place | None) -> bool:
        if host is None or host.scheme is not None:
            return False
        return is_loopback(host.host) or any(host.host == each.host for each in self._named)

    def _allows_origin(self, origin: _Place | None) -> bool:
        if origin is None or origin.scheme is None:
            return False
        forms = (origin, origin._replace(scheme=None), _Place(None, origin.host, None))
        return is_loopback(origin.host) or any(each in self._named for each in forms)

    @staticmethod
    def _read_option(text: str) -> _Place:
        if place := _read_place(text) or _read_place(text.removesuffix("/")):
            return place
        cause = f"{quote(text)} is no origin. Write it like https://game.example, cabinet or null"
        raise InputError("--origin", cause)
