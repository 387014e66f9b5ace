"""Why a client could not connect."""

from inputd_protocol.table import MAX_PLAYERS
from inputd_protocol.wording import printable, quote

_CAUSES = {
    "key": "wrong key. Put the daemon's in the key file or in INPUTD_KEY, whichever you use",
    "no key": "the daemon needs a key. Set INPUTD_KEY to it",
    "keyless": "a key was given, but the daemon has none. Give it the same, or unset INPUTD_KEY",
    "version": "the daemon speaks another version of the protocol. Update the older of the two",
    "full": "the daemon is full, with no room for another client or no player left to own",
    "owned": "player {player} is already owned by another game. Choose another, or only watch",
    "config": "only a game that owns a player may bring a config. To watch, give none",
    "player": f"no such player: {{player}}. Players count from 1 to {MAX_PLAYERS}",
}


class ConnectError(ConnectionError):
    """`reason` is `key`, `version`, `full`, `owned`, `player`, `config` or `unreachable`."""

    def __init__(self, message: str, reason: str = "unreachable") -> None:
        super().__init__(printable(message))
        self.reason = reason


def refused(address: str, reason: str, player: int | None, has_key: bool) -> ConnectError:
    cause = _CAUSES.get("no key" if reason == "key" and not has_key else reason)
    text = cause.format(player=player) if cause else f"refused: {quote(reason)}"
    return ConnectError(f"{address}: {text}", "key" if reason == "keyless" else reason)
