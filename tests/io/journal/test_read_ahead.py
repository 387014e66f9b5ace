import threading

from inputd.core.events import Barrier, Reconfigure
from inputd.errors import InputError
from inputd.io.journal.read_ahead import read_ahead


def test_a_config_is_handed_over_parsed_before_the_next_is_read():
    may_go_on = threading.Event()

    def events():
        yield Reconfigure(1, "tick_hz = 7")
        may_go_on.wait(120)
        yield Barrier(2)

    ahead = read_ahead(events(), "run.journal")
    assert next(ahead).config.tick_hz == 7
    may_go_on.set()


def test_a_journal_that_is_spoiled_while_it_plays_ends_after_its_last_good_event(caplog):
    def events():
        yield from map(Barrier, range(300))
        raise InputError("run.journal:302", "not a record")

    assert list(read_ahead(events(), "run.journal")) == list(map(Barrier, range(300)))
    assert "run.journal:302: not a record (playing ends here)" in caplog.text
