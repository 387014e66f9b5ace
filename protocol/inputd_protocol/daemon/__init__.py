"""The daemon's end of every connection."""

from inputd_protocol.daemon.end import DaemonEnd
from inputd_protocol.daemon.events import (
    Brought,
    Called,
    ClientInfo,
    Commanded,
    Joined,
    Left,
    PlayerLost,
    Polling,
)

__all__ = [
    "Brought",
    "Called",
    "ClientInfo",
    "Commanded",
    "DaemonEnd",
    "Joined",
    "Left",
    "PlayerLost",
    "Polling",
]
