"""The evdev source on a real kernel. Its guest is slow, so nothing here depends on speed."""

import errno
import logging
import os
import select
import shutil
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from msgspec.structs import replace

from inputd.core.config import parse_config
from inputd.core.events import Plug, Report, Unplug
from inputd.core.pads.device import AxisRange, Device
from inputd.core.pads.seating import Seating
from inputd.io.sources.evdev import keeper, sysfs
from inputd.io.sources.evdev import source as evdev
from inputd.io.sources.evdev.inotify import FolderWatch
from inputd.io.sources.evdev.node import OpenNode
from inputd.io.sources.evdev.source import EvdevSource
from inputd.io.sources.evdev.survey import Survey, scan
from inputd.io.sources.live import wait_and_read
from tests.support.sources import (
    PATIENCE_S,
    Hang,
    SystemCalls,
    changes,
    kinds,
    next_event,
    read_until,
)
from tests.support.uinput import (
    ABS_HAT0Y,
    ABS_X,
    ABS_Y,
    BTN_EAST,
    BTN_SOUTH,
    EV_ABS,
    EV_KEY,
    KEYBOARD,
    SYN_REPORT,
    XBOX_PAD,
    VirtualDevice,
    as_nobody,
    hid_gamepad,
    is_open,
    needs_root,
)

pytestmark = pytest.mark.kernel

ABS_MISC = 40
KEY_A, KEY_S, KEY_SPACE = 30, 31, 57
STEAMS_PAD = replace(XBOX_PAD, name="Test copy", vendor=0x28DE, product=0x11FF)
ONLY_TEST_PADS = '[pads.ours]\nname = "Test*"\n[pads.real]\nignore = true'
NAMED_KEYBOARD = '[pads.keys]\nkeyboard = true\nname = "Test keyboard"'


def config(rules="", bind="south"):
    return parse_config(f"[actions]\njump = {bind!r}\n{rules}\n{ONLY_TEST_PADS}", "test.toml")


@pytest.fixture(autouse=True)
def _only_inotify_finds_changes(monkeypatch):
    monkeypatch.setattr(keeper, "RESCAN_NS", 3600 * 10**9)


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def plug(stack):
    return lambda device=XBOX_PAD: stack.enter_context(VirtualDevice(device))


@pytest.fixture
def start(stack):
    def start(settings=None, **where):
        return stack.enter_context(closing(EvdevSource(settings or config(), **where)))

    return start


@pytest.fixture
def source(start):
    return start()


@pytest.fixture
def pad(source, plug):
    pad = plug()
    next_event(source, Plug)
    return pad


def is_a(kind):
    return lambda event: isinstance(event, kind)


def changes_control(name):
    return lambda event: name in event.values


def flood(device, reports, axis=ABS_X):
    moves = ([(EV_ABS, axis, 1000 + step), SYN_REPORT] for step in range(reports))
    device.play([event for move in moves for event in move])


def test_a_report_has_the_kernels_monotonic_stamp_however_late_it_is_read(source, pad):
    before_ns = time.monotonic_ns()
    pad.press(BTN_SOUTH)
    after_ns = time.monotonic_ns()
    time.sleep(0.05)
    assert before_ns // 1000 * 1000 <= next_event(source, Report).time_ns <= after_ns


def test_the_one_descriptor_is_readable_just_while_there_is_something_to_read(source, pad):
    pad.press(BTN_SOUTH)
    assert select.select([source], [], [], PATIENCE_S)[0]
    assert changes(source.read()) == [{"south": 1}]
    assert not select.select([source], [], [], 0)[0]


def test_a_report_is_applied_whole(source, pad):
    pad.play([(EV_ABS, ABS_X, 32767), (EV_KEY, BTN_SOUTH, 1)])
    assert source.read() == []
    pad.report((EV_ABS, ABS_Y, -32768))
    assert changes(source.read()) == [{"left_x": 1, "south": 1, "left_y": -1}]


def test_auto_repeat_is_no_press(source, pad):
    for value in 1, 2, 2, 0:
        pad.report((EV_KEY, BTN_SOUTH, value))
    assert changes(source.read()) == [{"south": 1}, {"south": 0}]


def test_what_is_held_at_open_is_found_and_not_pressed(start, plug):
    pad = plug()
    pad.report((EV_KEY, BTN_SOUTH, 1), (EV_ABS, ABS_X, -32768))
    (found,) = (source := start()).read()
    assert found.values == {"south": 1, "left_x": -1}
    pad.release(BTN_SOUTH)
    assert changes(source.read()) == [{"south": 0}]


