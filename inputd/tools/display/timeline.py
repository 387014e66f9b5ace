"""A run as one web page that works offline. The data is worked out here and drawn by timeline.js.

Whatever a user named reaches the page only as JSON, and from there only as text.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from string import Template
from typing import Any

from inputd.core.config import Config, parse_config
from inputd.core.events import Event, Reconfigure
from inputd.core.runner import replay
from inputd.errors import printable
from inputd.io.sources.input_file import InputFile
from inputd.tools.display import trials, words
from inputd.tools.display.stories import Stories, Story
from inputd.tools.display.trials import MAX_BUFFER_S, Rescue
from inputd_protocol.lines import AxisChange, Edge, Gap, Goodbye, Line, Paused, TableChange


@dataclass(slots=True)
class _Entry:
    press: Story
    ready_tick: int  # from when it was only an obstacle that kept it from beginning
    cool_tick: int  # when its cooldown was over


class _Run:
    """Everything of one run that is drawn."""

    def __init__(self, config: Config) -> None:
        self.tick_hz = config.tick_hz
        self.entries: list[_Entry] = []
        self.notices: list[tuple[int, int, str]] = []  # tick, player or 0 for all, words
        self.buffers: defaultdict[str, list[int]] = defaultdict(list)  # each one an action had
        self.has_taps_or_chords = False
        self._table = config.table
        self._presses = Stories()
        self._paused_until: dict[int, int] = {}
        self._cooling: defaultdict[int, dict[str, _Entry]] = defaultdict(dict)
        self._note(config)

    def noting_reloads(self, events: Iterable[Event]) -> Iterator[Event]:
        for event in events:
            if isinstance(event, Reconfigure):
                self._note(parse_config(event.text, "the journal's config"))
            yield event

    def note(self, line: Line) -> None:
        if isinstance(line, Edge):
            if press := self._presses.note(line):
                self._add(press, line)
        elif not isinstance(line, AxisChange | Gap | Goodbye):
            self.notices.append((line.tick, getattr(line, "player", 0), words.notice(line)))
            if isinstance(line, TableChange):
                self._table = line.table
            elif isinstance(line, Paused):
                self._pause(line)

    def _note(self, config: Config) -> None:
        for action in config.actions:
            if action.buffer_ticks not in self.buffers[action.name]:
                self.buffers[action.name].append(action.buffer_ticks)
            if action.trigger == "tap" or any(len(chord) > 1 for chord in action.bind):
                self.has_taps_or_chords = True

    def _add(self, press: Story, last: Edge) -> None:
        entry = _Entry(press, press.pressed_tick(self.tick_hz), last.tick)
        self.entries.append(entry)
        info = next((each for each in self._table.actions if each.name == last.action), None)
        if press.trigger and info and info.cooldown_ticks and last.reason != "shutdown":
            from_tick = max(last.tick, self._paused_until.get(last.player, 0))
            entry.cool_tick = from_tick + info.cooldown_ticks
            self._cooling[last.player][last.action] = entry

    def _pause(self, pause: Paused) -> None:
        until = pause.tick + pause.ticks
        longer_by = until - max(self._paused_until.get(pause.player, 0), pause.tick)
        self._paused_until[pause.player] = until
        for entry in self._cooling[pause.player].values():
            if entry.cool_tick >= pause.tick:
                entry.cool_tick += longer_by


def draw(played: InputFile, title: str) -> str:
    here = files(__package__)
    page, style, script = (
        (here / f"timeline.{ending}").read_text(encoding="utf-8")
        for ending in ("html", "css", "js")
    )
    # With no "<" in it, no name can close the element that holds the data.
    data = json.dumps(timeline_data(played, title), separators=(",", ":")).replace("<", "\\u003c")
    return Template(page).substitute(style=style, script=script, data=data)


def timeline_data(played: InputFile, title: str) -> dict[str, Any]:
    run = _Run(played.config)
    for line in replay(played.config, run.noting_reloads(played.read())):
        run.note(line)
    if run.has_taps_or_chords:
        _leave_out_their_waits(run.entries, trials.unhindered(played))
    by_action: dict[str, list[_Entry]] = {action: [] for action in run.buffers}
    for entry in run.entries:
        by_action[entry.press.key.action].append(entry)
    rescues = _rescues(played, run, by_action)
    lanes, reasons = _lanes(run, rescues)
    return {
        "title": printable(title),
        "tickHz": run.tick_hz,
        "longestBuffer": MAX_BUFFER_S * run.tick_hz,
        "actions": [_summary(name, by_action[name], run, rescues.get(name)) for name in by_action],
        "lanes": lanes,
        "reasons": reasons,
        "notices": [(tick, player, printable(text)) for tick, player, text in run.notices],
    }


def _leave_out_their_waits(entries: list[_Entry], unhindered: trials.Triggers) -> None:
    for entry in entries:
        press = entry.press
        if not press.key.renewal:
            entry.ready_tick = min(unhindered.get(press.key, entry.ready_tick), press.first.tick)


def _rescues(played: InputFile, run: _Run, by_action: dict[str, list[_Entry]]) -> dict[str, Rescue]:
    fired = trials.triggers_of(entry.press for entry in run.entries)
    rescues = {}
    for action, entries in by_action.items():
        missed = [entry.press.key for entry in entries if entry.press.is_missed]
        may_grow = min(run.buffers[action]) < MAX_BUFFER_S * run.tick_hz
        if missed and may_grow and (rescue := trials.find_rescue(played, action, missed, fired)):
            rescues[action] = rescue
    return rescues


def _summary(name: str, entries: list[_Entry], run: _Run, rescue: Rescue | None) -> dict[str, Any]:
    missed = [entry.press.first for entry in entries if entry.press.is_missed]
    begun = [entry for entry in entries if not entry.press.is_missed]
    return {
        "name": printable(name),
        "buffers": run.buffers[name],
        "presses": len(entries),
        "buffered": sum(entry.ready_tick < entry.press.first.tick for entry in begun),
        "missed": len(missed),
        "reasons": Counter(map(_short_reason, missed)).most_common(),
        "rescue": rescue
        and {"buffer": rescue.buffer_ticks, "saved": len(rescue.saved), "lost": rescue.lost},
    }


def _lanes(run: _Run, rescues: dict[str, Rescue]) -> tuple[list[Any], list[tuple[str, str, str]]]:
    """A lane for each player and action, and the reasons that its rows refer to by number."""
    order = {action: index for index, action in enumerate(run.buffers)}
    lanes: defaultdict[tuple[int, int], list[Any]] = defaultdict(list)
    reasons: dict[tuple[str, str, str], int] = {}
    for entry in sorted(run.entries, key=lambda entry: entry.press.pressed_ns):
        press, first = entry.press, entry.press.first
        last = press.last or first
        reason = last.kind.value, _short_reason(last), printable(words.why(last))
        rescue = rescues.get(first.action) if press.is_missed else None
        lanes[first.player, order[first.action]].append(
            (  # as `readPress` in timeline.js takes it
                press.pressed_ns // 1000,
                entry.ready_tick,
                first.tick,
                press.trigger and press.trigger.tick,
                last.tick,
                entry.cool_tick,
                reasons.setdefault(reason, len(reasons)),
                rescue and rescue.saved.get(press.key),
            )
        )
    listed = [
        {"player": player, "action": action, "presses": presses}
        for (player, action), presses in sorted(lanes.items())
    ]
    return listed, list(reasons)


def _short_reason(edge: Edge) -> str:
    return printable(" by ".join(filter(None, (edge.reason, edge.by))))
