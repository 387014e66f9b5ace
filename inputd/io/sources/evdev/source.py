"""Pads from the Linux kernel, with its timestamps, behind one descriptor.

The thread that reads the source makes only calls that cannot wait: it polls, reads open nodes and
posts messages. The keeper's thread does the rest, but for asking a pad for its state after an
overflow. That has a thread of its own, so that another pad's slow open does not hold it up.
"""

import select
import time
from collections.abc import Sequence
from pathlib import Path
from queue import SimpleQueue

from msgspec import Struct

from inputd.core.config import Config
from inputd.core.events import PadEvent
from inputd.io.sources.evdev.keeper import Keeper, Loan, Recall, is_outdated
from inputd.io.sources.evdev.node import RawEvent, RawState
from inputd.io.sources.evdev.pad import EvdevPad
from inputd.io.sources.evdev.sensor import EvdevSensor
from inputd.io.sources.evdev.spool import SpooledNode
from inputd.io.sources.evdev.survey import INPUT_FOLDER
from inputd.io.sources.rumble import vibration
from inputd.io.sources.threads import Inbox, Worker
from inputd_protocol.ticks import SECOND_NS

# The fastest pads send 8,000 reports a second. One that passes 10,000 rests until the window ends.
FLOOD_WINDOW_NS = SECOND_NS // 100
FLOOD_REPORTS = 100


class _Attached(Struct, eq=False):
    loan: Loan
    pad: EvdevPad | EvdevSensor
    window_end_ns: int = 0
    reports_before_window: int = 0

    def read(self, now_ns: int) -> Sequence[PadEvent]:
        if now_ns >= self.window_end_ns:
            self.window_end_ns = now_ns + FLOOD_WINDOW_NS
            self.reports_before_window = self.pad.reports_read
        return self.pad.read()

    @property
    def is_spooled(self) -> bool:
        return isinstance(self.loan.opened, SpooledNode)

    @property
    def floods(self) -> bool:
        """A spool has a pace of its own."""
        reports = self.pad.reports_read - self.reports_before_window
        return reports > FLOOD_REPORTS and not self.is_spooled


class _CaughtUp(Struct, frozen=True):
    loan: Loan
    outcome: tuple[list[RawEvent], RawState, int] | OSError


