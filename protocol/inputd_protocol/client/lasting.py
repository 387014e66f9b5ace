"""The commands whose effect lasts, which a new connection must be given again.

They are kept in the order in which they take effect, so that giving them again has the same result:

    in effect          waiting for their tick          not acknowledged
    ---------------- by `tick` ------------------      ---- as given ----

This follows "Lasting commands" in SPEC.md, rule for rule.
"""

from collections.abc import Callable
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from inputd_protocol.commands import (
    Capture,
    Command,
    Context,
    Flag,
    KeyLabels,
    Listen,
    LoadBindings,
    Rebind,
    TimeScale,
    Tune,
)
from inputd_protocol.lines import Rebound
from inputd_protocol.wire.messages import Settled

MAX_KEPT_COMMANDS = 1024
_UNKNOWN = 2**64  # later than any tick, and beyond any stream

Subject = tuple[str, str]


def subject_of(command: Command) -> Subject | None:
    """What the command sets, if that lasts."""
    match command:
        case Flag(name):
            return "flag", name
        case Capture():
            return "capture", ""
        case Context():
            return "context", ""
        case TimeScale():
            return "time scale", ""
        case KeyLabels(labels):
            return "labels", " ".join(labels)
        case Rebind(action) | Listen(str(action)) | Tune(action):
            return "bindings", action
        case LoadBindings():
            return "bindings", ""
    return None


class _Kept(Struct, eq=False):
    subject: Subject
    command: Command
    end: int  # of its frame, in this connection's stream
    tick: int = _UNKNOWN  # the latest on which it can take effect, once it is acknowledged
    sent_tick: int = 0  # the `at_tick` that it went with


class LastingCommands:
    def __init__(self) -> None:
        self._kept: list[_Kept] = []
        self._is_settled = True  # spares most downs a look at the list
        self.reload_tick = -1  # of this connection's last `table` line
        self.settled: Settled | None = None  # the latest

    def about_bindings(self) -> list[Command]:
        """What would be given again of those, for a bridge whose game may outlive it."""
        kept = (each.command for each in self._kept if each.subject[0] == "bindings")
        return [command for command in kept if not isinstance(command, Listen)]

    def note_command(self, command: Command, end: int | None) -> None:
        """`end` is the length of the stream with the command in it, or None if it was not sent."""
        if isinstance(command, KeyLabels) and len(command.labels) != 1:
            for key, label in command.labels.items():
                self.note_command(KeyLabels({key: label}), end)
            return
        subject = subject_of(command)
        if subject is None:
            return
        end = _UNKNOWN if end is None else end
        self._kept.append(_Kept(subject, command, end, sent_tick=command.at_tick or 0))
        self._is_settled = False
        self._drop_replaced()
        if len(self._kept) > MAX_KEPT_COMMANDS:
            last = {each.subject: each for each in self._kept}
            if spare := next((each for each in self._kept if each is not last[each.subject]), None):
                self._kept.remove(spare)

    def note_down(self, ack: int, tick: int) -> None:
        """The daemon had so much of the stream when this was the last tick that had run."""
        if self._is_settled:
            return
        self._is_settled = True
        for each in self._kept:
            at_tick = each.command.at_tick
            if each.end <= ack:
                each.tick = min(each.tick, max(at_tick or 0, tick + 1))
            if each.end > ack or (at_tick or 0) > tick:
                self._is_settled = False
            elif at_tick is not None:
                each.command = replace(each.command, at_tick=None)
        self._kept.sort(key=attrgetter("tick"))
        self._drop_replaced()

    def note_settled(self, settled: Settled) -> None:
        """Its text stands for those commands, whichever were refused and whatever was heard."""
        self.settled = settled
        load = _Kept(("bindings", ""), LoadBindings(settled.text, keep=True), 0, -1)
        self._kept = [load] + [
            each
            for each in self._kept
            if each.subject[0] != "bindings"
            or each.end > settled.ack
            or each.sent_tick > settled.tick
        ]

    def note_rebound(self, rebound: Rebound) -> None:
        """In place of `note_settled`, for a daemon without the feature `game`."""
        subject = "bindings", rebound.action
        about = [each for each in self._kept if each.subject == subject]
        while about and not self._is_before(about[-1], rebound):
            about.pop()
        if about:
            self._kept = [each for each in self._kept if each not in about]
            self._kept.insert(0, _Kept(subject, Rebind(rebound.action, rebound.bind), 0, -1))

    def give_again(self, send: Callable[[Command], int | None], *, has_restarted: bool) -> None:
        """`send` returns the length of the new stream so far, or None if it did not send."""
        self._kept = [each for each in self._kept if not isinstance(each.command, Listen)]
        for each in self._kept:
            if has_restarted:
                each.command = replace(each.command, at_tick=None)
            each.end, each.tick = send(each.command) or _UNKNOWN, _UNKNOWN
            each.sent_tick = each.command.at_tick or 0
        self._is_settled = False
        self.reload_tick = -1

    def _is_before(self, kept: _Kept, rebound: Rebound) -> bool:
        if isinstance(kept.command, Listen) and kept.command.at_tick is None:
            return kept.tick != _UNKNOWN
        # A reload tells of the config's own bindings too, which must not pass for the game's.
        return kept.tick < rebound.tick != self.reload_tick

    def _drop_replaced(self) -> None:
        # A rebind replaces none, since it may be refused.
        last = {(each.subject, each.command.at_tick): each for each in self._kept}
        self._kept = [
            each
            for each in self._kept
            if each.subject[0] == "bindings" or each is last[each.subject, each.command.at_tick]
        ]
