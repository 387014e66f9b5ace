"""The line that docs/service.md gives for bash, run in bash."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PRESS_TAB = """
eval "$(_INPUTD_COMPLETE=bash_source inputd)"
COMP_WORDS=(inputd "$@") COMP_CWORD=$#
read -r _ _ _ _ completer _ < <(complete -p inputd)
"$completer" inputd
echo "${COMPREPLY[@]}"
"""


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("serv", "serve service"),
        ("service install --pr", "--print"),
        ("serve --clock s", "stepped"),
    ],
)
def test_bash_completes(typed, offered):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-c", PRESS_TAB, "bash", *typed.split()],
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert (done.stdout, done.stderr) == (f"{offered}\n", "")
