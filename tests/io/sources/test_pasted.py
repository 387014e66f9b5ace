"""evtest logs and libinput recordings. The samples are those tools' own, of one uinput pad."""

import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from inputd.core.config import builtin_config
from inputd.core.pads.device import AxisRange
from inputd.errors import InputError
from inputd.io.sources.recording.formats import looks_like_recording, parse_recording
from inputd.io.sources.recording.pad import play_recording
from tests.support.devices import XBOX

SAMPLES = Path(__file__).with_name("samples")
EVTEST = (SAMPLES / "evtest-1.35.log").read_text("utf-8")
LIBINPUT = (SAMPLES / "libinput-1.22.yml").read_text("utf-8")
both = pytest.mark.parametrize("text", [EVTEST, LIBINPUT], ids=["evtest", "libinput"])

PAD = replace(XBOX, axes={**XBOX.axes, 3: AxisRange(-32768, 32767, 8192, 16, 128)})
REPORTS = [{"south": 1}, {"south": 0, "left_x": -1}, {"right_trigger": 1, "dpad_up": 1}]
PASTES = {
    "as it was written": lambda text: text,
    "in a bug report": lambda text: f"It sticks:\n\n```console\n$ sudo it\n{text}^C\n```\nThanks",
    "quoted in a mail": lambda text: re.sub("(?m)^", "> > ", text),
    "indented as code": lambda text: re.sub("(?m)^", "\t", text),
    "without its indentation": lambda text: re.sub("(?m)^ +", "", text),
    "from a web page": lambda text: text.replace(" ", "\xa0").replace("\n", "\n\n"),
    "with curled quotes": lambda text: re.sub('"(.*)"', "\u201c\\1\u201d", text),
}


def parse(text):
    lines = text.split("\n")
    assert looks_like_recording(lines)
    return parse_recording(lines, lines, "pasted")


def play(text):
    return list(play_recording(parse(text), "pasted", builtin_config()))[1:]


def reports(text):
    return [report.values for report in play(text)]


@both
@pytest.mark.parametrize("paste", PASTES)
def test_however_it_is_pasted_it_gives_the_same_pad_and_reports(text, paste):
    pasted = PASTES[paste](text)
    assert (parse(pasted)[0], reports(pasted)) == (PAD, REPORTS)


@both
def test_reports_keep_their_spacing(text):
    first, second, _ = play(text)
    assert second.time_ns - first.time_ns == 109_467_000


@both
def test_a_paste_cut_off_in_its_last_report_gives_those_before(text):
    start = re.search(r".*(\(ABS_RZ\), value|/ ABS_RZ)", text).start()
    for length in range(70):
        assert reports(text[: start + length]) == REPORTS[:2]


def test_evtest_lines_that_were_filtered_for_their_values_still_make_reports():
    assert reports(re.sub(".*SYN_REPORT.*\n", "", EVTEST)) == REPORTS


def test_an_old_evtest_has_other_names():
    old = EVTEST.replace("SYN_REPORT", "Report Sync").replace("EV_KEY", "Key")
    assert reports(old) == REPORTS


def test_a_scan_code_and_the_repeat_rate_are_passed_over():
    repeat = "Key repeat handling:\nRepeat type 20 (EV_REP)\nRepeat code 0 (REP_DELAY)\nValue 250\n"
    scan = "Event: time 1798192479.453295, type 4 (EV_MSC), code 4 (MSC_SCAN), value 9000a\n"
    text = EVTEST.replace("Properties:", repeat).replace("Event: time", f"{scan}Event: time", 1)
    assert (parse(text)[0], reports(text)) == (PAD, REPORTS)


def test_a_drop_that_evtest_marked_presses_nothing():
    drop = "Event: time 1798192479.453295, >>>>>>>>>>>>>> SYN_DROPPED <<<<<<<<<<<<\n"
    assert {"south": 1} not in reports(EVTEST.replace("Event: time", f"{drop}Event: time", 1))


def test_what_libinput_made_of_the_events_is_passed_over():
    more = "  - libinput:\n    - {time: 4.4, type: DEVICE_ADDED}\n  - hid:\n      time: [4, 1]\n"
    assert reports(LIBINPUT.replace("  - evdev:\n", f"{more}  - evdev:\n")) == REPORTS


_PAD_BLOCK = LIBINPUT[LIBINPUT.rindex("- node:") :]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (EVTEST[EVTEST.index("Event: time") :], "Event: time", "Paste all that evtest printed"),
        (EVTEST.replace("      Max      255\n", ""), "Event: time", "axis 2 has no Min or no Max"),
        (EVTEST.replace("), value 0", "),\nvalue 0"), "562762, type 1", "Expected a line like"),
        (EVTEST.replace("code 305", "code 9999"), "9999", "there is no code 9999"),
        (EVTEST + "Input device ID: again", "again", "a second device"),
        ("\n" * 10_000 + "past\n" + EVTEST, "past", "at most 10000 lines"),
        (LIBINPUT.replace("version: 1\n", "version: 2\n"), "version: 2", "only version 1"),
        (LIBINPUT.replace("304,       0]", "304]"), "304]", "is broken"),
        (LIBINPUT.replace("[3, 1118,", "[3, 99999,"), "99999", "0 to 65535"),
        (LIBINPUT.replace("[0, 255, 0, 0, 0]", "[0, 255]"), "[0, 255]", "is broken"),
        (LIBINPUT + _PAD_BLOCK.replace("event2", "event3"), "event3", "a second pad"),
        (LIBINPUT.removesuffix(_PAD_BLOCK), None, "none of its devices is a pad"),
        (LIBINPUT[LIBINPUT.rindex("  - evdev:") :], None, "no device is described"),
    ],
    ids=lambda value: (value or "")[-30:],
)
def test_a_broken_paste_is_refused_at_its_line(text, line, cause):
    with pytest.raises(InputError) as caught:
        play(text)
    number = line and text.count("\n", 0, text.index(line)) + 1
    assert caught.value.place == (f"pasted:{number}" if line else "pasted")
    assert cause in caught.value.cause


def test_a_script_that_mentions_them_in_comments_is_no_recording():
    script = ["# libinput record", "# Event: time 1.000000", "# ndevices: 1", "0 press south"]
    assert not looks_like_recording(script)
