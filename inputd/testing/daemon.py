"""A daemon that a test controls: its pads, its clock, and a record of its edges."""

import os
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal, Self

from inputd.errors import no_such
from inputd.io.sources.script.live import LiveScript, VirtualPad, read_lines
from inputd.io.sources.script.steps import StepReader
from inputd.testing.process import DaemonProcess
from inputd.tools.display.words import to_text
from inputd.tools.feeder.feeder import Feeder
from inputd_client import Client, Edge, EdgeKind
from inputd_client.clock import monotonic_s
from inputd_client.defaults import find_key
from inputd_client.tool import Tool
from inputd_protocol.ticks import SECOND_NS, tick_time_ns

_PATIENCE_S = 30.0
_MAX_TICKS_A_STRIDE = 30  # far inside how far ahead input may be fed, even at 1 Hz
_MAX_EDGES_SHOWN = 200
_AHEAD_NS = 50 * SECOND_NS  # nothing sends while the test does something else


class Daemon:
    """Starts `inputd serve` on a free port, with no real pads and, by default, a stepped clock."""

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
        self._script = LiveScript()
        self._games: list[_Game] = []
        self._tick = 0
        with ExitStack() as stack:
            options = ["--source", "none", "--allow-feed", "--clock", clock]
            options += [*_config_option(config, toml, stack), *args]
            self._process = DaemonProcess(options, _key_of_the_caller())
            stack.callback(self._process.stop)
            self.address = self._process.address
            tool = stack.enter_context(Tool(self.address, timeout=_PATIENCE_S))
            self._feeder = Feeder(tool, hold=self._stepped, ahead_ns=_AHEAD_NS)
            self._watcher = stack.enter_context(
                _Game(self.address, watch=True, timeout=_PATIENCE_S)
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

    def client(self, player: int | Literal["any"] = 1) -> Client:
        """A client for a game in this process. `step` steps for it, so the game only polls."""
        game = self._stack.enter_context(_Game(self.address, player, timeout=_PATIENCE_S))
        self._games.append(game)
        return game

    def play(self, script: str) -> None:
        """Queue the lines of a script. Their times count from now."""
        reader = StepReader("the script", self._watcher.table)
        lines = list(read_lines(reader, script.splitlines()))
        origin_ns = self._now_ns() if self._stepped else self._feeder.origin_ns(0)
        self._feeder.add(self._script.events(lines, origin_ns, origin_ns), origin_ns)
        self._pump()

    def step(self, ticks: int = 1) -> list[Edge]:
        """Run so many ticks, and give their edges."""
        if not self._stepped:
            raise RuntimeError('step() needs clock="stepped"')
        self._collect()
        seen = len(self._edges)
        for start in range(0, ticks, _MAX_TICKS_A_STRIDE):
            self._tick += min(_MAX_TICKS_A_STRIDE, ticks - start)
            self._pump()
            self._run_to_tick()
        self._collect()
        return self._edges[seen:]

    def wait_for(
        self, action: str, kind: str = "trigger", *, player: int | None = None, within: int = 600
    ) -> Edge:
        """The first such edge that no earlier call gave. Lets up to `within` ticks pass for it."""
        __tracebackhide__ = True
        self._check_names(action, kind)
        last_tick = self.tick + within
        while (edge := self._claim(action, kind, player)) is None:
            if self.tick >= last_tick:
                whose = "" if player is None else f" of player {player}"
                raise AssertionError(f"no {kind} of {action}{whose} came within {within} ticks")
            self._let_time_pass()
        return edge

    def wait_for_games(self, count: int) -> None:
        """Until games, in other processes too, own so many players."""
        __tracebackhide__ = True
        _wait_until(
            lambda: sum(client["role"] == "own" for client in self.status()["clients"]) >= count,
            f"fewer than {count} games connected",
        )

    def status(self) -> dict[str, Any]:
        """What `inputd status --json` prints."""
        return self._feeder.tool.call("status", timeout=_PATIENCE_S)

    def report(self) -> str:
        """The latest edges, each miss with its reason, and the daemon's log."""
        edges = self.edges
        rows = [to_text(edge, self._watcher.table) for edge in edges[-_MAX_EDGES_SHOWN:]]
        misses = sum(edge.kind is EdgeKind.MISSED for edge in edges)
        summary = f"{len(edges)} edges by tick {self.tick}, {misses} of them missed presses"
        return "\n".join([summary, *rows, "", self._process.log.rstrip()])

    def close(self) -> None:
        self._collect()
        self._stack.close()

    def _now_ns(self) -> int:
        return tick_time_ns(self._tick, self._watcher.table.tick_hz)

    def _pump(self) -> None:
        self._feeder.pump(self._now_ns() if self._stepped else None)

    def _run_to_tick(self) -> None:
        games = [game for game in (self._watcher, *self._games) if not game.is_closed]
        for game in games:
            game.ask_for(self._tick)
        if not all(game.wait_for_step() for game in games):
            raise TimeoutError(
                f"tick {self._tick} has not run: it waits for every game that owns a player. "
                "In this process, give the game a daemon.client(); in another, it must call step()"
            )

    def _let_time_pass(self) -> None:
        if self._stepped:
            self.step()
        else:
            self._pump()
            self._watcher.wait(0.05)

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

    def wait_for_step(self) -> bool:
        return self._wait_for(self._has_stepped, _PATIENCE_S)


def _config_option(
    path: str | os.PathLike[str] | None, toml: str | None, stack: ExitStack
) -> list[str]:
    if toml is not None:
        if path is not None:
            raise ValueError("give the config as a file or as toml=, not both")
        path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "inputd.toml")
        path.write_text(toml, encoding="utf-8")
    return [] if path is None else ["--config", os.fspath(path)]


def _key_of_the_caller() -> dict[str, str]:
    """Every client falls back on the environment's key, so the daemon must have it too."""
    key = find_key(None)
    return {} if key is None else {"INPUTD_KEY": key.hex()}


def _wait_until(condition: Callable[[], bool], failure: str) -> None:
    __tracebackhide__ = True
    deadline_s = monotonic_s() + _PATIENCE_S
    while not condition():
        if monotonic_s() > deadline_s:
            raise AssertionError(f"{failure} within {_PATIENCE_S:g} s")
        time.sleep(0.01)