def test_an_overflow_leaves_nothing_stuck_lost_or_doubled(source, pad):
    pad.press(BTN_SOUTH)
    source.read()
    pad.report((EV_KEY, BTN_SOUTH, 0), (EV_KEY, BTN_EAST, 1), (EV_ABS, ABS_HAT0Y, -1))
    flood(pad, 2000)
    pad.report((EV_ABS, ABS_X, 0))
    reports = changes(read_until(source, changes_control("east")))
    assert len(reports) < 2000
    assert reports.pop() == {"south": 0, "east": 1, "dpad_up": 1}
    assert {control for report in reports for control in report} <= {"left_x"}
    pad.release(BTN_EAST)
    assert next_event(source, Report).values == {"east": 0}


def test_a_tap_that_outlives_an_overflow_counts_once(source, pad):
    flood(pad, 2000)
    pad.tap(BTN_EAST)
    pad.press(BTN_EAST)
    events = source.read()
    assert select.select([source], [], [], PATIENCE_S)[0]
    events += source.read()  # the state
    assert [report["east"] for report in changes(events) if "east" in report] == [1, 0, 1]


def test_unplugging_mid_press_is_no_release(source, pad):
    pad.press(BTN_SOUTH)
    next_event(source, Report)
    unplugging = threading.Thread(target=pad.unplug)
    unplugging.start()
    events = read_until(source, is_a(Unplug))
    unplugging.join()
    assert kinds(events) == [Unplug]


def test_asking_an_unplugged_node_for_its_state_is_an_ordinary_error(plug):
    keyboard = plug(KEYBOARD)
    with closing(OpenNode(keyboard.path)) as node:
        keyboard.unplug()
        with pytest.raises(OSError, match="No such device"):
            node.catch_up()


def test_pads_that_come_and_go_while_being_opened_leave_none_behind(source):
    def churn():
        for _ in range(30):
            with VirtualDevice(XBOX_PAD) as pad:
                pad.press(BTN_SOUTH)

    plugged, churning = set(), threading.Thread(target=churn)
    churning.start()
    deadline_s = time.monotonic() + 2 * PATIENCE_S
    while churning.is_alive() or plugged:
        assert time.monotonic() < deadline_s, plugged
        for event in wait_and_read(source, 0.05):
            assert (event.pad in plugged) != isinstance(event, Plug)
            if not isinstance(event, Report):
                plugged ^= {event.pad}


@needs_root
def test_keys_that_the_kernel_lets_go_of_are_no_releases(source, pad):
    """Inhibiting a device releases its keys as a suspend or an unplug does, but with no race."""
    pad.press(BTN_SOUTH)
    next_event(source, Report)
    (sysfs.folder_of(pad.path) / "device/inhibited").write_text("1")
    assert kinds(read_until(source, is_a(Plug))) == [Unplug, Plug]


@needs_root
def test_many_keys_that_the_kernel_lets_go_of_are_no_releases_either(start, plug):
    keyboard = plug(KEYBOARD)
    source = start(config(NAMED_KEYBOARD, "key_a"))
    next_event(source, Plug)
    keyboard.report(*((EV_KEY, code, 1) for code in range(KEY_A, KEY_A + 12)))
    next_event(source, Report)
    (sysfs.folder_of(keyboard.path) / "device/inhibited").write_text("1")
    assert kinds(read_until(source, is_a(Plug))) == [Unplug, Plug]


@needs_root
@pytest.mark.parametrize("count", [4, 7])
def test_buttons_that_go_up_together_are_one_report_and_no_unplug(start, count):
    """From four HID buttons on, the kernel ends a report itself, as it does at an unplug."""
    buttons = [f"button_{number}" for number in range(count)]
    source = start(config(bind=buttons))
    with hid_gamepad("Test encoder", "") as send:
        next_event(source, Plug)
        for bits, strength in ((1 << count) - 1, 1.0), (0, 0.0):
            send(bits)
            assert next_event(source, Report).values.items() >= {(b, strength) for b in buttons}


