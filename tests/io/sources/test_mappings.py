import subprocess
import sys

import pytest

from inputd.core.pads.mappings import layout_for
from inputd.io.sources.mappings import load_mappings, save_line, saved_lines_path
from inputd.io.sources.pygame import library as sdl_library
from tests.support.devices import BYTE, USB, XBOX, XBOX_GUID, device

LINE = f"{XBOX_GUID},Pad,a:b1,platform:Linux,"


def origin(pad=XBOX):
    return layout_for(pad, load_mappings()).origin


@pytest.fixture
def named_file(tmp_path, monkeypatch):
    path = tmp_path / "lines.txt"
    monkeypatch.setenv("SDL_GAMECONTROLLERCONFIG_FILE", str(path))
    return path


@pytest.fixture
def _uncached():
    sdl_library.library_texts.cache_clear()
    yield
    sdl_library.library_texts.cache_clear()


def test_the_variable_outranks_saved_lines_and_those_the_named_file(named_file, monkeypatch):
    named_file.write_text(f"# comment\n\n{LINE}\n")
    assert origin() == f"{named_file}:3"
    save_line(LINE)
    assert origin() == f"{saved_lines_path()}:1"
    monkeypatch.setenv("SDL_GAMECONTROLLERCONFIG", f"\n{LINE}")
    assert origin() == "SDL_GAMECONTROLLERCONFIG:2"


def test_saving_keeps_the_lines_before_however_they_were_saved():
    save_line("# mine").write_text("# mine\r\n# with no end", encoding="utf-16")
    assert save_line(LINE).read_text() == f"# mine\n# with no end\n{LINE}\n"


def test_saving_writes_through_a_link(tmp_path):
    saved_lines_path().parent.mkdir()
    saved_lines_path().symlink_to(tmp_path / "dotfile")
    save_line(LINE)
    assert (tmp_path / "dotfile").read_text() == f"{LINE}\n"


def test_a_broken_line_is_skipped_with_a_warning_that_names_it(named_file, caplog):
    named_file.write_text(f"{LINE}\n{XBOX_GUID},Pad,a:oops\n")
    assert origin() == f"{named_file}:1"
    assert f'{named_file}:2: mapping line skipped: a: "oops"' in caplog.text


def test_a_file_of_nonsense_does_not_flood_the_log(named_file, caplog):
    named_file.write_text("nonsense\n" * 1000)
    assert load_mappings().user == []
    assert len(caplog.records) == 21
    assert "980 more" in caplog.text


def test_a_missing_file_is_a_warning(named_file, caplog):
    assert load_mappings().user == []
    assert str(named_file) in caplog.text


def test_lines_for_other_systems_are_passed_over_in_silence(named_file, caplog):
    named_file.write_text(f"{LINE.replace('Linux', 'Windows')}\nodd,Pad,platform:Android\n")
    assert (load_mappings().user, caplog.text) == ([], "")


def test_the_communitys_file_loads_whole_without_a_warning(data, monkeypatch, caplog):
    path = data / "devices" / "gamecontrollerdb-linux.txt"
    monkeypatch.setenv("SDL_GAMECONTROLLERCONFIG_FILE", str(path))
    assert (len(load_mappings().user), caplog.text) == (734, "")


def test_pygames_sdl_maps_a_pad_that_the_conventions_cannot():
    snes = device(range(288, 298), {0: BYTE, 1: BYTE}, (USB, 0x0079, 0x0011, 0x0110))
    assert origin(snes) == "pygame's SDL"


def test_asking_pygames_sdl_imports_no_pygame_and_prints_nothing():
    program = (
        "import sys; from inputd.io.sources.pygame.library import library_texts; "
        "assert len(library_texts()) > 100 and 'pygame' not in sys.modules"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert result.stdout + result.stderr == b""


@pytest.mark.usefixtures("_uncached")
def test_without_pygame_the_conventions_serve(monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "pygame", None)
    assert (origin(), caplog.text) == ("kernel conventions", "")


@pytest.mark.usefixtures("_uncached")
def test_an_sdl_that_cannot_be_loaded_is_a_warning(monkeypatch, caplog):
    monkeypatch.setattr(sdl_library, "_find_sdl", lambda: "no-such-library.so")
    assert origin() == "kernel conventions"
    assert "did not answer" in caplog.text


def test_an_odd_field_is_skipped_with_a_warning_and_its_line_is_used(named_file, caplog):
    named_file.write_text(f"{LINE}b:oops\n")
    assert origin() == f"{named_file}:1"
    assert f'{named_file}:1: field skipped: b: "oops"' in caplog.text
