"""A game in a process of its own, which ends with the test."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from inputd.errors import printable
from inputd.testing import warden

CommandLine = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

_GRACE_S = 5.0
_MAX_LINE_CHARS = 1000
_MAX_NAME_CHARS = 200


class LaunchedGame:
    """What `Daemon.launch` gives."""

    def __init__(
        self, command: CommandLine, env: Mapping[str, str], cwd: str | os.PathLike[str] | None
    ) -> None:
        words = _words(command)
        self._name = words if isinstance(words, str) else shlex.join(words)
        self._may_end = False
        self._final_output: str | None = None
        with ExitStack() as stack:
            self._path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "output")
            guard = stack.enter_context(
                subprocess.Popen(
                    [sys.executable, "-I", "-S", warden.__file__],
                    stdin=subprocess.PIPE,
                    bufsize=0,
                    start_new_session=True,
                )
            )
            with self._path.open("wb") as output:
                self._process = subprocess.Popen(
                    words,
                    env={"PYTHONUNBUFFERED": "1", **env},
                    cwd=cwd,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=subprocess.STDOUT,
                    start_new_session=True,
                )
            assert guard.stdin is not None
            guard.stdin.write(b"%d" % self._process.pid)
            stack.callback(guard.kill)
            self._stack = stack.pop_all()

    def __str__(self) -> str:
        return f"the game `{printable(self._name[:_MAX_NAME_CHARS])}`"

    @property
    def output(self) -> str:
        """Its standard output and error so far."""
        if self._final_output is not None:
            return self._final_output
        return self._path.read_text(encoding="utf-8", errors="replace")

    @property
    def returncode(self) -> int | None:
        """Its exit status, or None while it runs."""
        return self._process.poll()

    def stop(self) -> None:
        """End it and all that it started. That is no failure."""
        if self._final_output is not None:
            return
        self._may_end = self._may_end or self.returncode is None
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGTERM)
            self._await_exit()
        if sys.platform != "win32" or self.returncode is None:
            warden.kill_with_children(self._process.pid)
        self._process.kill()
        self._process.wait()
        self._final_output = self.output
        self._stack.close()

    def _await_exit(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_S)

    def _pop_death(self) -> str | None:
        """How it has failed, the first time that this is asked after it has."""
        if self._may_end or not (status := self.returncode):
            return None
        self._may_end = True
        names = {-each: each.name for each in signal.Signals}
        return f"was killed by {names[status]}" if status in names else f"exited with {status}"


def _words(command: CommandLine) -> str | list[str]:
    if isinstance(command, str):
        return command if sys.platform == "win32" else shlex.split(command)
    if isinstance(command, os.PathLike):
        return [str(Path(command).absolute())]
    return [os.fspath(word) for word in command]


class Launched:
    """The games that one daemon has launched."""

    def __init__(self) -> None:
        self.games: list[LaunchedGame] = []
        self._players: dict[LaunchedGame, set[int]] = {}

    def note_players(self, game: LaunchedGame, players: set[int]) -> None:
        if players:
            self._players[game] = players

    def note_owned(self, owned: set[int]) -> None:
        """A game that fails may close its client first, and must not pass for one that lives."""
        for game in [game for game, its in self._players.items() if its.isdisjoint(owned)]:
            del self._players[game]
            game._await_exit()

    def check(self, tick: int) -> None:
        __tracebackhide__ = True
        deaths = [
            f"{game} {death} by tick {tick}\n{tail(game.output, 20)}"
            for game in self.games
            if (death := game._pop_death())
        ]
        if deaths:
            raise AssertionError("\n".join(deaths))

    def stop(self) -> None:
        with ExitStack() as stack:
            for game in self.games:
                stack.callback(game.stop)


def tail(output: str, lines: int) -> str:
    """The last lines, as plain text."""
    return "\n".join(printable(line[:_MAX_LINE_CHARS]) for line in output.splitlines()[-lines:])
