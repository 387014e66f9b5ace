"""A stepped `Local` that keeps every line."""

import inputd
from inputd_protocol.lines import Edge


class Sim(inputd.Local):
    def __init__(self, toml, **options):
        super().__init__(toml=toml, **{"source": "none", "clock": "stepped"} | options)
        self.lines = []
        self.on_line(self.lines.append)

    def words(self, ticks=1):
        """The edges of the next ticks, but for begins, each as `ACTION EDGE [REASON]`."""
        edges = (edge for edge in self.step(ticks) if edge.kind != "begin")
        return [f"{edge.action} {edge.kind} {edge.reason or ''}".strip() for edge in edges]

    def told(self, *kinds, ticks=1):
        """The lines of these kinds that the next ticks give."""
        seen = len(self.lines)
        self.step(ticks)
        return [line for line in self.lines[seen:] if isinstance(line, kinds)]

    def triggers(self, ticks=1):
        return [(e.player, e.action) for e in self.told(Edge, ticks=ticks) if e.kind == "trigger"]
