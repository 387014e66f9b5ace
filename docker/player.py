"""Stands in for a game: takes any seat, and exits 0 if it gets exactly that seat's edges."""

import difflib
import json
import os
import sys
from pathlib import Path

from inputd_client import Client, Edge, Goodbye, Line
from inputd_protocol.json_lines import to_json

PATIENCE_S = 60  # for the daemon's next line, and so for the other games to join


def main() -> None:
    with Client(player="any", timeout=PATIENCE_S) as pad:
        expected = expected_edges(Path(os.environ["EXPECTED"]), pad.player)
        got = without_new_fields(play(pad), expected)
    if got != expected:
        print(*difflib.unified_diff(expected, got, "expected", "got", lineterm=""), sep="\n")
        sys.exit(f"player {pad.player}: these are not the expected edges")
    print(f"player {pad.player}: all {len(got)} edges as expected")


def expected_edges(path: Path, player: int) -> list[str]:
    """The file is what `inputd replay --json` printed, for every seat."""
    data = path.read_bytes()
    text = data.decode(json.detect_encoding(data))  # PowerShell's > writes UTF-16
    lines = (json.loads(line) for line in text.splitlines() if line.strip())
    edges = [json.dumps(line) for line in lines if "edge" in line and line["player"] == player]
    if not edges:
        sys.exit(f"player {player}: {path} has no edge for this seat, so nothing would be tested")
    return edges


def without_new_fields(got: list[str], expected: list[str]) -> list[str]:
    """A file that an earlier inputd wrote lacks the fields that have been added since."""
    known = {key for line in expected for key in json.loads(line)} | {"reason", "by"}
    return [json.dumps({k: v for k, v in json.loads(line).items() if k in known}) for line in got]


def play(pad: Client) -> list[str]:
    lines: list[Line] = []
    pad.on_line(lines.append)
    while Goodbye() not in lines:
        if not pad.wait(PATIENCE_S):
            sys.exit(f"player {pad.player}: nothing came for {PATIENCE_S} s. Is a game missing?")
        pad.poll()
    # Around a long silence the library closes and reopens actions itself, though no edge is lost.
    return [to_json(line) for line in lines if isinstance(line, Edge) and not line.synthetic]


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(str(error))
