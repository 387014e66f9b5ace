import subprocess
import sys
from pathlib import Path


def test_benchmark_prints_its_tables():
    command = [sys.executable, "-m", "benchmarks.bounce", "--releases", "2", "--moves", "1"]
    root = Path(__file__).parents[2]
    output = subprocess.run(command, cwd=root, capture_output=True, text=True, check=True).stdout
    assert "| diagonal | auto |" in output
    assert "| fast circle | auto | 0 | 0 | 0 | 0 | 0 |" in output
    assert "Human play: not measured" in output
