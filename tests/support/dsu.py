"""An emulator's end of DSU, written from Dolphin's and Cemu's structs and not from ours."""

import socket
import struct
import time
import zlib
from contextlib import closing
from typing import NamedTuple

from inputd_protocol.address import parse_address
from tests.support.daemon import PATIENCE_S

VERSION, PORTS, DATA = range(0x100000, 0x100003)
# Cemu's names for the bits of bytes 36 and 37, and Dolphin's for bytes 44 to 55.
BITS = "Share StickL StickR Options Up Right Down Left ZL ZR L R Triangle Circle Cross Square"
PRESSURES = "PadW PadS PadE PadN Square Cross Circle Triangle R1 L1 R2 L2"


def sealed(packet):
    """With the length and checksum that it should have."""
    packet = packet[:6] + struct.pack("<HI", len(packet) - 16, 0) + packet[12:]
    return packet[:8] + struct.pack("<I", zlib.crc32(packet)) + packet[12:]


def request(kind, fields=b"", client_id=7, version=1001):
    return sealed(b"DSUC" + struct.pack("<H6xII", version, client_id, kind) + fields)


def list_ports(*slots):
    return request(PORTS, struct.pack("<I4s", len(slots), bytes(slots)))


def subscribe(slot=None, mac=None, client_id=7):
    flags = (slot is not None) | (mac is not None) << 1
    return request(DATA, struct.pack("<BB6s", flags, slot or 0, mac or b""), client_id)


def kind_of(packet):
    """Of a server's packet, which is checked as the emulators check it."""
    kind = int.from_bytes(packet[16:20], "little")
    assert packet[:6] == b"DSUS\xe9\x03"
    assert len(packet) == {VERSION: 24, PORTS: 32, DATA: 100}[kind]
    assert packet == sealed(packet)
    return kind


class Pad(NamedTuple):
    slot: int
    is_connected: bool
    count: int
    bits: set
    sticks: tuple
    pressures: dict  # those that are not 0

    @property
    def is_at_rest(self):
        return (self.bits, self.sticks, self.pressures) == (set(), (128,) * 4, {})


def read_pad(packet):
    assert kind_of(packet) == DATA
    count, bits = struct.unpack_from("<IH", packet, 32)
    down = {name for bit, name in enumerate(BITS.split()) if bits >> bit & 1}
    pressures = {name: n for name, n in zip(PRESSURES.split(), packet[44:56], strict=True) if n}
    ps = {"PS"} if packet[38] else set()
    return Pad(packet[20], packet[21] == 2, count, down | ps, tuple(packet[40:44]), pressures)


class Emulator:
    """Subscribes to a slot, and stays subscribed while it reads."""

    def __init__(self, address, slot=0):
        host, port = parse_address(address)
        self.socket = socket.socket(
            socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM
        )
        self.socket.connect((host, port))
        self.socket.settimeout(1)
        self._request, self._renew_s = subscribe(slot), 0
        self.read()

    def close(self):
        self.socket.close()

    def receive(self):
        deadline_s = time.monotonic() + PATIENCE_S
        while (now_s := time.monotonic()) < deadline_s:
            if now_s >= self._renew_s:
                self._renew_s = now_s + 1
                self.socket.send(self._request)
            try:
                return self.socket.recv(2000)
            except TimeoutError:
                continue
        raise AssertionError("the bridge is silent")

    def read(self):
        return read_pad(self.receive())

    def until(self, condition):
        deadline_s = time.monotonic() + PATIENCE_S
        while not condition(pad := self.read()):
            assert time.monotonic() < deadline_s, f"it is still {pad}"
        return pad


def last_pad_after_a_kill(bridge, slot):
    """Kills a bridge while something is down in that slot."""
    with closing(Emulator(bridge.address, slot)) as emulator:
        emulator.until(lambda pad: pad.bits)
        bridge.process.kill()
        emulator.socket.settimeout(PATIENCE_S)
        while (pad := read_pad(emulator.socket.recv(200))).is_connected:
            pass
    return pad
