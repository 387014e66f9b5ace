"""Has the C compiler say whether numbers agree with the kernel's headers."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest


def check_against_header(claims, *flags):
    """`claims` has C expressions, and the value of each. Nothing is linked or run."""
    if not shutil.which("cc") or not Path("/usr/include/linux/input.h").exists():
        pytest.skip("needs a C compiler and the kernel's headers")
    lines = ["#include <stddef.h>", "#include <linux/uinput.h>"]
    lines += [f'_Static_assert(({text}) == {value}u, "{text}");' for text, value in claims.items()]
    own = subprocess.check_output(["cc", "-print-multiarch"], text=True).strip()
    with tempfile.TemporaryDirectory() as folder:
        # All that a 64-bit system lacks to read its headers as a 32-bit one would.
        Path(folder, "gnu").mkdir()
        Path(folder, "gnu", "stubs-32.h").touch()
        folders = ["-idirafter", f"/usr/include/{own}", "-idirafter", folder]
        command = ["cc", *flags, *folders, "-fsyntax-only", "-xc", "-"]
        done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
