"""From a tick's deadline until a WebSocket's reader has the edge, parsed."""

import json
import socket
import time
from contextlib import contextmanager

from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from benchmarks.speed.bridges import added_delay
from inputd_protocol.address import parse_address


def web(rig):
    yield from added_delay(rig, "web", _reader)


@contextmanager
def _reader(address):
    """On one thread, as the library's own clients would add a hop that is not the bridge's."""
    protocol = ClientProtocol(parse_uri(f"ws://{address}/ws?player=1"))
    protocol.send_request(protocol.connect())

    def lines():
        while True:
            tcp.sendall(b"".join(protocol.data_to_send()))
            data = tcp.recv(65536)
            assert data, "the bridge has closed the socket"
            protocol.receive_data(data)
            frames = (each for each in protocol.events_received() if isinstance(each, Frame))
            yield from (json.loads(each.data) for each in frames if each.opcode is Opcode.TEXT)

    def next_change():
        next(line for line in arriving if line.get("edge") in ("trigger", "end"))
        return time.monotonic_ns()

    with socket.create_connection(parse_address(address), timeout=60) as tcp:
        arriving = lines()
        assert next(arriving)["event"] == "table"
        yield next_change
