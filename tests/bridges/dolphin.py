"""A real Dolphin, running a GameCube program that writes down each state of its pad.

Dolphin's memory watcher then sends that list here, so none is missed however busy the machine is.
"""

import os
import shutil
import socket
import struct
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import pytest

_CODE, _STATES, _MAX_STATES = 0x8000_3100, 0x8010_0000, 64
_BUTTONS = {
    **{"Left": 0, "Right": 1, "Down": 2, "Up": 3, "Z": 4, "R": 5, "L": 6},
    **{"A": 8, "B": 9, "X": 10, "Y": 11, "Start": 12},
}
_SETTINGS = {
    "Dolphin.ini": """
[Analytics]
Enabled = False
PermissionAsked = True
[Core]
CPUThread = False
SIDevice0 = 6
OverclockEnable = True
Overclock = 0.02
[DSP]
Backend = No Audio Output
[Input]
BackgroundInput = True
""",
    "DSUClient.ini": "[Server]\nEnabled = True\nEntries = inputd:{address};\n",
}


class GameCubePad(NamedTuple):
    buttons: set
    stick: tuple  # right and up are positive
    c_stick: tuple
    triggers: tuple


def _program():
    """PowerPC: r3 points at the serial interface, r4 at the last state in the list."""

    def immediate(opcode):
        return lambda to, base, value: opcode << 26 | to << 21 | base << 16 | value & 0xFFFF

    addi, addis, ori, lwz, stw, stwu = map(immediate, (14, 15, 24, 32, 36, 37))

    def compare(one, other):
        return 31 << 26 | one << 16 | other << 11

    def branch(by, condition=20):
        return 16 << 26 | condition << 21 | 2 << 16 | 4 * by & 0xFFFF

    if_equal, unless_equal = 12, 4
    out, in_high, in_low, poll = 0x6400, 0x6404, 0x6408, 0x6430
    return [
        addis(3, 0, 0xCC00),
        addis(4, 0, _STATES >> 16),
        addi(4, 4, -8),
        *(addis(5, 0, 0x0040), ori(5, 5, 0x0300), stw(5, 3, out)),  # ask for mode 3
        *(addis(5, 0, 0x00F6), ori(5, 5, 0x0280), stw(5, 3, poll)),  # of port 1, twice a frame
        # For ever: read the pad, and compare it with the last state.
        *(lwz(5, 3, in_high), lwz(6, 3, in_low), lwz(7, 4, 0), lwz(8, 4, 4)),
        *(compare(5, 7), branch(3, unless_equal), compare(6, 8), branch(-7, if_equal)),
        *(stwu(5, 4, 8), stw(6, 4, 4), branch(-10)),
    ]


def _dol():
    code = b"".join(word.to_bytes(4, "big") for word in _program()).ljust(0x100, b"\0")
    header = bytearray(0x100)
    # Of its one section: where it is in the file, where it goes, its size. Then where to start.
    for offset, value in {0: len(header), 0x48: _CODE, 0x90: len(code), 0xE0: _CODE}.items():
        struct.pack_into(">I", header, offset, value)
    return header + code


class Dolphin:
    def __init__(self, process, watcher, log):
        self._process, self._watcher, self._log = process, watcher, log
        self._memory = {}

    @property
    def states(self):
        """Every state that the emulated console has read from port 1."""
        assert self._process.poll() is None, self._log.read_text()
        with suppress(BlockingIOError):
            while True:
                words = self._watcher.recv(65_536).rstrip(b"\0").replace(b",", b"").split()
                numbers = [int(word, 16) for word in words]
                self._memory.update(zip(numbers[::2], numbers[1::2], strict=True))
        states = []
        while high := self._memory.get(address := _STATES + 8 * len(states)):
            raw = struct.pack(">II", high, self._memory.get(address + 4, 0))
            bits, *sticks, left, right = struct.unpack(">H6B", raw)
            down = {name for name, bit in _BUTTONS.items() if bits >> bit & 1}
            x, y, c_x, c_y = (each - 128 for each in sticks)
            states.append(GameCubePad(down, (x, y), (c_x, c_y), (left, right)))
        return states


@contextmanager
def dolphin(bridge_address, pad_settings):
    """Start it in a network namespace, from which it can reach nothing else."""
    program = shutil.which("dolphin-emu-nogui", path=f"{os.environ['PATH']}:/usr/games")
    if program is None:
        pytest.skip("needs Dolphin: Debian's dolphin-emu")
    with ExitStack() as stack:
        # pytest's folders have names too long for a socket.
        user = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="inputd-")))
        for folder in ("Config", "MemoryWatcher"):
            (user / folder).mkdir()
        for name, text in _SETTINGS.items():
            (user / "Config" / name).write_text(text.format(address=bridge_address))
        (user / "Config" / "GCPadNew.ini").write_text(pad_settings)
        (user / "pad.dol").write_bytes(_dol())
        addresses = range(_STATES, _STATES + 8 * _MAX_STATES, 4)
        (user / "MemoryWatcher" / "Locations.txt").write_text(
            "".join(map("{:x}\n".format, addresses))
        )
        watcher = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        watcher.bind(str(user / "MemoryWatcher" / "MemoryWatcher"))
        watcher.setblocking(False)
        command = [program, "-p", "headless", "-v", "Null", "-u", user, "-e", user / "pad.dol"]
        log = stack.enter_context((user / "log").open("w"))
        process = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
        stack.callback(process.kill)
        yield Dolphin(process, watcher, user / "log")
