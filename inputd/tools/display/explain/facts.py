"""What is known about a run once it has been explained."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from inputd.core.config.model import Condition, Config, Direction
from inputd.core.engine.strokes import Obstacle
from inputd_protocol.lines import Edge, EdgeKind, Notice

FlagState = Literal["on", "lingers", "off"]
# `nearly`: it triggered something, but a sequence that it ended was late, short or fell through.
Fate = Literal["nothing", "nearly", "worked"]

# These follow from sharing a button, as a tap and a hold or the hits of a combo do.
_ROUTINE = frozenset(("after", "consumed", "held", "released"))


class WhyNot(NamedTuple):
    action: str
    reason: str
    tick: int
    by: str | None = None
    unmet: Condition | None = None  # for `requires`
    step: str | None = None  # for `late` and `short`
    late_ticks: int | None = None
    short_ticks: int | None = None


@dataclass(slots=True, eq=False)
class StrokeFacts:
    """One stroke of an action, from its first edge to its last."""

    first: Edge  # its begin, or its miss
    presses: list["PhysicalPress"]
    made_tick: int
    renewed: bool  # by `repeat` or `resume`
    waited_from_tick: int | None  # when it first met an obstacle
    waited_for: Obstacle | None  # the last one that it met
    trigger: Edge | None = None
    last: Edge | None = None
    unmet: Condition | None = None  # if it ended for `requires`
    cooled_tick: int | None = None

    @property
    def action(self) -> str:
        return self.first.action

    @property
    def is_missed(self) -> bool:
        return self.first.kind is EdgeKind.MISSED

    @property
    def why_not(self) -> WhyNot | None:
        last = self.last
        if self.trigger or last is None:
            return None
        return WhyNot(last.action, last.reason or last.kind.value, last.tick, last.by, self.unmet)


@dataclass(slots=True, eq=False)
class PhysicalPress:
    tick: int
    time_ns: int
    player: int
    control: str
    steers: bool  # it moves an axis, or points for sequences
    aside: str  # why no action heard of it, if none did
    released_tick: int | None = None
    attempts: list[StrokeFacts] = field(default_factory=list)
    near: list[WhyNot] = field(default_factory=list)  # sequences that made no stroke
    toggled_off: list[str] = field(default_factory=list)
    already_down: list[str] = field(default_factory=list)  # actions that another binding held

    @property
    def counts(self) -> bool:
        """Steering is no press, unless an action had something to do with it."""
        return not self.steers or any(
            (self.attempts, self.near, self.toggled_off, self.already_down)
        )

    @property
    def triggered(self) -> list[str]:
        triggers = sorted(filter(None, (each.trigger for each in self.attempts)), key=_tick)
        return list(dict.fromkeys(each.action for each in triggers))

    @property
    def why_not(self) -> list[WhyNot]:
        """The most telling first."""
        reasons = [*self.near, *filter(None, (each.why_not for each in self.attempts))]
        return sorted(reasons, key=lambda each: each.reason in _ROUTINE)

    @property
    def fate(self) -> Fate:
        if not (self.toggled_off or any(each.trigger for each in self.attempts)):
            return "nothing"
        return "nearly" if self.near else "worked"


@dataclass(slots=True)
class PlayerFacts:
    """Directions and flags are lists of changes, each with its tick."""

    presses: list[PhysicalPress] = field(default_factory=list)
    attempts: list[StrokeFacts] = field(default_factory=list)
    ways: list[tuple[int, Direction]] = field(default_factory=list)
    flags: dict[str, list[tuple[int, FlagState]]] = field(default_factory=dict)


@dataclass(slots=True)
class Explanation:
    configs: list[Config]  # the first, and each reload
    reload_ticks: list[int] = field(default_factory=list)
    players: dict[int, PlayerFacts] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    last_tick: int = 0

    def config_at(self, tick: int) -> Config:
        return self.configs[bisect_right(self.reload_ticks, tick)]

    def presses(self) -> list[PhysicalPress]:
        """Those of all players, in order of time."""
        every = (press for facts in self.players.values() for press in facts.presses)
        counted = (press for press in every if press.counts)
        return sorted(counted, key=lambda press: (press.tick, press.time_ns, press.player))


def _tick(edge: Edge) -> int:
    return edge.tick
