"""What users stored with a release gives the lines that it gave, but for additions."""

from collections import Counter
from itertools import zip_longest
from pathlib import Path
from random import Random
from typing import NamedTuple

import pytest

from tests.releases import stored
from tests.releases.compare import json_lines, under_both, without_additions
from tests.releases.table import CORRECTIONS
from tests.support.daemon import serve
from tests.support.devices import XBOX, XBOX_GUID, XPAD_KEYS, describe

pytestmark = pytest.mark.release

EVENTS = {1: (None, "plug", "unplug", "paused", "rebound", "table")}  # by version of the formats


class Difference(NamedTuple):
    """The first tick on which two versions disagree."""

    folder: Path  # with the run's `input`, and its `inputd.toml` unless that is a journal
    tick: int
    old: list  # the lines of each version, up to and including that tick
    new: list


def write(folder, **files):
    for name, text in files.items():
        path = folder / {"config": "inputd.toml", "mapping": "inputd/gamecontrollerdb.txt"}.get(
            name, name
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return folder


def compare(release, folders, tmp_path):
    """Replays each folder's `input`. Gives the old lines, and each difference with both runs."""
    words = ["replay", "--json", "input"]
    runs = [{"words": words, "folder": str(f), "env": {"XDG_CONFIG_HOME": str(f)}} for f in folders]
    every_line, differences = [], []
    for folder, results in zip(folders, under_both(release, runs, tmp_path), strict=True):
        assert [each["status"] for each in results] == [0, 0], (
            folder,
            results[0]["err"],
            results[1]["err"],
        )
        old, new = map(json_lines, results)
        new = [line for line in new if line.get("event") in EVENTS[release.formats]]
        every_line += old
        if difference := first_difference(folder, old, new):
            differences.append((difference, old, new))
    return every_line, differences


def first_difference(folder, old, new):
    for before, after in zip_longest(old, new):
        if before is None or without_additions(after, before) != before:
            tick = min(line["tick"] for line in (before, after) if line)
            so_far = ([line for line in side if line["tick"] <= tick] for side in (old, new))
            return Difference(folder, tick, *so_far)
    return None


def is_cut_short(corrections, difference, old, new):
    """Fails unless a correction fits. Past one that spares some lines, those are still compared."""
    correction = next((each for each in corrections if each.fits(difference)), None)
    if correction is None:
        tick = difference.tick
        old, new = ([line for line in side if line["tick"] == tick] for side in (old, new))
        pytest.fail(f"{difference.folder} differs at tick {tick}:\n{old}\nbecame\n{new}")
    if correction.spares is None or correction.spares(old) == old:
        return True
    old, new = correction.spares(old), correction.spares(new)
    later = first_difference(difference.folder, old, new)
    return later is not None and is_cut_short(corrections, later, old, new)


def check(release, folders, tmp_path):
    lines, differences = compare(release, folders, tmp_path)
    corrections = [each for each in CORRECTIONS if release.name in each.wrong_in]
    cut_short = sum(is_cut_short(corrections, *each) for each in differences)
    assert cut_short <= len(folders) // 3, "the corrections leave too little to compare"
    return lines


def seeded(tmp_path, count, files):
    return [write(tmp_path / str(seed), **files(Random(seed))) for seed in range(count)]


def test_random_configs_and_scripts_give_the_same_lines(release, tmp_path):
    folders = seeded(
        tmp_path, 200, lambda r: {"config": stored.config(r), "input": stored.script(r)}
    )
    reasons = Counter(line.get("reason") for line in check(release, folders, tmp_path))
    assert all(reasons[each] for each in ("busy", "blocked", "consumed", "rebound", "unplugged"))


def test_random_journals_give_the_same_lines(release, tmp_path):
    folders = seeded(tmp_path, 200, lambda rng: {"input": stored.journal(rng)})
    reasons = Counter(line.get("reason") for line in check(release, folders, tmp_path))
    assert all(reasons[each] for each in ("stale", "reloaded", "abandoned", "game"))


def test_saved_mapping_lines_give_the_same_lines(release, tmp_path):
    def files(rng):
        events = describe(XBOX) + stored.evemu_events(rng, XPAD_KEYS)
        return {"mapping": stored.mapping(rng, XBOX_GUID), "input": events}

    mapped = check(release, seeded(tmp_path / "with", 20, files), tmp_path)
    bare = seeded(tmp_path / "without", 20, lambda rng: files(rng) | {"mapping": ""})
    assert mapped != check(release, bare, tmp_path)


@pytest.mark.parametrize("first_code", [288, 304], ids=["joysticks", "counted pads"])
def test_recordings_of_generic_devices_give_the_same_lines(release, tmp_path, first_code):
    def files(rng):
        config = stored.generic_config(rng)
        return {"config": config, "input": stored.generic_device(rng, first_code)}

    lines = check(release, seeded(tmp_path, 40, files), tmp_path)
    assert {"button_3", "axis_0", "dpad_up"} <= {line.get("action") for line in lines}


def test_the_examples_of_the_release_give_the_same_lines(release, tmp_path):
    folders = [
        write(
            tmp_path / each.parent.name,
            config=each.with_name("inputd.toml").read_text(),
            input=each.read_text(),
        )
        for each in release.source.glob("examples/*/play.script")
    ]
    assert check(release, folders, tmp_path)


def test_a_journal_that_the_release_records_gives_the_same_lines(release, tmp_path):
    write(tmp_path, config=stored.config(Random(1), 60), script=stored.script(Random(1)))
    (tmp_path / "run").mkdir()
    options = ["-c", tmp_path / "inputd.toml", "--play", tmp_path / "script", "--wait-clients", 0]
    options += ["--exit-when-done", "--record", tmp_path / "run" / "input"]
    with serve(*options, program=release.inputd) as daemon:
        assert daemon.process.wait(120) == 0
    assert check(release, [tmp_path / "run"], tmp_path)


def test_every_key_of_the_release_is_still_accepted(release, tmp_path):
    words = ["check", str(next(release.source.glob("tests/**/every_key.toml")))]
    ((old, new),) = under_both(release, [{"words": words}], tmp_path)
    assert (old["status"], new["status"]) == (0, 0), new["err"]


def test_each_correction_shows_in_its_example_and_no_other_excuses_it(release, tmp_path):
    corrections = [each for each in CORRECTIONS if release.name in each.wrong_in]
    folders = [write(tmp_path / c.name, config=c.config, input=c.script) for c in corrections]
    _, differences = compare(release, folders, tmp_path)
    fitting = [[each.name for each in corrections if each.fits(d)] for d, *_ in differences]
    assert fitting == [[each.name] for each in corrections]
