"""How long a client takes to answer, and so when a datagram to it counts as lost.

Sending again early costs a duplicate, and sending late costs a press its frame. So a link that
has lately lost a datagram is resent to as soon as an answer could have come, and one that has not
is given as long as its answers usually take, within a bound.
"""

from inputd_protocol.wire import limits


class Timing:
    __slots__ = ("first_wait_ns", "least_ns", "lossy_until_ns", "round_trip_ns", "slow_ns")

    def __init__(self, round_trip_ns: int) -> None:
        self.round_trip_ns = round_trip_ns  # of the network, with the client not busy
        self.least_ns = round_trip_ns  # which even a client that answers only once a frame shows
        self.slow_ns = limits.EAGER_RESEND_NS // 2  # about one answer in thirty takes longer
        self.lossy_until_ns = 0
        self.first_wait_ns = max(limits.EAGER_RESEND_NS, round_trip_ns * 3 // 2)

    def measure(self, now_ns: int, took_ns: int, unread_ns: int, max_patience_ns: int) -> None:
        """An answer was read after so long, of which it may have lain unread for `unread_ns`."""
        trip_ns, slow_ns, surely_ns = self.round_trip_ns, self.slow_ns, took_ns - unread_ns
        # A busy client makes a sample too long, and nothing makes one too short.
        if surely_ns > trip_ns:
            trip_ns += (surely_ns - trip_ns) >> 3
        elif took_ns < trip_ns:
            trip_ns += (took_ns - trip_ns) >> 1
            self.least_ns = min(self.least_ns, took_ns)
        # Steps by a share, so that one hiccup counts for little, however long it was.
        if surely_ns > slow_ns and slow_ns < max_patience_ns:
            slow_ns += slow_ns >> 2
        elif slow_ns > trip_ns:
            slow_ns -= slow_ns >> 7
        wait_ns = trip_ns + (trip_ns >> 1)
        if slow_ns > wait_ns and now_ns >= self.lossy_until_ns:
            wait_ns = slow_ns
        if wait_ns < limits.EAGER_RESEND_NS:
            wait_ns = limits.EAGER_RESEND_NS
        self.round_trip_ns, self.slow_ns, self.first_wait_ns = trip_ns, slow_ns, wait_ns
