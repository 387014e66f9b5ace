"""What a bridge adds to the time from a tick's deadline until its peer has the press."""

from bisect import bisect_right
from statistics import median

from benchmarks.speed.crowd import crowd
from benchmarks.speed.results import Result, times
from benchmarks.speed.rig import INPUTD
from benchmarks.speed.timing import WARM_UP_S, game_delays
from benchmarks.speed.traffic import PYTHON_GAME, edges_of, toggling
from inputd_protocol.wire.datagrams import Role
from tests.support.bridge import bridge

_CONFIG = 'actions.south = "south"'
_EVERY = 3  # ticks. Any closer, and a bridge to pads would hold each change for its frame


def added_delay(rig, kind, peer):
    """`peer(address)` is a context manager, entered once the bridge has it as a reader.

    It gives a function that waits for the action `south` to trigger or end, and returns
    `time.monotonic_ns()` as of then. By then the bridge must be one client of the daemon.
    """
    script = toggling(60, WARM_UP_S + rig.seconds(4), _EVERY)
    bridged, direct = [], []
    for _ in rig.rounds(4):
        direct += game_delays(rig, _CONFIG, script, PYTHON_GAME)
        bridged += _bridged_delays(rig, script, kind, peer)
    bridged_us, direct_us = median(bridged) / 1e3, median(direct) / 1e3
    yield Result(f"Deadline to a press behind the {kind} bridge, median", "µs", bridged_us)
    what = f"Of that, added by the {kind} bridge"
    yield Result(what, "µs", bridged_us - direct_us, "the Python client", direct_us, times(1))


def _bridged_delays(rig, script, kind, peer):
    changes_ns = sorted({edge.time_ns for edge in edges_of(_CONFIG, script)})
    # The first few pass while the clock is being started.
    warm_ns = changes_ns[bisect_right(changes_ns, WARM_UP_S * 1e9) :]
    with (
        rig.serve(_CONFIG, "--play", rig.file(script), "--wait-clients", 2) as daemon,
        bridge(kind, daemon.address, env=rig.env, program=(INPUTD,)) as running,
        peer(running.address) as next_change,
    ):
        with crowd(daemon.address, 1, role=Role.TOOL) as probe, crowd(daemon.address, 1):
            probe.run_to(0)
        arrivals = {time_ns: next_change() for time_ns in changes_ns}
    return [arrivals[time_ns] - probe.origin_ns - time_ns for time_ns in warm_ns]
