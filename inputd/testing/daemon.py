"""A daemon that a test controls: its pads, its clock, and a record of its edges."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from msgspec.structs import replace

from inputd.core.config import Config
from inputd.errors import RunError, no_such
from inputd.io.files import load_config
from inputd.io.journal.recorder import GATHER_S
from inputd.io.sources.script.live import VirtualPad
from inputd.testing.launched import CommandLine, Launched, LaunchedGame, tail
from inputd.testing.playing import Playing
from inputd.testing.process import DaemonProcess, clean_environment
from inputd.tools.display.words import to_text
from inputd.tools.feeder.feeder import Feeder
from inputd_client import Client, Edge, EdgeKind
from inputd_client.clock import monotonic_s
from inputd_client.defaults import find_key
from inputd_client.tool import CallError, Tool
from inputd_protocol.table import Table
from inputd_protocol.ticks import SECOND_NS, tick_time_ns

T = TypeVar("T")

_PATIENCE_S = 30.0
_MAX_LAUNCH_S = 120.0
_MAX_FRAME_S = 30.0
_GLANCE_S = 0.02  # between two looks at whether a process has died
_MAX_OUTPUT_LINES = 100
_MAX_TICKS_A_STRIDE = 30  # far inside how far ahead input may be fed, even at 1 Hz
_MAX_EDGES_SHOWN = 200
_AHEAD_NS = 50 * SECOND_NS  # nothing sends while the test does something else


class Daemon:
    """Starts `inputd serve` on a free port, with no real pads and, by default, a stepped clock.

    It heeds neither the config's `[serve]` nor any `INPUTD_` variable but those of the key.
    """

    def __init__(
        self,
        config: str | os.PathLike[str] | None = None,
        *,
        toml: str | None = None,
        clock: Literal["stepped", "real"] = "stepped",
        args: Sequence[str] = (),
    ) -> None:
        self._stepped = clock == "stepped"
        self._edges: list[Edge] = []
        self._awaited: set[int] = set()  # places in `_edges`
        self._games: list[_Game] = []
        self._launched = Launched()
        self._frames: list[Callable[[], object]] = []
        self._lags: list[str] = []  # for the report, since no edge or journal shows them
        self._tick = 0
        self._is_gone = False  # closed, or found dead
        # Every client falls back on the environment's key, so the daemon must have it too.
        self._key = key.hex() if (key := find_key(None)) else None
        self._key_variable = {"INPUTD_KEY": self._key} if self._key else {}
        with ExitStack() as stack:
            path = _config_path(config, toml, stack)
            self._playing = Playing(partial(_config_with, path))
            options = ["--no-serve-table", "--source", "none", "--allow-feed", "--clock", clock]
            options += ["--impair", "none", "--exit-with", str(os.getpid())]
            options += ["--config", str(path), *args] if path else args
            self._process = DaemonProcess(options, self._key_variable)
            stack.callback(self._process.stop)
            if sys.platform == "win32":  # where stopping is killing, which would cut the journal
                stack.callback(time.sleep, 1.5 * GATHER_S)
            self.address = self._process.address
            tool = stack.enter_context(Tool(self.address, key=self._key, timeout=_PATIENCE_S))
            self._feeder = Feeder(tool, hold=self._stepped, ahead_ns=_AHEAD_NS)
            self._watcher = stack.enter_context(
                _Game(self.address, watch=True, key=self._key, timeout=_PATIENCE_S)
            )
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def tick(self) -> int:
        self._collect()
        return self._tick if self._stepped else self._watcher.tick

    @property
    def edges(self) -> list[Edge]:
        """Every edge of every player so far, misses included."""
        self._collect()
        return list(self._edges)

    def pad(self, player: int = 1) -> VirtualPad:
        return VirtualPad(self, player)

    def client(self, player: int | Literal["any"] = 1, *, lag: str | None = None) -> Client:
        """A client for a game in this process. `step` steps for it, so the game only polls."""
        game = _Game(self.address, player, key=self._key, timeout=_PATIENCE_S)
        self._games.append(self._stack.enter_context(game))
        if lag is not None:
            self.lag(game.player, lag)
        return game

    def lag(self, player: int, lag: str) -> None:
        """From now on, that player's game is so long away, such as `"6t"`, each way."""
        if not isinstance(lag, str):
            raise ValueError(f'lag is a time with its unit, such as "6t", not {lag!r}')
        try:
            self._call("lag", player=player, lag=lag)
        except CallError as error:
            raise ValueError(str(error)) from None
        self._lags.append(f"from tick {self.tick}, the game of player {player} lags by {lag}")

    def launch(
        self,
        command: CommandLine,
        *,
        players: int = 1,
        env: Mapping[str, str] | None = None,
        cwd: str | os.PathLike[str] | None = None,
    ) -> LaunchedGame:
        """Start a game with `INPUTD_ADDRESS` set, and wait until it owns so many players.

        It is ended with the daemon. If it dies before that, the test fails.
        """
        __tracebackhide__ = True
        ours = {"INPUTD_ADDRESS": self.address, **self._key_variable}
        before, joined = set(self._call("awaited")["owned"]), set[int]()
        game = LaunchedGame(command, {**clean_environment(), **ours, **(env or {})}, cwd)
        self._launched.games.append(game)

        def has_joined() -> bool:
            __tracebackhide__ = True
            has_ended = game.returncode == 0
            joined.update(set(self._call("awaited")["owned"]) - before)
            if has_ended and len(joined) < players:
                raise AssertionError(f"{game} exited before it joined\n{tail(game.output, 20)}")
            return len(joined) >= players

        self._wait_until(has_joined, lambda: f"{game} did not join", _MAX_LAUNCH_S)
        self._launched.note_players(game, joined)
        self._await_frames()
        return game

    def on_tick(self, *frames: Callable[[], object]) -> None:
        """Call these after each tick from now on: the frames of the games in this process."""
        self._frames += frames

    def play(self, script: str | os.PathLike[str], *, pads_only: bool = False) -> None:
        """Queue a script or a journal, as text or a file, or a recording. Times count from now."""
        origin_ns = self._now_ns() if self._stepped else self._feeder.origin_ns(0)
        events = self._playing.events(script, self._watcher.table, origin_ns, pads_only)
        self._feeder.add(events, origin_ns)
        self._pump()

    def step(self, ticks: int = 1) -> list[Edge]:
        """Run so many ticks, and the games' frames for them. Gives their edges."""
        __tracebackhide__ = True
        if not self._stepped:
            raise RuntimeError('step() needs clock="stepped"')
        self._check_processes()
        self._collect()
        # After each tick a frame may run, or a game die.
        stride = 1 if self._frames or self._launched.games else _MAX_TICKS_A_STRIDE
        seen = len(self._edges)
        for start in range(0, ticks, stride):
            self._tick += min(stride, ticks - start)
            self._pump()
            self._run_to_tick()
            self._await_frames()
            self._run_frames()
        self._collect()
        return self._edges[seen:]

    def until(self, predicate: Callable[[], T], *, within: int = 600) -> T:
        """Let up to `within` ticks pass, until the predicate gives something true. Gives that."""
        __tracebackhide__ = True
        return self._until(predicate, within, "what the test waits for did not happen")

    def wait_for(
        self, action: str, kind: str = "trigger", *, player: int | None = None, within: int = 600
    ) -> Edge:
        """The first such edge that no earlier call gave. Lets up to `within` ticks pass for it."""
        __tracebackhide__ = True
        self._check_names(action, kind)
        whose = "" if player is None else f" of player {player}"
        failure = f"no {kind} of {action}{whose} came"
        edge = self._until(partial(self._claim, action, kind, player), within, failure)
        assert edge is not None
        return edge

    def wait_for_games(self, count: int) -> None:
        """Until games, in other processes too, own so many players."""
        __tracebackhide__ = True
        self._wait_until(
            lambda: len(self._call("awaited")["owned"]) >= count,
            lambda: f"fewer than {count} games connected",
        )

    def status(self) -> dict[str, Any]:
        """What `inputd status --json` prints."""
        return self._call("status")

    def report(self) -> str:
        """The latest edges, each miss with its reason, the daemon's log and the games' output."""
        edges = self.edges
        rows = [to_text(edge, self._watcher.table) for edge in edges[-_MAX_EDGES_SHOWN:]]
        misses = sum(edge.kind is EdgeKind.MISSED for edge in edges)
        summary = f"{len(edges)} edges by tick {self.tick}, {misses} of them missed presses"
        rows += ["", self._process.log.rstrip()]
        for game in self._launched.games:
            rows += ["", f"{game} printed:", tail(game.output, _MAX_OUTPUT_LINES)]
        return "\n".join([summary, *self._lags, *rows])

    def close(self) -> None:
        """Stop the games and the daemon. Fails if a game has died unnoticed."""
        __tracebackhide__ = True
        self._is_gone = True
        with self._stack:
            self._collect()
            self._launched.stop()
        self._launched.check(self.tick)

    def _call(self, method: str, **params: object) -> dict[str, Any]:
        return self._feeder.tool.call(method, params, _PATIENCE_S)

    def _check_processes(self) -> None:
        __tracebackhide__ = True
        self._launched.check(self._tick if self._stepped else self._watcher.tick)
        if not self._is_gone and (status := self._process.process.poll()):
            self._is_gone = True
            raise RunError(f"inputd serve has exited with {status}\n{tail(self._process.log, 20)}")

    def _now_ns(self) -> int:
        return tick_time_ns(self._tick, self._watcher.table.tick_hz)

    def _pump(self) -> None:
        self._feeder.pump(self._now_ns() if self._stepped else None)

    def _run_to_tick(self) -> None:
        __tracebackhide__ = True
        games = [game for game in (self._watcher, *self._games) if not game.is_closed]
        for game in games:
            game.ask_for(self._tick)
        deadline_s = monotonic_s() + _PATIENCE_S
        while not all(game.wait_for_step(_GLANCE_S) for game in games):
            self._check_processes()
            if monotonic_s() > deadline_s:
                raise TimeoutError(
                    f"tick {self._tick} has not run: it waits for every game that owns a player. "
                    "In this process, give the game a daemon.client(); in another, it must call "
                    "step()"
                )

    def _await_frames(self) -> None:
        """A launched game has finished its frame once it asks for the next tick, or has left."""
        __tracebackhide__ = True
        if not self._launched.games:
            return
        ours = {game.player for game in self._games if not game.is_closed}
        busy: set[int] = set()

        def have_finished() -> bool:
            nonlocal busy
            players = self._call("awaited")
            self._launched.note_owned(set(players["owned"]))
            return not (busy := set(players["awaited"]) - ours)

        def failure() -> str:
            return f"the game of player {min(busy)} did not step on from tick {self._tick}"

        self._wait_until(have_finished, failure, _MAX_FRAME_S)

    def _run_frames(self) -> None:
        __tracebackhide__ = True
        for frame in self._frames:
            frame()

    def _until(self, predicate: Callable[[], T], within: int, failure: str) -> T:
        __tracebackhide__ = True
        last_tick = self.tick + within
        while not (result := predicate()):
            if self.tick >= last_tick:
                raise AssertionError(f"{failure} within {within} ticks")
            if self._stepped:
                self.step()
            else:
                self._check_processes()
                self._pump()
                time.sleep(1 / self._watcher.table.tick_hz)
                self._run_frames()
        return result

    def _wait_until(
        self,
        condition: Callable[[], bool],
        failure: Callable[[], str],
        limit_s: float = _PATIENCE_S,
    ) -> None:
        """In wall time. A process that dies meanwhile is the likelier cause, and is told first."""
        __tracebackhide__ = True
        start_s = monotonic_s()
        while True:
            is_met = condition()
            self._check_processes()
            if is_met:
                return
            if (waited_s := monotonic_s() - start_s) > limit_s:
                raise AssertionError(f"{failure()} within {limit_s:g} s")
            time.sleep(min(waited_s / 2, _GLANCE_S))

    def _collect(self) -> None:
        self._edges += self._watcher.poll()

    def _claim(self, action: str, kind: str, player: int | None) -> Edge | None:
        self._collect()
        for place, edge in enumerate(self._edges):
            fits = (edge.action, edge.kind) == (action, kind) and player in (None, edge.player)
            if fits and place not in self._awaited:
                self._awaited.add(place)
                return edge
        return None

    def _check_names(self, action: str, kind: str) -> None:
        if action not in self._watcher.view.actions:
            raise ValueError(no_such("action", action, self._watcher.view.actions))
        if kind not in tuple(EdgeKind):
            raise ValueError(no_such("kind of edge", kind, EdgeKind))


class _Game(Client):
    """A client whose steps the test takes, leaving its edges for the game's own `poll()`."""

    @property
    def is_closed(self) -> bool:
        return self._closed

    def step(
        self, ticks: int = 1, *, wait: bool = True, timeout: float | None = None
    ) -> list[Edge]:
        raise RuntimeError("the test steps for this client: call daemon.step(), and then poll()")

    def ask_for(self, tick: int) -> None:
        self._ask_to_step(max(0, tick - max(self._end.stepped_tick, self._asked[1])))

    def wait_for_step(self, timeout_s: float) -> bool:
        return self._wait_for(self._has_stepped, timeout_s)


def _config_path(
    path: str | os.PathLike[str] | None, toml: str | None, stack: ExitStack
) -> Path | None:
    if toml is not None:
        if path is not None:
            raise ValueError("give the config as a file or as toml=, not both")
        path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "inputd.toml")
        path.write_text(toml, encoding="utf-8")
    return None if path is None else Path(path).absolute()


def _config_with(path: Path | None, table: Table) -> Config:
    """For reading a file. A game may have brought other actions than the daemon's own."""
    return replace(load_config(path), tick_hz=table.tick_hz, table=table)
