"""Pads through a headless SDL on a thread of its own.

SDL lists and opens devices inside the call that polls them, and holds its lock meanwhile. So a
slow pad delays the others, but no tick and no client.
"""

import logging
import threading
import time
from contextlib import closing

from inputd.core.config import Config
from inputd.core.events import PadEvent
from inputd.core.log_events import log_event
from inputd.io.sources.pygame.headless import HeadlessSdl
from inputd.io.sources.pygame.platforms import main_run_loop
from inputd.io.sources.threads import Inbox, Worker
from inputd_client.clock import monotonic_ns
from inputd_protocol.ticks import SECOND_NS

log = logging.getLogger(__name__)

# SDL has no descriptor to wait on and no timestamps, so this is also how exact a stamp is.
POLL_NS = SECOND_NS // 1000
IDLE_POLL_NS = SECOND_NS // 4
# With this many polls unread, nobody is reading, and polling stops until somebody does.
MAX_UNREAD_POLLS = 1024


class PygameSource:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._wanted: frozenset[str] = frozenset()
        self._rumbles: dict[str, tuple[float, float, int]] = {}  # the newest for each pad
        self.pads_with_motors: frozenset[str] = frozenset()  # of those that `read` has given
        self._period_ns = IDLE_POLL_NS
        self._is_closing = False
        self._has_news = threading.Event()  # for SDL's thread
        self._has_started = threading.Event()
        self._start_error: Exception | None = None
        self._run_main_loop = main_run_loop()
        self._main_loop_ran_ns = 0
        self._inbox: Inbox[list[PadEvent]] = Inbox()
        self._worker = Worker("sdl", self._run, self._fail)
        self._has_started.wait()
        if self._start_error is not None:
            self.close()
            raise self._start_error
        _warn_of_what_needs_evdev(config)

    def fileno(self) -> int:
        return self._inbox.fileno()

    def next_read_ns(self) -> int | None:
        return self._main_loop_ran_ns + self._period_ns if self._run_main_loop else None

    def read(self) -> list[PadEvent]:
        if self._run_main_loop:
            self._run_main_loop()
            self._main_loop_ran_ns = monotonic_ns()
        return [event for events in self._inbox.collect() for event in events]

    def configure(self, config: Config) -> None:
        self._config = config
        self._has_news.set()
        _warn_of_what_needs_evdev(config)

    def want(self, controls: frozenset[str]) -> None:
        self._wanted = controls

    def rumble(self, pad: str, low: float, high: float, duration_ns: int) -> None:
        self._rumbles[pad] = low, high, duration_ns
        self._has_news.set()

    def close(self) -> None:
        self._is_closing = True
        self._has_news.set()
        self._worker.join()
        self._inbox.close()

    def _run(self) -> None:
        """Runs on SDL's thread."""
        with closing(HeadlessSdl(self._config)) as sdl:
            self._poll(sdl)
            self._has_started.set()
            while not self._is_closing:
                if self._period_ns == POLL_NS:
                    time.sleep(POLL_NS / SECOND_NS)  # on Windows, only this wait is so fine
                else:
                    self._has_news.wait(self._period_ns / SECOND_NS)
                self._has_news.clear()
                if len(self._inbox) < MAX_UNREAD_POLLS:
                    self._poll(sdl)

    def _poll(self, sdl: HeadlessSdl) -> None:
        sdl.configure(self._config)
        sdl.want(self._wanted)
        while self._rumbles:
            pad, rumble = self._rumbles.popitem()
            sdl.rumble(pad, *rumble)
        events = sdl.read()
        self._period_ns = POLL_NS if sdl.has_pads else IDLE_POLL_NS
        if events:
            self.pads_with_motors = sdl.pads_with_motors
            self._inbox.post(events)

    def _fail(self, error: Exception) -> None:
        if self._has_started.is_set():
            self._inbox.post(error)
        else:
            self._start_error = error
            self._has_started.set()


def _warn_of_what_needs_evdev(config: Config) -> None:
    if any(rule.keyboard and not rule.ignore for rule in config.pads):
        log.warning(
            "the pygame source has no window, so it reads no keyboard",
            extra=log_event("source_limited"),
        )
    if any(rule.mouse and not rule.ignore for rule in config.pads):
        log.warning(
            "the pygame source has no window, so it reads no mouse",
            extra=log_event("source_limited"),
        )
    if any(rule.grab for rule in config.pads):
        log.warning("the pygame source cannot grab a pad", extra=log_event("source_limited"))
