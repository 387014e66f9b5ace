"""Reads a journal that is being played on a thread, well ahead of the ticks."""

import logging
import queue
import threading
from collections.abc import Iterator

from inputd.core.commands import ParsedReconfigure
from inputd.core.config import parse_config
from inputd.core.events import Event, Reconfigure
from inputd.core.log_events import log_event
from inputd.errors import InputError, printable

log = logging.getLogger(__name__)

MAX_BATCHES_AHEAD = 64

_BATCH_EVENTS = 128
# Many short waits, so that a process that was stopped for a while does not blame the disk.
_WAITS, _WAIT_S = 10, 0.1


def read_ahead(events: Iterator[Event], origin: str) -> Iterator[Event]:
    """The same events. If the disk falls behind by all that was read ahead, they end there."""
    batches = queue.Queue[list[Event]](MAX_BATCHES_AHEAD)
    threading.Thread(target=_read, args=(events, batches), name="inputd-play", daemon=True).start()
    batch = batches.get()  # nothing ticks yet
    while batch:
        yield from batch
        batch = _next_batch(batches, origin)


def _next_batch(batches: "queue.Queue[list[Event]]", origin: str) -> list[Event]:
    for _ in range(_WAITS):
        try:
            return batches.get(timeout=_WAIT_S)
        except queue.Empty:
            continue
    log.error(
        "%s: the disk does not answer (playing ends here)",
        printable(origin),
        extra=log_event("playing_failed"),
    )
    return []


def _read(events: Iterator[Event], batches: "queue.Queue[list[Event]]") -> None:
    batch: list[Event] = []
    try:
        for event in events:
            batch.append(_parsed(event))
            # A run of configs takes long, which must not pass for a disk that hangs.
            if len(batch) == _BATCH_EVENTS or isinstance(event, Reconfigure):
                batches.put(batch)
                batch = []
    except InputError as error:  # it has been changed since it was checked
        log.error("%s (playing ends here)", error, extra=log_event("playing_failed"))
    finally:
        if batch:
            batches.put(batch)
        batches.put([])


def _parsed(event: Event) -> Event:
    if not isinstance(event, Reconfigure):
        return event
    return ParsedReconfigure(event.time_ns, event.text, parse_config(event.text, "the journal"))
