import pytest

from inputd.core.config import builtin_config
from inputd.tools.display.words import to_text, why
from inputd_protocol.lines import Edge, EdgeKind, Gap, Goodbye, PadChange
from tests.support.play import play

CONFIG = builtin_config()


def test_a_run_reads_as_plain_rows():
    script = "0 tap west\n210ms tap west\n350ms tap east\n400ms tap west\n1s set left_x -1"
    assert [to_text(line, CONFIG.table) for line in play(CONFIG.text, script)] == [
        "   0.000s      0t  p1  Scripted pad plugged in",
        "   0.000s      0t  p1  attack  begin",
        "   0.000s      0t  p1  attack  trigger",
        "   0.300s     18t  p1  attack  end",
        "   0.300s     18t  p1  attack  begin      90 ms after its press",
        "   0.300s     18t  p1  attack  trigger",
        "   0.350s     21t  p1  attack  interrupt  dodge cut in",
        "   0.350s     21t  p1  dodge   begin",
        "   0.350s     21t  p1  dodge   trigger",
        "   0.550s     33t  p1  attack  missed     dodge was in the way",
        "   0.600s     36t  p1  dodge   end",
        "   1.000s     60t  p1  move    -1.00 +0.00",
    ]


def test_a_reason_from_a_later_daemon_is_shown_by_its_name():
    assert why(Edge(0, 0, 1, "a", EdgeKind.MISSED, reason="parried", by="b")) == "parried by b"


@pytest.mark.parametrize(
    "line",
    [
        PadChange(0, 0, 1, "\x1b[2J\n", True),
        Edge(0, 0, 1, "\x1b[2J\n", EdgeKind.MISSED, reason="blocked", by="\x1b[2J\n"),
        Gap("\x1b[2J\n"),
        Goodbye(),
    ],
)
def test_no_name_can_steer_the_terminal(line):
    assert to_text(line, CONFIG.table).isprintable()
