"""Logs on stderr, as text or as one JSON object a line."""

import json
import logging
import sys
import time

from inputd.errors import printable
from inputd.io.outlet import Outlet
from inputd.log_events import event_of, log_event

LEVELS = ("debug", "info", "warning", "error")
FORMATS = ("text", "json")


class _Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        clock = time.strftime("%H:%M:%S", time.localtime(record.created))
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


class _Queued(logging.Handler):
    """Never waits for whoever reads the log. `logging` flushes it at exit."""

    def __init__(self) -> None:
        super().__init__()
        self._outlet = Outlet(sys.stderr, self._tell_of_dropped)

    def emit(self, record: logging.LogRecord) -> None:
        self._outlet.write(self.format(record))

    def flush(self) -> None:
        self._outlet.flush()

    def _tell_of_dropped(self, count: int) -> str:
        text = f"{count:,} lines of this log were dropped, as it was not read in time"
        record = logging.LogRecord(__name__, logging.WARNING, "", 0, text, (), None)
        vars(record).update(log_event("log_dropped", count=count))
        return self.format(record)


def set_up(level: str = "info", form: str = "text", handler: logging.Handler | None = None) -> None:
    handler = handler or _Queued()
    handler.setFormatter(_Json() if form == "json" else _Text())
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("asyncio").setLevel(max(logging.WARNING, logging.getLogger().level))
