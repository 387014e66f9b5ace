"""Everything that the daemon sends to its clients, and when."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from inputd_protocol.address import Batch
from inputd_protocol.daemon.peer import Moment, Peer
from inputd_protocol.daemon.roster import EVERYONE, Peers, Roster
from inputd_protocol.lines import AxisChange, Line, Moved, PlayerLine, TableChange
from inputd_protocol.wire import limits
from inputd_protocol.wire.datagrams import Role
from inputd_protocol.wire.messages import frame

# For all but owners, in one flush. Their answers must be read before the socket overflows.
MAX_FLUSHED_DATAGRAMS = 64

_NEVER = 2**63


class Share:
    """What one audience gets of a tick."""

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.frames: list[bytes] = []

    @cached_property
    def blocks(self) -> list[bytes]:
        return in_blocks(self.frames)

    @cached_property
    def axes_apart(self) -> tuple[list[bytes], dict[tuple[int, str], bytes]] | None:
        """For a client that is behind, only each axis's latest value or total is worth sending."""
        others, axes = [], {}
        for line, data in zip(self.lines, self.frames, strict=True):
            if isinstance(line, TableChange):
                return None  # no value may cross it
            if isinstance(line, AxisChange | Moved):
                axes[line.player, line.axis] = data
            else:
                others.append(data)
        return in_blocks(others), axes


