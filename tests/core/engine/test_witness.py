"""What the engine tells a witness, who must make no difference to it."""

from inputd.core.config import parse_config
from inputd.core.engine import Player
from inputd.core.engine.witness import Witness
from inputd.core.runner import replay
from inputd.io.sources.script.parse import parse_script
from inputd_protocol.commands import Capture, Flag, Listen
from inputd_protocol.lines import Edge
from tests.core.engine.test_properties import Run
from tests.support.driven import press

CONFIG = parse_config(
    """
    flags = { grounded = true, meter = false }
    actions.beam = { bind = "west+north", buffer = "2t", requires = ["grounded", "meter"] }
    """,
    "test.toml",
)


class Notes(Witness):
    def __init__(self):
        self.withheld, self.gestures, self.edges, self.players = [], [], [], []

    def summon(self, scene):
        self.players.append(scene.player)
        return self

    def on_withheld(self, reading, controls, reason):
        self.withheld += [(control, reason) for control in controls]

    def on_gesture(self, gesture):
        self.gestures.append(gesture)

    def on_edge(self, edge, stroke):
        self.edges.append((edge, stroke))


def test_a_witness_changes_no_line_and_is_told_each_edge_with_a_gesture_that_it_saw(monkeypatch):
    for seed in range(25):
        alone, notes = Run.of_everything(seed).lines(), Notes()
        with monkeypatch.context() as patch:
            witnessed = lambda *given, notes=notes: Player(*given, notes.summon)  # noqa: E731
            patch.setattr("tests.core.engine.test_properties.Player", witnessed)
            assert Run.of_everything(seed).lines() == alone
        assert [edge for edge, _ in notes.edges] == [e for e in alone if isinstance(e, Edge)]
        assert all(stroke.origin in notes.gestures for _, stroke in notes.edges)


def test_a_miss_keeps_the_flag_that_stopped_it_though_that_holds_by_now():
    notes = Notes()
    player = Player(1, CONFIG, {}, notes.summon)
    player.step(1, (), [press("west", "north")])
    player.step(3, [Flag("meter", True)], ())
    ((edge, stroke),) = notes.edges
    assert (edge.reason, stroke.obstacle.unmet) == ("requires", (("meter", True),))
    assert [each.control for each in stroke.origin.presses] == ["west", "north"]


def test_a_witness_hears_of_presses_that_reach_no_binding():
    notes = Notes()
    player = Player(1, CONFIG, {}, notes.summon)
    player.step(1, [Listen("beam")], [press("south")])
    player.step(2, [Capture(True)], [press("east")])
    assert notes.withheld == [("south", "listening"), ("east", "captured")]


def test_a_replay_summons_a_witness_for_each_player():
    notes = Notes()
    list(replay(CONFIG, parse_script("0 p2 tap west\n0 tap west", "test", CONFIG), notes.summon))
    assert sorted(notes.players) == [1, 2]
