import json
import shutil
import subprocess
import sys

import pytest

from benchmarks.speed import loss
from benchmarks.speed.__main__ import ROWS
from benchmarks.speed.results import Result, Target, percentile, times
from benchmarks.speed.rig import ROOT
from tests.support import godot


@pytest.mark.system
def test_every_row_gives_figures():
    if not loss.can_run():
        pytest.skip("network namespaces need root, iproute2 and nftables")
    if not shutil.which("godot"):
        pytest.skip(godot.MISSING)
    command = [sys.executable, "-m", "benchmarks.speed", "--quick", "--json"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stderr
    results = [json.loads(line) for line in run.stdout.splitlines()]
    assert {result["row"] for result in results if result["inputd"] > 0} == set(ROWS)


def test_a_figure_past_its_target_is_called_short():
    assert Result("Hop", "µs", 90, "C", 30, times(3)).to_row().endswith("| holds |")
    assert Result("Hop", "µs", 91, "C", 30, times(3)).to_row().endswith("| **short** |")
    assert Result("Early", "µs", -1, target=Target("never", at_least=0)).holds is False


def test_a_percentile_is_a_value_that_was_measured():
    samples = range(200, 0, -1)
    assert [percentile(samples, each) for each in (0, 50, 99, 100)] == [1, 100, 198, 200]
