"""A game's requests on their way into the stream: each goes now, is summed, or is kept."""

from collections import deque

from inputd_protocol import commands
from inputd_protocol.client.lasting import LastingCommands, subject_of
from inputd_protocol.client.link import Link
from inputd_protocol.client.motion import MotionSums
from inputd_protocol.commands import Command, Listen, LoadBindings, Move, Rebind, WindowInput
from inputd_protocol.wire import limits
from inputd_protocol.wire.messages import Poll, Request, frame
from inputd_protocol.wire.parts import frames

TOO_OLD = "needs a later daemon, which has the feature `game`. Update inputd and restart it"

_OF_THE_FIRST_RELEASE = (
    *(commands.Flag, commands.Trigger, commands.Finish, commands.Interrupt),
    *(commands.Clear, commands.Capture, commands.Context, commands.Pause),
)


class Outbox:
    def __init__(self, warnings: deque[str]) -> None:
        self.link: Link | None = None  # from its welcome on
        self.has_game = False  # whether the latest daemon has that feature
        self.lasting = LastingCommands()
        self.motion = MotionSums()
        self._warnings = warnings

    @property
    def motion_due_ns(self) -> int | None:
        """A link that is stuck is spared a request every few milliseconds."""
        is_stuck = self.link is not None and len(self.link.sender.backlog) >= limits.WINDOW_BYTES
        return self.motion.due_ns if self.motion.waiting and not is_stuck else None

    def open(self, link: Link | None, *, has_game: bool, has_restarted: bool) -> None:
        self.link, self.has_game = link, has_game
        self.lasting.give_again(
            lambda command: self.queue(command, is_again=True), has_restarted=has_restarted
        )

    def command(self, command: Command, *, is_behind: bool) -> bool:
        """False if it was dropped.

        A game that `is_behind` still goes by the ids and ticks of an earlier connection.
        """
        if isinstance(command, Move):
            if self.link is not None and (full := self.motion.add(command)):
                self.queue(full)
            return self.link is not None
        self.release_motion()
        lasts = subject_of(command) is not None and not isinstance(command, Listen)
        may_go = lasts or isinstance(command, WindowInput) or not is_behind
        end = self.queue(command) if may_go else None
        if lasts or (end is not None and not self.has_game):
            self.lasting.note_command(command, end)
        return lasts or end is not None

    def request(self, link: Link | None, request: Request) -> None:
        framed = frame(request)
        self.release_motion()
        if link is not None:
            link.queue(_checked_for_room(link, framed), is_wanted=not isinstance(request, Poll))

    def release_motion(self) -> None:
        for move in self.motion.pop_all() if self.motion.waiting else ():
            self.queue(move)

    def flush(self, now_ns: int) -> None:
        if self.motion_due_ns is not None:
            for move in self.motion.pop_due(now_ns):
                self.queue(move)

    def queue(self, command: Command, *, is_again: bool = False) -> int | None:
        """Gives the length of the stream with it, or None if it cannot go."""
        is_large = isinstance(command, LoadBindings)
        framed = b"".join(frames(command)) if is_large else frame(command)
        if self.link is None:
            return None
        if not self.has_game and _needs_game(command):  # another daemon has taken its place
            self._warnings.append(f"{command.__struct_config__.tag}: it {TOO_OLD}")
            return None
        return self.link.queue(framed if is_again else _checked_for_room(self.link, framed))


def _checked_for_room(link: Link, framed: bytes) -> bytes:
    if len(link.sender.backlog) + len(framed) > limits.MAX_REQUEST_BACKLOG_BYTES:
        raise BufferError("commands are given faster than the daemon takes them")
    return framed


def _needs_game(command: Command) -> bool:
    """Whether a daemon of the first release would refuse it, or worse, misread it."""
    match command:
        case Rebind():
            return command.axis
        case Listen():
            return command.axis or command.keep or command.swap or bool(command.cancel)
    return not isinstance(command, _OF_THE_FIRST_RELEASE)
