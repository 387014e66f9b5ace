"""The commands and environment of the compose files, run as processes in network namespaces."""

import re
import shutil
import sys

import pytest

from tests.support.containers import (
    DOCKER,
    Engine,
    Image,
    compose_config,
    mounts_of,
    unbuilt_images,
)
from tests.support.daemon import inputd

pytestmark = pytest.mark.system

# Reads only what docs/docker.md promises to a game.
OWN_GAME = """
import os, pathlib, inputd_client
key = pathlib.Path(os.environ["INPUTD_KEY_FILE"]).read_text()
with inputd_client.Client(os.environ["INPUTD_ADDRESS"], player="any", key=key, timeout=60) as pad:
    lines = []
    pad.on_line(lines.append)
    while inputd_client.Goodbye() not in lines:
        pad.wait()
        for edge in pad.poll():
            print("own game", edge.player, edge.action, edge.kind)
"""


@pytest.fixture
def engine(tmp_path):
    with Engine(tmp_path, unbuilt_images()) as engine:
        yield engine


@pytest.fixture
def match(tmp_path):
    return shutil.copytree(DOCKER / "match", tmp_path / "match")


def winners(log):
    return sorted(map(int, re.findall(r"player (\d+): all \d+ edges as expected", log)))


def test_four_games_get_exactly_their_edges_over_a_lossy_link(engine):
    services = compose_config()
    assert "loss=10%" in services["daemon"]["environment"]["INPUTD_IMPAIR"]
    status, log = engine.up(services)
    assert (status, winners(log)) == (0, [1, 2, 3, 4]), log
    assert len(set(re.findall(r"at (192\.0\.2\.\d+):\d+ joined", log))) == 4


def test_one_press_a_tick_late_for_one_game_fails_the_run(engine, match):
    script = match / "script.txt"
    script.write_text(script.read_text().replace("+300ms  p3", "+310ms  p3"))
    status, log = engine.up(compose_config(MATCH=str(match)))
    assert status == 1
    assert re.findall(r"player (\d): these are not the expected edges", log) == ["3"]
    assert '\n+{"tick": 79, ' in log


def test_more_games_each_take_a_seat_and_know_its_edges(engine):
    status, log = engine.up(compose_config(PLAYERS="8"))
    assert (status, winners(log)) == (0, [1, 2, 3, 4, 5, 6, 7, 8]), log


def test_seat_with_nothing_to_expect_fails_the_run(engine, match):
    (match / "script.txt").write_text("1s p1 tap south\n")
    (match / "expected.jsonl").write_text(
        inputd("replay", "script.txt", "--json", cwd=match).stdout
    )
    status, log = engine.up(compose_config(MATCH=str(match), PLAYERS="2"))
    assert status == 1
    assert "player 2: /srv/match/expected.jsonl has no edge for this seat" in log


def test_own_image_plays_its_own_match_for_two(engine, match):
    (match / "script.txt").write_text("100ms p1 tap south\n200ms p2 tap west\n")
    engine.images["my-game"] = Image(command=(sys.executable, "-c", OWN_GAME))
    status, log = engine.up(compose_config(GAME_IMAGE="my-game", MATCH=str(match), PLAYERS="2"))
    assert status == 0, log
    assert "own game 1 jump trigger" in log
    assert "own game 2 attack trigger" in log


def test_override_serves_real_pads_with_no_privilege(engine):
    services = compose_config("compose.pads.yaml", INPUT_GID="104")
    daemon = services["daemon"]
    assert ("/dev/input", "/dev/input", True) in mounts_of(daemon)
    assert (daemon["device_cgroup_rules"], daemon["group_add"]) == (["c 13:* r"], ["104"])
    assert not {"privileged", "cap_add", "devices"} & daemon.keys()

    daemon["volumes"] = [volume for volume in daemon["volumes"] if "/dev/input" not in str(volume)]
    (container,) = engine.start(services, game=0)["daemon"]
    assert container.is_healthy()
    assert re.search("waiting for (pads|one)|has the pad", container.log)
    assert "Scripted pad" not in container.log


def test_override_asks_for_the_group_of_the_pads():
    with pytest.raises(ValueError, match="group that owns the pads"):
        compose_config("compose.pads.yaml")
