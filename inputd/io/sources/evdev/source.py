"""Pads from the Linux kernel, with its timestamps, behind one descriptor."""

import errno
import logging
import select
import time
from pathlib import Path

from msgspec import Struct

from inputd.core.config import Config
from inputd.core.config.devices import rule_for
from inputd.core.events import PadEvent, Report
from inputd.errors import printable, quote
from inputd.io.sources.evdev.inotify import FolderWatch
from inputd.io.sources.evdev.opener import Opener
from inputd.io.sources.evdev.pad import EvdevPad
from inputd.io.sources.evdev.survey import INPUT_FOLDER, Node, Survey
from inputd_protocol.ticks import SECOND_NS

log = logging.getLogger(__name__)

RESCAN_NS = 2 * SECOND_NS
# The fastest pads send 8,000 reports a second. One that passes 10,000 rests until the window ends.
FLOOD_WINDOW_NS = SECOND_NS // 100
FLOOD_REPORTS = 100

_UDEV_PATIENCE_NS = SECOND_NS
_UDEV_RETRY_NS = SECOND_NS // 10
_GONE = (errno.ENODEV, errno.ENOENT, errno.ENXIO)


class _Attached(Struct):
    node: Node
    pad: EvdevPad
    window_end_ns: int = 0
    reports_before_window: int = 0

    def read(self, now_ns: int) -> list[Report]:
        if now_ns >= self.window_end_ns:
            self.window_end_ns = now_ns + FLOOD_WINDOW_NS
            self.reports_before_window = self.pad.reports_read
        return self.pad.read()

    @property
    def floods(self) -> bool:
        return self.pad.reports_read - self.reports_before_window > FLOOD_REPORTS


