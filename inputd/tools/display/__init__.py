"""Lines for people to look at: as text, as a live view, as a diff and as a timeline."""

from inputd.tools.display.watching import has_screen, print_lines, show

__all__ = ["has_screen", "print_lines", "show"]
