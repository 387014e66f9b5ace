"""The handshake, which keeps nothing for a client until a cookie has proved its address."""

import hmac
from collections import OrderedDict
from collections.abc import Sequence

from inputd_protocol.address import Address
from inputd_protocol.wire import datagrams, limits
from inputd_protocol.wire.datagrams import Challenge, Envelope, Hello, Join, Kind, Refusal
from inputd_protocol.wire.packing import BadDataError, convert, unpack

_TIME_BYTES = 8

_KeyPair = tuple[bytes | None, bytes | None]  # the shared key, and the connection's own


class RefusedError(BadDataError):
    """A datagram is dropped, and its sender is told the reason."""


class Admission:
    def __init__(self, key: bytes | None, secret: bytes) -> None:
        self.keys: Sequence[bytes | None] = [key]  # a client may have any of them
        self._secret = secret
        # A join that was replayed after its connection ended would bring the old key back.
        self._spent: OrderedDict[int, int] = OrderedDict()  # connection id: until when

    def challenge(
        self, now_ns: int, envelope: Envelope, datagram: bytes, address: Address
    ) -> bytes:
        """The answer to a hello."""
        if len(datagram) < limits.MIN_HELLO_BYTES:
            raise BadDataError("malformed")
        if envelope.version != datagrams.VERSION:
            raise RefusedError("version")
        if (keys := self._keys_of(datagram, envelope.connection)) is None:
            raise RefusedError("key" if any(self.keys) else "keyless")
        _, key = keys
        convert(unpack(datagrams.body_of(datagram)), Hello)
        cookie = self._cookie(now_ns.to_bytes(_TIME_BYTES), envelope.connection, address)
        return datagrams.write(Kind.CHALLENGE, envelope.connection, 0, Challenge(cookie), key)

    def admit(
        self, now_ns: int, connection: int, datagram: bytes, address: Address
    ) -> tuple[Join, _KeyPair]:
        """Check a join and spend its cookie."""
        join = convert(unpack(datagrams.body_of(datagram)), Join)
        if (keys := self._keys_of(datagram, connection, join.cookie)) is None:
            raise BadDataError("forged")
        self.forget_expired(now_ns)
        expected = self._cookie(join.cookie[:_TIME_BYTES], connection, address)
        if (
            not hmac.compare_digest(join.cookie, expected)
            or now_ns - issued_ns(join.cookie) >= limits.COOKIE_LIFE_NS
            or connection in self._spent
        ):
            raise RefusedError("cookie")
        if len(self._spent) >= limits.MAX_SPENT_COOKIES:
            raise RefusedError("full")
        self._spent[connection] = now_ns + limits.COOKIE_LIFE_NS
        return join, keys

    def forget_expired(self, now_ns: int) -> None:
        while self._spent and next(iter(self._spent.values())) <= now_ns:
            self._spent.popitem(last=False)

    def _keys_of(self, datagram: bytes, connection: int, cookie: bytes = b"") -> _KeyPair | None:
        for shared in self.keys:
            key = datagrams.derive_key(shared, connection, cookie)
            if datagrams.is_authentic(datagram, key):
                return shared, key
        return None

    def _cookie(self, time: bytes, connection: int, address: Address) -> bytes:
        proved = time + connection.to_bytes(8) + repr(address).encode()
        return time + hmac.digest(self._secret, proved, "sha256")[: datagrams.MAC_BYTES]


def issued_ns(cookie: bytes) -> int:
    return int.from_bytes(cookie[:_TIME_BYTES])


def refusal(connection: int, reason: str) -> bytes:
    """Shorter than any hello or join, so that nobody gains by asking in another's name."""
    return datagrams.write(Kind.REFUSAL, connection, 0, Refusal(reason), None)
