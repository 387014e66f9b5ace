"""The engine's witness: files each edge under the physical presses behind it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from itertools import chain

from inputd.core.commands import ParsedReconfigure
from inputd.core.config import Config, parse_config
from inputd.core.config.bindings import names_of_press
from inputd.core.config.model import Direction
from inputd.core.controls import ANY_BUTTON, STICK_AXES, STICK_DIRECTIONS, is_pressable_button
from inputd.core.engine import Scene
from inputd.core.engine.action import Action
from inputd.core.engine.gestures import Arrival, Completion, Gesture, Press
from inputd.core.engine.index import BindingIndex
from inputd.core.engine.sequences import Found
from inputd.core.engine.strokes import Obstacle, Stroke
from inputd.core.events import Event, Reading, Reconfigure
from inputd.core.runner import replay
from inputd.tools.display.explain.facts import (
    Explanation,
    FlagState,
    PhysicalPress,
    PlayerFacts,
    StrokeFacts,
    WhyNot,
)
from inputd.tools.display.explain.nearly import Nearly
from inputd_protocol.lines import Edge, EdgeKind, Gap, Goodbye, Notice
from inputd_protocol.ticks import tick_taking

_STICKS = frozenset((*STICK_AXES, *STICK_DIRECTIONS))


def explain(config: Config, events: Iterable[Event]) -> Explanation:
    run = Explanation([config])
    for line in replay(config, _parsed(events, run), lambda scene: Chronicler(scene, run)):
        if not isinstance(line, Gap | Goodbye):
            run.last_tick = line.tick
        if isinstance(line, Notice):
            run.notices.append(line)
    return run


def _parsed(events: Iterable[Event], run: Explanation) -> Iterator[Event]:
    configs = run.configs
    for event in events:
        if not isinstance(event, Reconfigure):
            yield event
            continue
        if event.text != configs[-1].text:
            configs.append(parse_config(event.text, "the journal's config"))
            run.reload_ticks.append(tick_taking(event.time_ns, configs[0].tick_hz))
        yield ParsedReconfigure(event.time_ns, event.text, configs[-1])


def _vagueness(control: str) -> tuple[bool, bool]:
    """Of the names of one press, the exact one is that which knows of just one other."""
    return control == ANY_BUTTON, len(names_of_press(control)) != 2


class Chronicler:
    def __init__(self, scene: Scene, run: Explanation) -> None:
        self._scene = scene
        self._run = run
        self._facts = run.players[scene.player] = PlayerFacts()
        self._physical: dict[Press, PhysicalPress] = {}
        self._down: dict[tuple[str, str], Press] = {}
        self._waits: dict[Stroke, tuple[int, Obstacle]] = {}  # since which tick, and for what
        self._open: dict[Stroke, StrokeFacts] = {}
        self._cooling: dict[Action, StrokeFacts] = {}

    # What the engine calls

    def on_bindings(self, index: BindingIndex, faces_right: Callable[[], bool]) -> None:
        motions = index.motions
        steps = (step for entry in motions.entries for step in entry.steps)
        in_steps = (choice.controls for step in steps for choice in step)
        self._bound = frozenset(chain(*index.actions, *in_steps))
        self._pointing = _STICKS.union(motions.axis.sides if motions.entries else ())
        self._nearly = Nearly(motions, faces_right, self._scene.clock)
        self._note_flags()

    def on_restart(self, down: Sequence[Press]) -> None:
        self._nearly.restart(down)
        for key in [key for key, press in self._down.items() if press not in down]:
            self._note_release(self._down.pop(key))
        self._note_way(self._nearly.pointer.way)

    def on_turned_round(self) -> None:
        self._nearly.note_charges()

    def on_arrivals(self, arrivals: Sequence[Arrival], found: Found) -> None:
        for arrival, way in zip(arrivals, self._nearly.pointer.ways_after(arrivals), strict=True):
            self._note_arrival(arrival, way)
        for completion, why_not in self._nearly.follow(arrivals, found):
            self._note_near(completion, why_not)

    def on_fell_through(self, completion: Completion) -> None:
        action, tick = completion.action, self._scene.clock.tick
        unmet = self._scene.flags.first_unmet(action.requires)
        self._note_near(completion, WhyNot(action.name, "requires", tick, unmet=unmet))

    def on_withheld(self, reading: Reading, controls: Iterable[str], reason: str) -> None:
        for press in self._add_presses(reading, list(controls), reason).values():
            press.released_tick = press.tick  # its release is withheld too

    def on_gesture(self, gesture: Gesture) -> None:
        for name in gesture.actions:
            if self._scene.actions.by_name[name].held is not None:
                for press in self._behind(gesture, name):
                    press.already_down.append(name)

    def on_toggled_off(self, stroke: Stroke) -> None:
        for press in self._behind(stroke.origin, stroke.spec.name):
            press.toggled_off.append(stroke.spec.name)

    def on_edge(self, edge: Edge, stroke: Stroke) -> None:
        attempt = self._open.get(stroke) or self._add_attempt(edge, stroke)
        if edge.kind is EdgeKind.TRIGGER:
            attempt.trigger = edge
        elif edge.kind is not EdgeKind.BEGIN:
            self._close(self._open.pop(stroke), edge, stroke)

    def on_step(self) -> None:
        clock = self._scene.clock
        for action in self._scene.actions.engaged:
            if (stroke := action.waiting) is not None and stroke.obstacle is not None:
                since_tick, _ = self._waits.get(stroke, (clock.tick, None))
                self._waits[stroke] = since_tick, stroke.obstacle
        # A pause or a time scale moves the end of a timer, so that is asked until it has come.
        for action, attempt in list(self._cooling.items()):
            if (cooled_at := action.cooled_at()) >= clock.now:
                attempt.cooled_tick = clock.next_tick(cooled_at)
            else:
                del self._cooling[action]
        self._note_flags()

    # Filing

    def _note_arrival(self, arrival: Arrival, way: Direction) -> None:
        by_control = self._add_presses(arrival.reading, arrival.reading.pressed)
        self._physical |= {press: by_control[press.control] for press in arrival.pressed}
        for press in arrival.move(self._down):
            self._note_release(press)
        self._note_way(way)

    def _note_near(self, completion: Completion, why_not: WhyNot) -> None:
        for press in self._presses_of(completion.mark.presses, [completion]):
            if all(each.action != why_not.action for each in press.near):
                press.near.append(why_not)

    def _add_presses(
        self, reading: Reading, controls: Sequence[str], aside: str | None = None
    ) -> dict[str, PhysicalPress]:
        """One press may come under several names: key_left_ctrl, key_ctrl and any_button."""
        found: dict[str, PhysicalPress] = {}
        axes = self._run.config_at(self._scene.clock.tick).axes if controls else ()
        steering = self._pointing.union(*(axis.controls for axis in axes))
        for control in sorted(controls, key=_vagueness):
            if control in found:
                continue
            names = names_of_press(control)
            if ANY_BUTTON in controls and is_pressable_button(control):
                names.add(ANY_BUTTON)
            press = PhysicalPress(
                self._scene.clock.tick,
                reading.time_ns,
                self._scene.player,
                control,
                steers=not names.isdisjoint(steering),
                aside=aside or ("unbound" if names.isdisjoint(self._bound) else "incomplete"),
            )
            self._facts.presses.append(press)
            found = dict.fromkeys(names, press) | found
        return found

    def _behind(self, gesture: Gesture, action: str) -> list[PhysicalPress]:
        own = [each for each in gesture.completions if each.action.name == action]
        return self._presses_of(gesture.presses, own)

    def _presses_of(
        self, last: Iterable[Press], completions: Iterable[Completion]
    ) -> list[PhysicalPress]:
        """These, and the buttons of earlier steps.

        The directions of those are no presses, but for one that the sequence took from an action.
        """
        presses = list(last)
        for completion in completions:
            for step, mark in zip(completion.steps[::-1], completion.mark.trail(), strict=True):
                buttons = {control for choice in step for control in choice.controls}
                presses += [
                    press
                    for press in mark.presses
                    if press.control in buttons or self._was_consumed(press, completion.action.name)
                ]
        return list(dict.fromkeys(self._physical[press] for press in presses))

    def _was_consumed(self, press: Press, by: str) -> bool:
        reasons = self._physical[press].why_not
        return any((why.reason, why.by) == ("consumed", by) for why in reasons)

    def _add_attempt(self, first: Edge, stroke: Stroke) -> StrokeFacts:
        since_tick, obstacle = self._waits.pop(stroke, (None, None))
        presses = self._behind(stroke.origin, first.action)
        made_tick = stroke.pressed_tick
        if stroke.renewed:
            made_tick = first.tick if since_tick is None else since_tick
        attempt = StrokeFacts(first, presses, made_tick, stroke.renewed, since_tick, obstacle)
        self._open[stroke] = attempt
        self._facts.attempts.append(attempt)
        for press in presses:
            press.attempts.append(attempt)
        return attempt

    def _close(self, attempt: StrokeFacts, last: Edge, stroke: Stroke) -> None:
        attempt.last = last
        if last.reason == "requires":
            at_last_try = stroke.obstacle.unmet if stroke.obstacle else None
            attempt.unmet = at_last_try or self._scene.flags.first_unmet(stroke.spec.requires)
        if attempt.trigger and stroke.spec.cooldown_ticks:
            self._cooling[self._scene.actions.by_name[last.action]] = attempt

    def _note_release(self, press: Press) -> None:
        if (physical := self._physical[press]).control == press.control:  # and no second name
            physical.released_tick = self._scene.clock.tick

    def _note_way(self, way: Direction) -> None:
        ways = self._facts.ways
        if way != (ways[-1][1] if ways else Direction(0, 0)):
            ways.append((self._scene.clock.tick, way))

    def _note_flags(self) -> None:
        flags, clock = self._scene.flags, self._scene.clock
        as_set = flags
        if flags.lingers_until:
            as_set = copy(flags)
            as_set.lingers_until = {}
        for name in self._run.config_at(clock.tick).flags:
            changes = self._facts.flags.setdefault(name, [])
            if changes and changes[-1][0] > clock.tick:
                changes.pop()  # the end of a linger, which has not come yet
            state: FlagState = "off"
            if flags.is_on(name):
                state = "on" if as_set.is_on(name) else "lingers"
            if not changes or changes[-1][1] != state:
                changes.append((clock.tick, state))
            if state == "lingers" and (tick := clock.next_tick(flags.lingers_until[name])):
                changes.append((tick + clock.paused, "off"))
