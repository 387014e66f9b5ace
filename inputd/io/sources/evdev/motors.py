"""A pad's motors, driven from a thread of their own, since its driver may take seconds to answer.

They have a descriptor of their own too, opened at the first rumble. So a pad that may only be read
is still a pad, and one whose permissions are mended starts to rumble without being plugged anew.
"""

import logging
import os
import select
import struct
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from inputd.core.log_events import log_event
from inputd.core.pads.codes import EV_FF, FF_RUMBLE
from inputd.errors import quote
from inputd.io.sources.evdev import ioctls
from inputd.io.sources.evdev.node import GONE, OpenNode
from inputd.io.sources.rumble import STILL, Vibration
from inputd.io.sources.threads import Inbox, Worker

log = logging.getLogger(__name__)

_NEW_EFFECT = -1


def open_for_writing(path: Path) -> int:
    return os.open(path, os.O_WRONLY | os.O_NONBLOCK | os.O_NOCTTY)


class Motors:
    def __init__(self, path: Path, node: OpenNode, on_error: Callable[[Exception], None]) -> None:
        self._path = path
        self._node = node
        self._descriptor: int | None = None
        self._effect = _NEW_EFFECT
        self._running = STILL
        self._has_warned = self._is_closing = False
        self._newest: deque[Vibration] = deque(maxlen=1)
        self._bell: Inbox[None] = Inbox()
        self._worker = Worker("motors", self._run, on_error)

    def run(self, vibration: Vibration) -> None:
        """Never waits. Of those given while the driver is busy, only the last is played."""
        self._newest.append(vibration)
        self._bell.post()

    def close(self) -> None:
        """Stops them, and waits for that."""
        self._is_closing = True
        self._bell.post()
        self._worker.join()

    def _run(self) -> None:
        waiting = select.poll()
        waiting.register(self._bell, select.POLLIN)
        try:
            while not self._is_closing:
                if self._newest:
                    self._change_to(self._newest.pop())
                # The kernel is told the length too, but not every driver behind uinput heeds it.
                elif not waiting.poll(self._running.duration_ms or None):
                    self._change_to(STILL)
                else:
                    self._bell.collect()
        finally:
            self._change_to(STILL)
            self._bell.close()
            if self._descriptor is not None:
                with suppress(OSError):  # an unplugged node may complain, and is closed even so
                    os.close(self._descriptor)

    def _change_to(self, vibration: Vibration) -> None:
        was_running, self._running = self._running != STILL, STILL
        try:
            if vibration != STILL:
                self._upload(vibration)
                self._play(times=1)
                self._running = vibration
            elif was_running:
                self._play(times=0)
        except OSError as error:
            if error.errno not in GONE and not self._has_warned:
                self._has_warned = True
                name = quote(self._node.device.name)
                trouble = f"cannot rumble: {error.strerror}. Run `inputd doctor`"
                log.warning(
                    "%s (%s) %s", name, self._path.name, trouble, extra=log_event("pad_trouble")
                )

    def _upload(self, vibration: Vibration) -> None:
        """Over the one before, so that the two do not add up."""
        low, high, duration_ms = vibration
        fields = FF_RUMBLE, self._effect, 0, 0, 0, duration_ms, 0, low, high, 0
        self._effect = ioctls.EVIOCSFF.call(self._opened(), *fields)[1]

    def _play(self, times: int) -> None:
        os.write(self._opened(), struct.pack(ioctls.INPUT_EVENT, 0, 0, EV_FF, self._effect, times))

    def _opened(self) -> int:
        if self._descriptor is None:
            descriptor = open_for_writing(self._path)
            try:
                self._node.check_present()  # or its path may be another pad's by now
            except OSError:
                os.close(descriptor)
                raise
            self._descriptor = descriptor
        return self._descriptor
