"""What a pad's unfiltered reports tell about it, and the settings that suit it. No I/O."""

from inputd.tools.measure.advice import advise
from inputd.tools.measure.pads import Meter

__all__ = ["Meter", "advise"]
