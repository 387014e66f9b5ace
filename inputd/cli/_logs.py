"""Logs on stderr or in a file, as text or as one JSON object a line."""

import json
import logging
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

from inputd.core.log_events import event_of, log_event
from inputd.errors import printable
from inputd.io.outlet import LineWriter, Outlet

if TYPE_CHECKING:
    from inputd.io.log_file import LogFile

W = TypeVar("W", bound=LineWriter)

LEVELS = ("debug", "info", "warning", "error")
FORMATS = ("text", "json")


class _Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        clock = time.strftime(self.datefmt or "%H:%M:%S", time.localtime(record.created))
        return f"{clock} {record.levelname.lower():<7} {printable(record.message)}"


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        second = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(record.created))
        event, fields = event_of(record)
        entry = {
            "time": f"{second}.{int(record.msecs):03d}Z",
            "level": record.levelname.lower(),
            "event": event,
            "message": record.getMessage(),
            **fields,
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return json.dumps(entry)


class _Queued(logging.Handler, Generic[W]):
    """Never waits for whoever reads the log. `logging` flushes it at exit."""

    def __init__(self, make_writer: Callable[[Callable[[int], str]], W]) -> None:
        super().__init__()
        self.writer = make_writer(self._tell_of_dropped)

    def emit(self, record: logging.LogRecord) -> None:
        self.writer.write(self.format(record))

    def flush(self) -> None:
        self.writer.flush()

    def _tell_of_dropped(self, count: int) -> str:
        text = f"{count:,} lines of this log were dropped, as it was not read in time"
        record = logging.LogRecord(__name__, logging.WARNING, "", 0, text, (), None)
        vars(record).update(log_event("log_dropped", count=count))
        return self.format(record)


def set_up(level: str = "info", form: str = "text", handler: logging.Handler | None = None) -> None:
    handler = handler or _Queued(partial(Outlet, sys.stderr))
    _install(handler, level, _Json() if form == "json" else _Text())


def set_up_file(level: str, form: str) -> "LogFile":
    """Which the caller is to open. A file spans days, so its lines have the date."""
    from inputd.io.log_file import LogFile

    handler = _Queued(LogFile)
    _install(handler, level, _Json() if form == "json" else _Text(datefmt="%Y-%m-%d %H:%M:%S"))
    return handler.writer


def _install(handler: logging.Handler, level: str, formatter: logging.Formatter) -> None:
    handler.setFormatter(formatter)
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("asyncio").setLevel(max(logging.WARNING, logging.getLogger().level))
