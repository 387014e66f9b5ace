"""One player's tick, and the commands of their game."""

from collections.abc import Iterator, Mapping, Sequence

from inputd.core.config.model import FACING_FLAG, Config
from inputd.core.config.saved import Choices
from inputd.core.engine.actions import Actions
from inputd.core.engine.axes import Axes
from inputd.core.engine.bindings import Bindings
from inputd.core.engine.clock import PlayerClock, earlier
from inputd.core.engine.deferred import DeferredCommands
from inputd.core.engine.devices import Devices
from inputd.core.engine.flags import Flags
from inputd.core.engine.guards import Guard, Guards
from inputd.core.engine.keymap import Keymap, shared_keymap
from inputd.core.engine.output import Output
from inputd.core.engine.prompts import legend_of
from inputd.core.engine.scheme import Scheme
from inputd.core.engine.witness import Scene, Summon
from inputd.core.events import (
    WINDOW_PAD,
    Blur,
    EngineInput,
    GameLost,
    Identity,
    Movement,
    Reading,
    Resume,
)
from inputd.core.times import MAX_TIME_HOURS
from inputd_protocol.commands import (
    Capture,
    Clear,
    Command,
    Context,
    Finish,
    Flag,
    Interrupt,
    KeyLabels,
    Listen,
    LoadBindings,
    Pause,
    Rebind,
    Rumble,
    TimeScale,
    Trigger,
    Tune,
)
from inputd_protocol.legend import Legend
from inputd_protocol.lines import Line, Paused, ScaleChange
from inputd_protocol.table import TICK_PARTS

_OF_THE_SCHEME = (Listen, Rebind, LoadBindings, GameLost)  # those with a say in what is heard


