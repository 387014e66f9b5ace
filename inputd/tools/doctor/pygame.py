"""Whether the pygame source starts, and which pads it sees."""

from collections.abc import Iterator
from contextlib import closing
from importlib.util import find_spec

from inputd.core.config import Config
from inputd.core.events import Plug
from inputd.errors import RunError, quote
from inputd.io.sources.live import wait_and_read
from inputd.io.sources.pygame.source import PygameSource
from inputd.tools.doctor.finding import Finding

_SETTLE_S = 0.5  # SDL finds some pads only after it has started


def check_pygame(config: Config) -> Iterator[Finding]:
    if find_spec("pygame") is None:
        fix = "Run:", "  pip install pygame-ce"
        yield Finding("fault", "pygame is not installed, and pads are to be read with it", fix)
        return
    try:
        with closing(PygameSource(config)) as source:
            events = wait_and_read(source, _SETTLE_S)
            with_motors = source.pads_with_motors
    except RunError as error:
        yield Finding("fault", str(error), ("Run:", "  pip install --upgrade pygame-ce"))
        return
    names = {event.pad: quote(event.identity.name) for event in events if isinstance(event, Plug)}
    for pad, name in names.items():
        yield Finding("ok", f"{name} can be read with pygame")
        if pad in with_motors:
            yield Finding("ok", f"{name} can rumble")
        else:
            reason = "SDL knows of no motor, or may not write to it"
            yield Finding("note", f"{name} cannot rumble: {reason}")
    if not names:
        yield Finding("note", "pygame sees no pad", ("Plug one in",))
