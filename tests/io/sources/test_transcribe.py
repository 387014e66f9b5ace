"""A journal written as a script gives the journal's edges."""

from random import Random

import pytest
from click.testing import CliRunner

from inputd.cli import main
from inputd.core.config import builtin_config, parse_config
from inputd.core.events import Barrier, Identity, Order, Plug, Reconfigure, Report, Shutdown
from inputd.core.runner import Runner, replay
from inputd.errors import InputError
from inputd.io.sources.input_file import open_input
from inputd.io.sources.script.parse import parse_script
from inputd.io.sources.script.transcribe import transcribe
from inputd_protocol.commands import Finish
from inputd_protocol.lines import AxisChange, Edge, Moved
from inputd_protocol.ticks import tick_time_ns
from tests.support.journals import SAMPLES, record, record_script
from tests.support.random_play import TICKS, random_config, random_events

RULE = '\npads.worn = { serial = "S1", sticks = { deadzone = 0.4 } }'


def felt(lines):
    return [line for line in lines if isinstance(line, Edge | AxisChange | Moved)]


def run(transcript):
    config = transcript.config
    return felt(replay(config, parse_script("\n".join(transcript.lines), "written", config)))


def as_on_a_desk(rng, config):
    """Random play with what only real pads and games add: drift, stalls, lateness and ids."""
    worn = Identity('A "worn" #pad', serial="S1", family="nintendo")
    events = [Plug(5, "worn", worn, 1, {"south": 1.0, "left_x": 0.3}, {"left_trigger": 0.1})]
    events += random_events(rng)
    for _ in range(30):
        control = rng.choice(["left_x", "left_y", "left_trigger", "south"])
        time_ns = rng.randrange(6, tick_time_ns(TICKS, 60))
        events.append(Report(time_ns, "worn", {control: rng.random()}, rng.random() < 0.1))
    events.sort(key=lambda event: event.time_ns)
    journal, opened = [], {}
    runner = Runner(config, record=journal.append)
    for tick in range(TICKS):
        time_ns = tick_time_ns(tick, 60)
        while events and events[0].time_ns <= time_ns - rng.choice([0, 0, 0, 20_000_000]):
            runner.add(events.pop(0))
        if opened and rng.random() < 0.1:
            edge = rng.choice(list(opened.values()))
            runner.add(Order(time_ns, edge.player, Finish(edge.action, edge.id)))
        opened |= {
            (e.player, e.action): e for e in runner.run(tick) if isinstance(e, Edge) and e.id
        }
    runner.close(TICKS)
    return journal[1:]


@pytest.mark.parametrize(
    "seeds", [range(4), pytest.param(range(4, 32), marks=pytest.mark.system)], ids=["few", "many"]
)
def test_random_journals_give_the_same_edges_and_axes_to_the_last_bit(seeds, tmp_path):
    written = ""
    for seed in seeds:
        rng = Random(seed)
        config = parse_config(random_config(rng, game=True).text + RULE, "random.toml")
        lines = record(tmp_path / "journal", config, as_on_a_desk(rng, config))
        transcript = transcribe(open_input(tmp_path / "journal", None))
        assert run(transcript) == felt(lines), seed
        assert transcript.differences == []
        written += "\n".join(transcript.lines)
    for word in " tap ", " made ", " stale", "p1.2", "serial", "game_lost", "finish":
        assert word in written


@pytest.mark.parametrize(
    "journal", sorted(SAMPLES.glob("*-[12].journal")), ids=lambda path: path.name
)
def test_each_sample_under_its_first_config_gives_the_same(journal):
    played = open_input(journal, None)
    transcript = transcribe(played.under(played.config))
    assert transcript.differences == []
    assert any(isinstance(line, Edge) for line in run(transcript))


@pytest.mark.parametrize("first_tick", [61, 62, 63])
def test_a_span_from_a_quiet_moment_gives_its_edges_from_tick_1(first_tick, tmp_path):
    config, rng = builtin_config(), Random(first_tick)
    script = "1t flag grounded off\n2t set left_x 0.7\n5t flag grounded on at 90t\n"
    for tick in range(first_tick, 200, 7):  # each at one end or the other of its tick
        time_ns = rng.choice([tick_time_ns(tick, 60), tick_time_ns(tick - 1, 60) + 1])
        script += f"{time_ns / 1e6:.6f}ms tap {rng.choice(['south', 'west', 'east'])}\n"
    lines = record_script(tmp_path / "journal", config.text, script)
    transcript = transcribe(open_input(tmp_path / "journal", None), first_tick, 150)

    def told(lines, shift):
        edges = (line for line in lines if isinstance(line, Edge) and line.tick + shift <= 150)
        return [(e.tick + shift, e.action, e.kind, e.reason, e.axes) for e in edges]

    assert told(run(transcript), first_tick - 1) == told(lines, 0) != []
    assert transcript.differences == []


