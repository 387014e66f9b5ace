"""Reading a live source in a test."""

import sys
import threading
import time
from unittest.mock import patch

from inputd.core.events import Report
from inputd.io.sources.live import wait_and_read

PATIENCE_S = 60


def read_until(source, is_last):
    """Every event up to the end of the read that gave the one awaited."""
    events, deadline = [], time.monotonic() + PATIENCE_S
    while not any(map(is_last, events)):
        assert time.monotonic() < deadline, f"it never came; these did: {events}"
        events += wait_and_read(source, deadline - time.monotonic())
    return events


def next_event(source, kind):
    """The next event, which must come alone and be of this kind."""
    (event,) = read_until(source, lambda _: True)
    assert isinstance(event, kind), event
    return event


def changes(events):
    return [dict(event.values) for event in events if isinstance(event, Report)]


def kinds(events):
    return [type(event) for event in events]


class Hang:
    """Within it, calls of one function hang. One that the test's own thread makes fails."""

    def __init__(self, owner, name):
        real, reader = getattr(owner, name), threading.current_thread()
        self._begun, self._over = threading.Event(), threading.Event()

        def hang(*arguments):
            assert threading.current_thread() is not reader, f"the reading thread calls {name}"
            self._begun.set()
            self._over.wait()
            return real(*arguments)

        self._patch = patch.object(owner, name, hang)

    def __enter__(self):
        self._patch.start()
        return self

    def __exit__(self, *_):
        self._patch.stop()
        self._over.set()

    def wait_for_it(self, source=None):
        """Until a call hangs, reading the source meanwhile if one is given."""
        deadline = time.monotonic() + PATIENCE_S
        while not self._begun.wait(0.01):
            assert time.monotonic() < deadline, "it was never called"
            if source is not None:
                source.read()


class SystemCalls:
    """Gathers what this thread calls, within it, in the modules that reach the system."""

    _MODULES = frozenset(("posix", "fcntl", "select", "_socket", "socket", "_io", "io", "_thread"))

    def __init__(self):
        self.names = set()

    def __enter__(self):
        sys.setprofile(self._note)
        return self

    def __exit__(self, *_):
        sys.setprofile(None)

    def _note(self, _frame, event, function):
        if event == "c_call":
            module = function.__module__ or type(function.__self__).__module__
            if module in self._MODULES:
                self.names.add(function.__qualname__)
