"""A process that outlives the bridge, however that ends, just long enough to say its farewells.

An emulator keeps the last state that it was sent: Dolphin for some 2 s, and Cemu for ever. Nothing
in a process runs after SIGKILL, but its pipes close. So this file is also a program, of the
standard library alone, that keeps the last line of its input and sends it when the input ends.
The standalone program is no Python, and runs `main` when its first argument is this module's name.
"""

import json
import socket
import subprocess
import sys
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

Farewell = tuple[bytes, tuple[Any, ...]]  # a packet, and an address as a socket takes it

COPIES = 3  # of each, since nothing is acknowledged


class Undertaker:
    def __init__(self, descriptor: int) -> None:
        """It sends from the bridge's own socket, where a child can have that."""
        shared = [] if sys.platform == "win32" else [descriptor]
        program = [__name__] if hasattr(sys, "frozen") else ["-I", "-S", __file__]
        self._process = subprocess.Popen(
            [sys.executable, *program, *map(str, shared)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=shared,
            # Out of reach of what is sent to the bridge's whole group, or its console.
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )

    def leave(self, farewells: Iterable[Farewell]) -> None:
        """In place of those that were left before."""
        line = json.dumps([(packet.hex(), address) for packet, address in farewells])
        assert self._process.stdin
        with suppress(OSError):  # it has been killed, and the bridge can do without
            self._process.stdin.write(f"{line}\n".encode())

    def close(self) -> None:
        """It says nothing."""
        self._process.kill()
        self._process.communicate()


def main(arguments: list[str]) -> None:
    last = deque((line for line in sys.stdin if line.endswith("\n")), maxlen=1)
    shared = socket.socket(fileno=int(arguments[0])) if arguments else None
    for packet, address in json.loads(last[0]) * COPIES if last else ():
        family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        udp = shared or socket.socket(family, socket.SOCK_DGRAM)
        with suppress(OSError):
            udp.sendto(bytes.fromhex(packet), tuple(address))


if __name__ == "__main__":
    main(sys.argv[1:])
