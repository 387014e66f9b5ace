"""The packets of DSU, version 1001, as Dolphin and Cemu write and read them. It is pure.

Each is a header, a type and that type's fields, little-endian and with no padding.
"""

import struct
import zlib
from enum import IntEnum

from msgspec import Struct

from inputd.bridges.gamepads.pacing import GamepadState

VERSION = 1001
SLOTS = range(4)
MAX_PACKET_BYTES = 100  # a pad's data, which is the longest that there is

# Who speaks, the version, the length from the type on, a CRC-32, the speaker's id, and the type.
_HEAD = struct.Struct("<4sHHIII")
_HEADER_BYTES = 16
_CRC = slice(8, 12)
_SLOT = struct.Struct("<4B6s2B")  # number, state, gyro, link, MAC, battery, whether it is active
# A count, four bytes of buttons, the sticks, twelve pressures; then touches and motion, all 0.
_DATA = struct.Struct("<I4B4B12B44x")
_WANTED = struct.Struct("<BB6s")
_BY_SLOT, _BY_MAC = 1, 2
_CONNECTED, _NO_GYRO, _USB, _FULL_BATTERY = 2, 1, 1, 5

# From the lowest bit up. Cemu reads these, and Dolphin the pressure of each button that has one.
_BITS = (
    *("back", "left_stick_click", "right_stick_click", "start"),
    *("dpad_up", "dpad_right", "dpad_down", "dpad_left"),
    *("left_trigger", "right_trigger", "left_shoulder", "right_shoulder"),
    *("north", "east", "south", "west", "guide"),
)
_PRESSURES = (
    *("dpad_left", "dpad_down", "dpad_right", "dpad_up"),
    *("west", "south", "east", "north", "right_shoulder", "left_shoulder"),
)
_MASKS = {control: 1 << bit for bit, control in enumerate(_BITS)}
_TRIGGER_BIT_FROM = 0.5


class DsuType(IntEnum):
    VERSION = 0x100000
    SLOTS = 0x100001
    DATA = 0x100002


class DsuRequest(Struct, frozen=True):
    type: DsuType
    client_id: int
    slots: tuple[int, ...] = ()


def parse_request(packet: bytes) -> DsuRequest:
    """Raises ValueError with the cause, which is one of a few."""
    if len(packet) > MAX_PACKET_BYTES:
        raise ValueError("too long")
    if len(packet) < _HEAD.size or not packet.startswith(b"DSUC"):
        raise ValueError("not a DSU request")
    _, version, length, _, client_id, type = _HEAD.unpack_from(packet)
    if version != VERSION:
        raise ValueError("of another version")
    if length != len(packet) - _HEADER_BYTES or packet[_CRC] != _crc(packet):
        raise ValueError("damaged")
    fields = packet[_HEAD.size :]
    match type:
        case DsuType.VERSION:
            return DsuRequest(DsuType.VERSION, client_id)
        case DsuType.SLOTS:
            return DsuRequest(DsuType.SLOTS, client_id, _listed_slots(fields))
        case DsuType.DATA:
            return DsuRequest(DsuType.DATA, client_id, _wanted_slots(fields))
    raise ValueError("of an unknown type")


def version_packet(server_id: int) -> bytes:
    return _packet(server_id, DsuType.VERSION, struct.pack("<H2x", VERSION))


def slot_packet(server_id: int, slot: int) -> bytes:
    return _packet(server_id, DsuType.SLOTS, _slot(slot, connected=True, active=False))


def data_packet(
    server_id: int, slot: int, count: int, state: GamepadState, *, connected: bool = True
) -> bytes:
    bits = sum(_MASKS[button] for button in state.buttons)
    bits |= _MASKS["left_trigger"] * (state.left_trigger >= _TRIGGER_BIT_FROM)
    bits |= _MASKS["right_trigger"] * (state.right_trigger >= _TRIGGER_BIT_FROM)
    (left_x, left_y), (right_x, right_y) = state.left_stick, state.right_stick
    data = _DATA.pack(
        count & 0xFFFF_FFFF,
        *bits.to_bytes(4, "little"),
        *map(_stick_byte, (left_x, -left_y, right_x, -right_y)),  # up is positive
        *[255 * (button in state.buttons) for button in _PRESSURES],
        round(255 * state.right_trigger),
        round(255 * state.left_trigger),
    )
    return _packet(server_id, DsuType.DATA, _slot(slot, connected, connected) + data)


def _listed_slots(fields: bytes) -> tuple[int, ...]:
    count = int.from_bytes(fields[:4], "little")
    slots = fields[4 : 4 + count]
    if len(fields) < 4 + count or count > len(SLOTS) or any(slot not in SLOTS for slot in slots):
        raise ValueError("malformed")
    return tuple(slots)


def _wanted_slots(fields: bytes) -> tuple[int, ...]:
    if len(fields) < _WANTED.size:
        raise ValueError("malformed")
    ways, number, mac = _WANTED.unpack_from(fields)
    slots = tuple(
        slot
        for slot in SLOTS
        if not ways
        or (ways & _BY_SLOT and slot == number)
        or (ways & _BY_MAC and mac == _mac(slot))
    )
    if not slots:
        raise ValueError("for no slot")
    return slots


def _slot(slot: int, connected: bool, active: bool) -> bytes:
    state = _CONNECTED if connected else 0
    return _SLOT.pack(slot, state, _NO_GYRO, _USB, _mac(slot), _FULL_BATTERY, active)


def _mac(slot: int) -> bytes:
    return b"\x02inpd" + bytes([slot + 1])  # 2 marks an address that no maker was given


def _stick_byte(value: float) -> int:
    return 128 + round(value * (127 if value > 0 else 128))


def _packet(server_id: int, type: DsuType, fields: bytes) -> bytes:
    length = _HEAD.size - _HEADER_BYTES + len(fields)
    packet = _HEAD.pack(b"DSUS", VERSION, length, 0, server_id, type) + fields
    return packet[: _CRC.start] + _crc(packet) + packet[_CRC.stop :]


def _crc(packet: bytes) -> bytes:
    return zlib.crc32(packet[: _CRC.start] + bytes(4) + packet[_CRC.stop :]).to_bytes(4, "little")
