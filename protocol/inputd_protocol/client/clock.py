"""An estimate of the daemon's game time."""

from inputd_protocol.ticks import MILLISECOND_NS
from inputd_protocol.wire.datagrams import Down
from inputd_protocol.wire.limits import SILENCE_NS

_JUMP_NS = 100 * MILLISECOND_NS


class DaemonClock:
    def __init__(self) -> None:
        self.round_trip_ns = 0
        self.running = False
        self._time_ns = 0
        self._read_ns = 0

    def receive(self, now_ns: int, down: Down) -> None:
        # Delay only ever makes a reading too old, so one that is a little behind counts for
        # little. One that is far behind means that the daemon stalled and dropped time.
        behind_ns = self.arrived_ns(now_ns) - down.time_ns
        is_delayed = self.running and down.running and 0 < behind_ns < _JUMP_NS
        self._time_ns = down.time_ns + (behind_ns * 7 // 8 if is_delayed else 0)
        self._read_ns = now_ns
        self.running = down.running
        self.round_trip_ns = down.round_trip_ns

    def arrived_ns(self, now_ns: int) -> int:
        """The game time whose lines would be arriving now."""
        passed_ns = min(now_ns - self._read_ns, SILENCE_NS) if self.running else 0
        return self._time_ns + passed_ns

    def game_ns(self, now_ns: int) -> int:
        """The game time at the daemon now."""
        return self.arrived_ns(now_ns) + (self.round_trip_ns // 2 if self.running else 0)
