"""The recogniser beside a matcher that keeps the whole history, and searches it at every input."""

from collections import Counter
from functools import cache
from random import Random
from typing import NamedTuple

from inputd.core.config import parse_config
from inputd.core.engine.gestures import Arrival
from inputd.core.engine.motions import Motions
from inputd.core.engine.sequences import Sequences
from inputd.core.events import Reading
from tests.support.toml import inline

BUTTONS = ("west", "north", "south")
DPAD = {"dpad_left": (-1, 0), "dpad_right": (1, 0), "dpad_down": (0, 1)}
WAYS = {"left": (-1, 0), "right": (1, 0), "down": (0, 1), "down_right": (1, 1)}
CENTRE = (0, 0)
CHORD_TICKS = 2


class Choice(NamedTuple):
    kind: str
    buttons: tuple = ()
    way: str | None = None
    ticks: int = 0

    def __str__(self):
        words = "+".join(filter(None, (self.way, *self.buttons)))
        return {"release": f"release {words}", "hold": f"{words} {self.ticks}t"}.get(
            self.kind, words
        )


class Event(NamedTuple):
    """A report gives one `report`, and then a `release` or `press` for each control."""

    kind: str
    tick: int
    report: int
    control: str | None
    down: tuple  # after the report, oldest first
    pressed: tuple
    way_before: tuple
    way: tuple

    @property
    def entered(self):
        return self.way if self.kind == "report" and self.way != self.way_before else None


def history(reports):
    events, down, way = [], (), CENTRE
    for number, (tick, pressed, released) in enumerate(reports):
        down = (*(each for each in down if each not in released), *pressed)
        before, way = way, tuple(sum(DPAD.get(c, CENTRE)[i] for c in down) for i in (0, 1))
        inputs = [("release", each) for each in released] + [("press", each) for each in pressed]
        for kind, control in [("report", None), *inputs]:
            events.append(Event(kind, tick, number, control, down, pressed, before, way))
    return events


class Matcher:
    """One motion by the manual's words, over input that has at most one report a tick."""

    def __init__(self, steps, window, strict, events):
        self.steps, self.window, self.strict, self.events = steps, window, strict, events
        self.strays, self.ends = [], []  # it starts over before the former, and after the latter
        self.is_done, self.is_charged = cache(self.is_done), cache(self.is_charged)

    def completions(self):
        for i, event in enumerate(self.events):
            if self.strict and self.is_stray(event):
                self.strays.append(i)
            if self.is_done(len(self.steps) - 1, i):
                self.ends.append(i)
                yield event.report, event.control

    def is_stray(self, event):
        ways = {WAYS[choice.way] for step in self.steps for choice in step if choice.way}
        sides = {side for x, y in ways for side in ((x, 0), (0, y))}
        pushed = {DPAD[each] for each in event.pressed if each in DPAD and event.kind == "report"}
        return event.entered not in (None, CENTRE, *ways) or not pushed <= sides

    def strayed(self, first, last):
        return any(first < i <= last for i in self.strays)

    def ended(self, first, last):
        return any(first <= i < last for i in self.ends)

    def may_start(self, step, i):
        """Whether the step before was done within the window, with no starting over since."""
        return step == 0 or any(
            self.is_charged(step - 1, j) or (j < i and self.is_done(step - 1, j))
            for j in range(i + 1)
            if self.events[i].tick - self.events[j].tick <= self.window
            and not (self.strayed(j, i) or self.ended(j, i))
        )

    def is_done(self, step, i):
        return any(self.is_choice_done(step, choice, i) for choice in self.steps[step])

    def is_choice_done(self, step, choice, i):
        event = self.events[i]
        if choice.kind == "point":
            is_entered = event.entered == WAYS[choice.way] and self.is_afresh(step, choice, event)
            return is_entered and self.may_start(step, i)
        if event.kind != choice.kind or event.control not in choice.buttons:
            return False
        aim = event.way_before if event.way == CENTRE else event.way
        if choice.way and aim != WAYS[choice.way]:
            return False
        if len(choice.buttons) == 1:
            return self.may_start(step, i)
        members = [each for each in event.down if each in choice.buttons]
        if len(members) < len(choice.buttons) or members[-1] != event.control:
            return False
        presses = (j for j, each in enumerate(self.events[:i]) if each.kind == "press")
        first = max(j for j in presses if self.events[j].control == members[0])
        return (
            event.tick - self.events[first].tick <= CHORD_TICKS
            and not self.strayed(first, i)
            and (step == len(self.steps) - 1 or not self.ended(first, i))
            and self.may_start(step, first)
        )

    def is_afresh(self, step, choice, event):
        before, these = (
            {each.way for each in self.steps[index] if each.way and not each.buttons}
            for index in (step - 1, step)
        )
        repeats = step > 0 and not choice.buttons and choice.way in before and before <= these
        return not repeats or event.way_before == CENTRE

    def is_charged(self, step, i):
        """A charge counts as done at each report, up to the one that lets it go."""
        holds = [choice for choice in self.steps[step] if choice.kind == "hold"]
        if self.events[i].kind != "report" or i in self.strays:
            return False
        for choice in holds:
            for j in reversed(range(i)):
                if not is_held(choice, self.events[j]):
                    break
                if self.starts_charge(step, choice, j):
                    is_long = self.events[i].tick - self.events[j].tick >= choice.ticks
                    if is_long and not (self.strayed(j, i) or self.ended(j + (step == 0), i)):
                        return True
        return False

    def starts_charge(self, step, choice, i):
        event = self.events[i]
        if step == 0 and (i in self.strays or i in self.ends):
            return True
        is_new = i == 0 or not is_held(choice, self.events[i - 1])
        is_entered = choice.way and event.entered == WAYS[choice.way]
        is_in_time = self.is_afresh(step, choice, event) and self.may_start(step, i)
        return (is_new or is_entered) and is_in_time


