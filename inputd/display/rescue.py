"""Finds the buffer that would have saved an action's missed presses, by replaying with it.

It cannot be read off the first run: a press that is saved goes on to block later ones.
"""

import json
import tomllib
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec import Struct

from inputd.config import parse_config
from inputd.display.presses import Press, PressKey, presses_in
from inputd.events import Reconfigure
from inputd.runner import replay
from inputd.sources.input_file import InputFile
from inputd_protocol.ticks import tick_taking

LONGEST_BUFFER_S = 1

Triggers = Mapping[PressKey, int]  # the tick on which each press that triggered first did


class Rescue(Struct, frozen=True):
    buffer_ticks: int
    saved: Triggers  # the missed presses that trigger with this buffer
    lost: int  # how many presses, of any action, then trigger no longer


def triggers_of(presses: Iterable[Press]) -> Triggers:
    ticks: dict[PressKey, int] = {}
    for press in presses:
        if press.trigger is not None:
            ticks.setdefault(press.key, press.trigger.tick)
    return ticks


def find_rescue(
    played: InputFile, action: str, buffer_ticks: int, missed: Iterable[PressKey], fired: Triggers
) -> Rescue | None:
    """The shortest buffer that does all that the longest would, if that saves any press."""
    tick_hz = played.config.tick_hz
    longest = LONGEST_BUFFER_S * tick_hz
    if buffer_ticks >= longest:
        return None
    best = _run_with(played, action, longest)
    saved = {key: best[key] for key in missed if key in best and key not in fired}
    if not saved:
        return None
    waits = (tick - tick_taking(key[0], tick_hz) for key, tick in best.items() if key[2] == action)
    enough = min(max(waits) + 1, longest)

    def does_as_well(ticks: int) -> bool:
        return _run_with(played, action, ticks) == best

    # The longest wait is the answer, unless a buffer did not age through all of it: it began at
    # a release, say, or stood still in hit-stop.
    if enough > 1 and does_as_well(enough - 1):
        enough = bisect_left(range(enough - 1), True, lo=1, key=does_as_well)
    return Rescue(enough, saved, sum(key not in best for key in fired))


def _run_with(played: InputFile, action: str, buffer_ticks: int) -> Triggers:
    def changed(text: str) -> str:
        return with_buffer(text, action, buffer_ticks)

    config = parse_config(changed(played.config.text), "the config with another buffer")
    events = (
        Reconfigure(event.time_ns, changed(event.text)) if isinstance(event, Reconfigure) else event
        for event in played.read(retimed=True)
    )
    return triggers_of(presses_in(replay(config, events)))


def with_buffer(config_text: str, action: str, ticks: int) -> str:
    """The same config but for one action's buffer. It is text because a reload is."""
    document = tomllib.loads(config_text.removeprefix("\ufeff"))
    actions = document.get("actions", {})
    if action in actions:
        keys = actions[action] if isinstance(actions[action], dict) else {"bind": actions[action]}
        actions[action] = keys | {"buffer": f"{ticks}t"}
    return "\n".join(_pairs(document))


def _pairs(table: Mapping[str, Any]) -> list[str]:
    return [f"{_toml(key)}={_toml(value)}" for key, value in table.items()]


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{{','.join(_pairs(value))}}}"
    if isinstance(value, list):
        return f"[{','.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
