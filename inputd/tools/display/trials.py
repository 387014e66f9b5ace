"""Questions about a run that only replaying it under a changed config can answer."""

import json
import tomllib
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from msgspec import Struct

from inputd.core.config import parse_config
from inputd.core.events import Reconfigure
from inputd.core.runner import replay
from inputd.io.sources.input_file import InputFile
from inputd.tools.display.stories import Story, StoryKey, presses_in
from inputd_protocol.ticks import tick_taking

MAX_BUFFER_S = 1

_KEYS_OF_A_STROKE = ("bind", "sequence", "sequence_window", "context", "tap")

Triggers = Mapping[StoryKey, int]  # the tick of each press that triggered
_Keys = dict[str, Any]
_Change = Callable[[str, _Keys], _Keys]  # from an action's name and keys to its new keys


class Rescue(Struct, frozen=True):
    buffer_ticks: int
    saved: Triggers  # the missed presses that trigger with this buffer
    lost: int  # how many presses, of any action, then trigger no longer


def triggers_of(presses: Iterable[Story]) -> Triggers:
    return {press.key: press.trigger.tick for press in presses if press.trigger is not None}


def find_rescue(
    played: InputFile, action: str, missed: Iterable[StoryKey], fired: Triggers
) -> Rescue | None:
    """The shortest buffer that does all that the longest would, if that saves any press.

    It cannot be read off the first run, because a press that is saved goes on to block others.
    """
    tick_hz = played.config.tick_hz

    def run_with(ticks: int) -> Triggers:
        buffer = {"buffer": f"{ticks}t"}
        return _run(played, lambda name, keys: keys | buffer if name == action else keys)

    longest = MAX_BUFFER_S * tick_hz
    best = run_with(longest)
    saved = {key: best[key] for key in missed if key in best}
    if not saved:
        return None
    own = (key for key in best if key.action == action and not key.renewal)
    waits = (best[key] - tick_taking(key.input_ns, tick_hz) for key in own)
    ticks = min(max(waits, default=0) + 1, longest)
    # The longest wait is the answer, unless a buffer did not age through all of it: it began at
    # a release, say, or stood still in hit-stop.
    if ticks > 1 and run_with(ticks - 1) == best:
        ticks = bisect_left(range(ticks - 1), True, lo=1, key=lambda n: run_with(n) == best)
    return Rescue(ticks, saved, sum(key not in best for key in fired))


def unhindered(played: InputFile) -> Triggers:
    """When each press could begin with nothing in its way. A tap must be released first."""

    def bare(name: str, keys: _Keys) -> _Keys:
        trigger = "tap" if keys.get("trigger", "").strip().lower() == "tap" else "press"
        kept = {key: keys[key] for key in _KEYS_OF_A_STROKE if key in keys}
        return kept | {"trigger": trigger, "duration": "1t"}

    return _run(played, bare)


def _run(played: InputFile, change: _Change) -> Triggers:
    config = parse_config(_changed(played.config.text, change), "the changed config")
    events = (
        Reconfigure(each.time_ns, _changed(each.text, change))
        if isinstance(each, Reconfigure)
        else each
        for each in played.read(retimed=True)
    )
    return triggers_of(presses_in(replay(config, events)))


def _changed(config_text: str, change: _Change) -> str:
    """From text to text, since that is what a journal's reloads hold."""
    document = tomllib.loads(config_text.removeprefix("\ufeff"))
    actions = document.get("actions", {})
    for name, written in actions.items():
        actions[name] = change(name, written if isinstance(written, dict) else {"bind": written})
    return "\n".join(_pairs(document))


def _pairs(table: Mapping[str, Any]) -> list[str]:
    return [f"{_toml(key)}={_toml(value)}" for key, value in table.items()]


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{{','.join(_pairs(value))}}}"
    if isinstance(value, list):
        return f"[{','.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