def test_twins_get_their_seats_back_though_their_nodes_are_swapped(source, plug):
    seating = Seating(config())

    def arrive(port):
        pad = plug(replace(XBOX_PAD, port=port))
        return pad, seating.route(next_event(source, Plug))[0].player

    (left, left_seat), (right, right_seat) = arrive("usb-1/input0"), arrive("usb-2/input0")
    for pad in left, right:
        pad.unplug()
        seating.route(next_event(source, Unplug))
    right_again, seat = arrive("usb-2/input0")
    assert right_again.path == left.path
    assert (left_seat, right_seat, seat, arrive("usb-1/input0")[1]) == (1, 2, 2, 1)


def test_a_pad_replaced_between_two_reads_is_seen_to_leave_and_arrive(source, pad, plug):
    pad.unplug()
    assert plug(replace(XBOX_PAD, name="Test spare")).path == pad.path
    gone, come = read_until(source, is_a(Plug))
    assert (type(gone), come.identity.name) == (Unplug, "Test spare")
    assert gone.time_ns <= come.time_ns


def test_a_grabbed_pad_is_hidden_from_others_until_a_reload_frees_it(start, plug):
    pad = plug()
    source = start(config('[pads.mine]\nname = "Test pad"\ngrab = true'))
    with closing(OpenNode(pad.path)) as other_program:
        pad.press(BTN_SOUTH)
        assert changes(source.read()) == [{"south": 1}]
        assert other_program.read() == []
        source.configure(config())
        plug(replace(XBOX_PAD, name="Test later"))  # by its arrival, the reload has been applied
        next_event(source, Plug)
        pad.release(BTN_SOUTH)
        assert changes(source.read()) == [{"south": 0}]
        assert other_program.read() != []


def test_a_pad_that_another_program_has_grabbed_is_named(start, plug, caplog):
    with closing(OpenNode(plug().path)) as other_program:
        other_program.set_grabbed(True)
        start(config('[pads.mine]\nname = "Test pad"\ngrab = true'))
    assert "grabbed by another program" in caplog.text


def test_a_reload_ignores_a_pad_and_another_takes_it_back(source, pad):
    source.configure(config("[pads.all]\nignore = true"))
    assert source.next_read_ns() == 0
    assert kinds(source.read()) == [Unplug]
    pad.press(BTN_SOUTH)
    source.configure(config())
    assert next_event(source, Plug).values == {"south": 1}


def test_a_reload_leaves_a_held_button_alone(source, pad):
    pad.press(BTN_SOUTH)
    source.read()
    source.configure(config(bind="button_0"))
    assert source.read() == []
    pad.release(BTN_SOUTH)
    assert changes(source.read()) == [{"south": 0, "button_0": 0}]


def test_steams_pad_works_alone_and_yields_its_seat_to_the_real_one(source, plug):
    seating = Seating(config())
    copy = plug(STEAMS_PAD)
    seating.route(next_event(source, Plug))
    real = plug()
    gone, come = read_until(source, is_a(Plug))
    assert gone.time_ns <= come.time_ns
    seating.route(gone)
    assert seating.route(come)[0].player == 1
    for pad in real, copy:
        pad.press(BTN_SOUTH)
    assert [event.pad for event in source.read()] == [real.path.name]
    real.unplug()
    assert read_until(source, is_a(Plug))[-1].pad == copy.path.name


@pytest.mark.parametrize("order", [(XBOX_PAD, STEAMS_PAD), (STEAMS_PAD, XBOX_PAD)])
def test_a_pad_doubled_by_steam_counts_once_at_the_start(start, plug, order):
    for device in order:
        plug(device)
    assert [event.identity.name for event in start().read()] == ["Test pad"]
    unused = {node.identity.name: node.unused for node in scan(config())}
    assert (unused["Test pad"], unused["Test copy"]) == (None, "Steam's copy of a real gamepad")


def test_steams_copy_of_an_attached_pad_is_passed_over(source, pad, plug):
    copy = plug(STEAMS_PAD)
    plug(replace(XBOX_PAD, name="Test last"))
    assert next_event(source, Plug).identity.name == "Test last"
    assert not is_open(copy)


def test_a_keyboard_is_never_opened_unless_the_config_names_it(start, plug, monkeypatch):
    keyboard, opened, real_open = plug(KEYBOARD), [], os.open
    monkeypatch.setattr(
        os, "open", lambda *given: opened.append(str(given[0])) or real_open(*given)
    )
    source = start(config(bind="key_space"))
    scan(config(bind="key_space"))
    assert source.read() == []
    assert str(keyboard.path) not in opened
    source.configure(config(NAMED_KEYBOARD, "key_space"))
    assert next_event(source, Plug).identity.keyboard
    assert str(keyboard.path) in opened


