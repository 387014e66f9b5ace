from pathlib import Path

import pytest

from inputd.core.config import parse_config
from inputd.core.config.hints import hints
from tests.support.expected import as_expected
from tests.support.play import play

EXAMPLES = Path(__file__).parents[3] / "examples"

pytestmark = pytest.mark.parametrize("game", ["platformer", "action", "fighter"])


def read(game, name):
    return (EXAMPLES / game / name).read_text(encoding="utf-8")


def test_example_gives_its_expected_edges(game):
    rows = (row.partition("#")[0].strip() for row in read(game, "expected.txt").splitlines())
    expected = [row for row in rows if row]
    lines = play(read(game, "inputd.toml"), read(game, "play.script"))
    assert as_expected(lines, expected) == expected


def test_example_earns_no_hint(game):
    assert list(hints(parse_config(read(game, "inputd.toml"), game))) == []
