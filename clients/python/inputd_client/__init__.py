"""Connects a Python game to inputd."""

from typing import TYPE_CHECKING

from inputd_client.client import Client
from inputd_client.errors import ConnectError
from inputd_protocol.callbacks import Progress
from inputd_protocol.lines import (
    AxisChange,
    Edge,
    EdgeKind,
    Gap,
    Goodbye,
    Line,
    PadChange,
    Paused,
    Rebound,
    TableChange,
)

if TYPE_CHECKING:
    from inputd_client.async_client import AsyncClient

__all__ = [
    "AsyncClient",
    "AxisChange",
    "Client",
    "ConnectError",
    "Edge",
    "EdgeKind",
    "Gap",
    "Goodbye",
    "Line",
    "PadChange",
    "Paused",
    "Progress",
    "Rebound",
    "TableChange",
]


def __getattr__(name: str) -> object:
    # Most games have no use for asyncio, which takes longer to import than all the rest.
    if name == "AsyncClient":
        from inputd_client.async_client import AsyncClient

        return AsyncClient
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
