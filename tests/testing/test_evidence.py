"""One suite is run once, and each test here looks at a part of what it left."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from inputd.core.runner import replay
from inputd.io.sources.input_file import open_input
from inputd.testing.evidence import Evidence
from inputd_protocol.lines import Edge
from tests.support.pytests import run_pytest

SUITE = """
import pytest

def test_two_dodges(inputd_daemon):
    daemon = inputd_daemon()
    daemon.play("1t tap east\\n20t tap east")
    daemon.wait_for("dodge")
    daemon.wait_for("dodge", within=60)

def test_passes(inputd_daemon):
    inputd_daemon().step()

@pytest.mark.parametrize("name", ["../a b", "../A b", "é" * 300])
def test_odd(inputd_daemon, name):
    with inputd_daemon() as daemon:
        daemon.play("1t tap west")
        daemon.step()
    assert not name

def test_unnoticed_death(inputd_daemon):
    game = inputd_daemon().launch("sh -c 'until [ -e go ]; do sleep 0.01; done; exit 3'", players=0)
    open("go", "w").close()
    while game.returncode is None:
        pass

@pytest.fixture(scope="module")
def shared(inputd_daemon):
    return inputd_daemon()

@pytest.mark.parametrize("turn", [1, 2])
def test_shared(shared, turn):
    shared.pad().tap("south")
    shared.step(9)
    assert turn == 1
"""


@pytest.fixture(
    scope="module",
    params=[
        pytest.param([], id="alone"),
        pytest.param(
            ["-p", "xdist", "-n2", "--inputd-evidence=kept/here"],
            id="xdist",
            marks=pytest.mark.system,
        ),
    ],
)
def failures(request, tmp_path_factory):
    """The text of each in the JUnit XML, by its test."""
    folder = tmp_path_factory.mktemp("game")
    done = run_pytest(folder, SUITE, "--junitxml=junit.xml", "-Werror", *request.param)
    assert "6 failed, 2 passed in" in done.stdout, done.stdout + done.stderr
    assert done.stdout.count("4 edges by tick 61") == 1
    root = folder / ("kept/here" if request.param else "inputd-evidence")
    cases = ElementTree.parse(folder / "junit.xml").iter("testcase")
    found = {case.get("name"): case[0].text for case in cases if len(case)}
    assert set(root.iterdir()) == {root / ".gitignore", *map(folder_of, found.values())}
    assert len(list(root.iterdir())) == 7
    return found


def folder_of(failure):
    return Path(re.search("the timeline are in (.*)", failure)[1])


def kept_edges(failure):
    played = open_input(folder_of(failure) / "run.journal", None)
    lines = replay(played.config, played.events)
    return [f"{line.action} {line.kind}" for line in lines if isinstance(line, Edge)]


def test_the_report_is_in_the_xml_and_the_folder(failures):
    failure = failures["test_two_dodges"]
    for text in failure, (folder_of(failure) / "report.txt").read_text():
        assert "4 edges by tick 61, 1 of them missed presses" in text
        assert "cool" in text


def test_the_journal_replays_what_the_test_saw(failures):
    assert kept_edges(failures["test_two_dodges"])[2:] == ["dodge end", "dodge missed"]
    assert "attack trigger" in kept_edges(failures["test_odd[../a b]"])
    assert "jump trigger" in kept_edges(failures["test_shared[2]"])


def test_each_has_a_timeline_under_a_plain_name(failures):
    for folder in map(folder_of, failures.values()):
        assert re.fullmatch(r"[\w-]{1,80}", folder.name, re.ASCII)
        assert "test_game.py::test_" in (folder / "timeline.html").read_text("utf-8")


def test_a_game_that_died_after_the_last_step_fails_the_test(failures):
    assert "exited with 3" in failures["test_unnoticed_death"]


def test_a_folder_that_cannot_be_made_is_told_of(tmp_path):
    (tmp_path / "file").touch()
    evidence = Evidence(tmp_path / "file" / "evidence", "test_game.py::test")
    assert "nothing can be kept" in evidence.keep_reports([("title", "text")])[1]
