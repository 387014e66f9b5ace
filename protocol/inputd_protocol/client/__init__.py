"""A client's end of its connection."""

from inputd_protocol.client.end import ClientEnd

__all__ = ["ClientEnd"]
