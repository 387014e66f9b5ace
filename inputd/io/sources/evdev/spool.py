"""A node that reports too often to wake its reader each time: a mouse, or a motion sensor.

The kernel queues some 128 events for one, which a fast mouse fills in 5 ms: less than a frame. A
level can be asked for after an overflow, but an amount is gone. So a thread empties that queue,
without looking further into it than to see whether a button is there.
"""

import select
import struct
import time
from collections import deque
from pathlib import Path

from inputd.core.pads.codes import EV_KEY
from inputd.io.sources.evdev import ioctls
from inputd.io.sources.evdev.node import OpenNode
from inputd.io.sources.threads import Inbox, Worker

EMPTY_EVERY_MS = 2
# A button wakes the reader at once, and so does the first motion after a pause.
WAKE_EVERY_MS = 8
# With so many reads uncollected, nobody is reading, and the kernel's queue is left to overflow.
MAX_CHUNKS = 1024

_WORDS_AN_EVENT = struct.calcsize(ioctls.INPUT_EVENT) // 2
_TYPES = slice(_WORDS_AN_EVENT - 4, None, _WORDS_AN_EVENT)  # of events, as 16-bit words


class SpooledNode(OpenNode):
    """`read` gives all that has happened, whether or not `fileno` has become readable for it."""

    def __init__(self, path: Path) -> None:
        self._worker: Worker | None = None
        super().__init__(path)
        self._chunks: deque[bytes] = deque()
        self._bell: Inbox[None] = Inbox()
        self._closing: Inbox[None] = Inbox()
        self._worker = Worker("spool", self._run, self._bell.post)

    def fileno(self) -> int:
        return self._bell.fileno()

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker is not None:
            self._closing.post()
            worker.join()
        super().close()
        if worker is not None:
            self._closing.close()
            self._bell.close()

    def _read_bytes(self) -> bytes:
        self._bell.collect()
        self._spool()
        return b"".join([self._chunks.popleft() for _ in range(len(self._chunks))])

    def _spool(self) -> bytes:
        """Does nothing while another thread uses the node. So chunks keep their order."""
        if not self._in_use.acquire(blocking=False):
            return b""
        try:
            if chunk := super()._read_bytes():
                self._chunks.append(chunk)
            return chunk
        finally:
            self._in_use.release()

    def _run(self) -> None:
        waiting = select.poll()
        waiting.register(self._descriptor, select.POLLIN)
        waiting.register(self._closing, select.POLLIN)
        may_wake_s, has_news = 0.0, False
        while True:
            ready = dict(waiting.poll(EMPTY_EVERY_MS if has_news else None))
            if self._closing.fileno() in ready:
                return
            chunk = self._spool() if len(self._chunks) < MAX_CHUNKS else b""
            now_s = time.monotonic()
            has_news = bool(self._chunks and (has_news or chunk))
            has_button = EV_KEY in memoryview(chunk).cast("H")[_TYPES] if chunk else False
            if has_button or (has_news and now_s >= may_wake_s):
                may_wake_s, has_news = now_s + WAKE_EVERY_MS / 1000, False
                self._bell.post()
            time.sleep(EMPTY_EVERY_MS / 1000)
