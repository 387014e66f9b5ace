import gzip

import pytest

from inputd.core.config import builtin_config, parse_config
from inputd.core.events import Plug, Report
from inputd.errors import InputError
from inputd.io.sources.input_file import MAX_BYTES, open_input
from tests.support.journals import SAMPLE


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "no telling"


def test_a_script_names_its_players_whether_they_press_or_only_command(path):
    path.write_text("1s p3 tap south\n2s p5 clear")
    played = open_input(path, None)
    assert played.players == {3, 5}
    assert played.config == builtin_config()


def test_a_recording_is_known_by_its_content_even_in_gzip(path, data):
    path.write_bytes(gzip.compress((data / "evemu/madcatz-xbox360.events").read_bytes()))
    played = open_input(path, None)
    plug, *reports = played.events
    assert isinstance(plug, Plug)
    assert "Mad Catz" in plug.identity.name
    assert any(isinstance(each, Report) and each.values.get("east") for each in reports)
    assert played.players == {1}


def test_a_mistake_at_the_end_of_a_recording_is_found_before_it_is_played(path, data):
    path.write_bytes((data / "evemu/madcatz-xbox360.events").read_bytes() + b"E: oops\n\n")
    with pytest.raises(InputError, match=r"no telling:\d+"):
        open_input(path, None)


def test_a_config_that_is_given_beats_a_journals_own_which_beats_the_one_found(path):
    path.with_name("inputd.toml").write_text("tick_hz = 11")
    path.write_text("")
    assert open_input(path, None).config.tick_hz == 11
    assert open_input(SAMPLE, None).config.tick_hz == 60
    assert open_input(SAMPLE, parse_config("tick_hz = 12", "given")).config.tick_hz == 12


def test_a_script_is_read_anew_under_another_config(path):
    path.write_text("10t press south")
    played = open_input(path, parse_config("tick_hz = 10", "first"))
    assert next(played.under(parse_config("tick_hz = 20", "other")).events).time_ns == 500_000_000
    assert next(played.events).time_ns == 1_000_000_000


def test_a_script_past_the_limit_of_size_is_refused(path):
    with path.open("w") as file:
        file.write("# a comment\n" * 100)
        file.truncate(3 * MAX_BYTES)
    with pytest.raises(InputError, match="limit of 64 MiB"):
        open_input(path, None)


def test_a_journal_has_no_limit_of_size(path, monkeypatch):
    monkeypatch.setattr("inputd.io.sources.input_file.MAX_BYTES", 100)
    assert len(list(open_input(SAMPLE, None).events)) > 100
