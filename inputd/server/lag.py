"""How far each player's game is from the daemon, in ticks each way.

clock     its lines                              its commands
stepped   wait in the protocol's `daemon/lag`    are stamped for a later tick
real      both are datagrams, which the network delays by as long
"""

from inputd.server.impairment import Impairment, parse_lag
from inputd_protocol.table import MAX_PLAYERS
from inputd_protocol.ticks import last_tick_due, tick_time_ns


class Lags:
    def __init__(self, impairment: Impairment, tick_hz: int, stepped: bool) -> None:
        self._tick_hz = tick_hz
        self._stepped = stepped
        self._ticks = {
            player: impairment.players.get(player, impairment).lag_ticks
            for player in range(1, MAX_PLAYERS + 1)
        }
        self._arrived_ns: dict[int, int] = {}  # by player: when its latest command comes

    def change(self, player: int, lag: str) -> int:
        """Gives it in ticks. Raises ValueError with the cause."""
        if player not in self._ticks:
            raise ValueError(f"there is no player {player}. Players run from 1 to {MAX_PLAYERS}")
        self._ticks[player] = parse_lag(lag, self._tick_hz)
        return self._ticks[player]

    def ticks(self, player: int) -> int:
        return self._ticks[player]

    def network_ns(self, player: int) -> int:
        """How much of it is the network's to add."""
        return 0 if self._stepped else tick_time_ns(self._ticks[player], self._tick_hz)

    def arrival_ns(self, player: int, stamp_ns: int) -> int:
        """For what the game has sent just now, which overtakes nothing if the lag has shrunk."""
        if not self._stepped:
            return stamp_ns
        tick = last_tick_due(stamp_ns - 1, self._tick_hz) + self._ticks[player]
        time_ns = max(tick_time_ns(tick, self._tick_hz) + 1, self._arrived_ns.get(player, 0))
        self._arrived_ns[player] = time_ns
        return time_ns
