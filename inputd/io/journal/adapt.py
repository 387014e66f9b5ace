"""Makes a journal's commands suit another config, or leaves them out."""

from collections.abc import Iterable, Iterator
from typing import TypeGuard

from msgspec.structs import replace

from inputd.core.config import Config
from inputd.core.events import Barrier, Event, GameLost, Order
from inputd.core.pipeline import REST_NS
from inputd.core.runner import Runner
from inputd_protocol.commands import Finish, FocusLost, Interrupt, Pause, Trigger, WindowInput
from inputd_protocol.ticks import SECOND_NS, last_tick_due, tick_taking
from inputd_protocol.view import View


def without_commands(events: Iterable[Event]) -> Iterator[Event]:
    """What the players did, which includes the keys and the mouse that their games passed on."""
    with_windows: set[int] = set()  # players
    for event in events:
        if isinstance(event, GameLost):
            if event.player in with_windows:  # or a key that was down would stay so
                with_windows.remove(event.player)
                yield Order(event.time_ns, event.player, FocusLost())
        elif not isinstance(event, Order):
            yield event
        elif isinstance(event.command, WindowInput):
            with_windows.add(event.player)
            yield event


def without_ids(events: Iterable[Event], own: Config) -> Iterator[Event]:
    """Another config numbers the activations differently, so commands must not name them.

    The journal's own run is followed alongside. A command that met its activation there goes, on
    that same tick, to whichever is open. One that came too late is left out.
    """
    runner, view = Runner(own), View(own.table)
    held: list[Order] = []  # for a tick to come
    for event in events:
        if isinstance(event, Barrier) and held:
            tick = last_tick_due(event.time_ns, own.tick_hz)
            for order in [each for each in held if _at_tick(each) <= tick]:
                held.remove(order)
                yield from _if_still_open(order, event.time_ns, view)
        elif isinstance(event, GameLost):
            held = [order for order in held if order.player != event.player]
        if not names_an_activation(event):
            yield event
        elif _at_tick(event) > tick_taking(event.time_ns, own.tick_hz):
            held.append(event)
        else:
            yield from _if_still_open(event, event.time_ns, view)
        for line in runner.play(event):
            view.apply(line)


def names_an_activation(event: Event) -> TypeGuard[Order]:
    return isinstance(event, Order) and getattr(event.command, "id", None) is not None


def _at_tick(order: Order) -> int:
    return order.command.at_tick or 0


def _if_still_open(order: Order, time_ns: int, view: View) -> Iterator[Order]:
    command = order.command
    assert isinstance(command, Trigger | Finish | Interrupt)
    activation = view.player(order.player).open.get(command.action)
    if activation is not None and activation.begin.id == command.id:
        yield Order(time_ns, order.player, replace(command, id=None, at_tick=None))


def at_tick_rate(events: Iterable[Event], own_hz: int, tick_hz: int) -> Iterator[Event]:
    """Convert the ticks that commands count in, rounding up."""
    for event in events:
        if not isinstance(event, Order):
            yield event
            continue
        command = event.command
        if command.at_tick is not None:
            command = replace(command, at_tick=-(-command.at_tick * tick_hz // own_hz))
        if isinstance(command, Pause):
            command = replace(command, ticks=-(-command.ticks * tick_hz // own_hz))
        yield replace(event, command=command)


def without_wait(events: Iterable[Event], start_ns: int, tick_hz: int) -> Iterator[Event]:
    """A later part, moved to about tick 0. By whole seconds, so that each tick takes the same."""
    seconds = max(0, start_ns - REST_NS) // SECOND_NS
    for event in events:
        if seconds and isinstance(event, Order) and (at_tick := event.command.at_tick) is not None:
            command = replace(event.command, at_tick=max(0, at_tick - seconds * tick_hz))
            event = replace(event, command=command)
        yield replace(event, time_ns=event.time_ns - seconds * SECOND_NS) if seconds else event
