"""The manual's table of log events is that of the source."""

import re

from tests.docs.test_tables import ROOT, column


def test_the_table_of_log_events_has_those_of_the_daemon():
    paths = (p for p in (ROOT / "inputd").rglob("*.py") if "bridges" not in p.parts)
    source = "".join(path.read_text("utf-8") for path in paths)
    named = set(re.findall(r'log_event\(\s*"(\w+)"', source))
    assert sorted(column("daemon.md", "`event`")) == sorted(named)
