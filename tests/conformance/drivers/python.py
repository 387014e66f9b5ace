import sys
from pathlib import Path

FEATURES = ("game",)


def command(folder):
    return [sys.executable, str(Path(__file__).parents[1] / "python_driver.py")]
