"""Connects a Python game to inputd."""

import importlib
from typing import TYPE_CHECKING

from inputd_client.errors import ConnectError
from inputd_protocol.callbacks import Progress
from inputd_protocol.legend import Tuning
from inputd_protocol.lines import (
    AxisChange,
    DeviceChange,
    Edge,
    EdgeKind,
    Gap,
    Goodbye,
    Line,
    ListenCancelled,
    Moved,
    PadChange,
    Paused,
    Rebound,
    RumbleChange,
    ScaleChange,
    TableChange,
    Warned,
)

if TYPE_CHECKING:
    from inputd_client.async_client import AsyncClient
    from inputd_client.client import Client

__all__ = [
    "AsyncClient",
    "AxisChange",
    "Client",
    "ConnectError",
    "DeviceChange",
    "Edge",
    "EdgeKind",
    "Gap",
    "Goodbye",
    "Line",
    "ListenCancelled",
    "Moved",
    "PadChange",
    "Paused",
    "Progress",
    "Rebound",
    "RumbleChange",
    "ScaleChange",
    "TableChange",
    "Tuning",
    "Warned",
]

# Imported on first use. Most games have no use for asyncio, which takes longer to import than all
# the rest, and the daemon has none for either client.
_HOMES = {"AsyncClient": "async_client", "Client": "client"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
