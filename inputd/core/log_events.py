"""What a log line says to a program: a name that stays, and fields. docs/daemon.md lists them."""

import logging

LogFields = dict[str, str | int | float | None]


def log_event(name: str, /, **fields: str | int | float | None) -> dict[str, object]:
    """For the `extra` of a log call."""
    return {"event": name, "fields": fields}


def event_of(record: logging.LogRecord) -> tuple[str, LogFields]:
    return getattr(record, "event", "other"), getattr(record, "fields", {})
