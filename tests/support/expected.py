"""Edges in the notation of the worked examples: `TICK ACTION EDGE`, then any `field=value`."""

from itertools import chain, repeat

from inputd_protocol.lines import Edge


def as_expected(lines, expected):
    """Word each edge with just the fields that its line in `expected` pins down."""
    edges = [line for line in lines if isinstance(line, Edge)]
    return list(map(_word, edges, chain(expected, repeat(""))))


def _word(edge, pattern):
    fields = [word.partition("=")[0] for word in pattern.split()[3:]]
    pinned = (f"{field}={getattr(edge, field)}" for field in fields)
    return " ".join([str(edge.tick), edge.action, edge.kind, *pinned])