def is_held(choice, event):
    x, y = event.way
    is_pointed = not choice.way or WAYS[choice.way] in ((x, y), (x, 0), (0, y))
    return is_pointed and set(choice.buttons) <= set(event.down)


def random_step(rng, is_last):
    def choice():
        way, one, two = (
            rng.choice(list(WAYS)),
            (rng.choice(BUTTONS),),
            tuple(rng.sample(BUTTONS, 2)),
        )
        if is_hold:
            buttons, way = rng.choice([((), way), ((), way), (one, None)])
            return Choice("hold", buttons, way, rng.randint(1, 6))
        return rng.choice(
            [
                *[Choice("point", way=way)] * 3,
                *(Choice("press", one), Choice("press", two), Choice("press", one, way)),
                Choice("release", one),
            ]
        )

    is_hold = not is_last and rng.random() < 0.3
    return [choice() for _ in range(rng.choice([1, 1, 2, 3]))]


def random_reports(rng, count):
    tick, down = 0, set()
    for _ in range(count):
        tick += rng.choice([1, 1, 1, 2, 3, 6])
        changed = rng.sample([*BUTTONS, *DPAD], rng.choice([1, 1, 2]))
        changed += [each for each in sorted(down - set(changed)) if rng.random() < 0.2]
        yield tick, *(tuple(c for c in changed if (c in down) == was) for was in (False, True))
        down ^= set(changed)


def recognised(steps, window, strict, reports):
    """Each completion as its report's number, and the control if a button ended it."""
    sequence = ["|".join(map(str, step)) for step in steps]
    keys = {"sequence": sequence, "sequence_window": f"{window}t", "sequence_strict": strict}
    config = parse_config(f"actions.it = {inline(keys)}", "random.toml")
    sequences = Sequences(Motions(config.actions, config.sequence_axis, CHORD_TICKS), lambda: True)
    for tick in sorted({report[0] for report in reports}):
        numbers = {
            Arrival(Reading(0, "pad", dict.fromkeys(pressed, 1.0), pressed, released), tick): number
            for number, (at, pressed, released) in enumerate(reports)
            if at == tick
        }
        for cue in sequences.follow(list(numbers), tick):
            yield numbers[cue.arrival], cue.press and cue.press.control


def test_recogniser_completes_just_what_a_search_of_the_whole_history_does():
    completed = Counter()
    for seed in range(300):
        rng = Random(seed)
        length = rng.choice([2, 2, 3, 4])
        steps = [random_step(rng, is_last=index == length - 1) for index in range(length)]
        rules = steps, rng.choice([0, 3, 8, 20]), rng.random() < 0.25
        reports = list(random_reports(rng, 60))
        expected = list(Matcher(*rules, history(reports)).completions())
        assert list(recognised(*rules, reports)) == expected, (seed, rules)
        for index, step in enumerate(steps if expected else ()):
            completed.update((each.kind, len(each.buttons), index > 0) for each in step)
    assert len(completed) == 12, "every kind of step, both first and later"
    assert min(completed.values()) >= 5


def test_button_and_last_direction_of_one_tick_complete_a_motion_in_either_order():
    completed = 0
    for seed in range(300):
        rng = Random(seed)
        buttons = rng.choice([("east",), ("east", "start")])
        last_way = rng.choice([Choice("point", way="right"), Choice("hold", way="right")])
        steps = [random_step(rng, is_last=False), [last_way], [Choice("press", buttons)]]
        reports = list(random_reports(rng, 12))
        tick, down = reports[-1][0] + 1, history(reports)[-1].down
        left = tuple(each for each in ("dpad_left", "dpad_down") if each in down)
        turn = tick, ("dpad_right",) * ("dpad_right" not in down), left
        press, both = (tick, buttons, ()), (tick, buttons + turn[1], left)
        counts = {
            len(list(recognised(steps, 8, False, reports + ending)))
            for ending in ([turn, press], [press, turn], [both])
        }
        assert len(counts) == 1, seed
        completed += counts.pop()
    assert completed > 30
