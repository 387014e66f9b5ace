"""Reads protocol/vectors/."""

import json
from pathlib import Path

import pytest

VECTORS = Path(__file__).parents[2] / "protocol" / "vectors"


class Record:
    def __init__(self, text):
        lines = [line for line in text.splitlines() if line and not line.startswith("#")]
        self.name = lines[0]
        self.steps = [line.split(" ", 1) for line in lines[1:]]
        self.words = dict(self.steps)
        self.fields = {word: value for word, value in self.steps if word.startswith(".")}
        self.connection = int(self.words.get("connection", "0"), 16)

    def bytes(self, word):
        return bytes.fromhex(self.words[word]) if word in self.words else None


def records_of(file, **wanted):
    texts = (VECTORS / f"{file}.txt").read_text("ascii").split("\nname ")[1:]
    records = [record for record in map(Record, texts) if wanted.items() <= record.words.items()]
    assert records
    return records


def each(file, **wanted):
    records = records_of(file, **wanted)
    return pytest.mark.parametrize("record", records, ids=lambda record: record.name)


def fields_of(value, path=""):
    if isinstance(value, dict | list | tuple):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {k: v for key, item in items for k, v in fields_of(item, f"{path}.{key}").items()}
    if value is None or (path == ".synthetic" and not value):
        return {}
    if isinstance(value, bytes):
        return {path: value.hex()}
    if path == ".resume":
        return {path: f"{value:016x}"}
    return {path: value if isinstance(value, str) else json.dumps(value)}
