"""Tells the log of dropped datagrams, but never more often than a person could read it."""

import logging
from collections import Counter

from inputd.core.log_events import log_event
from inputd_protocol.ticks import SECOND_NS

log = logging.getLogger(__name__)

_QUIET_NS = 10 * SECOND_NS
# Duplicates, and datagrams that outlive their connection, are ordinary on any network.
_ORDINARY = frozenset(("replayed", "unknown connection", "too late"))


class DropLog:
    def __init__(self, dropped: Counter[str]) -> None:
        self._dropped = dropped
        self._logged: Counter[str] = Counter()
        self._quiet_until_ns = 0

    def log_now_and_then(self, now_ns: int) -> None:
        if now_ns < self._quiet_until_ns or self._dropped.total() == self._logged.total():
            return
        new = self._dropped - self._logged
        self._logged = self._dropped.copy()
        level = logging.DEBUG if _ORDINARY.issuperset(new) else logging.WARNING
        if log.isEnabledFor(level):
            self._quiet_until_ns = now_ns + _QUIET_NS
            causes = ", ".join(f"{count} {cause}" for cause, count in new.most_common())
            log.log(
                level,
                "dropped datagrams: %s",
                causes,
                extra=log_event("datagrams_dropped", count=new.total()),
            )
