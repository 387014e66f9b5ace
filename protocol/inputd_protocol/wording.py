"""Help with wording messages that quote what a user, or a stranger, wrote."""

from collections.abc import Iterable

_MAX_QUOTE_CHARS = 60


def printable(text: str) -> str:
    """Escape whatever would steer a terminal or start a new line of a log."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def quote(text: str) -> str:
    """Show a user's word in a message, cut to a length that leaves the message readable."""
    if len(text) > _MAX_QUOTE_CHARS:
        text = text[:_MAX_QUOTE_CHARS] + "..."
    return f'"{printable(text)}"'


def no_such(kind: str, name: str, known: Iterable[str], *, listed: bool = False) -> str:
    """Word an unknown name: `no action "doge". Did you mean "dodge"?`

    With `listed`, all the known ones are named if none is near.
    """
    import difflib

    by_lower_case = {word.lower(): word for word in known}
    word = name[:_MAX_QUOTE_CHARS].lower()
    near = [each for each in difflib.get_close_matches(word, by_lower_case) if _is_slip(word, each)]
    hint = f". Use one of: {', '.join(by_lower_case.values())}" if listed else ""
    if near:
        hint = f". Did you mean {quote(by_lower_case[near[0]])}?"
    return f"no {kind} {quote(name)}{hint}"


def _is_slip(word: str, meant: str) -> bool:
    """Whether it could be a slip of the fingers, or a name with a part left off or added."""
    from difflib import SequenceMatcher

    return (
        SequenceMatcher(None, word, meant).ratio() >= 0.75
        or sorted(word) == sorted(meant)
        or (len(word) == len(meant) and sum(map(str.__ne__, word, meant)) == 1)
        or word in meant.split("_")
        or meant in word.split("_")
        or meant.startswith(word)
        or word.startswith(meant)
    )
