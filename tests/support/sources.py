"""Reading a live source in a test."""

import time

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
