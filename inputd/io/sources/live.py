"""Opens the source of real pads that suits this machine."""

import select
import sys
import time
from typing import Literal, get_args

from inputd.core.config import Config
from inputd.core.events import PadEvent
from inputd.errors import RunError, no_such
from inputd.io.sources.source import Source
from inputd_client.clock import monotonic_ns
from inputd_protocol.ticks import SECOND_NS

SourceName = Literal["auto", "evdev", "pygame", "none"]


def open_source(name: SourceName, config: Config) -> Source | None:
    """The source's first `read` gives the pads that are already plugged in."""
    if name not in get_args(SourceName):
        raise ValueError(no_such("source", name, (*get_args(SourceName), "events"), listed=True))
    if name == "none":
        return None
    on_linux = sys.platform == "linux"
    if name == "pygame" or (name == "auto" and not on_linux):
        from inputd.io.sources.pygame.source import PygameSource

        return PygameSource(config)
    if not on_linux:
        raise RunError("the evdev source needs Linux. Use --source pygame")
    from inputd.io.sources.evdev.source import EvdevSource

    return EvdevSource(config)


def wait_and_read(source: Source, timeout_s: float) -> list[PadEvent]:
    """Block until the source has events, or give none after the timeout."""
    deadline_ns = monotonic_ns() + round(timeout_s * SECOND_NS)
    while not (events := source.read()) and (now_ns := monotonic_ns()) < deadline_ns:
        wanted_ns = source.next_read_ns()
        wake_ns = deadline_ns if wanted_ns is None else min(wanted_ns, deadline_ns)
        wait_s = max(0, wake_ns - now_ns) / SECOND_NS
        if (descriptor := source.fileno()) is None:
            time.sleep(wait_s)
        else:
            select.select([descriptor], [], [], wait_s)
    return events
