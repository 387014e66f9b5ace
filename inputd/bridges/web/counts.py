"""What the bridge knows of itself, for its limits and its metrics."""

from collections import Counter


class Counts:
    def __init__(self) -> None:
        self.connections = 0
        self.sessions = 0
        self.dropped = Counter(dict.fromkeys(("malformed", "oversized", "forbidden", "rate"), 0))
        self.refused = Counter(dict.fromkeys(("origin", "key", "full"), 0))
        self.held = Counter(dict.fromkeys(("slow", "silent"), 0))
