"""Mice and motion sensors at the evdev source, on a real kernel."""

import os
import select
import threading
from contextlib import ExitStack, closing

import pytest
from msgspec.structs import replace

from inputd.core.config import parse_config
from inputd.core.events import Movement, Plug, Report, Unplug
from inputd.io.sources.evdev import spool
from inputd.io.sources.evdev.source import EvdevSource
from inputd.io.sources.evdev.survey import scan
from inputd.io.sources.live import wait_and_read
from tests.support.daemon import wait_until
from tests.support.devices import MOUSE, RECEIVER, sensor_of
from tests.support.sources import (
    PATIENCE_S,
    SystemCalls,
    changes,
    kinds,
    next_event,
    read_until,
)
from tests.support.uinput import (
    BTN_SOUTH,
    EV_ABS,
    EV_KEY,
    EV_MSC,
    EV_REL,
    MSC_TIMESTAMP,
    XBOX_PAD,
    VirtualDevice,
    is_open,
)

pytestmark = pytest.mark.kernel

BTN_LEFT, BTN_SIDE, KEY_A = 0x110, 0x113, 30
REL_X, REL_Y, REL_WHEEL, REL_WHEEL_HI_RES = 0, 1, 8, 11
ABS_RX, ABS_RY, ABS_RZ = 3, 4, 5
MICE = '[pads.mice]\nmouse = true\nname = "Test*"\n'
KEYBOARDS = '[pads.keys]\nkeyboard = true\nname = "Test*"\n'
PAD = replace(XBOX_PAD, port="usb-1/input0")


def config(rules="", bound=("mouse", "gyro", "key_a")):
    text = f'{rules}\n[pads.ours]\nname = "Test*"\n[pads.real]\nignore = true'
    return replace(parse_config(text, "test.toml"), controls=frozenset(bound))


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def plug(stack):
    return lambda device: stack.enter_context(VirtualDevice(device))


@pytest.fixture
def start(stack):
    return lambda *rules, **more: stack.enter_context(closing(EvdevSource(config(*rules, **more))))


def is_emptied(source):
    """Whether the spools have taken all that the kernel had, with nobody reading the source."""
    nodes = [loan.opened._descriptor for loan in source._attached]
    return not select.select(nodes, [], [], 0)[0]


def total(events):
    moves = [event for event in events if isinstance(event, Movement)]
    return sum(move.dx for move in moves), sum(move.dy for move in moves)


def turn(sensor, rates, first_us=0, samples=11):
    """Samples 10 ms apart by the sensor's clock, which all arrive at once."""
    for step in range(samples):
        stamp = (first_us + 10_000 * step + 2**31) % 2**32 - 2**31
        sensor.report(*((EV_ABS, *rate) for rate in rates.items()), (EV_MSC, MSC_TIMESTAMP, stamp))


def test_a_mouse_is_opened_only_while_a_rule_names_it(start, plug):
    mouse, source = plug(MOUSE), start(KEYBOARDS)
    assert (source.read(), is_open(mouse)) == ([], False)
    source.configure(config(MICE))
    assert next_event(source, Plug).identity.mouse
    source.configure(config())
    mouse.report((EV_REL, REL_X, 1), (EV_KEY, BTN_LEFT, 1))
    assert kinds(source.read()) == [Unplug]
    wait_until(lambda: not is_open(mouse))


def test_motion_is_summed_up_to_each_click_and_the_wheel_taps_once(start, plug):
    mouse, source = plug(MOUSE), start(MICE)
    source.read()
    for _ in range(5):
        mouse.report((EV_REL, REL_X, 3), (EV_REL, REL_Y, -1))
    mouse.press(BTN_SIDE)
    mouse.report((EV_REL, REL_X, 2), (EV_REL, REL_WHEEL, -1), (EV_REL, REL_WHEEL_HI_RES, -120))
    wait_until(lambda: is_emptied(source))
    events = read_until(source, lambda event: changes([event]) == [{"wheel_down": 0}])
    assert kinds(events) == [Movement, Report, Movement, Report, Report]
    assert [total([each]) for each in (events[0], events[2])] == [(15, -5), (2, 0)]
    assert changes(events) == [{"mouse_back": 1}, {"wheel_down": 1}, {"wheel_down": 0}]
    assert [event.time_ns for event in events] == sorted(event.time_ns for event in events)


def test_no_motion_is_lost_in_a_frame_that_would_overflow_the_kernels_queue(start, plug):
    mouse, source = plug(MOUSE), start(MICE)
    source.read()
    for _ in range(20):  # fourteen times what the queue holds
        mouse.play([(EV_REL, REL_X, 1), (EV_REL, REL_Y, 2), (0, 0, 0)] * 30)
        wait_until(lambda: is_emptied(source))
    mouse.press(BTN_LEFT)
    assert total(read_until(source, lambda event: isinstance(event, Report))) == (600, 1200)


