"""A client's part in frame sync, on one connection. This follows "Frames" in SPEC.md."""

from inputd_protocol.wire import limits
from inputd_protocol.wire.messages import Poll, Polled


class PollSync:
    def __init__(self, tick: int) -> None:
        self.answer = Polled(0, tick, leads=False, in_step=True)  # the latest
        self._number = 0
        self._next_ask_ns = 0
        self._unanswered = 0  # polls in a row

    @property
    def is_awaited(self) -> bool:
        """Whether the latest poll should wait for its tick."""
        return self.answer.in_step and self.answer.number < self._number

    @property
    def tick(self) -> int | None:
        """That of the latest poll, unless the client must go by the clock."""
        return self.answer.tick if self.answer.in_step and not self._rests else None

    @property
    def leads(self) -> bool:
        return self.answer.leads and not self._rests

    def ask(self, now_ns: int) -> Poll | None:
        """A poll begins. Gives the request to send, if it is that of a new frame."""
        if now_ns < self._next_ask_ns:
            return None
        if self._rests:
            self._unanswered = 0
        self._number += 1
        self._next_ask_ns = now_ns + limits.MIN_POLL_GAP_NS
        return Poll(self._number, now_ns)

    def finish(self, now_ns: int) -> None:
        """The poll that asked has waited as long as it may."""
        self._unanswered = self._unanswered + 1 if self.is_awaited else 0
        if self._rests:
            self._next_ask_ns = now_ns + limits.POLL_REST_NS

    @property
    def _rests(self) -> bool:
        """Waiting has done no good of late, as with a daemon that hangs."""
        return self._unanswered >= limits.MAX_UNANSWERED_POLLS
