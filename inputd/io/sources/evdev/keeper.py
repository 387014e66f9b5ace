"""Finds, opens, grabs and closes pads, on a thread of its own.

Each of those can sleep in the kernel for tens of milliseconds, which no tick may feel. The keeper
lends each open pad to the source, and closes it only once the source has given it back.
"""

import errno
import logging
import select
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from msgspec import Struct

from inputd.core.config import Config
from inputd.core.config.devices import rule_for
from inputd.core.log_events import log_event
from inputd.core.pads.codes import ABS_RY, FF_RUMBLE
from inputd.core.pads.device import Device
from inputd.core.pads.wiring import Wiring, wiring_for
from inputd.errors import printable, quote
from inputd.io.sources.evdev.inotify import FolderWatch
from inputd.io.sources.evdev.motors import Motors
from inputd.io.sources.evdev.node import GONE, OpenNode
from inputd.io.sources.evdev.spool import SpooledNode
from inputd.io.sources.evdev.survey import Node, Survey
from inputd.io.sources.mappings import load_mappings
from inputd.io.sources.threads import Inbox, Worker
from inputd_protocol.ticks import SECOND_NS

log = logging.getLogger(__name__)

RESCAN_NS = 2 * SECOND_NS

_UDEV_PATIENCE_NS = SECOND_NS
_UDEV_RETRY_NS = SECOND_NS // 10


class Loan(Struct, frozen=True, eq=False):
    node: Node
    opened: OpenNode
    wiring: Wiring
    motors: Motors | None = None
    pad: "Loan | None" = None  # if this is a pad's motion sensor

    def close(self) -> None:
        if self.motors:
            self.motors.close()
        self.opened.close()


class Recall(Struct, frozen=True):
    loan: Loan


class _Returned(Struct, frozen=True):
    loan: Loan
    error: OSError | None


