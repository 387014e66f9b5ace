from typing import Literal

from msgspec import Struct


class Finding(Struct, frozen=True):
    level: Literal["ok", "note", "fault"]
    text: str
    fix: tuple[str, ...] = ()  # lines; one that starts with two spaces is to be copied as it is
