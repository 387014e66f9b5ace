"""Each kind of fault that the fuzzer has found."""

from inputd_protocol.callbacks import MOST_TICKS_MADE_UP, Callbacks
from inputd_protocol.lines import EdgeKind
from inputd_protocol.view import View
from tests.support.lines import TABLE, press


def test_a_far_tick_makes_up_only_the_latest_updates():
    view, updates = View(TABLE), []
    callbacks = Callbacks(view)
    callbacks.on_tick["attack", EdgeKind.TRIGGER].append(lambda each: updates.append(each.tick))
    for edge in press(1):
        view.apply(edge)
        callbacks.run_for(edge, 1)
    callbacks.run_ticks_before(2**62)
    assert updates == list(range(2**62 - MOST_TICKS_MADE_UP, 2**62))