class Outgoing:
    def __init__(self, roster: Roster, may_skip_axes: bool) -> None:
        self._roster = roster
        self._may_skip_axes = may_skip_axes
        self._resend_ns = _NEVER  # no resend is due before this
        self._flushed_ns = 0
        # One beat for all clients, so that idle ones cost one wake-up between them.
        self._keepalive_ns = 0
        self._keepalive_again_ns = 0

    def next_deadline_ns(self) -> int | None:
        roster = self._roster
        if roster.owed:
            return 0
        if not roster.by_number:
            return None
        deadline_ns = self._keepalive_ns + limits.KEEPALIVE_NS
        if roster.unanswered:
            deadline_ns = min(deadline_ns, self._keepalive_again_ns)
        return min(deadline_ns, self._resend_ns) if roster.unacknowledged else deadline_ns

    def write(self, peer: Peer, frames: bytes) -> None:
        """Add to one client's stream. It leaves with the next flush.

        The lines before it, however many, do not count against it: it may be their goodbye.
        """
        peer.told_bytes = len(frames) + (peer.told_bytes if peer.is_backed_up else 0)
        if min(peer.told_bytes - len(frames), peer.backlog_bytes) > limits.MAX_BACKLOG_BYTES:
            self._drop(peer)
        elif peer.number in self._roster.by_number:
            peer.release_axes()
            peer.write([frames])
            self.owe(peer)

    def write_lines(self, peer: Peer, lines: Iterable[Line]) -> None:
        """For an owner that is in no audience yet."""
        if data := b"".join(map(frame, lines)):
            self.write(peer, data)

    def follow_from(self, peer: Peer, tick: int) -> None:
        """Its snapshot is as of that tick. Only lag needs to know."""

    def note_tick(self, tick: int, *, is_last: bool = False) -> None:
        """A stepped clock has run to there. Only lag needs to know."""

    def owe(self, peer: Peer) -> None:
        self._roster.owed[peer] = None
        if peer.is_backed_up:
            self._roster.backed_up[peer] = None

    def heard(self, peer: Peer, wants_ack: bool) -> None:
        roster, sender = self._roster, peer.sender
        if roster.unanswered and peer.echo >= self._keepalive_ns:
            roster.unanswered.pop(peer, None)
        if sender.in_flight:
            self._await_ack(peer)
        else:
            roster.unacknowledged.pop(peer, None)
        if peer.held_axes and peer.backlog_bytes < limits.HOLD_AXES_FROM_BYTES:
            peer.release_axes()
        has_more = peer.is_backed_up or sender.in_flight < len(sender.backlog)
        if wants_ack or (has_more and sender.in_flight < limits.WINDOW_BYTES):
            self.owe(peer)

    def publish(self, moment: Moment, lines: Sequence[Line]) -> Batch:
        """Those who follow one player come first, and so owners before most watchers."""
        roster, shares = self._roster, self._shares(lines)
        batch: Batch = []
        if not roster.unacknowledged:
            self._resend_ns = _NEVER
        for followed in sorted(shares, reverse=True):
            self._publish_to(roster.audiences[followed], moment, shares[followed], batch)
        for peer in roster.with_postscript:
            if postscript := peer.postscript:
                peer.postscript = b""
                self.write(peer, postscript)
            elif not peer.is_backed_up:  # it went at once, and took the acknowledgement along
                roster.owed.pop(peer, None)
        roster.with_postscript = []
        return batch + self._serve_owed(moment) if roster.owed else batch

    def flush(self, moment: Moment, has_unread: bool) -> Batch:
        """With `has_unread`, the answer that a resend is for may be waiting in the socket."""
        roster, now_ns = self._roster, moment.stamp
        self._flushed_ns = now_ns
        if now_ns >= self._keepalive_again_ns:
            self._keep_alive(now_ns)
        is_due = now_ns >= self._resend_ns + (limits.MAX_RESEND_NS if has_unread else 0)
        if is_due:
            self._owe_resends(now_ns)
        return self._serve_owed(moment) if roster.owed else []

    def _shares(self, lines: Sequence[Line]) -> dict[int, Share]:
        audiences = self._roster.audiences
        shares: dict[int, Share] = {}
        for line in lines:
            data = b""
            for followed in (line.player, EVERYONE) if isinstance(line, PlayerLine) else audiences:
                if followed in audiences:
                    data = data or frame(line)
                    share = shares.get(followed) or shares.setdefault(followed, Share())
                    share.lines.append(line)
                    share.frames.append(data)
        return shares

    def _publish_to(self, audience: Peers, moment: Moment, share: Share, batch: Batch) -> None:
        frames = b"".join(share.frames)
        unacknowledged, resend_ns, behind = self._roster.unacknowledged, self._resend_ns, []
        for peer in audience:
            sender, data = peer.sender, frames + peer.postscript
            if sender.backlog or peer.is_backed_up or len(data) > limits.CHUNK_BYTES:
                behind.append(peer)
                continue
            batch.append(peer.send_at_once(moment, data))
            peer.postscript, unacknowledged[peer] = b"", None
            if sender.resend_ns < resend_ns:
                resend_ns = sender.resend_ns
        self._resend_ns = resend_ns
        for peer in behind:
            if self._is_overrun(peer, moment.stamp):
                self._drop(peer)
                continue
            is_behind = self._may_skip_axes and peer.backlog_bytes >= limits.HOLD_AXES_FROM_BYTES
            if is_behind and share.axes_apart:
                peer.write(share.axes_apart[0])
                peer.held_axes.update(share.axes_apart[1])
            else:
                peer.release_axes()
                peer.write(share.blocks)
            if moment.stamp - peer.heard_ns < limits.STOP_RESENDING_NS:
                self.owe(peer)
            elif peer.is_backed_up:
                self._roster.backed_up[peer] = None

    def _is_overrun(self, peer: Peer, now_ns: int) -> bool:
        """One huge tick puts any client past the limit, so one that is reading gets a while."""
        if peer.backlog_bytes <= limits.MAX_BACKLOG_BYTES:
            peer.overrun_ns = None
            return False
        peer.overrun_ns = peer.overrun_ns or now_ns
        is_reading = peer.progress_ns > self._flushed_ns - limits.MAX_RESEND_NS
        return not is_reading or now_ns - peer.overrun_ns > limits.MAX_OVERRUN_NS

    def _drop(self, peer: Peer) -> None:
        if peer.number in self._roster.by_number:
            self._roster.remove(peer, "it fell too far behind")

    def _serve_owed(self, moment: Moment) -> Batch:
        """Every owner, and then the others in turn, as far as one flush goes."""
        roster = self._roster
        batch: Batch = []
        for peer in [peer for peer in roster.owed if peer.role is Role.OWN]:
            batch += self._serve(peer, moment)
        enough = len(batch) + MAX_FLUSHED_DATAGRAMS
        while roster.owed and len(batch) < enough:
            batch += self._serve(next(iter(roster.owed)), moment)
        return batch

    def _serve(self, peer: Peer, moment: Moment) -> Batch:
        roster, sender = self._roster, peer.sender
        del roster.owed[peer]
        is_heard = moment.stamp - peer.heard_ns < limits.STOP_RESENDING_NS
        if not is_heard:  # it may still hear, and would trust a state that has passed
            peer.release_axes()
        peer.refill()
        pieces = sender.due(moment.stamp) if is_heard else sender.unsent()
        if is_heard and sender.in_flight:
            self._await_ack(peer)
        if not peer.is_backed_up:
            roster.backed_up.pop(peer, None)
        elif is_heard and sender.in_flight < limits.WINDOW_BYTES:
            self.owe(peer)
        return peer.send(moment, pieces or [sender.oldest()])

    def _await_ack(self, peer: Peer) -> None:
        self._roster.unacknowledged[peer] = None
        self._resend_ns = min(self._resend_ns, peer.sender.resend_ns)

    def _owe_resends(self, now_ns: int) -> None:
        roster, self._resend_ns = self._roster, _NEVER
        for peer in list(roster.unacknowledged):
            if peer.sender.resend_ns > now_ns:
                self._await_ack(peer)
            elif now_ns - peer.heard_ns < limits.STOP_RESENDING_NS:
                roster.owed[peer] = None
            else:
                del roster.unacknowledged[peer]

    def _keep_alive(self, now_ns: int) -> None:
        roster, next_beat_ns = self._roster, self._keepalive_ns + limits.KEEPALIVE_NS
        if now_ns >= next_beat_ns:
            self._keepalive_ns, next_beat_ns = now_ns, now_ns + limits.KEEPALIVE_NS
            self._start_keepalive(now_ns)
        self._keepalive_again_ns = min(now_ns + limits.KEEPALIVE_RESEND_NS, next_beat_ns)
        roster.owed.update(roster.unanswered)

    def _start_keepalive(self, now_ns: int) -> None:
        roster = self._roster
        roster.unanswered.clear()
        for peer in list(roster.by_number.values()):
            peer.missed_keepalives += 1
            silent_ns = now_ns - peer.heard_ns
            if silent_ns >= limits.FORGET_NS:
                roster.remove(peer, "it fell silent")
            elif silent_ns >= limits.STOP_RESENDING_NS and peer.missed_keepalives > 2:
                roster.owed[peer] = None
            else:
                roster.unanswered[peer] = None


def in_blocks(frames: list[bytes]) -> list[bytes]:
    data = b"".join(frames)
    return [data[at : at + limits.BLOCK_BYTES] for at in range(0, len(data), limits.BLOCK_BYTES)]
