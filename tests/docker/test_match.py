from pathlib import Path

from tests.support.daemon import inputd

MATCH = Path(__file__).parents[2] / "docker" / "match"


def test_expected_edges_are_those_of_a_replay():
    replayed = inputd("replay", "script.txt", "--json", cwd=MATCH).stdout
    assert replayed == (MATCH / "expected.jsonl").read_text()
