"""A real daemon with virtual pads, for a game's tests. The pytest plugin hands these out."""

from inputd.io.sources.script.live import VirtualPad
from inputd.testing.daemon import Daemon

__all__ = ["Daemon", "VirtualPad"]
