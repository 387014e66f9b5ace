"""The match and the compose files under real versions of Compose, with processes for containers."""

import re
import shutil
import sys
from xml.etree import ElementTree

import pytest
import yaml

from tests.docker import compose
from tests.docker.compose import finish, winners
from tests.docker.containers import DOCKER, Image, unbuilt_images
from tests.support.daemon import inputd, wait_until

pytestmark = pytest.mark.system

# Reads only what docs/docker.md promises to a game.
OWN_GAME = """
import inputd_client
with inputd_client.Client(player="any", timeout=60) as pad:
    lines = []
    pad.on_line(lines.append)
    while inputd_client.Goodbye() not in lines:
        pad.wait()
        for edge in pad.poll():
            print("own game", edge.player, edge.action, edge.kind)
"""
# The first to come fails once the other is ready, and the other exits 0 when it is stopped.
ONE_FAILS = """
if mkdir {0}/first; then
    until [ -e {0}/ready ]; do sleep 0.1; done
    printf 'it <broke> \\033\\n'
    exit 3
fi
trap 'exit 0' TERM
touch {0}/ready
while sleep 0.1; do :; done
"""
PLAIN_UP = "up", "--build", "--abort-on-container-failure"


@pytest.fixture
def docker(tmp_path):
    with compose.docker(tmp_path, unbuilt_images()) as docker:
        yield docker


@pytest.fixture
def match(tmp_path):
    return shutil.copytree(DOCKER / "match", tmp_path / "match")


def game(docker, *command, players=2):
    docker.engine.images["my-game"] = Image(command=command), {}
    return {"GAME_IMAGE": "my-game", "PLAYERS": str(players)}


def evidence(tmp_path):
    (folder,) = (tmp_path / "inputd-evidence").iterdir()
    return folder


def failures(folder):
    cases = ElementTree.parse(folder / "junit.xml").iter("testcase")
    return {case.get("name"): each for case in cases for each in case.iter("failure")}


def is_clean(engine):
    built = engine.images.keys() - {"my-game"}
    return not (engine.containers or engine.networks or engine.volumes or built)


def test_two_matches_at_once_each_get_their_edges_over_a_lossy_link(docker, tmp_path):
    four, eight = docker.start_match(version="2.27.0"), docker.start_match(PLAYERS="8")
    for process, seats in (four, [1, 2, 3, 4]), (eight, [1, 2, 3, 4, 5, 6, 7, 8]):
        status, log = finish(process)
        assert (status, winners(log)) == (0, seats), log
        assert len(set(re.findall(r"at (192\.0\.2\.\d+):\d+ joined", log))) == len(seats)
    assert "INPUTD_IMPAIR: loss=10%" in docker.compose("config")[1]
    assert [failures(each) for each in (tmp_path / "inputd-evidence").iterdir()] == [{}, {}]
    assert is_clean(docker.engine)


def test_one_press_a_tick_late_fails_the_match_and_leaves_evidence(docker, match, tmp_path):
    script = match / "script.txt"
    script.write_text(script.read_text().replace("+300ms  p3", "+310ms  p3"))
    status, log = docker.match(MATCH=str(match))
    assert (status, winners(log)) == (1, [1, 2, 4]), log

    folder = evidence(tmp_path)
    (failure,) = failures(folder).values()
    assert '\n+{"tick": 79, ' in failure.text
    assert "player 3: these are not the expected edges" in failure.text
    assert '{"tick": 79, ' in inputd("replay", folder / "match.journal", "--json").stdout
    assert "heavy" in (folder / "timeline.html").read_text()
    assert is_clean(docker.engine)


@pytest.mark.parametrize("version", ["2.27.0", "2.38.2", "2.39.2"])
def test_game_that_fails_first_fails_the_match_on_every_version(docker, tmp_path, version):
    status, log = docker.match(
        version=version, **game(docker, "sh", "-c", ONE_FAILS.format(tmp_path))
    )
    assert status == 1, log
    (failure,) = failures(evidence(tmp_path)).values()
    assert (failure.get("message"), failure.text) == ("exited with 3", "it <broke> \ufffd")
    assert (evidence(tmp_path) / "timeline.html").exists()
    assert is_clean(docker.engine)


@pytest.mark.parametrize(("version", "verdict"), [("2.38.2", 0), ("2.39.2", 3), (None, 3)])
def test_plain_up_tells_the_truth_only_from_the_version_that_the_manual_names(
    docker, tmp_path, version, verdict
):
    variables = game(docker, "sh", "-c", ONE_FAILS.format(tmp_path))
    status, log = docker.compose(*PLAIN_UP, version=version, **variables)
    assert "exited with code 3" in log
    assert status == verdict, log


def test_game_that_never_joins_fails_at_the_time_limit(docker, tmp_path):
    idle = "trap 'exit 0' TERM; while sleep 0.1; do :; done"
    status, log = docker.match("--timeout=0.1", **game(docker, "sh", "-c", idle, players=1))
    assert status == 1
    assert "game-1 was still running after 0.1 s" in log
    assert failures(evidence(tmp_path)).keys() == {"daemon-1", "game-1"}


def test_bad_config_fails_the_match_with_the_daemons_message(docker, match, tmp_path):
    (match / "inputd.toml").write_text("[actions.jump]\nbind = 'suoth'\n")
    status, log = docker.match(MATCH=str(match))
    assert status == 1, log
    assert "suoth" in failures(evidence(tmp_path))["daemon-1"].text
    assert is_clean(docker.engine)


def test_cancelled_match_cleans_up(docker, tmp_path):
    idle = f"trap 'exit 0' TERM; touch {tmp_path}/ready; while sleep 0.1; do :; done"
    process = docker.start_match(**game(docker, "sh", "-c", idle, players=1))
    wait_until((tmp_path / "ready").exists)
    process.terminate()
    assert finish(process)[0] == 143
    assert is_clean(docker.engine)


def test_own_image_plays_its_own_match_for_two(docker, match):
    (match / "script.txt").write_text("100ms p1 tap south\n200ms p2 tap west\n")
    status, log = docker.match(MATCH=str(match), **game(docker, sys.executable, "-c", OWN_GAME))
    assert status == 0, log
    assert "own game 1 jump trigger" in log
    assert "own game 2 attack trigger" in log


def test_override_serves_real_pads_with_no_privilege(docker, tmp_path):
    files = "-f", "compose.yaml", "-f", "compose.pads.yaml"
    assert "group that owns the pads" in docker.compose(*files, "config")[1]
    config = yaml.safe_load(docker.compose(*files, "config", INPUT_GID="104")[1])
    daemon = config["services"]["daemon"]
    (pads,) = (each for each in daemon["volumes"] if each["target"] == "/dev/input")
    assert (pads["source"], pads["read_only"]) == ("/dev/input", True)
    assert (daemon["device_cgroup_rules"], daemon["group_add"]) == (["c 13:* r"], ["104"])
    assert not {"privileged", "cap_add", "devices"} & daemon.keys()

    daemon["volumes"].remove(pads)  # this machine may have none
    without = "-f", tmp_path / "compose.yaml"
    without[1].write_text(yaml.safe_dump(config))
    assert docker.compose(*without, "up", "--build", "--detach", "daemon")[0] == 0
    (running,) = (each for each in docker.engine.containers.values() if "daemon" in each.name)
    wait_until(lambda: re.search("waiting for (pads|one)|has the pad", running.log))
    assert "Scripted pad" not in running.log
