"""The engine inside the game's own process, with no daemon and no socket."""

import os
from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from msgspec.structs import replace

from inputd.core.clocks import RealClock, SteppedClock
from inputd.core.commands import checked
from inputd.core.config import Config, parse_config
from inputd.core.config.devices import PadRule, rule_for
from inputd.core.engine import Guard, Verdict
from inputd.core.events import Fed, Order, PadEvent
from inputd.core.frames import Frames, Pace
from inputd.core.runner import Runner
from inputd.io.files import load_config
from inputd.io.sources.input_file import open_input
from inputd.io.sources.live import SourceName, open_source
from inputd.io.sources.script.live import LiveScript, TypedLine, VirtualPad, read_lines
from inputd.io.sources.script.steps import StepReader
from inputd.io.sources.shared_keyboard import KEYBOARD, SharedKeyboard
from inputd_client.clock import monotonic_ns
from inputd_protocol.commands import Capture, Command, Listen, WindowInput
from inputd_protocol.game_input import GameInput, tick_count
from inputd_protocol.legend import Legend
from inputd_protocol.lines import Edge, Line, RumbleChange
from inputd_protocol.table import Table
from inputd_protocol.ticks import MILLISECOND_NS, tick_time_ns
from inputd_protocol.wording import no_such

if TYPE_CHECKING:
    from pygame.event import Event

FilePath = str | os.PathLike[str]

_CLOCKS = ("real", "stepped")


