"""The DSU bridge's server, given whatever anyone sends."""

from inputd.bridges.dsu.server import MAX_SUBSCRIBERS, DsuServer
from inputd_protocol.address import Address
from tests.support import dsu

_SEPARATOR = b"\xfe\xfe\xfe"


def server(data):
    """Each packet comes from an address of its own: as it is, and with its checksum mended."""
    end = DsuServer(1)
    for number, raw in enumerate(data.split(_SEPARATOR)):
        now_ns, sender = number * 300_000_000, Address(("127.0.0.1", number))
        for packet in (raw, dsu.sealed(raw)) if 16 <= len(raw) < 2**16 else (raw,):
            dropped = end.dropped.total()
            answers = end.receive(now_ns, packet, sender)
            assert len(answers) <= 4
            assert {to for _, to in answers} <= {sender}
            if len(packet) < 20 or len(packet) > 100 or packet != dsu.sealed(packet):
                assert (answers, end.dropped.total()) == ([], dropped + 1)
            for answer, _ in answers + end.flush(now_ns):
                # Cemu and Dolphin take the slot for an index, unchecked.
                assert dsu.kind_of(answer) == dsu.VERSION or answer[20] < 4
        assert len({to for to, _ in end.streams}) <= MAX_SUBSCRIBERS
    assert len(end.dropped) < 10


def seeds():
    requests = [dsu.request(dsu.VERSION), dsu.list_ports(0, 1, 2, 3), dsu.list_ports(2)]
    requests += [dsu.subscribe(), dsu.subscribe(3), dsu.subscribe(mac=b"\x02inpd\x01")]
    return [*requests, _SEPARATOR.join(requests * 5)]


def mutate(data, other, rng):
    """Replace a few bytes with none, with others of no meaning, or with some of another input."""
    start, origin = rng.randrange(len(data) + 1), rng.randrange(len(other))
    count = rng.choice((1, 1, 2, 4, 90))
    new = rng.choice((b"", rng.randbytes(count), b"\xff" * count, other[origin : origin + count]))
    return data[:start] + new + data[start + rng.choice((count, count, 0)) :]
