"""What each kind of trigger does. The engine and the config's checks go by this table alone.

begins       the stroke may begin its action from its press, or only from its release
fires        at once, once it has charged while held, or when it is let go with its charge
while_held   a stroke that is down is alive for its buffer, for as long as it is held, or for `tap`
buffer_from  what the buffer counts from. With none, a stroke dies as it is let go
again        what comes after the first firing: the next press ends it, or holding repeats it
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

TriggerKind = Literal["press", "hold", "release", "tap", "toggle", "repeat"]


class TriggerRule(NamedTuple):
    begins: Literal["press", "release"]
    fires: Literal["at once", "held", "let go"]
    while_held: Literal["buffer", "always", "tap"]
    buffer_from: Literal["press", "release"] | None
    again: Literal["ends", "repeats"] | None
    keys: tuple[str, ...]  # the keys of an action that only some triggers look at

    @property
    def may_resume(self) -> bool:
        return self.begins == "press" and self.again is None


_HOLD_KEYS = ("hold", "max_charge")
_CHARGE_KEYS = ("min_charge", "max_charge")
_REPEAT_KEYS = ("repeat_delay", "repeat_interval")

# fmt: off
TRIGGER_RULES: Mapping[TriggerKind, TriggerRule] = {
    #                      begins     fires      while_held buffer_from again
    "press":   TriggerRule("press",   "at once", "buffer",  "press",    None,      ()),
    "hold":    TriggerRule("press",   "held",    "always",  None,       None,      _HOLD_KEYS),
    "release": TriggerRule("press",   "let go",  "always",  "release",  None,      _CHARGE_KEYS),
    "tap":     TriggerRule("release", "at once", "tap",     "release",  None,      ("tap",)),
    "toggle":  TriggerRule("press",   "at once", "buffer",  "press",    "ends",    ()),
    "repeat":  TriggerRule("press",   "at once", "buffer",  "press",    "repeats", _REPEAT_KEYS),
}
# fmt: on
