from random import Random

import pytest

from benchmarks.fuzz import dsu as fuzz
from inputd.bridges.dsu.server import MAX_SUBSCRIBERS, REPEAT_NS, DsuServer
from inputd.bridges.gamepads.pacing import NEUTRAL, GamepadState
from inputd_protocol.address import Address
from tests.support import dsu

S = 10**9
# Cemu's name for each button's bit, and Dolphin's for its pressure.
NAMES = {
    "south": ("Cross", "Cross"),
    "east": ("Circle", "Circle"),
    "west": ("Square", "Square"),
    "north": ("Triangle", "Triangle"),
    "left_shoulder": ("L", "L1"),
    "right_shoulder": ("R", "R1"),
    "dpad_up": ("Up", "PadN"),
    "dpad_down": ("Down", "PadS"),
    "dpad_left": ("Left", "PadW"),
    "dpad_right": ("Right", "PadE"),
    "left_stick_click": ("StickL", None),
    "right_stick_click": ("StickR", None),
    "back": ("Share", None),
    "start": ("Options", None),
    "guide": ("PS", None),
}
ASKING = dsu.subscribe(0)


def at(port, host="127.0.0.1"):
    return Address((host, port))


def as_sent(state):
    server = DsuServer(1)
    server.receive(0, ASKING, at(1))
    [(packet, _)] = server.show(0, 0, state)
    return dsu.read_pad(packet)


def slots(batch):
    return [packet[20] for packet, _ in batch]


@pytest.mark.parametrize("button", NAMES)
def test_a_button_is_where_both_emulators_look_for_it(button):
    pad, (bit, pressure) = as_sent(GamepadState(frozenset({button}))), NAMES[button]
    assert (pad.bits, pad.pressures) == ({bit}, {pressure: 255} if pressure else {})


def test_sticks_reach_both_ends_and_up_is_positive():
    assert as_sent(GamepadState(left_stick=(1, 0), right_stick=(0, 1))).sticks == (255, 128, 128, 0)
    assert as_sent(GamepadState(left_stick=(0, -1), right_stick=(-1, 0))).sticks[1:3] == (255, 0)


def test_a_trigger_is_also_a_button_from_half_way():
    pad = as_sent(GamepadState(left_trigger=0.2, right_trigger=0.6))
    assert (pad.bits, pad.pressures) == ({"ZR"}, {"L2": 51, "R2": 153})


def test_the_version_and_the_slots_asked_for_are_told():
    server = DsuServer(1)
    [(version, _)] = server.receive(0, dsu.request(dsu.VERSION), at(1))
    assert (dsu.kind_of(version), version[20:22]) == (dsu.VERSION, (1001).to_bytes(2, "little"))
    told = [packet for packet, _ in server.receive(0, dsu.list_ports(3, 1), at(1))]
    assert [(dsu.kind_of(each), *each[20:22]) for each in told] == [
        (dsu.PORTS, 3, 2),
        (dsu.PORTS, 1, 2),
    ]
    assert server.streams == []


def test_slots_are_asked_for_by_number_by_mac_or_all_together():
    server = DsuServer(1)
    [(third, _)] = server.receive(0, dsu.list_ports(2), at(1))
    assert slots(server.receive(0, dsu.subscribe(1), at(1))) == [1]
    assert slots(server.receive(0, dsu.subscribe(mac=third[24:30]), at(2))) == [2]
    assert slots(server.receive(0, dsu.subscribe(), at(3))) == [0, 1, 2, 3]
    assert [to for _, to in server.show(0, 2, NEUTRAL)] == [at(2), at(3)]


def test_cemu_which_renews_at_each_packet_gets_a_steady_stream_and_no_rally():
    server, counts = DsuServer(1), []
    server.receive(0, ASKING, at(1))
    for now_ns in range(0, 10 * S, REPEAT_NS):
        [(packet, _)] = server.flush(now_ns)
        counts.append(dsu.read_pad(packet).count)
        assert server.receive(now_ns, ASKING, at(1)) + server.flush(now_ns) == []
    assert counts == list(range(2, 102))


def test_a_subscription_lasts_five_seconds_from_its_last_request():
    server = DsuServer(1)
    for now_ns in (0, S):
        server.receive(now_ns, ASKING, at(1))
    assert len(server.show(6 * S - 1, 0, NEUTRAL)) == 1
    assert server.show(6 * S, 0, NEUTRAL) + server.flush(6 * S) == []
    assert server.next_deadline_ns is None


def test_a_ninth_subscriber_is_counted_and_waits_for_a_place():
    server = DsuServer(1)
    answered = [bool(server.receive(n, dsu.subscribe(0, client_id=n), at(n))) for n in range(9)]
    assert (answered, server.dropped.total()) == ([True] * 8 + [False], 1)
    assert server.receive(5 * S, dsu.subscribe(0, client_id=8), at(8))


def test_dolphins_new_sockets_take_the_place_of_its_old_ones_but_a_strangers_do_not():
    server = DsuServer(1)
    made = [slot for found in range(1, 5) for slot in range(found)]
    for port, slot in enumerate(made):
        assert server.receive(0, dsu.subscribe(slot), at(port))
    assert len(server.streams) == MAX_SUBSCRIBERS
    assert server.streams[-4:] == [(at(6 + slot), slot) for slot in range(4)]
    assert server.receive(0, dsu.subscribe(0), at(1, "192.0.2.1")) == []


@pytest.mark.parametrize(
    ("packet", "cause"),
    [
        (b"", "not a DSU request"),
        (dsu.sealed(b"DSUS" + ASKING[4:]), "not a DSU request"),
        (dsu.sealed(ASKING + bytes(73)), "too long"),
        (ASKING[:-1], "damaged"),
        (ASKING[:-1] + b"!", "damaged"),
        (dsu.request(dsu.VERSION, version=1002), "of another version"),
        (dsu.request(0x110002), "of an unknown type"),
        (dsu.sealed(ASKING[:-1]), "malformed"),
        (dsu.request(dsu.PORTS), "malformed"),
        (dsu.request(dsu.PORTS, b"\xff\xff\xff\xff\0"), "malformed"),
        (dsu.request(dsu.PORTS, b"\5" + bytes(8)), "malformed"),
        (dsu.list_ports(0, 4), "malformed"),
        (dsu.subscribe(4), "for no slot"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_packet_is_dropped_and_counted(packet, cause):
    server = DsuServer(1)
    assert (server.receive(0, packet, at(1)), server.dropped) == ([], {cause: 1})


def test_the_fuzzer_finds_no_fault_in_three_thousand_tries():
    rng, seeds = Random(17), fuzz.seeds()
    for _ in range(1000):
        data = rng.choice(seeds[:-1])
        for _ in range(3):
            fuzz.server(data := fuzz.mutate(data, rng.choice(seeds), rng))
