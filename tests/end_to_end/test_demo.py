import signal
import subprocess
from itertools import islice

from inputd.cli.demo import _rounds
from inputd.core.config import builtin_config
from inputd.core.runner import replay
from inputd_protocol.lines import Edge
from tests.support.daemon import INPUTD


def test_the_demo_runs_with_no_hardware_until_ctrl_c():
    with subprocess.Popen([*INPUTD, "demo"], stdout=subprocess.PIPE, text=True) as demo:
        assert any("trigger" in line for line in demo.stdout)
        demo.send_signal(signal.SIGINT)
        demo.communicate(timeout=60)
    assert demo.returncode == 0


def test_every_round_of_the_demo_shows_what_it_sets_out_to():
    config = builtin_config()
    edges = [line for line in islice(replay(config, _rounds(config)), 200) if type(line) is Edge]
    for start in (0, 720):
        shown = [edge for edge in edges if start <= edge.tick < start + 720]
        reasons = {edge.reason for edge in shown}
        assert reasons == {None, "busy", "interrupted", "cooldown", "released"}
        assert any(e.kind == "begin" and e.time_ns - e.input_ns > 50_000_000 for e in shown)
        assert max(edge.charge or 0 for edge in shown) == 90
