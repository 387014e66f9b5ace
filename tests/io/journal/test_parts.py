"""A run that is recorded into a folder: each part replays alone, and the total is bounded."""

import json
import random
from functools import cache
from itertools import pairwise

import pytest
from msgspec.structs import replace

from inputd.core.config import parse_config
from inputd.core.events import Identity, Order, Plug, Report, Resume, Unplug
from inputd.core.runner import Runner, replay
from inputd.errors import InputError
from inputd.io.journal.folder import JournalFolder
from inputd.io.journal.parts import PARTS_IN_TOTAL, PartRecorder
from inputd.io.sources.input_file import open_input
from inputd_protocol.commands import Flag
from inputd_protocol.lines import Edge
from inputd_protocol.ticks import SECOND_NS, tick_time_ns
from tests.support import random_play
from tests.support.bursts import bursts

SEEDS = (0, 1, 14, 48, 54)  # the last three load bindings, or change seats, after a cut
JUMP = parse_config('actions.jump = "south"', "test.toml")


def record(folder, config, events, max_total_bytes):
    """Gives the lines that clients got."""
    recorder = PartRecorder(folder, max_total_bytes)
    runner = Runner(config, record=recorder.write)
    runner.before_tick = recorder.before_tick
    for event in events:
        runner.add(event)
    lines, last_tick = [], events[-1].time_ns * 60 // SECOND_NS + 30
    while (tick := runner.next_tick()) is not None and tick < last_tick:
        lines += runner.run(tick)
    lines += runner.close(last_tick)
    recorder.close()
    return lines


def header(path):
    return json.loads(path.read_text().partition("\n")[0])


def replayed(path):
    """Its first tick after the opening, and its lines."""
    played = open_input(path, None)
    first_tick = round(played.start_ns * 60 / SECOND_NS) + 2 if "continues" in header(path) else 0
    return first_tick, list(replay(played.config, played.events))


@pytest.fixture
def cut_at_every_quiet_moment(monkeypatch):
    before_tick = PartRecorder.before_tick

    def eagerly(self, tick, pipeline):
        self._due_bytes = self.given_bytes - 1
        before_tick(self, tick, pipeline)

    monkeypatch.setattr(PartRecorder, "before_tick", eagerly)


@pytest.mark.usefixtures("cut_at_every_quiet_moment")
def test_the_parts_of_random_play_give_the_lines_of_the_live_run(tmp_path, monkeypatch):
    parse_once = cache(lambda text: parse_config(text, "part"))
    monkeypatch.setattr("inputd.io.journal.reader.parse_config", lambda text, _: parse_once(text))
    parts_with_edges, remembered = 0, set()
    for seed in SEEDS:
        rng, folder = random.Random(seed), tmp_path / str(seed)
        live = record(folder, random_play.random_config(rng, game=True), bursts(rng), 10**9)
        paths = sorted(folder.iterdir())
        parts = [*map(replayed, paths), (10**9, [])]
        for path, ((first, lines), (end, _)) in zip(paths, pairwise(parts), strict=True):
            expected = [line for line in live if first <= line.tick < end]
            # An opening tells of the pads and bindings once more, but gives no edge.
            got = [line for line in lines if line.tick >= first or isinstance(line, Edge)]
            assert got == expected, f"seed {seed}, {path.name}"
            parts_with_edges += first > 0 and Edge in map(type, got)
            for text in path.read_text().splitlines():
                remembered.update(json.loads(text) if '"resume"' in text else ())
    assert parts_with_edges > 3 * len(SEEDS)
    assert remembered >= set(Resume.__struct_fields__) - {"time_ns", "cooling"}


def taps(count, pad="pad"):
    for number in range(count):
        yield Report(tick_time_ns(10 * number + 1, 60), pad, {"south": 1.0})
        yield Report(tick_time_ns(10 * number + 3, 60), pad, {"south": 0.0})


def edges(lines):
    return [line for line in lines if isinstance(line, Edge)]


