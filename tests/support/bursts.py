"""Random play that has quiet moments."""

from msgspec.structs import replace

from inputd.core.events import Order, Plug, Reconfigure, Report
from inputd_protocol.commands import Interrupt, Keys
from inputd_protocol.ticks import MILLISECOND_NS, SECOND_NS
from tests.support import random_play

BURST_NS = 150 * MILLISECOND_NS


def bursts(rng):
    """Random play, torn into short bursts with the hands off the pads in between."""
    events, shift_ns, burst = [], 0, 0
    for event in random_play.random_events(rng):
        if event.time_ns // BURST_NS > burst:
            burst = event.time_ns // BURST_NS
            events += between_bursts(rng, burst * BURST_NS + shift_ns)
            shift_ns += rng.choice([1, 2, 5, 9]) * 100 * MILLISECOND_NS
        if isinstance(event, Order) and event.command.at_tick is not None:
            at_tick = event.command.at_tick + shift_ns * 60 // SECOND_NS
            event = replace(event, command=replace(event.command, at_tick=at_tick))
        elif isinstance(event, Plug) and rng.random() < 0.3:
            event = replace(event, values={rng.choice(["dpad_left", "left_trigger"]): 1.0})
        elif isinstance(event, Report) and rng.random() < 0.3:
            event = replace(event, values={**event.values, "left_x": rng.uniform(-1, 1)})
        events.append(replace(event, time_ns=event.time_ns + shift_ns))
    return sorted(events, key=lambda event: event.time_ns)


def between_bursts(rng, time_ns):
    for pad in random_play.PADS:
        stick = {"left_x": rng.choice([0, 0.05, 0.3, -0.3]), "left_y": rng.choice([0, 0.1])}
        yield Report(time_ns, pad, dict.fromkeys(random_play.CONTROLS, 0.0) | stick)
    for player in (1, 2):
        keys = dict.fromkeys(random_play.WINDOW_CONTROLS + random_play.UNBOUND_KEYS, 0.0)
        yield Order(time_ns, player, Keys(keys))
        yield from (Order(time_ns + 1, player, Interrupt(name)) for name in random_play.ACTIONS)
    if rng.random() < 0.1:
        yield Reconfigure(time_ns, random_play.random_config(rng, game=True).text)
