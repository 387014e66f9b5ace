"""Journals of every version that was ever released. Neither they nor their edges may change."""

import json
from typing import get_args

import pytest

from inputd.core.events import Event, Order
from inputd.core.runner import replay
from inputd.io.journal.records import HEADER, VERSION, later_header, read_line, write_line
from inputd.io.sources.input_file import open_input
from inputd_protocol.commands import Command
from inputd_protocol.json_lines import to_json
from tests.support.journals import SAMPLES

WHOLE_RUN, LATER_PART = SAMPLES / "version-2.journal", SAMPLES / "version-3.journal"


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_released_journal_replays_to_the_edges_it_always_did(version):
    played = open_input(SAMPLES / f"version-{version}.journal", None)
    lines = [json.loads(to_json(line)) for line in replay(played.config, played.events)]
    stored = (SAMPLES / f"version-{version}.expected").read_text().splitlines()
    edges = [line for line in lines if line.get("event") in (None, "motion")]
    assert len(edges) == len(stored)
    for edge, expected in zip(edges, map(json.loads, stored), strict=True):
        assert {key: edge.get(key) for key in expected} == expected  # fields may be added


def test_the_newest_samples_hold_every_kind_of_event_and_command():
    events = [each for path in (WHOLE_RUN, LATER_PART) for each in open_input(path, None).events]
    assert {type(event) for event in events} == set(get_args(Event))
    assert {type(e.command) for e in events if isinstance(e, Order)} == set(get_args(Command))


@pytest.mark.parametrize(
    ("path", "written"), [(WHOLE_RUN, HEADER), (LATER_PART, later_header(is_quiet=True))]
)
def test_the_newest_samples_are_written_again_byte_for_byte(path, written):
    header, *lines = path.read_bytes().splitlines(keepends=True)
    assert header == written
    assert [write_line(read_line(line.decode())) for line in lines] == lines