def test_only_bound_keys_get_past_the_source(start, plug, caplog):
    caplog.set_level(logging.DEBUG, "inputd")
    keyboard = plug(KEYBOARD)
    keyboard.press(KEY_S)
    source = start(config(NAMED_KEYBOARD, "key_space"))
    assert next_event(source, Plug).values == {}
    keyboard.tap(KEY_A)
    assert source.read() == []
    keyboard.report((EV_KEY, KEY_A, 1), (EV_KEY, KEY_SPACE, 1))
    assert changes(source.read()) == [{"key_space": 1}]
    assert not caplog.records


def test_a_reload_releases_an_unbound_key_and_does_not_press_a_newly_bound_one(start, plug):
    keyboard = plug(KEYBOARD)
    source = start(config(NAMED_KEYBOARD, "key_space"))
    keyboard.report((EV_KEY, KEY_A, 1), (EV_KEY, KEY_SPACE, 1))
    source.read()
    source.configure(config(NAMED_KEYBOARD, "key_a"))
    keyboard.release(KEY_SPACE)
    assert changes(source.read()) == [{"key_space": 0}]
    keyboard.release(KEY_A)
    keyboard.press(KEY_A)
    assert changes(source.read())[-1] == {"key_a": 1}


def test_a_motion_sensor_with_a_pads_ids_is_no_pad(start, plug):
    sensor = replace(
        XBOX_PAD,
        name="Test motion sensors",
        keys=frozenset(),
        axes=dict.fromkeys(range(6), AxisRange(-32768, 32767, 0)),
        properties=frozenset({6}),
    )
    plug(sensor)
    assert start().read() == []


def test_sysfs_and_the_open_node_describe_a_device_alike(plug):
    odd = Device(
        "Test [é]",
        *(5, 0xFFFE, 0x8001, 0x8111),
        port="aa:bb/input0",
        keys=frozenset({1, 63, 64, 304, 305, 704, 743}),
        axes={0: AxisRange(-5, 9, 3, 1, 2, 7), 40: AxisRange(0, 1, 0)},
        relative_axes=frozenset({8}),
        properties=frozenset({3}),
    )
    path = plug(odd).path
    with closing(OpenNode(path)) as node:
        assert node.device == odd
    looked_up = sysfs.describe(sysfs.folder_of(path))
    assert looked_up.axes.keys() == odd.axes.keys()
    assert replace(looked_up, axes=odd.axes) == replace(odd, sysfs_path="/sys/devices/virtual")


def test_pads_are_found_where_sysfs_is_hidden(start, plug, monkeypatch):
    monkeypatch.setattr(sysfs, "folder_of", lambda _: Path("/nonexistent"))
    plug()
    assert kinds(start().read()) == [Plug]


def test_an_empty_axis_range_reads_as_rest(source, plug):
    pad = plug(replace(XBOX_PAD, axes=dict.fromkeys(XBOX_PAD.axes, AxisRange(0, 0, 0))))
    assert next_event(source, Plug).values == {}
    pad.report(*((EV_ABS, code, 5) for code in range(6)), (EV_KEY, BTN_SOUTH, 1))
    assert changes(source.read()) == [{"south": 1}]


def test_a_pad_whose_name_is_not_utf8_is_used(start, plug):
    plug(replace(XBOX_PAD, name="Test man\udce9tte"))
    assert [event.identity.name for event in start().read()] == ["Test man\ufffdtte"]


def test_a_failing_pad_is_unplugged_and_tried_again_while_another_plays_on(
    source, pad, plug, monkeypatch, caplog
):
    broken = plug(replace(XBOX_PAD, name="Test broken"))
    next_event(source, Plug)
    real_read = OpenNode.read

    def read(node):  # no virtual device can be made to fail like this
        if node.device.name == "Test broken":
            raise OSError(errno.EIO, os.strerror(errno.EIO))
        return real_read(node)

    monkeypatch.setattr(OpenNode, "read", read)
    monkeypatch.setattr(keeper, "RESCAN_NS", 10**8)
    for device in broken, pad:
        device.press(BTN_SOUTH)
    events = read_until(source, is_a(Plug))
    assert [(type(event), event.pad) for event in events] == [
        (Unplug, broken.path.name),
        (Report, pad.path.name),
        (Plug, broken.path.name),
    ]
    assert "Input/output error" in caplog.text


