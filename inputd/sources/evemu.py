"""An evemu recording as a pad, mapped just as the live device would be."""

from collections.abc import Iterable, Iterator

from inputd.config import Config
from inputd.config.devices import rule_for
from inputd.errors import InputError, quote
from inputd.events import Identity, PadEvent, Plug, Report
from inputd.pads.codes import EV_SYN, SYN_DROPPED, SYN_REPORT
from inputd.pads.kinds import Kind, kind_of
from inputd.pads.translator import translator_for
from inputd.sources.evemu_format import KernelEvent, looks_like_evemu, parse_evemu
from inputd.sources.mappings import load_mappings

__all__ = ["looks_like_evemu", "parse_evemu", "read_evemu"]

_PAD = "evemu:1"


def read_evemu(lines: Iterable[str], origin: str, config: Config) -> Iterator[PadEvent]:
    device, events = parse_evemu(lines, origin)
    kind = kind_of(device)
    if kind is Kind.OTHER:
        raise InputError(origin, f"{quote(device.name)} is not a pad or a keyboard")
    identity = Identity(device.name, keyboard=kind is Kind.KEYBOARD)
    rule = rule_for(identity, config.pads)
    translator = translator_for(device, load_mappings(), config.controls)
    yield Plug(0, _PAD, identity, (rule and rule.seat) or 1, translator.flush())
    for time_ns, report in whole_reports(events):
        for (type, code), value in report.items():
            translator.feed(type, code, value)
        if values := translator.flush():
            yield Report(time_ns, _PAD, values)


def whole_reports(
    events: Iterable[KernelEvent],
) -> Iterator[tuple[int, dict[tuple[int, int], int]]]:
    report: dict[tuple[int, int], int] = {}
    dropped = False
    for time_ns, type, code, value in events:
        if type != EV_SYN:
            report[type, code] = value
        elif code == SYN_DROPPED:
            dropped = True
        elif code == SYN_REPORT:
            if not dropped:
                yield time_ns, report
            report, dropped = {}, False