class Local(GameInput):
    """The `poll()`, state, callbacks and commands of a client, for every player.

    Ticks run inside `poll()`, and the first one starts game time. With `sync`, the last of them
    has the input up to that moment. With `source="events"` the game keeps its pygame event loop
    and passes each event to `handle`. With `clock="stepped"`, ticks run only inside `step()`.
    """

    def __init__(
        self,
        config: FilePath | None = None,
        *,
        toml: str | None = None,
        player: int = 1,
        source: SourceName | Literal["events"] = "auto",
        play: FilePath | None = None,
        now_ns: Callable[[], int] = monotonic_ns,
        sync: bool = False,
        clock: Literal["real", "stepped"] = "real",
    ) -> None:
        if clock not in _CLOCKS:
            raise ValueError(no_such("clock", clock, _CLOCKS, listed=True))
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
        self._clock = SteppedClock(self._runner) if clock == "stepped" else RealClock(self._runner)
        self._frames: Frames | None = None
        if sync and isinstance(self._clock, RealClock):
            self._frames = Frames(self._clock, loaded.tick_hz)
        self._pace = Pace(loaded.tick_hz)
        self._now_ns = now_ns
        self._polled_ns = 0
        self._closed = self._is_polling = False
        self._plays_a_file = file is not None
        self._spares: dict[Hashable, object] = {}  # for `restore`
        self._captured: set[int] = set()  # players
        self._after_capture: list[Order] = []  # the end of one, and all since; in wall time
        self._from_window: list[Order] = []  # which the next poll stamps
        self._keyboard = SharedKeyboard(self._runner.passed_as_own)
        self._players = {1, self.player, *loaded.players}  # those that the game has spoken for
        self._addressed: set[int] = set()  # those to whom it has passed keys by their number
        self._labels: dict[str, str] = {}  # of the keyboard that they share
        self._bots = _Bots(self._runner, lambda: self._clock.stamp_ns(self._polled_ns))
        self._process_id = os.getpid()
        self._source = _GameEvents(loaded) if source == "events" else open_source(source, loaded)
        if isinstance(self._clock, SteppedClock):  # tick 0 runs unasked, as in the daemon
            self._clock.allowed_tick = 0
            self._clock.start(0)
            self._arrived.extend(self._clock.advance(0))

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
        if isinstance(self._source, _GameEvents):
            self._source.add(event)
        elif self._source is not None and self._source.fileno() is None:
            # It would take SDL's events from under the game.
            raise RuntimeError('to hand over pygame events, make it with Local(source="events")')
        super().handle(event, player=player)

    def key_labels(self, labels: Mapping[str, str], *, player: int | None = None) -> None:
        """With no player, they are every player's, since there is one keyboard."""
        for number in sorted(self._players) if player is None else [player]:
            super().key_labels(labels, player=number)
        if player is None:
            self._labels.update(labels)

    def pad(self, player: int = 1) -> VirtualPad:
        """A pad in that seat for a bot or a test to play."""
        return VirtualPad(self._bots, self._player(player))

    def step(self, ticks: int = 1) -> list[Edge]:
        """Run so many ticks of a stepped clock, and poll."""
        if not isinstance(self._clock, SteppedClock):
            raise RuntimeError('step() needs Local(clock="stepped")')
        self._clock.allowed_tick += tick_count("ticks", ticks)
        return self.poll()

    def poll(self) -> list[Edge]:
        was_polling, self._is_polling = self._is_polling, True
        try:
            return super().poll()
        finally:
            self._is_polling = was_polling

    def save(self) -> bytes:
        """All that has changed since the start, for `restore`. Equal states give equal bytes."""
        self._check_may_roll_back("save")
        from inputd import rollback

        return rollback.save(self)

    def restore(self, state: bytes) -> None:
        """Go back, or on, to what `save` gave under this config and version. No callback runs.

        Raises ValueError for any other bytes, and has then changed nothing.
        """
        self._check_may_roll_back("restore")
        from inputd import rollback

        rollback.restore(self, state)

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

    def _check_may_roll_back(self, call: str) -> None:
        if not isinstance(self._clock, SteppedClock) or self._source or self._plays_a_file:
            raise RuntimeError(
                f'{call}() needs Local(clock="stepped", source="none") with no play=, '
                "since real time, pads and files cannot be wound back. Give it input with pad(n)"
            )
        if self._is_polling:
            raise RuntimeError(f"call {call}() between steps, and not from a callback or a guard")
        if self._closed:
            raise RuntimeError(f"{call}() came after close()")

    def _legend(self, player: int) -> Legend:
        if self._has_whole_keyboard(player):
            return self._runner.legend(player)
        return self._runner.legend_beside_others(player)

    def _has_whole_keyboard(self, player: int) -> bool:
        if player in self._addressed or player == self._home():
            return True
        seated = (identity for seat, identity in self._runner.pads() if seat == player)
        return any(identity.keyboard or identity.mouse for identity in seated)

    def _give_from_window(self, player: int | None, command: WindowInput) -> None:
        """Nothing leaves this process, so it is for the engine to strip what is unbound."""
        command.check()
        if player is None:
            listeners = sorted(self._listens)
            shares = list(self._keyboard.share(command, self._home(), self._players, listeners))
        else:
            self._addressed.add(self._player(player))
            shares = [(self._meet(self._player(player)), command)]
        self._from_window += (Order(0, number, share) for number, share in shares)

    def _home(self) -> int | None:
        """Whose the keys of `[actions]` are: player 1's, unless a rule seats the keyboard."""
        rule = rule_for(KEYBOARD, self._runner.config.pads) or PadRule(seat=1)
        seats = (seat for seat, identity in self._runner.pads() if identity == KEYBOARD)
        return None if rule.ignore else rule.seat or next(seats, 1)

    def _meet(self, player: int) -> int:
        if player not in self._players:
            self._players.add(player)
            self.key_labels(self._labels, player=player)
        return player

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
        self._submit_input()
        now_ns = self._polled_ns
        if self._frames is not None:
            self._pace.note_poll(now_ns)
            self._frames.cut(now_ns, self._pace)
        lines = self._clock.advance(now_ns)
        if self._source is not None:
            self._source.want(self._runner.rebound_controls)
            self._rumble(lines)
        if self._guard_errors:
            self._arrived.extend(lines)  # for the next poll
            errors, self._guard_errors = self._guard_errors, []
            raise errors[0]
        return lines, self._clock.tick(now_ns)

    def _submit_input(self) -> None:
        if not (self._source or self._after_capture or self._from_window):
            self._polled_ns = self._now_ns()
            return
        events: list[Fed] = [*self._after_capture, *(self._source.read() if self._source else ())]
        unstamped: list[Fed] = [*self._from_window]
        self._after_capture, self._from_window = [], []
        now_ns = self._now_ns()
        if self._source is not None and self._source.fileno() is None:  # SDL's bear no time either
            events, unstamped = [], events + unstamped
        if unstamped:
            time_ns = self._stamp_ns(now_ns)
            events = [
                replace(event, time_ns=min(event.time_ns, time_ns))
                if isinstance(event, Order)
                else event
                for event in events
            ]
            events += (replace(event, time_ns=time_ns) for event in unstamped)
        for event in events:
            self._clock.submit(event)
        self._polled_ns = now_ns

    def _stamp_ns(self, now_ns: int) -> int:
        """For what came some time since the last poll: give it to a tick of this one."""
        tick_ns = tick_time_ns(self._clock.tick(now_ns), self._runner.tick_hz)
        due_ns = now_ns - (self._clock.game_time_ns(now_ns) - tick_ns)
        return due_ns if due_ns > self._polled_ns and self._frames is None else now_ns

    def _rumble(self, lines: list[Line]) -> None:
        assert self._source is not None
        for line in lines:
            if type(line) is RumbleChange:
                for pad in self._runner.pads_of(line.player):
                    self._source.rumble(pad, line.low, line.high, line.duration_ms * MILLISECOND_NS)

    def _send(self, player: int, command: Command) -> bool:
        command = checked(command)
        self._meet(player)
        if isinstance(command, Listen):  # which must not hear the key that opened the menu
            for order in self._from_window:
                self._queue(order.player, order.command)
            self._from_window.clear()
        self._queue(player, command)
        return True

    def _queue(self, player: int, command: Command) -> None:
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
        return was_captured and not command.on and self._clock.is_running

    def _is_inherited(self) -> bool:
        """A child of `fork` shares the devices' descriptors, and would steal its parent's input."""
        return self._source is not None and os.getpid() != self._process_id


