"""An input server for games: gamepads in, buffered action edges out."""

__version__ = "0.1.0"
