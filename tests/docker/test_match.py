import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.daemon import inputd

REPOSITORY = Path(__file__).parents[2]
MATCH = REPOSITORY / "docker" / "match"


def test_expected_edges_are_those_of_a_replay():
    replayed = inputd("replay", "script.txt", "--json", cwd=MATCH).stdout
    assert replayed == (MATCH / "expected.jsonl").read_text()


def test_a_file_of_edges_from_before_a_field_was_added_still_matches():
    compared = runpy.run_path(str(MATCH.with_name("player.py")))["without_new_fields"]
    old = ['{"tick": 1, "edge": "end"}']
    assert compared(['{"tick": 1, "edge": "end", "control": "west"}'], old) == old
    assert compared(['{"tick": 1, "edge": "end", "reason": "game"}'], old) != old


def test_seat_with_nothing_to_expect_fails_its_player():
    expected_edges = runpy.run_path(str(MATCH.with_name("player.py")))["expected_edges"]
    assert expected_edges(MATCH / "expected.jsonl", 8)
    with pytest.raises(SystemExit, match="has no edge for this seat"):
        expected_edges(MATCH / "expected.jsonl", 9)


def test_a_games_pytest_finds_none_of_our_tests_where_the_manual_puts_the_clone(tmp_path):
    (clone,) = re.findall(r"git clone \S+ (\S+)", (REPOSITORY / "docs" / "docker.md").read_text())
    shutil.copytree(Path(__file__).parent, tmp_path / clone / "tests")
    (tmp_path / "test_game.py").write_text("def test_own(): pass")
    command = [sys.executable, "-m", "pytest", "--collect-only", "--quiet"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout.split("\n\n")[0]) == (0, "test_game.py::test_own")


def test_a_compose_that_reaches_no_engine_is_a_failure_in_the_xml(tmp_path, monkeypatch):
    monkeypatch.setenv("COMPOSE", "false")
    script = Path(__file__).parents[2] / "docker" / "run_match.py"
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "Compose gave the error" in done.stderr) == (1, True)
    (junit,) = tmp_path.glob("inputd-evidence/*/junit.xml")
    assert 'name="compose"><failure' in junit.read_text("utf-8")
