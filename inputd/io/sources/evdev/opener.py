"""Opens and closes pads on a thread of its own.

Either can sleep in the kernel for tens of milliseconds, which the other pads must not feel.
"""

import errno
import os
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from inputd.io.sources.evdev.node import OpenNode
from inputd.io.sources.evdev.pad import EvdevPad
from inputd.io.sources.evdev.survey import Node
from inputd.io.sources.mappings import load_mappings


class Opener:
    def __init__(self) -> None:
        self._mappings = load_mappings()
        self._thread = ThreadPoolExecutor(1, "inputd-opener")
        self._signal = os.eventfd(0, os.EFD_NONBLOCK | os.EFD_CLOEXEC)
        self._pending: dict[Path, tuple[Node, Future[EvdevPad | OSError]]] = {}

    def fileno(self) -> int:
        """Readable when `finished` has something."""
        return self._signal

    def open(self, node: Node, bound: frozenset[str]) -> None:
        if node.path not in self._pending:
            future = self._thread.submit(self._open, node, bound)
            future.add_done_callback(lambda _: os.eventfd_write(self._signal, 1))
            self._pending[node.path] = node, future

    def finished(self, wait: bool) -> list[tuple[Node, EvdevPad | OSError]]:
        """Each outcome once, in the order of asking."""
        with suppress(BlockingIOError):
            os.eventfd_read(self._signal)
        done = [entry for entry in self._pending.values() if wait or entry[1].done()]
        for node, _ in done:
            del self._pending[node.path]
        return [(node, future.result()) for node, future in done]

    def discard(self, pad: EvdevPad) -> None:
        self._thread.submit(pad.node.close)

    def close(self) -> None:
        for _, outcome in self.finished(wait=True):
            if isinstance(outcome, EvdevPad):
                self.discard(outcome)
        self._thread.shutdown()
        os.close(self._signal)

    def _open(self, node: Node, bound: frozenset[str]) -> EvdevPad | OSError:
        try:
            opened = OpenNode(node.path)
        except OSError as error:
            return error
        if node.device is None or opened.device.keys != node.device.keys:
            opened.close()
            return OSError(errno.ENODEV, "another device has taken its node")
        return EvdevPad(node.path.name, opened, self._mappings, bound)
