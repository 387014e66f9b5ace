"""From what a pad reports to what the player meant: centre, bounce, deadzone, thresholds."""

from inputd.core.filters.pad import PadFilter

__all__ = ["PadFilter"]
