"""The manual's one table of each thing is whole, and spelled as the product spells it."""

import inspect
import json
import re
from pathlib import Path

import pytest

from inputd_client import Client
from tests.support.daemon import inputd

ROOT = Path(__file__).parents[2]


def column(page, heading):
    """The code in a column of the page's first table that has it."""
    for table in re.findall(r"(?:^\|.*\n)+", (ROOT / "docs" / page).read_text("utf-8"), re.M):
        top, _, *rows = (re.split(r" *(?<!\\)\| *", row) for row in table.splitlines())
        if heading in top:
            cells = (row[top.index(heading)] for row in rows)
            return [re.search(r"`(.*?)`", cell)[1] for cell in cells if cell]
    raise AssertionError(f"{page} has no column {heading}")


def names(calls):
    return sorted(re.match(r"\w+", call)[0] for call in calls)


def python_commands():
    methods = inspect.getmembers(Client, inspect.isfunction)
    public = ((name, method) for name, method in methods if not name.startswith("_"))
    return sorted(name for name, each in public if "at_tick" in inspect.signature(each).parameters)


def test_the_table_of_commands_has_those_of_python():
    assert names(column("commands.md", "Python")) == python_commands()


@pytest.mark.parametrize(
    ("language", "files", "declaration"),
    [
        ("C", "c/include/*.h", r"(inputd_\w+)\([^)]*\bat_tick\)"),
        ("C#", "csharp/Inputd/*.cs", r"public \w+ (\w+)\([^)]*\batTick\b"),
    ],
)
def test_the_table_of_commands_has_those_of_each_other_client(language, files, declaration):
    source = "".join(path.read_text("utf-8") for path in (ROOT / "clients").glob(files))
    assert names(column("commands.md", language)) == sorted(set(re.findall(declaration, source)))


def test_each_command_of_the_table_runs_in_a_script(tmp_path):
    config = tmp_path / "inputd.toml"
    config.write_text(
        'contexts = ["NAME"]\nflags.NAME = true\nactions.ACTION = "south"\naxes.AXIS = "dpad"'
    )
    script = "".join(f"1t {command}\n" for command in column("commands.md", "Script"))
    script = re.sub(r"\\\|\w+|\[.*\]", "", script).replace("TIME", "2t")
    script = re.sub("SCALE|LOW|HIGH", "1", script).replace("TEXT", '""')
    done = inputd("replay", "-", "-c", config, input=script)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_commands_that_the_page_on_scripts_shows_run(tmp_path):
    config = tmp_path / "inputd.toml"
    config.write_text(
        'actions.jump = "south"\naxes = { move = "dpad", aim = "dpad", look = "mouse" }'
    )
    section = (ROOT / "docs" / "scripts.md").read_text("utf-8").partition("## Commands")[2]
    done = inputd("replay", "-", "-c", config, input=section.split("```")[1])
    assert (done.returncode, done.stderr, "warning" in done.stdout) == (0, "", False)
    assert "jump is now bound to east" in done.stdout


def test_the_table_of_triggers_has_them_all():
    action = json.loads(inputd("check", "--schema").stdout)["definitions"]["action"]
    assert column("rules.md", "`trigger`") == action["properties"]["trigger"]["enum"]
