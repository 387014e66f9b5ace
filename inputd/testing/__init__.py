"""A real daemon with virtual pads, for a game's tests. The pytest plugin hands these out."""

from inputd.io.sources.script.live import VirtualPad
from inputd.testing.daemon import Daemon
from inputd.testing.launched import LaunchedGame
from inputd.testing.monkeys import monkey

__all__ = ["Daemon", "LaunchedGame", "VirtualPad", "monkey"]
