from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import fields

from inputd.core.events import Identity, Order, Plug, Report
from inputd.io.journal.records import read_line, write_line
from inputd_protocol.commands import Command, Flag, Rebind

strengths = st.dictionaries(st.text(), st.floats(-1, 1))


def round_trip(event):
    line = write_line(event).decode()
    assert line.count("\n") == 1
    assert "\r" not in line
    return read_line(line)


@given(st.builds(Report, st.integers(0, 2**62), st.text(), strengths, st.booleans()))
def test_strengths_come_back_to_the_last_bit(report):
    assert repr(round_trip(report)) == repr(report)


@given(st.data())
def test_every_field_of_every_command_comes_back(data):
    kind = data.draw(st.sampled_from(Command.__args__))
    command = kind(**{field.name: data.draw(st.from_type(field.type)) for field in fields(kind)})
    assert round_trip(Order(5, 64, command)) == Order(5, 64, command)


def test_binding_to_nothing_differs_from_restoring_the_bindings():
    for bind in ((), None):
        assert round_trip(Order(0, 1, Rebind("jump", bind))).command.bind == bind


def test_a_name_that_is_not_unicode_does_not_end_the_recording():
    assert round_trip(Plug(0, "event1", Identity("Pad \udcff"), 1)).identity.name == "Pad ?"


def test_unknown_fields_are_ignored():
    line = '{"ns":1,"new":[{}],"type":"command","player":2,"verb":"flag","name":"a","on":false}'
    assert read_line(line) == Order(1, 2, Flag("a", False))
