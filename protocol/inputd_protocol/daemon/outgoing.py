"""Everything that the daemon sends to its clients, and when."""

from collections.abc import Sequence

from inputd_protocol.address import Batch
from inputd_protocol.daemon.peer import Moment, Peer
from inputd_protocol.daemon.roster import EVERYONE, Peers, Roster
from inputd_protocol.lines import AxisChange, Line, PlayerLine, TableChange
from inputd_protocol.wire import limits
from inputd_protocol.wire.messages import frame

_Framed = list[tuple[Line, bytes]]


class Outgoing:
    def __init__(self, roster: Roster, may_skip_axes: bool) -> None:
        self._roster = roster
        self._may_skip_axes = may_skip_axes
        # One beat for all clients, so that idle ones cost one wake-up between them.
        self._keepalive_ns = 0
        self._keepalive_again_ns = 0

    def next_deadline_ns(self) -> int | None:
        roster = self._roster
        if not roster.by_number:
            return None
        deadlines = [peer.sender.resend_ns for peer in roster.unacknowledged]
        if roster.unanswered:
            deadlines.append(self._keepalive_again_ns)
        deadlines.append(0 if roster.owed else self._keepalive_ns + limits.KEEPALIVE_NS)
        return min(deadlines)

    def write(self, peer: Peer, frames: bytes) -> None:
        """Add to one client's stream. It leaves with the next flush."""
        if peer.is_overrun:
            self._roster.remove(peer, "it fell too far behind")
        else:
            peer.write(frames)
            self._roster.owed[peer] = None

    def heard(self, peer: Peer, wants_ack: bool) -> None:
        roster, sender = self._roster, peer.sender
        if peer.echo >= self._keepalive_ns:
            roster.unanswered.pop(peer, None)
        if sender.in_flight:
            roster.unacknowledged[peer] = None
        else:
            roster.unacknowledged.pop(peer, None)
        if wants_ack or sender.in_flight < min(len(sender.backlog), limits.WINDOW_BYTES):
            roster.owed[peer] = None

    def publish(self, moment: Moment, lines: Sequence[Line]) -> Batch:
        batch: Batch = []
        for followed, framed in self._by_audience(lines).items():
            self._publish_to(self._roster.audiences[followed], moment, framed, batch)
        return batch

    def flush(self, moment: Moment) -> Batch:
        roster, now_ns = self._roster, moment.stamp
        self._keep_alive(now_ns)
        for peer in [peer for peer in roster.unacknowledged if peer.sender.resend_ns <= now_ns]:
            if now_ns - peer.heard_ns < limits.STOP_RESENDING_NS:
                roster.owed[peer] = None
            else:
                del roster.unacknowledged[peer]
        batch: Batch = []
        for peer in roster.owed:
            batch += self._send_due(peer, moment) or _send_keepalive(peer, moment)
        roster.owed.clear()
        return batch

    def _by_audience(self, lines: Sequence[Line]) -> dict[int, _Framed]:
        audiences = self._roster.audiences
        shares: dict[int, _Framed] = {}
        for line in lines:
            data = b""
            for followed in (line.player, EVERYONE) if isinstance(line, PlayerLine) else audiences:
                if followed in audiences:
                    data = data or frame(line)
                    shares.setdefault(followed, []).append((line, data))
        return shares

    def _publish_to(self, audience: Peers, moment: Moment, framed: _Framed, batch: Batch) -> None:
        frames = b"".join([data for _, data in framed])
        behind = []
        if len(frames) <= limits.CHUNK_BYTES:
            for peer in audience:
                if peer.sender.backlog:
                    behind.append(peer)
                else:
                    batch.append(peer.send_at_once(moment, frames))
            self._roster.unacknowledged.update(audience)
        else:
            behind += audience
        for peer in behind:
            if peer.is_overrun:
                self._roster.remove(peer, "it fell too far behind")
                continue
            if self._may_skip_axes and len(peer.sender.backlog) >= limits.HOLD_AXES_FROM_BYTES:
                _write_holding_axes(peer, framed)
            else:
                peer.write(frames)
            batch += self._send_due(peer, moment)

    def _send_due(self, peer: Peer, moment: Moment) -> Batch:
        if moment.stamp - peer.heard_ns >= limits.STOP_RESENDING_NS:
            return []
        pieces = peer.sender.due(moment.stamp)
        if peer.sender.in_flight:
            self._roster.unacknowledged[peer] = None
        return peer.send(moment, pieces)

    def _keep_alive(self, now_ns: int) -> None:
        roster = self._roster
        if now_ns >= self._keepalive_ns + limits.KEEPALIVE_NS:
            self._keepalive_ns = now_ns
            self._start_keepalive(now_ns)
        elif now_ns < self._keepalive_again_ns:
            return
        self._keepalive_again_ns = now_ns + limits.KEEPALIVE_RESEND_NS
        roster.owed.update(roster.unanswered)

    def _start_keepalive(self, now_ns: int) -> None:
        roster = self._roster
        roster.unanswered.clear()
        for peer in list(roster.by_number.values()):
            peer.missed_keepalives += 1
            if now_ns - peer.heard_ns >= limits.FORGET_NS:
                roster.remove(peer, "it fell silent")
            elif now_ns - peer.heard_ns >= limits.STOP_RESENDING_NS and peer.missed_keepalives > 2:
                roster.owed[peer] = None
            else:
                roster.unanswered[peer] = None


def _send_keepalive(peer: Peer, moment: Moment) -> Batch:
    """A client that is not heard may still hear, and would trust a state that has passed."""
    if moment.stamp - peer.heard_ns >= limits.STOP_RESENDING_NS:
        peer.release_axes()
    return peer.send(moment, peer.sender.unsent() or [peer.sender.oldest()])


def _write_holding_axes(peer: Peer, framed: _Framed) -> None:
    """For a client that is behind, only the latest value of each axis is worth sending."""
    for line, data in framed:
        if isinstance(line, AxisChange):
            peer.held_axes[line.player, line.axis] = data
        elif isinstance(line, TableChange):
            peer.write(data)
        else:
            peer.sender.backlog += data
