import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import fields

from inputd.core.events import Identity, Order, Plug, Report
from inputd.io.journal.records import read_line, write_line
from inputd_protocol.commands import Command, Flag, KeyLabels, Rebind, Seat, WindowInput
from inputd_protocol.keyboard import KEYS, MOTIONS

strengths = st.dictionaries(st.text(), st.floats(-1, 1))


def round_trip(event):
    line = write_line(event).decode()
    assert line.count("\n") == 1
    assert "\r" not in line
    return read_line(line)


@given(st.builds(Report, st.integers(0, 2**62), st.text(), strengths, st.booleans()))
def test_strengths_come_back_to_the_last_bit(report):
    assert repr(round_trip(report)) == repr(report)


ANY_FIELD = {
    float: st.floats(0, 0.9),
    float | None: st.none() | st.floats(0, 0.9),
    int: st.integers(1, 64),
    tuple[str, ...]: st.lists(st.text(), max_size=16).map(tuple),
    "control": st.sampled_from(MOTIONS),
    "values": st.dictionaries(st.sampled_from(KEYS), st.floats(0, 1)),
    "labels": st.dictionaries(st.sampled_from(KEYS), st.text('Zé"', max_size=4)),
}


@pytest.mark.parametrize("kind", Command.__args__)
@settings(max_examples=12)
@given(st.data())
def test_every_field_of_every_command_comes_back(kind, data):
    def draw(field):
        return data.draw(
            ANY_FIELD.get(field.name, ANY_FIELD.get(field.type, st.from_type(field.type)))
        )

    given = {field.name: draw(field) for field in fields(kind)}
    if issubclass(kind, WindowInput | KeyLabels | Seat):
        del given["at_tick"]
    assert round_trip(Order(5, 64, kind(**given))) == Order(5, 64, kind(**given))


@pytest.mark.parametrize(
    "fields",
    [
        '"type":"motion","pad":"a","control":"mouse","dx":1e300,"dy":0',
        '"type":"motion","pad":"a","control":"south","dx":1,"dy":0',
        '"type":"command","player":1,"verb":"move","name":"mouse","dx":1e999,"dy":0',
        '"type":"command","player":1,"verb":"time_scale","scale":NaN',
        '"type":"command","player":1,"verb":"time_scale","scale":5',
        '"type":"command","player":1,"verb":"rumble","low":1,"high":1,"duration_ms":99999999',
        '"type":"command","player":1,"verb":"input","values":{"south":1}',
    ],
)
def test_amounts_out_of_range_are_refused(fields):
    with pytest.raises(ValueError, match=r"\w"):
        read_line(f'{{"ns":1,{fields}}}')


def test_binding_to_nothing_differs_from_restoring_the_bindings():
    for bind in ((), None):
        assert round_trip(Order(0, 1, Rebind("jump", bind))).command.bind == bind


def test_a_name_that_is_not_unicode_does_not_end_the_recording():
    assert round_trip(Plug(0, "event1", Identity("Pad \udcff"), 1)).identity.name == "Pad ?"


def test_unknown_fields_are_ignored():
    line = '{"ns":1,"new":[{}],"type":"command","player":2,"verb":"flag","name":"a","on":false}'
    assert read_line(line) == Order(1, 2, Flag("a", False))