class _Bots:
    """Plays the virtual pads."""

    def __init__(self, runner: Runner, stamp_ns: Callable[[], int]) -> None:
        self._runner = runner
        self._stamp_ns = stamp_ns
        self._script = LiveScript()
        self._read = lru_cache(maxsize=1024)(partial(_read_script, runner.config.table))

    def play(self, script: str) -> None:
        lines, next_ns = self._read(script), self._stamp_ns()
        now_ns = max(0, next_ns - 1)
        for event in self._script.events(lines, now_ns, now_ns):
            self._runner.add(replace(event, time_ns=max(now_ns + event.time_ns, next_ns)))


class _GameEvents:
    """The game's own pygame events, read like a source."""

    def __init__(self, config: Config) -> None:
        from inputd.io.sources.pygame.events import PygameEvents

        self._events: list[Event] = []
        self._translator = PygameEvents(config)

    def add(self, event: "Event") -> None:
        self._events.append(event)

    def fileno(self) -> None:
        return None

    def read(self) -> list[PadEvent]:
        events, self._events = self._events, []
        return self._translator.translate(events, 0)

    def want(self, controls: frozenset[str]) -> None:
        self._translator.want(controls)

    def rumble(self, pad: str, low: float, high: float, duration_ns: int) -> None:
        self._translator.rumble(pad, low, high, duration_ns)

    def close(self) -> None:
        self._translator.close()


def _read_script(table: Table, script: str) -> list[TypedLine]:
    return list(read_lines(StepReader("the virtual pad", table), script.splitlines()))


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