@pytest.mark.parametrize(("axis", "reported"), [(ABS_X, 20), (ABS_MISC, 0)])
def test_a_flooding_pad_is_rested_while_another_is_heard(
    source, pad, plug, monkeypatch, axis, reported
):
    axes = {**XBOX_PAD.axes, ABS_MISC: AxisRange(0, 9999, 0)}
    flooding = plug(replace(XBOX_PAD, name="Test flood", axes=axes))
    next_event(source, Plug)
    clock_ns = time.monotonic_ns()
    monkeypatch.setattr(time, "monotonic_ns", lambda: clock_ns)
    for _ in range(evdev.FLOOD_REPORTS // 20 + 1):
        flood(flooding, 20, axis)
        assert len(source.read()) == reported
    flooding.press(BTN_EAST)
    pad.press(BTN_SOUTH)
    assert changes(source.read()) == [{"south": 1}]
    clock_ns = source.next_read_ns()
    assert changes(source.read())[-1] == {"east": 1}


@needs_root
def test_a_node_that_is_not_yet_readable_is_opened_once_it_is_even_read_only(start, plug, caplog):
    pad = plug()
    pad.path.chmod(0o600)
    start().read()  # loads what nobody may be able to import
    with as_nobody():
        source = start()
        assert source.read() == []
        assert [node.error for node in scan(config()) if node.path == pad.path] == [errno.EACCES]
    pad.path.chmod(0o444)
    with as_nobody():
        next_event(source, Plug)
    pad.press(BTN_SOUTH)
    assert changes(source.read()) == [{"south": 1}]
    assert caplog.text.count("Permission denied") == 1


def test_a_new_node_that_udev_soon_opens_up_is_no_cause_for_a_warning(
    source, pad, plug, monkeypatch, caplog
):
    monkeypatch.setattr(keeper, "_UDEV_PATIENCE_NS", 3600 * 10**9)
    refused, real_open = threading.Event(), OpenNode.__init__

    def refuse_once(node, path):  # a test that makes the node cannot be sure to be there first
        if not refused.is_set():
            refused.set()
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        real_open(node, path)

    monkeypatch.setattr(OpenNode, "__init__", refuse_once)
    plug()
    assert refused.wait(PATIENCE_S)
    next_event(source, Plug)
    assert not caplog.records


@needs_root
def test_a_hid_pad_is_pinned_by_the_serial_that_its_driver_gives(start):
    settings = config('[pads.mine]\nserial = "AA:BB:*"\nseat = 3')
    source = start(settings)
    with hid_gamepad("Test HID pad", serial="aa:bb:cc:00:00:01") as send_buttons:
        (seated,) = Seating(settings).route(next_event(source, Plug))
        assert (seated.player, seated.identity.port) == (3, "/sys/devices/virtual/misc/uhid")
        send_buttons(0b1)
        assert next_event(source, Report).values == {"south": 1}
    next_event(source, Unplug)


def test_the_folder_may_come_later_go_and_come_again(start, plug, tmp_path):
    folder, pad = tmp_path / "input", plug()
    source = start(folder=folder)
    for _ in range(2):
        folder.mkdir()
        (folder / "event7").symlink_to(pad.path)
        assert next_event(source, Plug).pad == "event7"
        shutil.rmtree(folder)
        next_event(source, Unplug)


def test_a_rescan_finds_what_inotify_cannot_see(start, plug, tmp_path, monkeypatch):
    monkeypatch.setattr(keeper, "RESCAN_NS", 10**8)
    folder = tmp_path / "dev" / "input"
    source = start(folder=folder)
    folder.mkdir(parents=True)
    (folder / "event0").symlink_to(plug().path)
    assert next_event(source, Plug).pad == "event0"


def test_closing_leaves_no_descriptor_and_no_thread(plug):
    plug()
    before = sorted(os.listdir("/proc/self/fd")), threading.active_count()  # noqa: PTH208
    EvdevSource(config()).close()
    assert (sorted(os.listdir("/proc/self/fd")), threading.active_count()) == before  # noqa: PTH208


def plug_another(source, plug):
    plug(replace(XBOX_PAD, name="Test new"))


def reload_with_grab(source, plug):
    source.configure(config('[pads.mine]\nname = "Test pad"\ngrab = true'))


def overflow(source, plug):
    other = plug(replace(XBOX_PAD, name="Test other"))
    next_event(source, Plug)
    flood(other, 2000)


def unplug_another(source, plug):
    other = plug(replace(XBOX_PAD, name="Test other"))
    next_event(source, Plug)
    other.unplug()


@pytest.mark.parametrize(
    ("owner", "call", "cause"),
    [
        (Survey, "nodes", plug_another),
        (sysfs, "describe", plug_another),
        (FolderWatch, "renew", plug_another),
        (OpenNode, "__init__", plug_another),
        (keeper, "wiring_for", plug_another),
        (OpenNode, "set_grabbed", reload_with_grab),
        (OpenNode, "catch_up", overflow),
        (OpenNode, "close", unplug_another),
    ],
    ids=lambda value: getattr(value, "__name__", value).rpartition(".")[2],
)
def test_a_pad_plays_on_through_rebinds_and_reloads_while_a_call_hangs(
    source, pad, plug, owner, call, cause
):
    with Hang(owner, call) as hang:
        cause(source, plug)
        hang.wait_for_it(source)
        source.want(frozenset({"button_0"}))
        source.configure(config(bind="button_1"))
        source.next_read_ns()
        pad.report((EV_KEY, BTN_SOUTH, 1), (EV_KEY, BTN_EAST, 1))
        assert {"south": 1, "east": 1, "button_0": 1, "button_1": 1} in changes(source.read())


def test_a_keyboard_that_was_slow_to_open_goes_by_the_bindings_of_its_arrival(start, plug):
    keyboard, source = plug(KEYBOARD), start()
    keyboard.report((EV_KEY, KEY_A, 1), (EV_KEY, KEY_S, 1), (EV_KEY, KEY_SPACE, 1))
    source.want(frozenset({"key_s"}))
    with Hang(OpenNode, "__init__") as hang:
        source.configure(config(NAMED_KEYBOARD, "key_a"))
        hang.wait_for_it()
        source.configure(config(NAMED_KEYBOARD, "key_space"))
        source.want(frozenset())
    assert next_event(source, Plug).values == {"key_space": 1}


def test_a_keyboard_whose_rule_went_while_it_was_being_opened_never_arrives(start, plug):
    keyboard, source = plug(KEYBOARD), start()
    with Hang(OpenNode, "__init__") as hang:
        source.configure(config(NAMED_KEYBOARD, "key_a"))
        hang.wait_for_it()
        source.configure(config(bind="key_a"))
        keyboard.press(KEY_A)
        plug()
    assert next_event(source, Plug).identity.name == "Test pad"


def test_a_keyboard_whose_rule_is_gone_is_silent_at_once_though_a_call_hangs(start, plug):
    keyboard = plug(KEYBOARD)
    source = start(config(NAMED_KEYBOARD, "key_a"))
    next_event(source, Plug)
    with Hang(Survey, "nodes") as hang:
        plug()
        hang.wait_for_it()
        source.configure(config(bind="key_a"))
        keyboard.press(KEY_A)
        assert kinds(source.read()) == [Unplug]


def test_a_tap_made_while_the_state_is_awaited_counts(source, pad):
    flood(pad, 2000)
    with Hang(OpenNode, "catch_up") as hang:
        source.read()
        hang.wait_for_it()
        pad.tap(BTN_EAST)
    events = read_until(source, changes_control("east"))
    assert [each["east"] for each in changes(events) if "east" in each] == [1, 0]


def test_the_reading_thread_makes_only_system_calls_that_cannot_wait(source, pad, plug):
    calls = SystemCalls()
    with calls:
        source.configure(config('[pads.mine]\nname = "Test pad"\ngrab = true'))
        source.want(frozenset({"button_0"}))
    other = plug(replace(XBOX_PAD, name="Test other"))
    for cause, is_last in (
        (lambda: None, is_a(Plug)),
        (lambda: (other.press(BTN_EAST), flood(other, 2000)), changes_control("east")),
        (other.unplug, is_a(Unplug)),
    ):
        cause()
        events = []
        while not any(map(is_last, events)):
            assert select.select([source], [], [], PATIENCE_S)[0]
            with calls:
                events = source.read()
                source.next_read_ns()
    epoll = {"epoll.poll", "epoll.register", "epoll.unregister"}
    assert calls.names == {"read", "socket.send", "socket.recv", *epoll}
