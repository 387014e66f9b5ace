import gzip
import re
import tracemalloc
from collections import deque

import pytest

from inputd.core.config import builtin_config
from inputd.core.events import Barrier, Reconfigure, Shutdown
from inputd.core.runner import replay
from inputd.errors import InputError
from inputd.io.journal.records import HEADER, write_line
from inputd.io.sources.input_file import open_input
from inputd_protocol.lines import Edge
from tests.support.journals import SAMPLE, mashing, record_script, write_four_pads

START = HEADER + write_line(Reconfigure(0, ""))
END = write_line(Shutdown(0))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.journal"


def replayed(path, content=None):
    if content is not None:
        path.write_bytes(content)
    played = open_input(path, None)
    return list(replay(played.config, played.events))


@pytest.mark.parametrize("tick_hz", [7, 60, 1000])
def test_a_journal_replays_to_the_lines_that_were_recorded(path, tick_hz, caplog):
    config_text = builtin_config().text.replace("= 60", f"= {tick_hz}")
    lines = record_script(path, config_text, mashing(tick_hz, players=4, seconds=3))
    assert len(lines) > 100
    assert replayed(path) == lines
    assert not caplog.messages


@pytest.mark.parametrize(
    "save",
    [
        gzip.compress,
        lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"),
        lambda data: b"\xef\xbb\xbf\n" + data.replace(b"\n", b"\n \n"),
        bytes.rstrip,
    ],
)
def test_a_journal_that_was_saved_again_replays_the_same(path, save):
    assert replayed(path, save(SAMPLE.read_bytes())) == replayed(SAMPLE)


def test_a_journal_cut_anywhere_gives_a_start_of_its_edges_and_a_warning(path, caplog):
    whole, content = replayed(SAMPLE), SAMPLE.read_bytes()
    cuts = range(content.index(b"\n", len(HEADER)), content.index(b'{"type":"shutdown"'), 53)
    for cut in cuts:
        lines = replayed(path, content[:cut])
        barriers = re.findall(rb'"barrier","ns":(\d+)[^}\n]*}', content[:cut])
        last_ns = max(map(int, barriers), default=0)
        kept = [line for line in whole if line.time_ns <= last_ns]
        assert lines[: len(kept)] == kept
        assert all(line.time_ns <= last_ns + 17_000_000 for line in lines)
        edges = [line.kind for line in lines if isinstance(line, Edge)]
        assert edges.count("begin") == sum(map(edges.count, ("end", "interrupt", "cancel")))
    assert len(caplog.messages) == len(cuts)
    assert all("run.journal: the recording was cut off at" in each for each in caplog.messages)


def test_zeros_that_a_power_cut_left_at_the_end_are_a_cut(path, caplog):
    content = SAMPLE.read_bytes()[:5000]
    assert replayed(path, content + bytes(4096)) == replayed(path, content)
    assert len(caplog.messages) == 2


def test_the_players_are_known_before_anything_is_played():
    assert open_input(SAMPLE, None).players == {1, 2}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"journal":"inputd","version":99,"new":1}\n?\n', r":1: .*version 99.*Upgrade inputd"),
        (b'{"tick": 6, "edge": "begin"}\n', ":1: this is JSON, but no journal"),
        (HEADER, "no config"),
        (HEADER + END, "no config"),
        (HEADER + write_line(Reconfigure(0, "tick_hz = 0")), ":2: its config: tick_hz"),
        (START + write_line(Reconfigure(0, "tick_hz = 50")), ":3: tick_hz cannot change"),
        (START + b'{"type":"barr\n' + END, ":3: not a record"),
        (START + b'{"type":"warp","ns":0}\n', ":3: not a record.*warp"),
        (START + b'{"type":"barrier","ns":"soon"}\n', ":3: not a record"),
        (START + b'{"type":"report","ns":0,"pad":"a","values":{"south":2}}', ":3: .*<= 1"),
        (START + b'{"type":"game_lost","ns":0,"player":65}', ":3: .*<= 64"),
        (START + b'{"type":"command","ns":0,"player":1,"verb":"flga"}', 'Did you mean "flag"'),
        (START + b'{"type":"command","ns":0,"player":1,"verb":"flag"}', "takes name and on"),
        (START + b'{"type":"barrier","ns":0,"x":' + b"[" * 100_000 + b"\n" + END, ":3: not a"),
        (START + write_line(Barrier(4 * 10**18)), ":3: .*101 years"),
        (START + write_line(Barrier(10**400)), ":3: "),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_journal_is_refused_before_anything_is_played(path, content, message):
    path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        open_input(path, None)


def test_a_long_journal_needs_no_more_memory_than_a_short_one(path):
    def peak_bytes(seconds):
        write_four_pads(path, seconds)
        tracemalloc.start()
        try:
            played = open_input(path, None)
            deque(replay(played.config, played.events), maxlen=0)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    short = peak_bytes(8)  # long enough to fill every buffer
    assert peak_bytes(32) < short + 200_000


def test_records_are_limited_by_the_tick_and_not_by_the_journal(path, monkeypatch):
    monkeypatch.setattr("inputd.io.journal.reader.MAX_RECORDS_A_TICK", 3)

    def journal(*times_ns):
        return START + END + b"".join(write_line(Barrier(time_ns)) for time_ns in times_ns)

    assert replayed(path, journal(1, 2, 3, 10**9, 10**9, 5)) == []
    with pytest.raises(InputError, match=r"run.journal:7: one tick has more than the limit of 3"):
        replayed(path, journal(10**9, 1, 2, 10**9))
