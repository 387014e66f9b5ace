"""Hosts on a LAN of their own, made of network namespaces. Needs root, iproute2 and nftables.

Every link, address and rule is made inside a namespace, the bridge too, and there is no way out.
"""

import ctypes
import json
import os
import secrets
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest

_CLONE_NEWNET = 0x40000000
_NO_LOSS = """
table inet loss {
    counter dropped {}
    chain arriving { type filter hook input priority 0; }
}
flush chain inet loss arriving
"""


@contextmanager
def lan():
    """Gives a `Lan`. Leaving ends whatever still runs on its hosts, and removes them."""
    if not (shutil.which("ip") and shutil.which("nft") and os.geteuid() == 0):
        pytest.skip("network namespaces need root, iproute2 and nftables")
    with ExitStack() as stack:
        yield Lan(stack)


class Lan:
    def __init__(self, stack):
        self._stack = stack
        self._ports = 0
        self._switch = stack.enter_context(_namespace())
        self._switch.ip("link add bridge0 up type bridge mcast_snooping 0")

    def host(self, *addresses):
        """A new host with addresses such as "192.0.2.1/24" and "2001:db8::1/64"."""
        host = self._stack.enter_context(_namespace())
        self._ports += 1
        port = f"port{self._ports}"
        self._switch.ip(f"link add {port} type veth peer name eth0 netns {host.name}")
        self._switch.ip(f"link set {port} master bridge0 up")
        host.ip("link set lo up")
        host.ip("link set eth0 up")
        for address in addresses:
            host.add_address(address)
        return host


class Host:
    def __init__(self, name):
        self.name = name
        self.prefix = ("ip", "netns", "exec", name)  # runs the command after it here, as that pid

    def run(self, *command, stdin=""):
        """Run a command here to its end, and give its output."""
        return _run(*self.prefix, *command, stdin=stdin)

    def ip(self, words):
        return _run("ip", "-netns", self.name, *words.split())

    def add_address(self, address):
        # An IPv6 address is otherwise of no use until a search for duplicates has timed out.
        self.ip(f"address add {address} dev eth0 {'nodad' if ':' in address else ''}")

    def remove_address(self, address):
        self.ip(f"address delete {address} dev eth0")

    def lose(self, percent):
        """Drop so much of the UDP that arrives here, where its sender cannot tell."""
        share = f"meta l4proto udp numgen random mod 100 <= {percent - 1}"
        rule = f"add rule inet loss arriving {share} counter name dropped drop\n"
        self.run("nft", "--file", "-", stdin=_NO_LOSS + (rule if percent else ""))

    def count_lost(self):
        listing = json.loads(self.run("nft", "--json", "list counter inet loss dropped"))
        return listing["nftables"][-1]["counter"]["packets"]

    @contextmanager
    def entered(self):
        """Sockets, threads and processes that this thread makes meanwhile are here for good."""
        with Path("/proc/thread-self/ns/net").open() as home:
            with Path("/run/netns", self.name).open() as here:
                _enter(here)
            try:
                yield
            finally:
                _enter(home)


@contextmanager
def _namespace():
    name = f"inputd-{os.getpid()}-{secrets.token_hex(4)}"
    _run("ip", "netns", "add", name)
    try:
        yield Host(name)
    finally:
        for pid in set(map(int, _run("ip", "netns", "pids", name).split())) - {os.getpid()}:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        _run("ip", "netns", "delete", name)


def _enter(namespace_file):
    # `os.setns` came with Python 3.12.
    if ctypes.CDLL(None, use_errno=True).setns(namespace_file.fileno(), _CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _run(*command, stdin=""):
    words = [str(word) for word in command]
    done = subprocess.run(words, input=stdin, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, f"{' '.join(words)}: {done.stderr}"
    return done.stdout
