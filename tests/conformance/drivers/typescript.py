import sys
from pathlib import Path

from tests.support.typescript import NODE, program

FEATURES = ("game",)
IS_HEAVY = True
LEFT_OUT = {
    "test_sync": "a page cannot wait inside its poll, so a socket has no sync",
    "test_settings": "a page has no environment and looks up no name: the bridge does both",
}


def command(folder):
    driver = program(Path(__file__).parents[2] / "clients" / "typescript" / "driver.js")
    return [*NODE, str(driver), sys.executable]