@pytest.mark.usefixtures("cut_at_every_quiet_moment")
def test_a_long_cooldown_runs_on_into_later_parts(tmp_path):
    config = parse_config(
        'actions.a = { bind = "south", cooldown = "1s", cooldown_group = "g" }\n'
        'actions.b = { bind = "east", cooldown_group = "g" }',
        "test.toml",
    )
    events = [Plug(0, "pad", Identity("Pad")), *taps(2)]
    events += [Report(SECOND_NS // 2, "pad", {"east": 1.0})]
    live = edges(record(tmp_path, config, events, 10**9))
    assert [edge.reason for edge in live if edge.kind == "missed"] == ["cooldown"] * 2
    assert [
        edge for path in sorted(tmp_path.iterdir()) for edge in edges(replayed(path)[1])
    ] == live


def test_the_oldest_parts_go_and_the_rest_still_replay_though_a_stick_jitters(tmp_path, caplog):
    jitter = (Report(ms * 10**6, "pad", {"left_x": ms % 7 / 100}) for ms in range(0, 25_000, 8))
    events = [Plug(0, "pad", Identity("Pad")), *taps(150), *jitter]
    live = edges(record(tmp_path, JUMP, sorted(events, key=lambda e: e.time_ns), 100_000))
    paths = sorted(tmp_path.iterdir())
    assert 70_000 < sum(path.stat().st_size for path in paths) <= 100_000
    assert {header(path)["continues"] for path in paths} == {"quiet"}
    kept = [edge for path in paths for edge in edges(replayed(path)[1])]
    assert kept == live[-len(kept) :] != live
    assert "WARNING" not in caplog.text


def test_with_no_quiet_moment_a_part_ends_at_twice_its_size_and_the_next_says_so(tmp_path, caplog):
    stuck = [Plug(0, "stuck", Identity("Stuck"), 2), Report(1, "stuck", {"south": 1.0})]
    events = [Plug(0, "pad", Identity("Pad"), 1), *stuck, Order(2, 1, Flag("x", True)), *taps(200)]
    events = sorted([*events, Unplug(20 * SECOND_NS, "stuck")], key=lambda e: e.time_ns)
    live = edges(record(tmp_path, JUMP, events, 100_000))
    first, second, third, *_ = sorted(tmp_path.iterdir())
    assert first.stat().st_size == pytest.approx(2 * 100_000 / PARTS_IN_TOTAL, rel=0.02)
    assert [header(each)["continues"] for each in (second, third)] == ["busy", "quiet"]
    assert edges(replayed(second)[1])
    assert "begins in the middle of play" in caplog.text
    first_tick, lines = replayed(third)
    assert edges(lines) == [edge for edge in live if edge.tick >= first_tick][: len(edges(lines))]


def test_a_later_part_is_played_without_waiting_for_its_time(tmp_path):
    late = (replace(each, time_ns=each.time_ns + 3600 * SECOND_NS) for each in taps(100))
    record(tmp_path, JUMP, [Plug(0, "pad", Identity("Pad")), *late], 100_000)
    path = sorted(tmp_path.iterdir())[1]
    played = edges(replay(JUMP, open_input(path, None).beside_live_pads(may_shut_down=True)))
    recorded = edges(replayed(path)[1])
    assert played[0].tick < 90
    assert len({a.tick - b.tick for a, b in zip(recorded, played, strict=True)}) == 1


def test_only_journals_that_a_daemon_named_and_has_closed_are_removed(tmp_path):
    name = "inputd-{:06}-0001-{}0101T000000Z.journal".format
    others = ["notes.txt", "crash.journal", name(1, 2026) + ".gz", "copy of " + name(1, 2026)]
    for each in [*others, name(7, 2030), name(8, 1970)]:
        (tmp_path / each).write_bytes(bytes(5000))
    (tmp_path / name(2, 2026)).mkdir()
    with next(JournalFolder(tmp_path, 5000).files()) as running:
        assert not (tmp_path / name(7, 2030)).exists()
        assert (tmp_path / name(8, 1970)).exists()
        with next(JournalFolder(tmp_path, 0).files()) as newest:
            live = {running.name.name, newest.name.name}
    assert {path.name for path in tmp_path.iterdir()} == {*others, name(2, 2026), *live}
    assert sorted(each[:13] for each in live) == ["inputd-000009", "inputd-000010"]


def test_a_folder_that_cannot_be_made_is_refused_at_once(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="file: cannot be recorded into: it is no folder"):
        PartRecorder(tmp_path / "file", 10**6)
