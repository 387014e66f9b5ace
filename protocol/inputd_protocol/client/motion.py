"""Sums a game's motion, so that a mouse of any rate costs few requests. See SPEC.md, "Motion"."""

from inputd_protocol.commands import MAX_MOTION, Move
from inputd_protocol.wire.limits import MIN_MOVE_GAP_NS


class MotionSums:
    def __init__(self) -> None:
        self.waiting: dict[str, Move] = {}  # by control
        self.due_ns = 0  # when they go, if nothing has sent them before

    def add(self, move: Move) -> Move | None:
        """Gives a sum that must go now, since it has no room for this."""
        before = self.waiting.get(move.control)
        dx, dy = (before.dx + move.dx, before.dy + move.dy) if before else (move.dx, move.dy)
        is_full = max(abs(dx), abs(dy)) > MAX_MOTION
        self.waiting[move.control] = move if is_full else Move(move.control, dx, dy)
        return before if is_full else None

    def pop_all(self) -> list[Move]:
        moves, self.waiting = list(self.waiting.values()), {}
        return moves

    def pop_due(self, now_ns: int) -> list[Move]:
        if now_ns < self.due_ns:
            return []
        self.due_ns = now_ns + MIN_MOVE_GAP_NS
        return self.pop_all()
