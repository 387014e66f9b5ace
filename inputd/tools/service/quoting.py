"""Writes any path into a unit file so that systemd reads the same path back."""

import os
import re
from collections.abc import Sequence

_PLAIN = re.compile(r"[\w@+=:,./-]+", re.ASCII)
# systemd refuses a program whose name holds a quote or a backslash, however it is escaped.
_THROUGH_SHELL = ("/bin/sh", "-c", 'exec "$0" "$@"')


def command_line(words: Sequence[str]) -> str:
    """The value of an ExecStart=."""
    if not _PLAIN.fullmatch(words[0]):
        words = [*_THROUGH_SHELL, *words]
    return " ".join(quoted(word).replace("$", "$$") for word in words)


def quoted(word: str) -> str:
    """One word of a setting that expands no variables, such as Environment=."""
    return word if _PLAIN.fullmatch(word) else '"' + "".join(map(_escaped, word)) + '"'


def _escaped(char: str) -> str:
    if char.isprintable():
        return {"%": "%%", '"': '\\"', "\\": "\\\\"}.get(char, char)
    return "".join(f"\\x{byte:02x}" for byte in os.fsencode(char))