class EvdevSource:
    def __init__(self, config: Config, folder: Path = INPUT_FOLDER) -> None:
        self._config = config
        self._wanted: frozenset[str] = frozenset()
        self._bound = config.controls  # with the wanted ones
        self._attached: dict[Loan, _Attached] = {}
        self._polled: dict[int, _Attached] = {}  # by descriptor; not while resting or catching up
        self._spooled: list[_Attached] = []  # those of them that are read though they do not ring
        self._resting: set[_Attached] = set()
        self._events: list[PadEvent] = []
        self._inbox: Inbox[Loan | Recall | _CaughtUp] = Inbox()
        self._epoll = select.epoll()
        self._epoll.register(self._inbox, select.EPOLLIN)
        self._keeper = Keeper(config, folder, self._inbox.post)
        self._overflowed: SimpleQueue[Loan | None] = SimpleQueue()
        self._catcher = Worker("catch-up", self._ask_for_states, self._inbox.post)
        self._read_inbox()

    def fileno(self) -> int:
        return self._epoll.fileno()

    def next_read_ns(self) -> int | None:
        if self._events:
            return 0
        return min(each.window_end_ns for each in self._resting) if self._resting else None

    def read(self) -> list[PadEvent]:
        if self._resting:
            self._wake_rested()
        has_mail = False
        for descriptor, _ in self._epoll.poll(0, len(self._polled) + 1):
            if attached := self._polled.get(descriptor):
                if not attached.is_spooled:
                    self._read_pad(attached)
            else:
                has_mail = True
        # Last, so that the stamp of a pad's gyro holds back none of its reports.
        for attached in self._spooled:
            if attached.loan in self._attached:
                self._read_pad(attached)
        if has_mail:
            self._read_inbox()
        events, self._events = self._events, []
        return events

    def configure(self, config: Config) -> None:
        self._config = config
        self._keeper.configure(config)
        # Not left to the keeper, which may be busy: a keyboard that lost its rule is silent now.
        self._rebind()
        self._detach_unwanted()

    def want(self, controls: frozenset[str]) -> None:
        if controls is not self._wanted:
            self._wanted = controls
            self._rebind()

    def rumble(self, pad: str, low: float, high: float, duration_ns: int) -> None:
        for loan in self._attached:
            if loan.motors and loan.node.path.name == pad:
                loan.motors.run(vibration(low, high, duration_ns))

    def close(self) -> None:
        self._overflowed.put(None)
        self._keeper.close()
        self._catcher.join()
        self._inbox.close()
        self._epoll.close()

    def _rebind(self) -> None:
        bound_before, self._bound = self._bound, self._config.controls | self._wanted
        if self._bound != bound_before:
            self._keeper.read_gyro("gyro" in self._bound)
            self._detach_unwanted()
            for attached in self._attached.values():
                if isinstance(attached.pad, EvdevPad):
                    self._events += attached.pad.rebind(self._bound)

    def _is_wanted(self, loan: Loan) -> bool:
        """By the config and bindings of now, which may be newer than the keeper's."""
        if loan.pad is None:
            return not is_outdated(loan, loan.node.under(self._config))
        return "gyro" in self._bound and loan.pad in self._attached

    def _detach_unwanted(self) -> None:
        for loan in list(self._attached):
            if loan in self._attached and not self._is_wanted(loan):
                self._detach(loan)

    def _read_pad(self, attached: _Attached) -> None:
        try:
            self._events += attached.read(time.monotonic_ns())
        except OSError as error:
            self._detach(attached.loan, error)
            return
        if attached.pad.was_let_go:
            self._detach(attached.loan)
        elif attached.pad.has_lost_events:
            self._stop_polling(attached)
            self._overflowed.put(attached.loan)
        elif attached.floods:
            self._stop_polling(attached)
            self._resting.add(attached)

    def _wake_rested(self) -> None:
        now_ns = time.monotonic_ns()
        for attached in [each for each in self._resting if now_ns >= each.window_end_ns]:
            self._resting.remove(attached)
            self._poll(attached)

    def _read_inbox(self) -> None:
        for message in self._inbox.collect():
            if isinstance(message, Loan):
                self._attach(message)
            elif message.loan not in self._attached:
                continue  # given back already
            elif isinstance(message, Recall):
                self._detach(message.loan)
            elif isinstance(message.outcome, OSError):
                self._detach(message.loan, message.outcome)
            else:
                self._resume(self._attached[message.loan], *message.outcome)

    def _attach(self, loan: Loan) -> None:
        if not self._is_wanted(loan):
            self._keeper.give_back(loan)
            return
        pad: EvdevPad | EvdevSensor
        if loan.pad is None:
            node = loan.node
            pad = EvdevPad(node.path.name, node.identity, loan.opened, loan.wiring, self._bound)
            self._events.append(pad.plug())
        else:
            pad = EvdevSensor(loan.pad.node.path.name, loan.opened)
        attached = self._attached[loan] = _Attached(loan, pad)
        self._poll(attached)

    def _resume(
        self, attached: _Attached, events: list[RawEvent], state: RawState, ns: int
    ) -> None:
        self._events += attached.pad.catch_up(events, state, ns)
        if attached.pad.was_let_go:
            self._detach(attached.loan)
        elif attached.floods:
            self._resting.add(attached)
        else:
            self._poll(attached)

    def _detach(self, loan: Loan, error: OSError | None = None) -> None:
        attached = self._attached.pop(loan)
        self._resting.discard(attached)
        self._stop_polling(attached)
        if isinstance(attached.pad, EvdevPad):
            self._events.append(attached.pad.unplug())
        self._keeper.give_back(loan, error)
        for sensor in [other for other in self._attached if other.pad is loan]:
            self._detach(sensor)

    def _poll(self, attached: _Attached) -> None:
        descriptor = attached.loan.opened.fileno()
        self._polled[descriptor] = attached
        self._epoll.register(descriptor, select.EPOLLIN)
        if attached.is_spooled:
            self._spooled = [*self._spooled, attached]

    def _stop_polling(self, attached: _Attached) -> None:
        descriptor = attached.loan.opened.fileno()
        if self._polled.pop(descriptor, None):
            self._epoll.unregister(descriptor)
            self._spooled = [other for other in self._spooled if other is not attached]

    def _ask_for_states(self) -> None:
        """Runs on its own thread."""
        for loan in iter(self._overflowed.get, None):
            try:
                self._inbox.post(_CaughtUp(loan, (*loan.opened.catch_up(), time.monotonic_ns())))
            except OSError as error:
                self._inbox.post(_CaughtUp(loan, error))
