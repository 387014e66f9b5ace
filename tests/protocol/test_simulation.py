import pytest

from inputd_protocol.wire.stream import Receiver
from tests.protocol.simulation import MISHAPS, Simulation


def test_every_edge_comes_once_and_in_order_or_inside_a_gap():
    tally = Simulation(seed=2, key=bytes(32)).run(edges=1, rounds=len(MISHAPS))
    assert all(tally[f"mishaps: {mishap}"] for mishap in MISHAPS)
    assert tally["gaps: silence"] > tally["gaps: restart"] > 0


def test_audit_notices_a_silent_hole(monkeypatch):
    monkeypatch.setattr(Receiver, "_cut_messages", _without_misses(Receiver._cut_messages))
    with pytest.raises(AssertionError, match="a hole before"):
        Simulation(seed=2).run(edges=1)


def _without_misses(cut_messages):
    return lambda self: [message for message in cut_messages(self) if b"missed" not in message]
