"""The engine inside the game's own process, with no daemon and no socket."""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from msgspec.structs import replace

from inputd.core.clocks import RealClock
from inputd.core.commands import checked
from inputd.core.config import Config, parse_config
from inputd.core.engine import Guard, Verdict
from inputd.core.events import Fed, Order, PadEvent
from inputd.core.frames import Frames, Pace
from inputd.core.runner import Runner
from inputd.io.files import load_config
from inputd.io.sources.input_file import open_input
from inputd.io.sources.live import SourceName, open_source
from inputd_protocol.commands import Capture, Command
from inputd_protocol.game_input import GameInput
from inputd_protocol.lines import Line
from inputd_protocol.ticks import tick_time_ns

if TYPE_CHECKING:
    from pygame.event import Event

FilePath = str | os.PathLike[str]


class Local(GameInput):
    """The `poll()`, state, callbacks and commands of a client, for every player.

    Ticks run inside `poll()`, and the first one starts game time. With `sync`, the last of them
    has the input up to that moment. With `source="events"` the game keeps its pygame event loop
    and passes each event to `handle`.
    """

    def __init__(
        self,
        config: FilePath | None = None,
        *,
        toml: str | None = None,
        player: int = 1,
        source: SourceName | Literal["events"] = "auto",
        play: FilePath | None = None,
        now_ns: Callable[[], int] = time.monotonic_ns,
        sync: bool = False,
    ) -> None:
        named = _load(config, toml)
        file = None if play is None else open_input(Path(play), named)
        loaded = file.config if file else named or load_config(None)
        super().__init__(loaded.table)
        self.player = self._player(player)
        self._guards: dict[str, Guard] = {}
        self._guard_errors: list[Exception] = []
        playback = file.beside_live_pads(may_shut_down=False) if file else ()
        played_seats = file.players if file else ()
        self._runner = Runner(loaded, playback, played_seats=played_seats, guards=self._guards)
        self._clock = RealClock(self._runner)
        self._frames = Frames(self._clock, loaded.tick_hz) if sync else None
        self._pace = Pace(loaded.tick_hz)
        self._now_ns = now_ns
        self._polled_ns = 0
        self._closed = False
        self._captured: set[int] = set()  # players
        self._after_capture: list[Order] = []  # the end of one, and all since; in wall time
        self._process_id = os.getpid()
        self._source = _GameEvents(loaded) if source == "events" else open_source(source, loaded)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def synced(self) -> bool:
        """Whether this game's frames lead the ticks."""
        return self._frames is not None

    def handle(self, event: "Event", *, player: int | None = None) -> None:
        """Take a pygame event of any type. The next `poll()` acts on it."""
        if not isinstance(self._source, _GameEvents):
            raise RuntimeError('to hand over pygame events, make it with Local(source="events")')
        self._source.events.append(event)

    def guard(self, action: str, guard: Guard | None) -> None:
        """Ask `guard(player)` wherever the action's `requires` are asked. None removes it."""
        self._guards.pop(self._action(action), None)
        if guard is not None:
            self._guards[action] = partial(self._ask, action, guard)

    def close(self) -> None:
        """Let go of the pads. One more `poll()` closes whatever is open."""
        if self._source is not None and not (self._closed or self._is_inherited()):
            self._source.close()
        self._closed = True

    def _ask(self, action: str, guard: Guard, player: int) -> Verdict:
        """An error must not tear a tick in two, so it waits until the ticks are over."""
        try:
            return _as_verdict(action, guard(player))
        except Exception as error:
            self._guard_errors.append(error)
            return Verdict.RETRY

    def _receive(self) -> tuple[list[Line], int]:
        if self._closed:
            return self._runner.close(self._clock.tick(self._polled_ns) + 1), self.tick
        if self._is_inherited():
            raise RuntimeError(
                "this Local reads the pads of the process that made it. "
                "Make another in the child, after the fork"
            )
        if not self._clock.started:
            self._polled_ns = self._now_ns() - 1
            self._clock.start(self._polled_ns + 1)
        events = [*self._after_capture, *(self._source.read() if self._source else ())]
        self._after_capture = []
        now_ns = self._now_ns()
        for event in self._stamped(events, now_ns):
            self._clock.submit(event)
        self._polled_ns = now_ns
        if self._frames is not None:
            self._pace.note_poll(now_ns)
            self._frames.cut(now_ns, self._pace)
        lines = self._clock.advance(now_ns)
        if self._source is not None:
            self._source.want(self._runner.rebound_controls)
        if self._guard_errors:
            self._arrived.extend(lines)  # for the next poll
            errors, self._guard_errors = self._guard_errors, []
            raise errors[0]
        return lines, self._clock.tick(now_ns)

    def _stamped(self, events: list[Fed], now_ns: int) -> list[Fed]:
        """SDL's events came some time since the last poll: give them to a tick of this one."""
        if not events or self._source is None or self._source.fileno() is not None:
            return events
        tick_ns = tick_time_ns(self._clock.tick(now_ns), self._runner.tick_hz)
        due_ns = now_ns - (self._clock.game_time_ns(now_ns) - tick_ns)
        time_ns = due_ns if due_ns > self._polled_ns and self._frames is None else now_ns
        return [replace(event, time_ns=time_ns) for event in events]

    def _send(self, player: int, command: Command) -> None:
        command = checked(command)
        if self._ends_capture(player, command) or self._after_capture:
            # A capture lasts until now, not until the last poll: a loading screen lies between.
            self._after_capture.append(Order(self._now_ns(), player, command))
        else:  # as of the last poll, so that no tick runs between what the game saw and its answer
            self._runner.add(Order(self._clock.stamp_ns(self._polled_ns), player, command))

    def _ends_capture(self, player: int, command: Command) -> bool:
        if not isinstance(command, Capture):
            return False
        was_captured = player in self._captured
        (self._captured.add if command.on else self._captured.discard)(player)
        return was_captured and not command.on and self._clock.started

    def _is_inherited(self) -> bool:
        """A child of `fork` shares the devices' descriptors, and would steal its parent's input."""
        return self._source is not None and os.getpid() != self._process_id


class _GameEvents:
    """The game's own pygame events, read like a source."""

    def __init__(self, config: Config) -> None:
        from inputd.io.sources.pygame.events import PygameEvents

        self.events: list[Event] = []
        self._translator = PygameEvents(config)

    def fileno(self) -> None:
        return None

    def read(self) -> list[PadEvent]:
        events, self.events = self.events, []
        return self._translator.translate(events, 0)

    def want(self, controls: frozenset[str]) -> None:
        self._translator.want(controls)

    def close(self) -> None:
        self._translator.close()


def _as_verdict(action: str, answer: object) -> Verdict:
    try:
        return Verdict(answer)
    except ValueError:
        raise ValueError(
            f"the guard of {action} returned {answer!r}. "
            "Return inputd.Verdict.ACCEPT, RETRY or REJECT"
        ) from None


def _load(path: FilePath | None, toml: str | None) -> Config | None:
    if toml is None:
        return None if path is None else load_config(Path(path))
    if path is not None:
        raise ValueError("give the config as a file or as toml=, not both")
    return parse_config(toml, "toml")
