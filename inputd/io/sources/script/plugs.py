"""What a script may say of a pad as it is plugged in."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from inputd.core.controls import parse_control
from inputd.core.events import Identity
from inputd.errors import no_such, quote
from inputd.io.sources.script.commands import NUMBER, unquoted
from inputd_protocol.legend import FAMILIES

SCRIPTED = Identity("Scripted pad")

_USAGE = (
    "plug [FAMILY] [name|serial|port TEXT] [kind keyboard|mouse] [flat AXIS SIZE] [seated] "
    "[with CONTROL VALUE...]"
)
_KEYWORDS = ("name", "serial", "port", "kind", "flat", "seated", "with")


class Attach(Struct, frozen=True):
    """A pad is plugged in, in place of any that was."""

    identity: Identity = SCRIPTED
    flat_zones: Mapping[str, float] = {}
    is_seated: bool = False  # at once, even where pads join by a press
    values: Mapping[str, float] = {}


def read_plug(words: list[str]) -> tuple[Attach, list[str]]:
    """Also gives the words after `with`, if that is there. Raises ValueError with the cause."""
    attach = Attach()
    if words and words[0].lower() not in _KEYWORDS:
        family, *words = words
        if family.lower() not in FAMILIES:
            raise ValueError(no_such("family", family, FAMILIES, listed=True))
        attach = Attach(replace(SCRIPTED, family=family.lower()))
    while words:
        match words[0].lower(), words[1:]:
            case (("name" | "serial" | "port") as field, [text, *words]):
                identity = replace(attach.identity, **{field: unquoted(text)})
                attach = replace(attach, identity=identity)
            case "kind", [kind, *words] if kind.lower() in ("keyboard", "mouse"):
                attach = replace(attach, identity=replace(attach.identity, **{kind.lower(): True}))
            case "flat", [axis, size, *words]:
                zones = {**attach.flat_zones, parse_control(axis): _flat_zone(size)}
                attach = replace(attach, flat_zones=zones)
            case "seated", [*words]:
                attach = replace(attach, is_seated=True)
            case "with", [*words] if words:
                break
            case _:
                raise ValueError(f"write it as: {_USAGE}")
    return attach, words


def _flat_zone(word: str) -> float:
    if not NUMBER.fullmatch(word) or not 0 <= float(word) < 1:
        raise ValueError(f"flat takes a number from 0 to below 1, not {quote(word)}")
    return float(word)
