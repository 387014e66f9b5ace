"""The config's JSON Schema, as `check` prints it and `init` writes it."""

from importlib.resources import files

SCHEMA_NAME = "inputd.schema.json"


def schema_text() -> str:
    return files("inputd.core.config").joinpath(SCHEMA_NAME).read_text(encoding="utf-8")
