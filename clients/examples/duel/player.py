"""One of the two people at the game: their pads, their prompts and their saved controls."""

import logging
from pathlib import Path

from inputd import Local
from inputd_client import Client, Gap, Goodbye, Line, PadChange

Pad = Local | Client

log = logging.getLogger(__name__)


class Player:
    def __init__(self, number: int, pad: Pad, saves: Path) -> None:
        self.number = number
        self.pad = pad
        self.lines: list[Line] = []  # this frame's
        self.pads = 0  # in this seat
        self.buffered = True
        self._mode = "menu", 1.0
        self._file = saves / f"player-{number}.toml"
        pad.on_line(self._follow)
        self._load_controls()

    def __str__(self) -> str:
        return f"Player {self.number}"

    @property
    def is_cut_off(self) -> bool:
        """While the daemon is away, no key or button does anything. The client keeps trying."""
        return isinstance(self.pad, Client) and not self.pad.connected

    def did(self, action: str) -> bool:
        return self.pad.just_triggered(action, player=self.number)

    def is_doing(self, action: str) -> bool:
        return self.pad.is_active(action, player=self.number)

    def prompt(self, name: str) -> str:
        return self.pad.prompt(name, player=self.number)

    def bindings(self, name: str) -> tuple[str, ...]:
        return self.pad.bindings(name, player=self.number)

    def got_pad(self) -> bool:
        return any(isinstance(line, PadChange) and line.plugged for line in self.lines)

    def trouble(self) -> str | None:
        """What has just happened that the player cannot fight on through."""
        for line in self.lines:
            if isinstance(line, Gap | Goodbye):
                return "The connection to the daemon was lost"
            if isinstance(line, PadChange) and not line.plugged:
                return f"{self}'s pad was unplugged"
        return None

    def enter(self, context: str, speed: float) -> None:
        if (context, speed) != self._mode:
            self._mode = context, speed
            self.pad.context(context, player=self.number)
            self.pad.time_scale(speed, player=self.number)

    def save_controls(self) -> None:
        """Raises OSError. A crash halfway leaves the old file whole."""
        draft = self._file.with_suffix(".new")
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(self.pad.save_bindings(player=self.number), encoding="utf-8")
        draft.replace(self._file)

    def _load_controls(self) -> None:
        try:
            text = self._file.read_text(encoding="utf-8", errors="replace")
            self.pad.load_bindings(text, player=self.number)
        except FileNotFoundError:
            pass
        except (OSError, ValueError) as error:
            log.warning("%s was not loaded: %s", self._file, error)

    def _follow(self, line: Line) -> None:
        if getattr(line, "player", self.number) != self.number:
            return  # a `Local` tells of every seat
        self.lines.append(line)
        if isinstance(line, PadChange):
            self.pads += 1 if line.plugged else -1
        elif isinstance(line, Gap | Goodbye):
            self.pads = 0  # a snapshot brings them back
