"""What became of each physical press, as the engine itself tells a witness.

the engine ──► chronicler.py ──► facts.py ──► telling.py: text and JSON
               nearly.py                 └──► ../timeline: the page
"""

from inputd.tools.display.explain.chronicler import explain

__all__ = ["explain"]
