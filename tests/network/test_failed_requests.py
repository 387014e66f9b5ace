"""Whatever one client's request raises fails that request alone."""

import pytest

from benchmarks.fuzz.wire import Wires
from inputd.core.runner import Runner
from inputd.server import requests
from inputd.server.sync import FrameSync
from inputd_client.tool import CallError, Tool
from inputd_protocol.commands import Pause, Rebind
from inputd_protocol.lines import Gap, Rebound
from inputd_protocol.wire.messages import Call, Poll
from tests.support.daemon import PATIENCE_S, serve


@pytest.mark.parametrize("seat", ["one", None, 1.5, [1], {"seat": 1}], ids=repr)
def test_a_mistyped_seat_call_is_told_which_parameter_is_wrong(seat, daemon):
    with Tool(daemon.address, timeout=PATIENCE_S) as tool:
        with pytest.raises(CallError, match=r"Expected `int`.*from_seat"):
            tool.call("seat", {"from_seat": seat, "to_seat": 2}, PATIENCE_S)
        assert tool.call("status", timeout=PATIENCE_S)
    assert "Traceback" not in daemon.log


@pytest.fixture(scope="module")
def daemon():
    with serve() as daemon:
        yield daemon


@pytest.mark.parametrize(
    ("owner", "name", "asked", "answers"),
    [
        (Runner, "move_pads", Call("seat", {"from_seat": 1, "to_seat": 2}, 1), 1),
        (Runner, "move_pads", Call("seat", {"from_seat": 1, "to_seat": 2}), 1),
        (requests, "gather_status", Call("status", {}, 1), 1),
        (requests, "checked", Pause(3), 1),
        (FrameSync, "poll", Poll(1, 0), 0),
    ],
    ids=["call", "call without id", "status", "command", "poll"],
)
def test_an_error_of_the_daemons_own_spares_the_next_request_of_the_same_datagram(
    owner, name, asked, answers, monkeypatch, caplog
):
    def fail_once(*_):
        monkeypatch.setattr(owner, name, sound)
        raise KeyError("a slip")

    sound, wires = getattr(owner, name), Wires([])
    monkeypatch.setattr(owner, name, fail_once)
    game, watcher = wires.ends["game"], wires.ends["watcher"]
    game.request(asked)
    game.request(Rebind("jump", ("north",)))
    wires.wait(100)

    told = [*(reply.error for reply in game.replies), *game.warnings]
    assert ["KeyError('a slip')" in text for text in told] == [True] * answers
    assert [record.exc_info[0] for record in caplog.records if record.exc_info] == [KeyError]
    for end in (game, watcher):
        lines = end.pop_lines(wires.now_ns)
        assert [line.bind for line in lines if isinstance(line, Rebound)] == [("north",)]
        assert not any(isinstance(line, Gap) for line in lines)
