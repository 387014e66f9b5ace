"""Writes values that have been read as TOML, and found sound, as TOML again."""

import json
import re
from collections.abc import Mapping

_BARE = re.compile(r"[A-Za-z0-9_-]+")


def write_document(document: Mapping[str, object]) -> str:
    """A line for each key of the top level and of its tables, in the order given."""
    tables = {key: value for key, value in document.items() if isinstance(value, dict)}
    lines = [_entry(key, value) for key, value in document.items() if key not in tables]
    for name, table in tables.items():
        lines += ["", f"[{write_key(name)}]", *map(_entry, table, table.values())]
    return "\n".join(lines) + "\n"


def write_key(key: str) -> str:
    return key if _BARE.fullmatch(key) else write_value(key)


def write_value(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(map(_entry, value, value.values())) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(write_value, value)) + "]"
    # JSON's escapes are TOML's too, but it leaves DEL as it is.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _entry(key: str, value: object) -> str:
    return f"{write_key(key)} = {write_value(value)}"
