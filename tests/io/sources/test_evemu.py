from itertools import chain, count, islice

import pytest

from inputd.core.config import builtin_config, parse_config
from inputd.core.events import Identity, Plug
from inputd.errors import InputError
from inputd.io.sources.recording.evemu import looks_like_evemu, parse_evemu
from inputd.io.sources.recording.pad import play_recording
from tests.support.devices import KEYBOARD, XBOX, XBOX_GUID, describe, device

MS = 1_000_000
HEAD = describe(XBOX).splitlines()
SOUTH, EAST, SYN, DROPPED = "0001 0130", "0001 0131", "0000 0000 0", "0000 0003 0"


def report(time, *events):
    return [f"E: {time} {event}" for event in (*events, SYN)]


def read_evemu(lines, origin, config):
    return play_recording(parse_evemu(lines, origin), origin, config)


def read(*reports, head=HEAD, config=None):
    return list(read_evemu(chain(head, *reports), "pad.events", config or builtin_config()))


def changes(*reports, **more):
    return [(event.time_ns / MS, event.values) for event in read(*reports, **more)[1:]]


def test_the_mad_catz_recording_is_down_up_up_and_east(data):
    plug, *reports = read(head=(data / "evemu" / "madcatz-xbox360.events").read_text().split("\n"))
    presses = [(name, r.time_ns // MS) for r in reports for name, v in r.values.items() if v == 1]
    assert presses == [("dpad_down", 548), ("dpad_up", 860), ("dpad_up", 1048), ("east", 1464)]
    assert plug.values["right_x"] == pytest.approx(0.225, abs=0.001)
    assert "left_trigger" not in plug.values


def test_a_description_gives_back_the_device():
    pad, events = parse_evemu(HEAD, "")
    assert (pad, list(events)) == (XBOX, [])


def test_the_pad_is_player_1_unless_the_config_pins_it():
    assert read() == [Plug(0, "evemu:1", Identity("Test pad", family="xbox"), 1)]
    pinned = parse_config('[actions]\njump = "south"\n[pads.x]\nname = "Test*"\nseat = 3', "")
    assert read(config=pinned)[0].player == 3


def test_the_users_mapping_lines_apply_as_to_a_live_pad(monkeypatch):
    monkeypatch.setenv("SDL_GAMECONTROLLERCONFIG", f"{XBOX_GUID},Pad,y:b0")
    assert changes(report("0.1", f"{SOUTH} 1")) == [(100, {"north": 1})]


def test_a_keyboard_gives_only_the_keys_that_are_bound():
    config = parse_config('[actions]\njump = "key_space"', "")
    typed = report("0.1", "0001 001e 1", "0001 0039 1")
    plug, press = read(typed, head=describe(KEYBOARD).splitlines(), config=config)
    assert (plug.identity.keyboard, press.values) == (True, {"key_space": 1})


def test_a_report_counts_whole_at_its_end_and_not_without_one():
    lines = [f"E: 0.100 {SOUTH} 1", *report("0.101", f"{EAST} 1"), f"E: 0.2 {EAST} 0"]
    assert changes(lines) == [(101, {"south": 1, "east": 1})]


def test_auto_repeat_is_no_press():
    assert len(changes(report("0.1", f"{SOUTH} 1"), report("0.4", f"{SOUTH} 2"))) == 1


@pytest.mark.parametrize(
    ("stamps", "times_ms"),
    [
        (["0.500000", "0.750000"], [500, 750]),
        (["1329854843.981073", "1329854844.128073"], [0, 147]),
        (["5021.000000", "5021.250000"], [0, 250]),
        (["0.500000", "0.490000", "0.600000"], [500, 500, 600]),
        (["9000.000000", "9001.000000", "5401.000000", "5401.200000"], [0, 1000, 1000, 1200]),
    ],
    ids=["its own", "wall clock", "uptime", "out of order", "clock set back"],
)
def test_times_count_from_the_start_and_never_go_back(stamps, times_ms):
    reports = [report(stamp, f"{SOUTH} {1 - n % 2}") for n, stamp in enumerate(stamps)]
    assert [time for time, _ in changes(*reports)] == times_ms


def test_what_is_left_of_a_dropped_report_presses_nothing():
    assert changes(report("0.1", DROPPED, f"{SOUTH} 1"), report("0.2", f"{EAST} 1")) == [
        (200, {"east": 1})
    ]


@pytest.mark.parametrize(
    ("press", "control"), [(f"{SOUTH} 1", "south"), ("0003 0011 -1", "dpad_up")]
)
def test_a_release_that_was_dropped_leaves_nothing_stuck_and_loses_no_press(press, control):
    before = report("0.1", press), report("0.2", DROPPED)
    assert changes(*before) == [(100, {control: 1}), (200, {control: 0})]
    assert changes(*before, report("0.3", press))[1:] == [(200, {control: 0}), (300, {control: 1})]


def test_a_button_held_through_drops_stays_held():
    drops = report("0.2", DROPPED), report("0.3", DROPPED)
    assert changes(report("0.1", f"{SOUTH} 1"), *drops, report("0.4", f"{SOUTH} 0")) == [
        (100, {"south": 1}),
        (400, {"south": 0}),
    ]


def test_an_endless_recording_is_read_as_it_comes():
    endless = chain.from_iterable(report(f"{n}.0", f"{SOUTH} {n % 2}") for n in count(1))
    events = read_evemu(chain(HEAD, endless), "", builtin_config())
    assert [event.time_ns // MS for event in islice(events, 3)] == [0, 1000, 2000]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["E: 0.1 0001 0130"], 'Expected a line like "E: 0.250000 0001 0130 1"'),
        (["E: 0,1 0001 0130 1"], "is broken"),
        ([f"E: 0.1 {SOUTH} {'9' * 5000}"], "is broken"),
        (["A: 00 low high 0 0"], "is broken"),
        (["B: 01 zz"], "is broken"),
        (["hello"], '"hello" is not a line of an evemu file'),
        (["N: Another"], "a second device"),
        ([f"E: 0.1 {SYN}", "N: Another"], "a description after the events"),
        ([f"E: 0.1 {SYN}", f"E: 99999999.0 {SYN}"], "limit of 24 hours"),
        (["B: 01 00 00 00 00 00 00 00 00"] * 53, "too many B: lines"),
        (["#"] * (10_001 - len(HEAD)), "at most 10000 lines"),
    ],
)
def test_a_broken_file_is_refused_at_its_line(lines, cause):
    with pytest.raises(InputError) as caught:
        read(lines)
    assert caught.value.place == f"pad.events:{len(HEAD) + len(lines)}"
    assert cause in caught.value.cause


def test_events_with_no_description_are_refused_with_the_remedy():
    with pytest.raises(InputError, match=r"pad\.events:1: no device is described.*evemu-describe"):
        read(report("0.1", f"{SOUTH} 1"), head=[])


def test_a_recording_of_a_mouse_is_refused():
    with pytest.raises(InputError, match='"Mouse" is not a pad'):
        read(head=describe(device([272], name="Mouse")).splitlines())


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (HEAD, True),
        (["", "# a note", "N: Pad"], True),
        ([f"E: 0.1 {SYN}"], True),
        (["# N: a script", "100ms press south"], False),
        ([], False),
    ],
)
def test_an_evemu_file_is_known_by_its_content(lines, expected):
    assert looks_like_evemu(lines) is expected