def test_while_a_mouse_moves_only_a_button_wakes_the_reader_early(start, plug, monkeypatch):
    monkeypatch.setattr(spool, "WAKE_EVERY_MS", 3_600_000)
    mouse, source = plug(MOUSE), start(MICE)
    source.read()
    mouse.report((EV_REL, REL_X, 1))
    assert select.select([source], [], [], PATIENCE_S)[0]
    source.read()
    mouse.report((EV_REL, REL_X, 5))
    assert not select.select([source], [], [], 0.3)[0]
    with SystemCalls() as calls:
        assert total(source.read()) == (5, 0)
    assert calls.names <= {"epoll.poll", "socket.recv", "read", "RLock.acquire", "RLock.release"}
    mouse.press(BTN_LEFT)
    assert select.select([source], [], [], PATIENCE_S)[0]


def test_an_overflow_leaves_no_button_of_a_mouse_stuck(start, plug):
    mouse, source = plug(MOUSE), start(MICE)
    source.read()
    mouse.press(BTN_LEFT)
    next_event(source, Report)
    mouse.play([(EV_KEY, BTN_LEFT, 0), *[(EV_REL, REL_X, 1), (0, 0, 0)] * 2000])
    assert changes(read_until(source, lambda each: isinstance(each, Report))) == [{"mouse_left": 0}]


def test_a_grabbed_mouse_is_hidden_from_others_and_unplugging_it_releases_nothing(start, plug):
    mouse, source = plug(MOUSE), start(MICE + "grab = true")
    source.read()
    with mouse.path.open("rb", buffering=0) as other:
        mouse.press(BTN_LEFT)
        assert next_event(source, Report).values == {"mouse_left": 1}
        assert not select.select([other], [], [], 0)[0]
    mouse.unplug()
    next_event(source, Unplug)


def test_a_receiver_gives_keys_only_while_it_is_named_as_a_keyboard(start, plug):
    receiver, source = plug(RECEIVER), start(MICE)
    source.read()

    def heard():
        receiver.report((EV_KEY, KEY_A, 1), (EV_KEY, BTN_LEFT, 1))
        receiver.report((EV_KEY, KEY_A, 0), (EV_KEY, BTN_LEFT, 0))
        events = read_until(source, lambda each: not any(each.values.values()))
        return set(changes(events)[0])

    assert heard() == {"mouse_left"}
    for rules, expected in (
        (MICE + KEYBOARDS, {"mouse_left", "key_a"}),
        (MICE, {"mouse_left"}),
        (KEYBOARDS, {"key_a"}),
    ):
        source.configure(config(rules))
        assert kinds(read_until(source, lambda each: isinstance(each, Plug))) == [Unplug, Plug]
        assert heard() == expected


@pytest.mark.parametrize(
    ("vendor", "units", "up_and_right"),
    [
        (0x054C, 1024, {ABS_RX: 50 * 1024, ABS_RY: -100 * 1024, ABS_RZ: 7}),
        (0x057E, 14247, {ABS_RY: -50 * 14247, ABS_RZ: -100 * 14247, ABS_RX: 7}),
    ],
    ids=["sony", "nintendo"],
)
def test_a_sensor_turns_its_pad_by_its_own_units_and_clock_though_that_wraps(
    start, plug, vendor, units, up_and_right
):
    device = replace(PAD, vendor=vendor)
    sensor, pad, source = plug(sensor_of(device, units)), plug(device), start()
    assert kinds(source.read()) == [Plug]
    for first_us in (2**31 - 50_000, 2**32 - 50_000):
        turn(sensor, up_and_right, first_us)
        events = []
        while total(events)[0] < 9.9:
            events += read_until(source, lambda _: True)
        assert total(events) == pytest.approx((10, -5))
        assert {(event.pad, event.control) for event in events} == {(pad.path.name, "gyro")}


def test_twins_each_get_the_sensor_in_their_own_port(plug):
    devices = [replace(PAD, port=port) for port in ("usb-1", "usb-2")]
    pads = [plug(device) for device in devices]
    sensors = [plug(sensor_of(device)) for device in reversed(devices)]
    plug(sensor_of(replace(PAD, port="a laptop's")))
    pairs = {node.path: node.sensor.path for node in scan(config()) if node.sensor}
    assert pairs == {pads[0].path: sensors[1].path, pads[1].path: sensors[0].path}


def test_a_sensor_is_open_only_while_gyro_is_bound_and_its_pad_is_there(start, plug):
    pad, source = plug(PAD), start(bound=())
    sensor = plug(sensor_of(PAD))
    source.read()
    assert (wait_and_read(source, 0.5), is_open(sensor)) == ([], False)
    for wanted in ({"gyro"}, set(), {"gyro"}):
        source.want(frozenset(wanted))
        wait_until(lambda wanted=wanted: not source.read() and is_open(sensor) == bool(wanted))
    pad.press(BTN_SOUTH)
    next_event(source, Report)
    pad.unplug()
    next_event(source, Unplug)
    wait_until(lambda: not source.read() and not is_open(sensor))


def test_closing_leaves_no_descriptor_and_no_thread(plug):
    for device in (MOUSE, PAD, sensor_of(PAD)):
        plug(device)
    before = sorted(os.listdir("/proc/self/fd")), threading.active_count()  # noqa: PTH208
    EvdevSource(config(MICE)).close()
    assert (sorted(os.listdir("/proc/self/fd")), threading.active_count()) == before  # noqa: PTH208
