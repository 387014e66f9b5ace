"""`[triggers]` and `[raw]`, from the config's text to the readings."""

import pytest

from inputd.core.config import parse_config
from inputd.core.config.devices import Travel
from inputd.core.events import Identity, Plug, Report
from inputd.core.filters import PadFilter
from inputd.errors import InputError
from inputd.io.journal.records import read_line, write_line

PEDAL = "[raw.axis_2]\nfrom = 1\nto = -1"


class Pad:
    def __init__(self, text="", flat_zones=None, **found):
        config = parse_config(text, "test.toml")
        plug = Plug(0, "pad", Identity("Pad"), 1, found, flat_zones or {})
        self.filter = PadFilter(plug, config.sticks, config.travels)
        self.strengths, self.down = {}, set()
        self.step()

    def step(self, **values):
        for reading in self.filter.step(1, [Report(1, "pad", values)] if values else []):
            self.strengths.update(reading.values)
            self.down = (self.down - set(reading.released)) | set(reading.pressed)
        return self

    def reads(self, control, *values):
        return [round(self.step(**{control: v}).strengths.get(control, 0), 3) for v in values]

    def is_down(self, control, *values):
        return [control in self.step(**{control: value}).down for value in values]

    def reload(self, text):
        config = parse_config(text, "test.toml")
        self.filter.configure(config.sticks, config.travels)
        return self.step()


def test_a_triggers_strength_rises_from_the_edge_of_its_deadzone():
    assert Pad("triggers.deadzone = 0.2").reads("left_trigger", 0.2, 0.6, 1) == [0, 0.5, 1]


def test_a_hair_trigger_goes_up_below_three_quarters_of_its_threshold():
    pad = Pad("triggers.right.threshold = 0.1")
    assert pad.is_down("right_trigger", 0.09, 0.1, 0.08, 0.07) == [False, True, True, False]
    assert pad.is_down("left_trigger", 0.49, 0.5) == [False, True]


def test_a_pedal_runs_from_0_to_1_over_its_whole_travel_and_has_no_other_half():
    pad = Pad(PEDAL, {"axis_2": 0.1}, axis_2=1.0)
    assert pad.strengths == {}
    assert pad.reads("axis_2", 0.5, 0.05, 0, -1, 1) == [0.25, 0.475, 0.5, 1, 0]
    assert "axis_2_negative" not in pad.strengths


def test_a_pedal_that_has_not_reported_rests():
    assert Pad(PEDAL).step(axis_0=1.0).strengths == {"axis_0": 1}


def test_a_raw_axis_has_the_devices_flat_zone_unless_it_is_given_a_deadzone():
    flat = {"axis_0": 0.2}
    assert Pad("", flat).reads("axis_0", 0.2, -0.1, -0.6, 1) == [0, 0, -0.6, 1]
    assert Pad("raw.axis_0.deadzone = 0", flat).reads("axis_0", 0.1) == [0.1]
    assert Pad("raw.axis_0.deadzone = 0.2", flat).reads("axis_0", -0.6) == [-0.5]


def test_a_raw_axis_has_its_threshold_on_both_halves():
    pad = Pad("raw.axis_0.threshold = 0.9")
    assert [pad.step(axis_0=v).down for v in (-0.8, -0.9, 0.8)] == [
        set(),
        {"axis_0_negative"},
        set(),
    ]


def test_a_reload_can_release_a_trigger_but_not_press_it():
    pad = Pad().step(left_trigger=0.6)
    assert pad.reload("triggers.threshold = 0.9").down == set()
    assert pad.reload("triggers.threshold = 0.1").step(left_trigger=0.7).down == set()
    assert pad.is_down("left_trigger", 0, 0.2) == [False, True]


def test_a_reload_shows_a_resting_pedal_by_its_new_range():
    assert Pad(axis_2=1.0).reload(PEDAL).strengths["axis_2"] == 0


def test_a_pads_settings_add_to_the_general_ones():
    text = f"triggers.deadzone = 0.1\n{PEDAL}\n"
    text += "[pads.it]\ntriggers.left.threshold = 0.2\nraw.axis_2.to = 0"
    assert parse_config(text, "").pads[0].travels == {
        "left_trigger": Travel(0.1, 0.2),
        "right_trigger": Travel(0.1),
        "axis_2": Travel(ends=(1, 0)),
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("raw.axis_2.from = 1", r"from \(1\) and to \(1\) must be at least 0.1 apart"),
        ("raw.axis_2_negative.to = 0", "not a raw axis"),
        ("raw.button_1.threshold = 0.2", "not a raw axis"),
        ("triggers.from = 1", 'no key "from"'),
        ("triggers.threshold = 0", "from 0.01 to 1"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_config(text, "test.toml")


def test_a_journal_keeps_the_flat_zones_and_the_sysfs_path():
    plug = Plug(0, "pad", Identity("Pad", sysfs_path="/sys/devices/a"), 1, {}, {"axis_0": 0.1})
    assert read_line(write_line(plug).decode()) == plug
