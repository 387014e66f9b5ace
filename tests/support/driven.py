"""A player stepped by hand, for what a script cannot say."""

from inputd.core.config import parse_config
from inputd.core.engine import Player
from inputd.core.events import Reading
from inputd_protocol.lines import Edge


def press(*controls, pad="one", time_ns=0, stale=False):
    return Reading(time_ns, pad, dict.fromkeys(controls, 1.0), pressed=controls, stale=stale)


def release(*controls, pad="one", time_ns=0, stale=False):
    return Reading(time_ns, pad, dict.fromkeys(controls, 0.0), released=controls, stale=stale)


def words(lines):
    """Each edge as `TICK ACTION EDGE [REASON]`."""
    edges = (line for line in lines if isinstance(line, Edge))
    return [f"{e.tick} {e.action} {e.kind} {e.reason or ''}".strip() for e in edges]


class Driven:
    """Runs the ticks that the player asks for, as the pipeline does."""

    def __init__(self, config_text, guards=None):
        self.player = Player(1, parse_config(config_text, "test.toml"), guards or {})

    def at(self, tick, *inputs, commands=(), config=None):
        """The lines up to and including this tick."""
        lines = []
        while self.player.next_tick is not None and self.player.next_tick < tick:
            lines += self.player.step(self.player.next_tick, (), ())
        if config is not None:
            lines += self.player.reconfigure(tick, parse_config(config, "new.toml"))
        return lines + self.player.step(tick, commands, inputs)

    def edges(self, tick, *inputs, **more):
        return words(self.at(tick, *inputs, **more))
