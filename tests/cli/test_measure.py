import subprocess
import sys

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from inputd.cli import main, measure
from inputd.core.config import parse_config
from inputd.core.config.devices import Stick, Sticks
from inputd.core.events import Identity, Plug, Reconfigure, Report, Shutdown
from inputd.core.runner import replay
from inputd.io.journal import Recorder
from inputd.io.sources.input_file import open_input
from inputd_protocol.json_lines import to_json


def run(*arguments):
    return CliRunner().invoke(main, ["measure", *map(str, arguments)], catch_exceptions=False)


def sticks_of(result):
    assert result.exit_code == 0, result.output
    (rule,) = parse_config(result.stdout, "advice").pads
    return rule.sticks


@pytest.fixture
def mad_catz(data):
    return data / "evemu" / "madcatz-xbox360.events"


def test_mad_catz_right_stick_rests_22_percent_off_centre(mad_catz):
    result = run(mad_catz)
    assert "off centre: 22% right" in result.stdout
    assert "report rate  125 a second" in result.stdout
    assert result.stdout.count("overshoot  not measured") == 2
    assert sticks_of(result).left == Stick()
    assert sticks_of(result).right.center == pytest.approx((7368 / 32768, -1450 / 32768), abs=0.01)


def test_pasted_settings_stop_the_mad_catz_camera_from_creeping(mad_catz):
    def creeps(text):
        config = parse_config(f'[axes.look]\nbind = "right_stick"\n{text}', "config")
        lines = replay(config, open_input(mad_catz, config).events)
        return any('"axis"' in to_json(line) for line in lines)

    assert creeps("")
    assert not creeps(run(mad_catz).stdout)


def test_script_is_measured_before_any_filter(tmp_path):
    script = tmp_path / "release.txt"
    script.write_text(
        "0 set left_x 1\n1s set left_x -0.6\n+8ms set left_x 0.3\n+8ms set left_x 0\n"
    )
    result = run(script)
    assert "worst 60%, median 60%, in 1 release" in result.stdout
    assert "report rate  not measured" in result.stdout
    assert "right stick  not measured" in result.stdout
    assert sticks_of(result) == Sticks()


def test_journal_is_measured(tmp_path):
    recorder = Recorder(tmp_path / "journal", overwrite=False)
    recorder.write(Reconfigure(0, ""))
    recorder.write(Plug(0, "event5", Identity("Worn", serial="a1"), 1, {"left_x": -0.1}))
    recorder.write(Report(1000, "event5", {"left_y": 0.2}))
    recorder.write(Shutdown(10**9))
    recorder.close()
    assert sticks_of(run(tmp_path / "journal")).left.center == (-0.1, 0.2)


@pytest.mark.parametrize(
    ("text", "message"), [("0 clear\n", "no pad in it"), ("0 prss south\n", ":1: ")]
)
def test_file_that_cannot_be_measured_is_bad_input(tmp_path, text, message):
    (tmp_path / "input").write_text(text)
    result = run(tmp_path / "input")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.fixture
def only_test_pads(tmp_path):
    config = tmp_path / "inputd.toml"
    config.write_text('[pads.test]\nname = "Worn*"\n[pads.others]\nname = "*"\nignore = true\n')
    return config


def test_no_live_pad_is_a_failure_that_says_what_to_do(monkeypatch, only_test_pads):
    monkeypatch.setattr(measure, "_PAD_WAIT_S", 0.05)
    result = run("--source", "pygame", "-c", only_test_pads)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "inputd doctor" in result.stderr


@pytest.fixture
def worn_sdl_pad(monkeypatch):
    """A virtual pad can be attached only once the command has started SDL."""
    open_source = measure.open_source

    def open_with_pad(name, config):
        source = open_source(name, config)
        from tests.support import sdl

        sdl.VirtualPad("Worn pad").move(sdl.RIGHT_X, 7368)
        return source

    monkeypatch.setattr(measure, "open_source", open_with_pad)


@pytest.mark.usefixtures("worn_sdl_pad")
def test_live_pad_is_measured_with_guidance_on_stderr(only_test_pads):
    result = run("--source", "pygame", "--seconds", 1, "-c", only_test_pads)
    assert 'Measuring "Worn pad"' in result.stderr
    assert "1. Leave both sticks alone" in result.stderr
    assert sticks_of(result).right.center == (0.22, 0.0)


@pytest.mark.usefixtures("worn_sdl_pad")
def test_ctrl_c_ends_early_with_what_was_measured(monkeypatch, only_test_pads):
    listen = measure._listen

    def listen_until_found(meter, source, end_s):
        if meter.pads:
            raise KeyboardInterrupt
        return listen(meter, source, end_s)

    monkeypatch.setattr(measure, "_listen", listen_until_found)
    result = run("--source", "pygame", "--seconds", 3600, "-c", only_test_pads)
    assert result.exit_code == 0
    assert '# "Worn pad"' in result.stdout


@pytest.mark.kernel
def test_release_on_a_kernel_pad_is_measured(only_test_pads):
    from tests.support.uinput import ABS_X, EV_ABS, SYN_REPORT, XBOX_PAD, VirtualDevice

    axes = {**XBOX_PAD.axes, 3: replace(XBOX_PAD.axes[3], value=7368)}
    command = [sys.executable, "-m", "inputd", "measure", "--seconds", "10", "-c", only_test_pads]
    with (
        VirtualDevice(replace(XBOX_PAD, name="Worn pad", axes=axes)) as pad,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        ) as tool,
    ):
        assert any("Measuring" in line for line in tool.stderr)
        pad.play(e for x in (32767, -16384, 0) for e in ((EV_ABS, ABS_X, x), SYN_REPORT))
        output, _ = tool.communicate(timeout=120)
    assert "worst 50%" in output
    assert parse_config(output, "advice").pads[0].sticks.right.center == (0.22, 0.0)
