import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from inputd.cli import main
from inputd.core.config import builtin_config

CONFIG = Path("inputd.toml")


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def init(*arguments):
    return CliRunner().invoke(main, ["init", *arguments])


def test_it_writes_the_builtin_config_and_the_schema_that_it_names():
    assert init().exit_code == 0
    assert CONFIG.read_text() == builtin_config().text
    schema = CONFIG.read_text().splitlines()[0].removeprefix("#:schema ")
    assert json.loads(Path(schema).read_text())["title"] == "inputd config"


def test_it_overwrites_a_config_only_when_forced():
    CONFIG.write_text("mine")
    result = init()
    assert (result.exit_code, CONFIG.read_text()) == (2, "mine")
    assert "--force" in result.stderr
    assert init("--force").exit_code == 0
    assert CONFIG.read_text() == builtin_config().text


def test_it_keeps_a_schema_that_is_there():
    Path("inputd.schema.json").write_text("mine")
    assert init().exit_code == 0
    assert Path("inputd.schema.json").read_text() == "mine"


def test_folder_gets_the_usual_name():
    Path("game").mkdir()
    assert init("game").exit_code == 0
    assert ("game" / CONFIG).exists()


def test_missing_folder_is_bad_usage():
    result = init("nowhere/inputd.toml")
    assert result.exit_code == 2
    assert "a folder that exists" in result.stderr


def test_dash_prints_and_writes_nothing():
    assert init("-").stdout == builtin_config().text
    assert list(Path().iterdir()) == []