class Keeper:
    """The pads that are plugged in are lent before the constructor returns. No other call waits."""

    def __init__(
        self, config: Config, folder: Path, post: Callable[[Loan | Recall | Exception], None]
    ) -> None:
        self._config = self._newest_config = config
        self._reads_gyro = "gyro" in config.controls
        self._post = post
        self._mappings = load_mappings()
        self._survey = Survey(folder)
        self._loans: dict[Path, Loan] = {}
        self._recalled: set[Loan] = set()
        self._retry_ns: dict[Path, int] = {}  # when a node that failed while open may come back
        self._warned: set[tuple[Path, str]] = set()
        self._rescan_ns = 0
        self._udev_done_ns = 0
        self._is_closing = False
        self._inbox: Inbox[_Returned] = Inbox()
        self._watch = _start_watch(folder)
        self._rescan()
        if not folder.is_dir():
            log.info(
                "there is no %s here: waiting for pads",
                printable(str(folder)),
                extra=log_event("no_pad"),
            )
        elif not self._loans:
            log.info(
                "no pad yet: waiting for one. `inputd doctor` tells why one is not seen",
                extra=log_event("no_pad"),
            )
        self._worker = Worker("keeper", self._run, post)

    def configure(self, config: Config) -> None:
        self._newest_config = config
        self._inbox.post()

    def read_gyro(self, is_bound: bool) -> None:
        """A sensor reports hundreds of times a second, so it is open only while that is of use."""
        if is_bound != self._reads_gyro:
            self._reads_gyro = is_bound
            self._inbox.post()

    def give_back(self, loan: Loan, error: OSError | None = None) -> None:
        self._inbox.post(_Returned(loan, error))

    def close(self) -> None:
        """Closes every pad, lent or not, and waits for that."""
        self._is_closing = True
        self._inbox.post()
        self._worker.join()

    def _run(self) -> None:
        with ExitStack() as stack:
            stack.callback(self._close_pads)
            waiting = select.poll()
            for each in (self._inbox, self._watch):
                if each is not None:
                    waiting.register(stack.enter_context(closing(each)), select.POLLIN)
            while True:
                ready = dict(waiting.poll(max(0, self._rescan_ns - time.monotonic_ns()) / 1e6))
                if self._watch and self._watch.fileno() in ready:
                    self._udev_done_ns = time.monotonic_ns() + _UDEV_PATIENCE_NS
                for returned in self._inbox.collect():
                    self._close_pad(returned)
                if self._is_closing:
                    return
                self._rescan()

    def _close_pads(self) -> None:
        for loan in self._loans.values():
            loan.close()

    def _close_pad(self, returned: _Returned) -> None:
        loan, error = returned.loan, returned.error
        del self._loans[loan.node.path]
        self._recalled.discard(loan)
        loan.close()
        if error is not None and error.errno not in GONE:
            self._retry_ns[loan.node.path] = time.monotonic_ns() + RESCAN_NS
            self._warn(loan.node, f"failed: {error.strerror}")

    def _rescan(self) -> None:
        now_ns = time.monotonic_ns()
        self._rescan_ns = now_ns + RESCAN_NS
        self._config = self._newest_config
        if self._watch:
            self._watch.renew()
        nodes = {node.path: node for node in self._survey.nodes(self._config)}
        self._warned = {warning for warning in self._warned if warning[0] in nodes}
        for path, loan in self._loans.items():
            node = nodes.get(path)
            if node is None or (not node.unused if loan.pad else is_outdated(loan, node)):
                self._recall(loan)
            elif loan.pad is None:
                self._apply_grab(loan)
        # Real pads first, so that Steam's copy of one never gets as far as a seat.
        for node in sorted(nodes.values(), key=lambda node: node.is_steam_virtual):
            if not node.unused and not self._is_doubled(node):
                self._lend(node)
            pad = self._loans.get(node.path)
            if self._reads_gyro and node.sensor and pad and pad not in self._recalled:
                self._lend_sensor(node.sensor, pad)

    def _open(self, node: Node, node_type: type[OpenNode]) -> OpenNode | None:
        if node.path in self._loans or time.monotonic_ns() < self._retry_ns.get(node.path, 0):
            return None
        try:
            opened = node_type(node.path)
        except OSError as error:
            self._note_failure_to_open(node, error)
            return None
        if node.device is None or _controls(opened.device) != _controls(node.device):
            opened.close()  # another device has taken its node
            return None
        return opened

    def _lend_sensor(self, node: Node, pad: Loan) -> None:
        if opened := self._open(node, SpooledNode):
            if opened.device.axes[ABS_RY].resolution <= 0:
                self._warn(node, "does not say how many of its units make a degree: no gyro")
            loan = self._loans[node.path] = Loan(node, opened, Wiring("a sensor's"), pad=pad)
            self._post(loan)

    def _lend(self, node: Node) -> None:
        identity = node.identity
        opened = self._open(node, SpooledNode if identity.mouse else OpenNode)
        if opened is None:
            return
        wiring = wiring_for(opened.device, self._mappings, identity)
        has_motors = FF_RUMBLE in opened.device.effects
        motors = Motors(node.path, opened, self._post) if has_motors else None
        loan = self._loans[node.path] = Loan(node, opened, wiring, motors)
        self._apply_grab(loan)
        for other in self._loans.values():
            if self._is_doubled(other.node):
                self._recall(other)  # first, so that the real pad inherits its seat
        self._post(loan)

    def _recall(self, loan: Loan) -> None:
        if loan not in self._recalled:
            self._recalled.add(loan)
            self._post(Recall(loan))

    def _note_failure_to_open(self, node: Node, error: OSError) -> None:
        """A new node is root's alone until udev has run."""
        if (now_ns := time.monotonic_ns()) < self._udev_done_ns:
            self._rescan_ns = min(self._rescan_ns, now_ns + _UDEV_RETRY_NS)
        elif error.errno not in GONE:
            self._warn(node, f"cannot be read: {error.strerror}. `inputd doctor` has the fix")

    def _is_doubled(self, node: Node) -> bool:
        others = (loan.node for loan in self._loans.values() if loan not in self._recalled)
        return node.is_steam_virtual and any(other.is_real_gamepad for other in others)

    def _apply_grab(self, loan: Loan) -> None:
        rule = rule_for(loan.node.identity, self._config.pads)
        try:
            loan.opened.set_grabbed(rule is not None and rule.grab)
        except OSError as error:
            if error.errno == errno.EBUSY:
                self._warn(loan.node, "is grabbed by another program, which gets its input")

    def _warn(self, node: Node, trouble: str) -> None:
        if (node.path, trouble) not in self._warned:
            self._warned.add((node.path, trouble))
            log.warning(
                "%s (%s) %s",
                quote(node.identity.name),
                node.path.name,
                trouble,
                extra=log_event("pad_trouble"),
            )


def is_outdated(loan: Loan, node: Node) -> bool:
    """Whether a config has no use for it, or another: as a mouse, say, and no more a keyboard."""
    return node.error is None and (bool(node.unused) or node.identity != loan.node.identity)


def _controls(device: Device) -> tuple[object, ...]:
    return device.keys, device.axes.keys(), device.relative_axes


def _start_watch(folder: Path) -> FolderWatch | None:
    try:
        return FolderWatch(folder)
    except OSError as error:
        log.warning(
            "no inotify (%s): a new pad may take 2 s to be seen",
            error.strerror,
            extra=log_event("source_limited"),
        )
        return None
