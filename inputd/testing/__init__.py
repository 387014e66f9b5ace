"""A real daemon with virtual pads, for a game's tests. The pytest plugin hands these out."""

from inputd.testing.daemon import Daemon, VirtualPad

__all__ = ["Daemon", "VirtualPad"]