def test_a_later_part_starts_at_once_and_what_its_players_remembered_is_told_to_be_lost():
    transcript = transcribe(open_input(SAMPLES / "version-3.journal", None))
    assert transcript.lines[1].split()[:3] == ["0t", "p1", "plug"]
    assert transcript.differences


def test_an_action_with_no_binding_is_not_one_with_the_configs(tmp_path):
    record_script(tmp_path / "j", builtin_config().text, "1t rebind jump none\n2t tap south")
    transcript = transcribe(open_input(tmp_path / "j", None))
    assert (words(transcript.lines[0]), run(transcript)) == (["1t p1 rebind jump none"], [])


@pytest.fixture
def inputd(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(main, line.split(), catch_exceptions=False)


def words(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_a_span_in_mid_play_finds_the_pad_as_it_stood_and_says_what_differs(inputd, tmp_path):
    script = "5t flag grounded off\n10t tap north 40t\n60t tap west 3t\n2s tap west"
    record_script(tmp_path / "j", builtin_config().text, script)
    done = inputd("replay j --script --from 30t --to 1.5s")
    assert words(done.stdout) == [
        "# Tick 1 here is tick 30 of the recording.",
        "0t p1 plug with north 1",
        "0t p1 flag grounded off",
        "21t p1 release north",
        "31t p1 tap west 3t",
        "62t shutdown",
    ]
    assert "differ from the recording's on its ticks 21 to" in done.stderr


def test_the_config_is_that_of_the_play_and_can_be_saved(inputd, tmp_path):
    brought, own = 'actions.fire = "south"', builtin_config()
    taps = parse_script("5t tap south\n9t finish fire", "", parse_config(brought, ""))
    end = [Reconfigure(10**9, own.text), Barrier(10**9), Shutdown(10**9 + 1)]
    record(tmp_path / "j", own, [Reconfigure(1, brought), *taps, *end])
    assert "--save-config" in inputd("replay j --script").stderr
    done = inputd("replay j --script --save-config fire.toml")
    assert done.stderr == ""
    (tmp_path / "s").write_text(done.stdout)
    assert "fire" in inputd("replay s -c fire.toml").stdout
    assert inputd("replay j --script --save-config s").exit_code == 2
    assert (tmp_path / "s").read_text() == done.stdout
    (tmp_path / "own.toml").write_text(own.text)
    assert '# no action "fire"' in inputd("replay j --script -c own.toml").stdout


def test_only_the_pads_leaves_the_keys_and_lets_go_of_them_when_the_game_does(inputd, tmp_path):
    config = 'flags.alive = true\nactions.jump = "key_x"'
    script = "1t flag alive off\n2t input key_x 1\n3t game_lost\n4t p2 game_lost\n9t shutdown"
    record_script(tmp_path / "j", config, script)
    written = inputd("replay j --script --pads-only").stdout
    assert words(written) == ["2t p1 input key_x 1", "3t p1 focus_lost", "9t shutdown"]


def test_a_name_that_could_steer_a_terminal_is_written_as_text(inputd, tmp_path):
    plug = Plug(0, "pad", Identity("\x1b[2J\n1t tap south"), 1)
    record(tmp_path / "j", builtin_config(), [plug, Report(1, "pad", {"\x1b": 1.0})])
    written = inputd("replay j --script").stdout
    assert "\x1b" not in written
    assert [line.split()[0] for line in written.splitlines()] == ["0t", "#", "2t"]


def test_a_span_before_a_later_part_is_told_where_that_begins():
    with pytest.raises(ValueError, match="it begins on tick 40, after the span ends"):
        transcribe(open_input(SAMPLES / "version-3.journal", None), 1, 39)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--from 1s", "Add --script"),
        ("--script --json", "cannot be used with --json"),
        ("--script --from 5", "--from: 5 needs a unit"),
        ("--script --from 2s --to 1s", "holds no tick"),
        ("--script --from 60s", "before the span begins"),
    ],
)
def test_a_mistake_in_the_options_is_named(inputd, tmp_path, options, cause):
    (tmp_path / "s").write_text("1t tap south")
    done = inputd(f"replay s {options}")
    assert (done.exit_code, cause in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1t p1.0 tap south", "no pad"),
        ("1t plug name", "write it as"),
        ("1t plug with", "write it as"),
        ("1t plug flat axis_1 1", "below 1"),
        ("1t press south made 2t", "before that of its line"),
        ("1t shutdown now", "takes nothing"),
    ],
)
def test_a_mistake_in_what_only_recordings_need_is_named(line, cause):
    with pytest.raises(InputError, match=cause):
        parse_script(line, "test.script", builtin_config())
