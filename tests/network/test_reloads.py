"""What the soak found."""

import tracemalloc

from inputd_protocol.daemon import DaemonEnd
from inputd_protocol.lines import Rebound, TableChange
from inputd_protocol.table import ActionInfo, AxisInfo, Table
from tests.support.lines import TABLE, tap
from tests.support.network import Network


def test_names_that_reloads_took_away_cost_the_daemon_no_memory():
    end = DaemonEnd(TABLE)
    tracemalloc.start()
    try:
        for tick in range(1000):
            name = f"name {tick}"
            table = Table(60, (ActionInfo(name),), (AxisInfo(name, 1),))
            rebound = Rebound(tick, 0, 1, name, ("south",))
            end.publish(0, tick, [TableChange(tick, 0, table), rebound, *tap(tick, name)])
        held = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, __file__)])
    finally:
        tracemalloc.stop()
    assert len(held.traces) < 200


def test_a_snapshot_tells_no_rebind_of_an_action_that_was_removed_since():
    network = Network()
    rebinds = [Rebound(1, 0, 1, action, ("south",)) for action in ("attack", "dodge")]
    network.daemon.publish([*rebinds, TableChange(2, 0, Table(60, (ActionInfo("dodge"),)))])
    network.daemon.publish([TableChange(3, 0, TABLE)])
    assert network.join().poll() == rebinds[1:]