class Player:
    """Step it on ticks with commands or input, and on `next_tick`. Other steps change nothing."""

    def __init__(
        self, number: int, config: Config, guards: Mapping[str, Guard], summon: Summon | None = None
    ) -> None:
        self.number = number
        self.next_tick: int | None = None
        self._max_ticks = MAX_TIME_HOURS * 3600 * config.tick_hz
        self._captured = False
        self._dropping_input = False  # while captured, and on the tick on which that ends

        clock = self._clock = PlayerClock()
        output = self._output = Output(number, config.tick_hz, clock)
        flags = self._flags = Flags(config.flags, clock)
        axes = self._axes = Axes(output, config.tick_hz)
        keymap = shared_keymap(config, number, Choices())
        self._devices = Devices(output)
        self._deferred = DeferredCommands(self._max_ticks)
        self._actions = Actions(config, flags, Guards(guards, number, clock), axes, clock, output)
        witness = summon(Scene(number, clock, flags, self._actions)) if summon else None
        self._witness = output.witness = witness
        self._bindings = Bindings(
            keymap.index(config.first_context), self._actions, flags, clock, witness
        )
        self._scheme = Scheme(number, keymap, self._actions, self._bindings, axes, output)

    def step(
        self, tick: int, commands: Sequence[Command | GameLost], inputs: Sequence[EngineInput]
    ) -> list[Line]:
        self._begin_tick(tick, inputs)
        self._apply_commands(commands)
        self._apply_input(inputs)
        if not self._clock.scaled.rate:
            self._actions.hold_still()
        if self._actions.engaged and not self._clock.paused:
            self._actions.stop_finished()
            self._actions.start_ready()
        self.next_tick = self._find_next_tick(self._actions.timer_at())
        if self._axes.is_moving:
            self.next_tick = tick + 1
        if self._witness is not None:
            self._witness.on_step()
        return self._output.drain()

    def reconfigure(self, tick: int, config: Config) -> list[Line]:
        """Go by a new config from this tick, whose step must follow. Its lines go by the old."""
        self._clock.advance(tick)
        self._bindings.flush()
        self._actions.configure(config)
        self._flags.configure(config.flags)
        self._scheme.configure(config)
        return self._output.drain()

    def plug(self, tick: int, pad: str, identity: Identity) -> list[Line]:
        self._clock.advance(tick)
        self._devices.plug(pad, identity)
        return self._output.drain()

    def unplug(self, pad: str) -> None:
        """What it holds is void when a step is given its `Unplug`."""
        self._devices.unplug(pad)

    def shutdown(self, tick: int) -> list[Line]:
        self._clock.advance(tick)
        self._bindings.flush()
        for action in self._actions.with_strokes():
            action.close("shutdown")
        self._output.stop_rumble()
        self.next_tick = None
        return self._output.drain()

    @property
    def keymap(self) -> Keymap:
        return self._scheme.keymap

    def rehearse(
        self, number: int, tick: int, configs: Sequence[Config], new: Sequence[Command | GameLost]
    ) -> "Player":
        """One to ask `would_hear`, which listens as this one will once the commands have run.

        This one does not change. It may be a stand-in, so `number` says whom it stands for.
        """
        due = [command for at_tick, command in self._deferred.waiting if at_tick <= tick]
        commands = [each for each in (*due, *new) if isinstance(each, _OF_THE_SCHEME)]
        may_listen = self._scheme.listening or any(isinstance(each, Listen) for each in commands)
        if not (may_listen and (commands or configs)):
            return self
        double = Player(number, self.keymap.config, {})
        double._scheme.imitate(self._scheme)
        for config in configs:
            double.reconfigure(tick, config)
        double.step(tick, commands, ())
        return double

    def would_hear(self, keys: Sequence[str], bound: frozenset[str]) -> str | None:
        return self._scheme.would_hear(keys, bound)

    @property
    def flags_on(self) -> list[int]:
        return self._flags.places_on()

    @property
    def legend(self) -> Legend:
        keymap = self._scheme.keymap
        return legend_of(keymap, self._devices.family(keymap.passed), self._devices.labels)

    @property
    def legend_beside_others(self) -> Legend:
        keymap, devices = self._scheme.keymap, self._devices
        return legend_of(keymap, devices.family(keymap.passed_as_own), devices.labels, shared=True)

    def legend_on(self, family: str | None) -> Legend:
        """As it would be on a device of this family. None is that in use."""
        return legend_of(self.keymap, family, self._devices.labels) if family else self.legend

    @property
    def settled(self) -> bool:
        """Whether no timer is left, apart from those that could go on for ever."""
        if self.next_tick is None:
            return True
        return self._find_next_tick(None) is None and self._actions.is_settled()

    def _begin_tick(self, tick: int, inputs: Sequence[EngineInput]) -> None:
        self._clock.advance(tick)
        if self._scheme.untold:
            self._scheme.tell_returned()  # here, so that it follows the reload's table
        if self._dropping_input and not self._captured:
            self._drop_input(False)
        # Ahead of the commands, since a trigger by the game carries this tick's axes too.
        if inputs:
            self._axes.apply(inputs)

    def _apply_commands(self, commands: Sequence[Command | GameLost]) -> None:
        if commands or self._deferred.waiting:
            for command in self._deferred.due(self._clock.tick, commands):
                self._apply(command)

    def _apply_input(self, inputs: Sequence[EngineInput]) -> None:
        movements = []
        if self._scheme.listening is not None:  # `Privacy` counts on a key being heard first
            inputs = sorted(inputs, key=lambda event: event.pad != WINDOW_PAD)
        for event in inputs:
            if isinstance(event, Reading):
                self._apply_reading(event)
            elif isinstance(event, Movement):
                movements.append(event)
            else:
                self._bindings.unplug(
                    event.pad, event.reason if isinstance(event, Blur) else "unplugged"
                )
        if movements:
            self._devices.note_motion(movements, self._scheme.keymap)
        if inputs:
            self._bindings.catch_up()
        if not self._clock.paused:
            self._bindings.close_windows()
            if self._actions.engaged:
                self._actions.repeat_held()
        self._axes.report(movements)

    def _apply_reading(self, event: Reading) -> None:
        if event.pressed and event.pad != self._devices.last_used:
            self._devices.note_use(event.pad)
        reading = event if self._scheme.listening is None else self._scheme.overhear(event)
        if self._witness is not None and reading is not event:
            heard = [each for each in event.pressed if each not in reading.pressed]
            self._witness.on_withheld(event, heard, "listening")
        if not self._dropping_input:
            self._bindings.add(reading)
        elif self._witness is not None:
            self._witness.on_withheld(reading, reading.pressed, "captured")

    def _find_next_tick(self, timer_at: int | None) -> int | None:
        if self._dropping_input and not self._captured:
            return self._clock.tick + 1
        if (waits_until := self._bindings.timer_at()) is not None:
            timer_at = earlier(timer_at, waits_until)
        tick = self._clock.next_tick(timer_at)
        return earlier(tick, self._deferred.waiting[0][0]) if self._deferred.waiting else tick

    # From one part of a journal to the next. `tick` is over, and no timer is due up to it.

    def is_quiet(self, tick: int) -> bool:
        """Whether `commands` and `remember` give all that a later tick could go by."""
        if self.next_tick is not None:
            return False
        self._clock.advance(tick)
        return (
            self._bindings.is_quiet()
            and self._axes.is_quiet()
            and not self._actions.with_strokes()
            and not (self._flags.is_lingering() or self._output.is_rumbling())
        )

    def commands(self) -> Iterator[Command]:
        """Those that tell a new player what its game has told this one."""
        yield from self._flags.commands()
        yield from self._scheme.commands()
        if self._captured:
            yield Capture(True)
        if self._clock.scaled.rate != TICK_PARTS:
            yield TimeScale(self._clock.scaled.rate / TICK_PARTS)
        if self._devices.labels:
            yield KeyLabels(dict(sorted(self._devices.labels)))
        yield from (command for _, command in self._deferred.waiting)

    def remember(self, tick: int, memory: Resume) -> Resume:
        self._clock.advance(tick)
        for part in (self._actions, self._flags, self._axes, self._devices):
            memory = part.remember(memory)
        return memory

    def resume(self, tick: int, memory: Resume) -> list[Line]:
        """After the step that took the plugs and `commands`."""
        self._clock.advance(tick)
        for part in (self._actions, self._flags, self._axes, self._devices):
            part.resume(memory)
        return self._output.drain()

    # Commands

    def _apply(self, command: Command | GameLost) -> None:
        match command:
            case Flag(name, on):
                self._set_flag(name, on)
            case Trigger() | Finish() | Interrupt():
                self._steer(command)
            case Clear():
                self._clear()
            case Capture(on):
                self._capture(on)
            case Context(name):
                self._scheme.switch(name)
            case Pause(ticks):
                self._pause(ticks)
            case TimeScale(scale):
                self._scale_time(scale)
            case GameLost():
                self._forget_game()
            case _:
                self._apply_to_devices(command)

    def _apply_to_devices(self, command: Command) -> None:
        match command:
            case Rebind():
                self._scheme.rebind(command)
            case Listen():
                self._scheme.listen(command)
            case Tune():
                self._scheme.tune(command)
            case LoadBindings():
                self._scheme.load(command)
            case KeyLabels():
                self._devices.label(command)
            case Rumble():
                self._output.rumble(command)

    def _set_flag(self, name: str, on: bool) -> None:
        self._flags.set(name, on)
        if name == FACING_FLAG:
            self._bindings.note_charges()

    def _steer(self, command: Trigger | Finish | Interrupt) -> None:
        action = self._actions.by_name.get(command.action)
        activation = action.activation if action else None
        if action is None or activation is None or command.id not in (None, activation.id):
            return
        match command:
            case Trigger() if activation.triggered_at is None:
                self._actions.trigger(action, activation)
            case Finish() if activation.triggered_at is not None:
                action.end("game")
            case Interrupt():
                action.suspend("game")

    def _clear(self) -> None:
        self._bindings.flush()
        for action in self._actions.engaged:
            action.miss_all("cleared")

    def _capture(self, on: bool) -> None:
        self._captured = on
        if on:
            self._bindings.flush()
            self._actions.void("captured")
            self._bindings.forget()
            self._drop_input(True)

    def _drop_input(self, dropping: bool) -> None:
        self._dropping_input = dropping
        self._axes.mute(dropping)

    def _pause(self, ticks: int) -> None:
        if 0 < ticks <= self._max_ticks or (ticks == 0 and self._clock.paused):
            self._clock.pause(ticks)
            self._output.notice(Paused, ticks)

    def _scale_time(self, scale: float) -> None:
        timer = self._clock.scaled
        rate = max(1, int(scale * TICK_PARTS + 0.5)) if scale else 0
        if rate == timer.rate:
            return
        if not timer.rate:
            self._bindings.flush()  # a press that a chord held back was made in the pause
        timer.set_rate(rate)
        self._output.notice(ScaleChange, rate / TICK_PARTS)
        self._flags.retime()
        self._actions.retime()

    def _forget_game(self) -> None:
        for action in self._actions.with_strokes():
            is_active = action.activation and action.activation.triggered_at is not None
            if is_active and action.spec.duration == "open":
                action.abort("abandoned")
        self._deferred.waiting.clear()
        self._flags.reset()
        self._bindings.note_charges()
        self._capture(False)
        self._pause(0)
        self._scale_time(1)
        self._output.stop_rumble()
        self._devices.labels = frozenset()
        self._scheme.reset()
