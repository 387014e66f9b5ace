"""What shell scripts rely on: exit statuses, and the fields of JSON."""

import json
import socket

import pytest

from inputd_client import Client
from tests.releases.compare import json_lines, shape, under, under_both, without_additions
from tests.releases.versions import TREE
from tests.support.daemon import serve, wait_until
from tests.support.devices import XBOX, describe

pytestmark = pytest.mark.release

FILES = {
    "good.toml": 'actions.jump = { bind = "south", duration = "100ms" }',
    "longer.toml": 'actions.jump = { bind = "south", duration = "1s" }',
    "bad.toml": 'actions.jump = "suoth"',
    "good.script": "10ms tap south\n200ms tap south",
    "bad.script": "10ms tap suoth",
    "pad.events": describe(XBOX),
}
SERVE = "serve --source none --listen"
STATUSES = {
    "--version": 0,
    "--help": 0,
    "nonsense": 2,
    "check good.toml": 0,
    "check -c good.toml": 0,
    "check --schema": 0,
    "check bad.toml": 2,
    "check absent.toml": 2,
    "init good.toml": 2,
    "keygen": 0,
    "replay good.script -c good.toml": 0,
    "replay good.script -c good.toml --speed 1000": 0,
    "replay good.script -c longer.toml --diff": 0,
    "replay good.script --diff": 2,
    "replay bad.script": 2,
    "replay absent.script": 2,
    "replay good.script -c bad.toml": 2,
    "devices pad.events": 0,
    "measure absent.events": 2,
    f"{SERVE} 127.0.0.1:0 --play good.script --wait-clients 0 --exit-when-done": 0,
    f"{SERVE} 127.0.0.1:0 --exit-when-done": 2,
    f"{SERVE} 127.0.0.1:0 -c bad.toml": 2,
    f"{SERVE} 127.0.0.1:0 --key-file good.toml": 2,
    f"{SERVE} 127.0.0.1:0 --record good.toml": 2,
    f"{SERVE} 127.0.0.1:0 --impair loss=200%": 2,
    f"{SERVE} 127.0.0.1:99999": 2,
    f"{SERVE} {{silent}}": 1,
    "doctor --source none --listen {silent}": 1,
    "status {daemon}": 0,
    "status {silent} --timeout 1": 1,
    "status 127.0.0.1:99999": 2,
    "seat --to {daemon}": 0,
    "seat --to {daemon} 5 6": 1,
    "feed good.script --to {daemon}": 1,
    "watch {daemon} --player 65": 2,
}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_each_outcome_keeps_its_exit_status(release, folder):
    with serve() as daemon, socket.socket(type=socket.SOCK_DGRAM) as silent:
        silent.bind(("127.0.0.1", 0))
        places = {"daemon": daemon.address, "silent": "{}:{}".format(*silent.getsockname())}
        commands = [{"words": line.format(**places).split()} for line in STATUSES]
        results = under_both(release, commands, folder)
    pairs = [(old["status"], new["status"]) for old, new in results]
    statuses = dict(zip(STATUSES, pairs, strict=True))
    assert statuses == {line: (status, status) for line, status in STATUSES.items()}


@pytest.mark.parametrize(
    "line", ["devices --json pad.events", "replay good.script -c longer.toml --diff --json"]
)
def test_json_keeps_its_fields_and_values(release, folder, line):
    (folder / "inputd.toml").write_text(FILES["good.toml"])
    ((old, new),) = under_both(release, [{"words": line.split()}], folder)
    assert json_lines(old)
    assert without_additions(json_lines(new), json_lines(old)) == json_lines(old)


def status_and_log(version, asker, folder):
    options = ["--play", folder / "good.script", "--log-format", "json"]
    with serve(*options, program=version.inputd) as daemon, Client(daemon.address) as game:
        wait_until(game.poll)
        (result,) = under(asker, [{"words": ["status", "--json", daemon.address]}], folder)
    status = json.loads(result["out"]) | {"dropped": {}}  # which has a key for each cause met
    return shape([status, json.loads(daemon.log.splitlines()[0])])


def test_status_and_logs_keep_their_fields_whichever_version_asks_which(release, folder):
    old = status_and_log(release, release, folder)
    for version, asker in (TREE, TREE), (TREE, release), (release, TREE):
        assert without_additions(status_and_log(version, asker, folder), old) == old
