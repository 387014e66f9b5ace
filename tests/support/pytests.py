"""A game's own test suite, run by a pytest of its own."""

import os
import subprocess
import sys

from tests.support.daemon import PATIENCE_S


def run_pytest(folder, test, *options):
    """Of the installed plugins it loads only ours, unless given `-p`."""
    if test is not None:
        (folder / "test_game.py").write_text(test, encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-p", "inputd", "-q"]
    return subprocess.run(
        [*command, *options],
        cwd=folder,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
        timeout=5 * PATIENCE_S,
    )
