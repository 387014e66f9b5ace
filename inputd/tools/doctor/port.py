"""Whether a daemon could listen at an address. It is bound for a moment; nothing is sent."""

import errno
import os
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from inputd.errors import RunError
from inputd.server.udp import UdpSocket
from inputd.tools.doctor.finding import Finding
from inputd_protocol.address import DEFAULT_ADDRESS, DEFAULT_PORT, format_address

_PROCESSES = Path("/proc")


def check_port(host: str, port: int, may_be_exposed: bool) -> Iterator[Finding]:
    try:
        with closing(UdpSocket(host, port)) as socket:
            is_loopback = socket.is_loopback
    except RunError as error:
        yield _explain(error, host, port)
        return
    address = format_address(host, port)
    if is_loopback or may_be_exposed:
        yield Finding("ok", f"{address} is free")
    else:
        yield Finding(
            "fault",
            f"others could reach {address}, so it needs a key",
            ("Run:", "  inputd keygen > inputd.key", "  inputd serve --key-file inputd.key"),
        )


def _explain(error: RunError, host: str, port: int) -> Finding:
    is_in_use = getattr(error.__context__, "errno", None) == errno.EADDRINUSE
    holder = _holder_of(port) if is_in_use else None
    if holder is None:
        free = f"127.0.0.1:{DEFAULT_PORT + 1}" if port == DEFAULT_PORT else DEFAULT_ADDRESS
        return Finding("fault", str(error), ("For example:", f"  inputd serve --listen {free}"))
    pid, words = holder
    names = [Path(word).name for word in words]
    if "inputd" in names and {"serve", "demo"}.intersection(names):
        return Finding("ok", f"inputd is already listening on port {port}, as process {pid}")
    elsewhere = format_address(host, port + 1 if port < 0xFFFF else DEFAULT_PORT)
    return Finding(
        "fault",
        f"port {port} is in use by {names[0]}, process {pid}",
        (f"Stop that (`kill {pid}`), or run:", f"  inputd serve --listen {elsewhere}"),
    )


def _holder_of(port: int) -> tuple[str, list[str]] | None:
    """Its process id and command line. Only Linux tells, and only of the user's own processes."""
    sockets = {f"socket:[{inode}]" for inode in _udp_inodes(port)}
    for process in _PROCESSES.glob("[0-9]*") if sockets else ():
        with suppress(OSError):
            if not sockets.isdisjoint(_open_files(process)):
                return process.name, os.fsdecode((process / "cmdline").read_bytes()).split("\0")
    return None


def _open_files(process: Path) -> Iterator[str]:
    for link in (process / "fd").iterdir():
        with suppress(FileNotFoundError):  # closed since the listing
            yield str(link.readlink())


def _udp_inodes(port: int) -> Iterator[str]:
    for table in ("net/udp", "net/udp6"):
        with suppress(OSError):
            rows = map(str.split, (_PROCESSES / table).read_text().splitlines())
            yield from (row[9] for row in rows if row[1].endswith(f":{port:04X}"))
