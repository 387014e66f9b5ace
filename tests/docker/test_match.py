import runpy
from pathlib import Path

from tests.support.daemon import inputd

MATCH = Path(__file__).parents[2] / "docker" / "match"


def test_expected_edges_are_those_of_a_replay():
    replayed = inputd("replay", "script.txt", "--json", cwd=MATCH).stdout
    assert replayed == (MATCH / "expected.jsonl").read_text()


def test_a_file_of_edges_from_before_a_field_was_added_still_matches():
    compared = runpy.run_path(str(MATCH.with_name("player.py")))["without_new_fields"]
    old = ['{"tick": 1, "edge": "end"}']
    assert compared(['{"tick": 1, "edge": "end", "control": "west"}'], old) == old
    assert compared(['{"tick": 1, "edge": "end", "reason": "game"}'], old) != old
