from msgspec.structs import replace

from inputd.core.pads.codes import EV_ABS, EV_KEY
from inputd.core.pads.conventions import conventional_layout
from inputd.core.pads.device import AxisRange
from inputd.core.pads.interview import Interview
from inputd.core.pads.sdl_lines import parse_line, routes_of
from tests.support.devices import XBOX, Bench


def report(interview, *events):
    for event in events:
        interview.feed(*event)
    return interview.feed(0, 0, 0)


def tap(interview, code):
    assert report(interview, (EV_KEY, code, 1)) is None
    return report(interview, (EV_KEY, code, 0))


def move(interview, code, *values):
    return [report(interview, (EV_ABS, code, value)) for value in values][-1]


def at(control, pad=XBOX):
    interview = Interview(pad)
    while interview.question.control != control:
        interview.skip()
    return interview


def fields(interview):
    return interview.line().split(",")[3:-2]


def test_answering_every_question_gives_the_pads_whole_layout():
    layout = conventional_layout(XBOX)
    inputs = {route.control: route.input for route in layout.routes}
    interview = Interview(XBOX)
    for _ in inputs:
        source = inputs[interview.question.control]
        if source.type == EV_KEY:
            tap(interview, source.code)
        else:
            move(interview, source.code, source.half or XBOX.axes[source.code].maximum, 0)
    assert interview.question is None
    assert set(routes_of(parse_line(interview.line(), ""), XBOX)) == set(layout.routes)


def test_the_line_takes_effect_whatever_the_pad_is_called():
    pad = replace(XBOX, name="Pad, Inc.\n,a:b5")
    interview = Interview(pad)
    tap(interview, 305)
    assert "\n" not in interview.line()
    assert Bench(pad, [interview.line()]).key(305) == {"south": 1.0}


def test_skipping_everything_gives_no_line():
    interview = at("guide")
    interview.skip()
    assert (interview.question, interview.line()) == (None, None)


def test_going_back_asks_again_and_frees_the_input():
    interview = Interview(XBOX)
    interview.go_back()
    tap(interview, 305)
    interview.go_back()
    tap(interview, 304)
    tap(interview, 305)
    assert fields(interview) == ["a:b0", "b:b1"]


def test_an_input_that_is_taken_is_refused():
    interview = Interview(XBOX)
    tap(interview, 304)
    assert tap(interview, 304).taken_by == "south"
    assert interview.question.control == "east"


def test_a_stick_that_runs_backwards_is_inverted_despite_its_bounce():
    interview = at("left_x")
    answer = move(interview, 0, -32768, 23000)
    assert move(interview, 0, 22000, 0) is None
    assert (answer.element.source, interview.question.control) == ("a0~", "left_y")


def test_drift_and_a_sloppy_diagonal_are_not_taken_for_the_answer():
    interview = at("left_x")
    assert move(interview, 3, 7000, 0) is None
    report(interview, (EV_ABS, 1, 21000), (EV_ABS, 0, 30000))
    report(interview, (EV_ABS, 0, 0))
    assert move(interview, 1, 0) is None
    assert fields(interview) == ["leftx:a0"]


def test_a_digital_stick_is_asked_for_both_ways():
    interview = at("left_x")
    move(interview, 16, 1, 0)
    tap(interview, 304)
    assert fields(interview) == ["+leftx:h0.2", "-leftx:b0"]


def test_a_dpad_may_be_on_the_halves_of_an_axis():
    interview = at("dpad_up")
    move(interview, 1, -32768, 0)
    move(interview, 1, 32767, 0)
    assert fields(interview) == ["dpup:-a1", "dpdown:+a1"]


def test_a_trigger_that_also_presses_a_button_goes_by_its_axis():
    interview = at("left_trigger")
    report(interview, (EV_KEY, 310, 1), (EV_ABS, 2, 10))
    move(interview, 2, 255, 10)
    assert report(interview, (EV_KEY, 310, 0), (EV_ABS, 2, 0)) is None
    assert fields(interview) == ["lefttrigger:a2"]


def test_a_button_that_also_moves_a_pressure_axis_goes_by_the_button():
    interview = Interview(XBOX)
    report(interview, (EV_KEY, 304, 1), (EV_ABS, 2, 255))
    report(interview, (EV_KEY, 304, 0), (EV_ABS, 2, 0))
    assert fields(interview) == ["a:b0"]


def test_a_pedal_that_rests_at_its_top_is_inverted():
    interview = at("left_trigger", replace(XBOX, axes={2: AxisRange(0, 255, 255)}))
    move(interview, 2, 0, 255)
    assert fields(interview) == ["lefttrigger:a0~"]
