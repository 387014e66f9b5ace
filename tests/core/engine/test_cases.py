"""Runs the worked examples under cases/, from the text of a script to the edges."""

import tomllib
from pathlib import Path

import pytest

from tests.support.expected import as_expected
from tests.support.play import play

CASES = [
    pytest.param(case, id=f"{path.stem}: {case['name']}")
    for path in sorted((Path(__file__).parent / "cases").glob("*.toml"))
    for case in tomllib.loads(path.read_text(encoding="utf-8"))["case"]
]


@pytest.mark.parametrize("case", CASES)
def test_worked_example_gives_its_edges(case):
    lines = play(case["config"], case["script"])
    if "triggers" in case:
        triggers = [line for line in lines if getattr(line, "kind", None) == "trigger"]
        assert [edge.action for edge in triggers] == case["triggers"]
    else:
        assert as_expected(lines, case["expect"]) == case["expect"]