class EvdevSource:
    def __init__(self, config: Config, folder: Path = INPUT_FOLDER) -> None:
        self._config = config
        self._wanted: frozenset[str] = frozenset()
        self._bound = config.controls  # with the wanted ones
        self._survey = Survey(folder)
        self._attached: dict[int, _Attached] = {}  # by descriptor
        self._resting: set[int] = set()
        self._retry_ns: dict[Path, int] = {}  # when a node that failed while open may come back
        self._warned: set[tuple[Path, str]] = set()
        self._events: list[PadEvent] = []
        self._rescan_ns = 0
        self._udev_done_ns = 0
        self._epoll = select.epoll()
        self._opener = Opener()
        self._epoll.register(self._opener, select.EPOLLIN)
        self._watch = self._start_watch(folder)
        self._rescan()
        self._attach_opened(wait=True)
        if not folder.is_dir():
            log.info("there is no %s here: waiting for pads", printable(str(folder)))
        elif not self._attached:
            log.info("no pad yet: waiting for one. `inputd doctor` tells why one is not seen")

    def fileno(self) -> int:
        return self._epoll.fileno()

    def next_read_ns(self) -> int:
        if self._events:
            return 0
        return min([self._rescan_ns, *(self._attached[fd].window_end_ns for fd in self._resting)])

    def read(self) -> list[PadEvent]:
        now_ns = time.monotonic_ns()
        if self._resting:
            self._wake_rested(now_ns)
        ready = [descriptor for descriptor, _ in self._epoll.poll(0)]
        for descriptor in ready:
            if descriptor in self._attached:
                self._read_pad(descriptor, now_ns)
        if self._opener.fileno() in ready:
            self._attach_opened(wait=False)
        if self._watch and self._watch.fileno() in ready:
            self._rescan_ns, self._udev_done_ns = 0, now_ns + _UDEV_PATIENCE_NS
        if now_ns >= self._rescan_ns:
            self._rescan()
        events, self._events = self._events, []
        return events

    def configure(self, config: Config) -> None:
        self._attach_opened(wait=True)
        self._config = config
        for attached in self._attached.values():
            self._apply_grab(attached)
        self._rebind()
        self._rescan()
        self._attach_opened(wait=True)

    def want(self, controls: frozenset[str]) -> None:
        if controls != self._wanted:
            self._attach_opened(wait=True)
            self._wanted = controls
            self._rebind()

    def close(self) -> None:
        for descriptor in list(self._attached):
            self._detach(descriptor)
        self._opener.close()
        if self._watch:
            self._watch.close()
        self._epoll.close()

    def _rebind(self) -> None:
        bound_before, self._bound = self._bound, self._config.controls | self._wanted
        if self._bound != bound_before:
            for attached in self._attached.values():
                self._events += attached.pad.rebind(self._bound)

    def _start_watch(self, folder: Path) -> FolderWatch | None:
        try:
            watch = FolderWatch(folder)
        except OSError as error:
            log.warning("no inotify (%s): a new pad may take 2 s to be seen", error.strerror)
            return None
        self._epoll.register(watch, select.EPOLLIN)
        return watch

    def _read_pad(self, descriptor: int, now_ns: int) -> None:
        attached = self._attached[descriptor]
        try:
            self._events += attached.read(now_ns)
        except OSError as error:
            self._lose(descriptor)
            if error.errno not in _GONE:
                self._retry_ns[attached.node.path] = now_ns + RESCAN_NS
                self._warn(attached.node, f"failed: {error.strerror}")
            return
        if attached.pad.was_let_go:
            self._lose(descriptor)
        elif attached.floods:
            self._epoll.unregister(descriptor)
            self._resting.add(descriptor)

    def _lose(self, descriptor: int) -> None:
        self._detach(descriptor)
        self._rescan_ns = 0  # it may be back already, or leave Steam's copy to be used

    def _wake_rested(self, now_ns: int) -> None:
        for descriptor in list(self._resting):
            if now_ns >= self._attached[descriptor].window_end_ns:
                self._resting.remove(descriptor)
                self._epoll.register(descriptor, select.EPOLLIN)

    def _rescan(self) -> None:
        now_ns = time.monotonic_ns()
        self._rescan_ns = now_ns + RESCAN_NS
        if self._watch:
            self._watch.renew()
        nodes = {node.path: node for node in self._survey.nodes(self._config)}
        self._warned = {warning for warning in self._warned if warning[0] in nodes}
        for descriptor, attached in list(self._attached.items()):
            node = nodes.pop(attached.node.path, None)
            if node is None or (node.unused and node.error is None):
                self._detach(descriptor)
        # Real pads first, so that Steam's copy of one never gets as far as a seat.
        for node in sorted(nodes.values(), key=lambda node: node.is_steam_virtual):
            may_retry = now_ns >= self._retry_ns.get(node.path, 0)
            if may_retry and not node.unused and not self._is_doubled(node):
                self._opener.open(node, self._bound)

    def _attach_opened(self, wait: bool) -> None:
        for node, outcome in self._opener.finished(wait):
            if isinstance(outcome, OSError):
                self._note_failure_to_open(node, outcome)
            elif self._is_doubled(node):
                self._opener.discard(outcome)
            else:
                self._attach(_Attached(node, outcome))

    def _note_failure_to_open(self, node: Node, error: OSError) -> None:
        """A new node is root's alone until udev has run."""
        if (now_ns := time.monotonic_ns()) < self._udev_done_ns:
            self._rescan_ns = min(self._rescan_ns, now_ns + _UDEV_RETRY_NS)
        elif error.errno not in _GONE:
            self._warn(node, f"cannot be read: {error.strerror}. `inputd doctor` has the fix")

    def _is_doubled(self, node: Node) -> bool:
        others = self._attached.values()
        return node.is_steam_virtual and any(other.node.is_real_gamepad for other in others)

    def _attach(self, attached: _Attached) -> None:
        descriptor = attached.pad.node.fileno()
        self._attached[descriptor] = attached
        self._epoll.register(descriptor, select.EPOLLIN)
        self._apply_grab(attached)
        for other_descriptor, other in list(self._attached.items()):
            if self._is_doubled(other.node):
                self._detach(other_descriptor)  # before the Plug, which so inherits its seat
        self._events.append(attached.pad.plug(attached.node.identity))

    def _detach(self, descriptor: int) -> None:
        pad = self._attached.pop(descriptor).pad
        if descriptor in self._resting:
            self._resting.remove(descriptor)
        else:
            self._epoll.unregister(descriptor)
        self._events.append(pad.unplug())
        self._opener.discard(pad)

    def _apply_grab(self, attached: _Attached) -> None:
        rule = rule_for(attached.node.identity, self._config.pads)
        try:
            attached.pad.node.set_grabbed(rule is not None and rule.grab)
        except OSError as error:
            if error.errno == errno.EBUSY:
                self._warn(attached.node, "is grabbed by another program, which gets its input")

    def _warn(self, node: Node, trouble: str) -> None:
        if (node.path, trouble) not in self._warned:
            self._warned.add((node.path, trouble))
            log.warning("%s (%s) %s", quote(node.identity.name), node.path.name, trouble)
