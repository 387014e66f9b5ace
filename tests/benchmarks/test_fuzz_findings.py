"""Each kind of fault that a fuzz target has shown."""

import pytest

from inputd_client.tool import CallError, Tool
from inputd_protocol.callbacks import MAX_TICKS_MADE_UP, Callbacks
from inputd_protocol.lines import EdgeKind
from inputd_protocol.view import View
from tests.support.daemon import PATIENCE_S, serve
from tests.support.lines import TABLE, press


def test_a_far_tick_makes_up_only_the_latest_updates():
    view, updates = View(TABLE), []
    callbacks = Callbacks(view)
    callbacks.on_tick["attack", EdgeKind.TRIGGER].append(lambda each: updates.append(each.tick))
    for edge in press(1):
        view.apply(edge)
        callbacks.run_for(edge, 1)
    callbacks.run_ticks_before(2**62)
    assert updates == list(range(2**62 - MAX_TICKS_MADE_UP, 2**62))


def test_a_fed_record_that_is_nested_deeply_is_refused_and_the_daemon_lives():
    record = '{"type":"unplug","ns":0,"pad":"p","unknown":' + "[" * 30_000 + "]" * 30_000 + "}"
    with serve("--allow-feed") as daemon, Tool(daemon.address, timeout=PATIENCE_S) as tool:
        with pytest.raises(CallError, match="nested too deeply"):
            tool.call("feed", {"records": [record]}, PATIENCE_S)
        assert daemon.stop() == 0
