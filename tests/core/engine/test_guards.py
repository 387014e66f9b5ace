import pytest

from inputd.core.engine import Verdict
from tests.support.driven import Driven, press, release


class Guard:
    def __init__(self, verdict):
        self.verdict, self.asked = verdict, []

    def __call__(self, player):
        self.asked.append(player)
        return self.verdict


def guarded(verdict, settings=""):
    guard = Guard(verdict)
    config = f'flags.on = true\nactions.act = {{ bind = "south"{settings} }}'
    return Driven(config, {"act": guard}), guard


def test_guard_is_asked_once_for_a_begin_and_its_trigger():
    pad, guard = guarded(Verdict.ACCEPT)
    assert pad.edges(1, press("south")) == ["1 act begin", "1 act trigger"]
    assert guard.asked == [1]


def test_guard_is_not_asked_while_a_flag_fails():
    pad, guard = guarded(Verdict.REJECT, ', requires = "!on"')
    pad.at(1, press("south"))
    assert pad.edges(20) == ["10 act missed requires"]
    assert guard.asked == []


def test_retry_keeps_the_stroke_and_asks_on_every_tick():
    pad, guard = guarded(Verdict.RETRY)
    pad.at(1, press("south"))
    pad.at(4)
    guard.verdict = Verdict.ACCEPT
    assert pad.edges(20) == ["5 act begin", "5 act trigger"]
    assert len(guard.asked) == 5


def test_retry_lasts_only_as_long_as_the_buffer():
    pad, _ = guarded(Verdict.RETRY)
    pad.at(1, press("south"))
    assert pad.edges(20) == ["10 act missed guard"]


def test_reject_drops_the_stroke():
    pad, _ = guarded(Verdict.REJECT)
    assert pad.edges(1, press("south")) == ["1 act missed rejected"]


@pytest.mark.parametrize(
    ("verdict", "edge"),
    [(Verdict.REJECT, "5 act cancel rejected"), (Verdict.RETRY, "14 act cancel guard")],
)
def test_guard_is_asked_again_when_a_charge_is_ready(verdict, edge):
    pad, guard = guarded(Verdict.ACCEPT, ', trigger = "release"')
    pad.at(1, press("south"))
    guard.verdict = verdict
    assert pad.edges(5, release("south")) + pad.edges(30) == [edge]


def test_guard_suspends_an_action_that_resumes():
    pad, guard = guarded(Verdict.ACCEPT, ", resume = true")
    pad.at(1, press("south"))
    guard.verdict = Verdict.RETRY
    assert pad.edges(30) == ["2 act interrupt guard"]
    assert pad.player.settled
    guard.verdict = Verdict.ACCEPT
    assert pad.edges(40) == ["31 act begin", "31 act trigger"]


def test_rejected_charge_frees_what_it_blocked_on_the_next_tick():
    guard = Guard(Verdict.ACCEPT)
    config = """
        actions.talk = { bind = "north", blocked_by = "shot" }
        actions.shot = { bind = "south", trigger = "release" }
    """
    pad = Driven(config, {"shot": guard})
    pad.at(1, press("south"))
    pad.at(2, press("north"))
    guard.verdict = Verdict.REJECT
    assert pad.edges(5, release("south")) == ["5 shot cancel rejected"]
    assert pad.edges(20) == ["6 talk begin", "6 talk trigger"]
