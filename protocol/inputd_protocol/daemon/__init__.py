"""The daemon's end of every connection."""

from inputd_protocol.daemon.end import DaemonEnd
from inputd_protocol.daemon.events import (
    Called,
    ClientInfo,
    Commanded,
    Joined,
    Left,
    PlayerLost,
    Polling,
)

__all__ = [
    "Called",
    "ClientInfo",
    "Commanded",
    "DaemonEnd",
    "Joined",
    "Left",
    "PlayerLost",
    "Polling",
]
