"""A recording as a pad, mapped just as the live device would be."""

from collections.abc import Iterable, Iterator
from itertools import islice, tee

from inputd.core.config import Config
from inputd.core.config.devices import rule_for
from inputd.core.controls import is_signed
from inputd.core.events import Movement, PadEvent, Plug, Report
from inputd.core.pads.codes import EV_ABS, EV_KEY, EV_REL, EV_SYN, SYN_DROPPED, SYN_REPORT
from inputd.core.pads.device import Device
from inputd.core.pads.kinds import DeviceKind, is_mouse
from inputd.core.pads.mouse import Mouse
from inputd.core.pads.numbering import numbering_of
from inputd.core.pads.translator import Translator
from inputd.core.pads.usage import identity_of, kind_under
from inputd.core.pads.wiring import wiring_for
from inputd.errors import InputError, quote
from inputd.io.sources.mappings import load_mappings
from inputd.io.sources.recording.common import KernelEvent, Recording

_PAD = "evemu:1"
_LOOK_AHEAD_EVENTS = 50_000

_Switch = tuple[int, int]  # the type and code of a button, or of one axis of a hat


def play_recording(recording: Recording, origin: str, config: Config) -> Iterator[PadEvent]:
    device, events = recording
    if kind_under(device, config.pads) is DeviceKind.OTHER:
        if is_mouse(device):
            advice = "Give the config a [pads] rule with mouse = true"
            raise InputError(origin, f"{quote(device.name)} is a mouse. {advice}")
        raise InputError(
            origin,
            f"{quote(device.name)} is not a pad or a keyboard. "
            "`inputd devices` shows which device to record. "
            "If it is a pad, give it a [pads] rule with its name",
        )
    identity = identity_of(device, config.pads)
    rule = rule_for(identity, config.pads)
    wiring = wiring_for(device, load_mappings(), identity)
    translator = Translator(wiring, config.controls)
    yield Plug(0, _PAD, identity, (rule and rule.seat) or 1, translator.flush(), wiring.flat_zones)
    mouse = Mouse(device) if identity.mouse else None
    for event in _reports(_with_lost_releases(events, _switches(device)), translator, mouse):
        if isinstance(event, Report) or event.control in config.controls:
            yield event


def _reports(
    events: Iterable[KernelEvent], translator: Translator, mouse: Mouse | None
) -> Iterator[Report | Movement]:
    torn = False
    for time_ns, type, code, value in events:
        if type == EV_REL and mouse:
            mouse.feed(code, value)
        elif type != EV_SYN:
            translator.feed(type, code, value)
        elif code == SYN_DROPPED:
            torn = True
        elif code == SYN_REPORT:
            values = translator.flush()
            if torn:
                # What is left of a report may let go and move a stick, but it presses nothing.
                values = {name: v for name, v in values.items() if v == 0 or is_signed(name)}
                torn = False
            if mouse and (moved := mouse.flush()):
                yield Movement(time_ns, _PAD, "mouse", *moved)
            for each in filter(None, (values, *(mouse.taps() if mouse else ()))):
                yield Report(time_ns, _PAD, each)


def _switches(device: Device) -> frozenset[_Switch]:
    hats = ((EV_ABS, x + offset) for x in numbering_of(device).hats for offset in (0, 1))
    return frozenset((*hats, *((EV_KEY, code) for code in device.keys)))


def _with_lost_releases(
    events: Iterator[KernelEvent], switches: frozenset[_Switch]
) -> Iterator[KernelEvent]:
    """A live pad is asked for its state after SYN_DROPPED. A recording tells by what follows."""
    down: set[_Switch] = set()
    while (event := next(events, None)) is not None:
        yield event
        switch = event.type, event.code
        if switch == (EV_SYN, SYN_DROPPED) and down:
            events, ahead = tee(events)
            for type, code in sorted(down - _still_down(down, ahead)):
                yield KernelEvent(event.time_ns, type, code, 0)
            del ahead  # or it would keep every later event in memory
            down.clear()
        elif event.value == 0:
            down.discard(switch)
        elif switch in switches:
            down.add(switch)


def _still_down(down: set[_Switch], ahead: Iterator[KernelEvent]) -> set[_Switch]:
    """Those whose next event is not a new press."""
    next_values: dict[_Switch, int] = {}
    for event in islice(ahead, _LOOK_AHEAD_EVENTS):
        if (event.type, event.code) in down:
            next_values.setdefault((event.type, event.code), event.value)
            if len(next_values) == len(down):
                break
    return {switch for switch, value in next_values.items() if abs(value) != 1}
