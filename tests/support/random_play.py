"""Seeded configs and input that use every kind of action, packed closely enough to collide."""

from collections import defaultdict

from inputd.core.config import parse_config
from inputd.core.events import (
    GameLost,
    Identity,
    Movement,
    Order,
    Plug,
    Reading,
    Report,
    Unplug,
)
from inputd_protocol import commands
from inputd_protocol.ticks import tick_time_ns
from tests.support.toml import inline

TICKS = 250
ACTIONS = ("a", "b", "c", "d", "e")
BUTTONS = ("south", "east", "west", "north")
CONTROLS = (*BUTTONS, "dpad_down", "dpad_right")
CHORDS = ("south+east", "east+west", "south+east+west")
SEQUENCES = (
    *(["right", "right"], ["down", "west"], ["south", "south"], ["down 3t", "forward"]),
    *(["down|right", "west+north"], ["down+south"], ["@a", "@b|release east"]),
    *(["south 2t", "down 2t", "north"], [["east", "@a+@b"], ["down_forward", "release @a"]]),
)
FLAGS = ("grounded", "facing_right")
CONTEXTS = ("foot", "car")
PADS = ("one", "two")
WINDOW_CONTROLS = ("key_x", "key_left_shift", "mouse_left", "wheel_up")
UNBOUND_KEYS = ("key_p", "key_w", "key_d")


def random_config(rng, gestures=True, game=False):
    """With `gestures` false there are no chords and no sequences. `game` adds docs/games.md."""
    rows = [f"contexts = {inline(CONTEXTS)}", f'chord_window = "{rng.randrange(4)}t"']
    rows += [f'flags.{f} = {{ default = true, linger = "{rng.randrange(6)}t" }}' for f in FLAGS]
    opposites = {each: rng.choice(["neutral", "last", "first", "up"]) for each in "xy"}
    buttons = dict(zip(("left", "right", "up", "down"), BUTTONS, strict=True))
    move = {"bind": ["dpad", *[buttons] * rng.randrange(2)], "opposites": opposites}
    rows += [f"axes.move = {inline(move | {'context': 'foot'})}"]
    rows += ['sequence_axis = "move"'] * rng.randrange(2)
    actions = {name: _action(rng, name, gestures) for name in ACTIONS}
    _relate(rng, actions, gestures)
    rows += _for_a_game(rng, actions, gestures) if game else []
    rows += [f"actions.{name} = {inline(keys)}" for name, keys in actions.items()]
    return parse_config("\n".join(rows), "random.toml")


def _for_a_game(rng, actions, gestures):
    """Adds keys, rumble and `unscaled` to the actions, and gives the rows for the rest."""
    for keys in actions.values():
        if "cooldown_group" not in keys and "extends" not in keys and rng.random() < 0.3:
            keys["unscaled"] = True
        if rng.random() < 0.2:
            keys["rumble"] = {"low": 1, "duration": f"{rng.randrange(20)}t"}
        if gestures and rng.random() < 0.5:
            keys["bind"].append(rng.choice([*WINDOW_CONTROLS, "key_shift", "any_button"]))
    look = {"bind": ["mouse", "gyro", *["dpad"] * rng.randrange(2)], "scale": rng.choice([0.3, 1])}
    return [
        f"axes.look = {inline(look)}",
        *['seating = "press"'] * (rng.random() < 0.3),
        *['players.2 = { a = ["north", "key_x"], move = "left_stick" }'] * rng.randrange(2),
    ]


def _relate(rng, actions, gestures):
    """Adds the keys that depend on other actions. `@` and `extends` name earlier ones: no cycle."""
    if rng.random() < 0.3:
        actions["d"] = {"extends": "c", "bind": actions["d"]["bind"], "after": []}
    for index, (name, keys) in enumerate(actions.items()):
        others = {other: its for other, its in actions.items() if other != name}
        sequences = [other for other, its in others.items() if "sequence" in its]
        if sequences and rng.random() < 0.4:
            keys["unless"] = rng.choice(sequences)
        if any("group" in its for its in others.values()) and rng.random() < 0.2:
            keys[rng.choice(["blocked_by", "interrupted_by", "after"])] = "body"
        if gestures and index >= 2 and rng.random() < 0.3:
            keys["bind"] = [rng.choice(["@a", "@a+@b", "north+@b"]), *keys["bind"][1:]]


def _action(rng, name, gestures):
    def time(most):
        return f"{rng.randrange(most)}t"

    def states():
        return rng.choice(["", "!"]) + rng.choice(FLAGS)

    def interrupter(other):
        window = {"action": other, "from": time(4), "until": f"{rng.randrange(4, 9)}t"}
        return rng.choice([other, window])

    others = [each for each in ACTIONS if each != name]
    trigger = rng.choice(["press", "press", "hold", "release", "tap", "toggle", "repeat"])
    may_resume = trigger in ("press", "hold", "release")
    always = {
        "bind": rng.sample(BUTTONS + CHORDS * gestures, rng.randint(1, 2)),
        "trigger": trigger,
        "duration": rng.choice(["held", "held", "open", time(4), time(15), time(15)]),
        **{key: time(10) for key in ("buffer", "hold", "tap", "repeat_delay", "after_window")},
        **{key: time(5) for key in ("min_charge", "repeat_interval")},
    }
    sometimes = {
        "max_charge": f"{rng.randrange(10, 14)}t",
        "cooldown": time(12),
        "handover": time(4),
        "priority": rng.randrange(3),
        "group": "body",
        "consume": True,
        "blocked_by": rng.choice(others),
        "interrupted_by": [interrupter(other) for other in rng.sample(others, 3)],
        "requires": rng.choice([states(), states(), f"{states()}|{states()}"]),
        "cooldown_group": "hands",
        "context": rng.choice(CONTEXTS),
        **({"after": rng.choice(others)} if rng.random() < 0.5 else {}),
        **({"resume": True} if may_resume and rng.random() < 0.7 else {"sets": states()}),
        **({"sequence": rng.choice(SEQUENCES), "sequence_window": time(20)} if gestures else {}),
        **({"sequence_strict": True, "fall_through": True} if gestures else {}),
    }
    return always | {key: value for key, value in sometimes.items() if rng.random() < 0.35}


def random_input(rng):
    """Readings and unplugs by tick, no two at the same time."""
    inputs, down = defaultdict(list), set()
    rate = rng.choice([0.1, 0.3, 0.5])
    for tick in range(1, TICKS):
        time_ns = tick_time_ns(tick - 1, 60)
        while rng.random() < rate:
            time_ns += 1000
            pad, control = rng.choices(PADS, (5, 1))[0], rng.choice(CONTROLS)
            if rng.random() < 0.02:
                down = {key for key in down if key[0] != pad}
                inputs[tick].append(Unplug(time_ns, pad))
                continue
            down ^= {(pad, control)}
            is_down, stale = (pad, control) in down, rng.random() < 0.02
            edges = ((control,), ()) if is_down else ((), (control,))
            inputs[tick].append(Reading(time_ns, pad, {control: float(is_down)}, *edges, stale))
    return dict(inputs)


def random_commands(rng, plain=False, game=False):
    """Commands by tick. With `plain`, none names a tick, and none listens or binds a chord."""
    by_tick = defaultdict(list)
    for _ in range(rng.randrange(40)):
        tick = rng.randrange(TICKS)
        later = {} if plain or rng.random() < 0.8 else {"at_tick": tick + rng.randrange(-2, 20)}
        make = _of_a_game if game and rng.random() < 0.35 else _command
        by_tick[tick].append(make(rng, plain, later))
    return dict(by_tick)


def _command(rng, plain, later):
    action, binding = rng.choice(ACTIONS), rng.choice(BUTTONS if plain else BUTTONS + CHORDS)
    if not plain and rng.random() < 0.3:
        binding = rng.choice(["@", "south+@"]) + rng.choice(ACTIONS)
    return rng.choice(
        [
            *(commands.Flag(flag, rng.random() < 0.5, **later) for flag in FLAGS * 3),
            *(kind(action, **later) for kind in (commands.Trigger, commands.Interrupt)),
            *(commands.Finish(each, **later) for each in rng.sample(ACTIONS, 2)),
            commands.Clear(**later),
            commands.Capture(rng.random() < 0.3, **later),
            commands.Context(rng.choice(CONTEXTS), **later),
            commands.Pause(rng.randrange(8), **later),
            commands.Rebind(action, rng.choice([None, (binding,)]), **later),
            commands.Listen(None if plain else action, **later),
            GameLost(0, 1),
        ]
    )


def _of_a_game(rng, plain, later):
    scale = commands.TimeScale(rng.choice([0, 0.3, 0.5, 1, 1, 2.5]), **later)
    rumble = commands.Rumble(rng.random(), 0.0, rng.randrange(300), **later)
    menu = [] if plain else [_of_a_menu(rng, later)] * 4
    return rng.choice([*[scale] * 3, rumble, *menu])


def _of_a_menu(rng, later):
    name = rng.choice([*ACTIONS, "move", "move.up", "move.left", "look", "look.down"])
    axis, cancel = name not in ACTIONS, tuple(rng.sample(BUTTONS, rng.randrange(3)))
    bind = rng.choice([None, (), ("dpad",), ("mouse",), ("key_x", "south"), ("left_x",)])
    saved = 'version = 1\nactions.a = ["key_x", "@b"]\naxes.move = ["dpad"]\ntune.look.scale = 2'
    return rng.choice(
        [
            *[commands.Listen(name, axis, rng.random() < 0.5, rng.random() < 0.5, cancel, **later)]
            * 3,
            commands.Rebind(name if axis else "move", bind, axis=True, **later),
            commands.Tune(
                rng.choice(["move", "look"]), rng.choice([None, 2.0]), True, None, 0.2, **later
            ),
            commands.LoadBindings(saved[: rng.randrange(len(saved) + 20)], **later),
            commands.KeyLabels({"key_x": rng.choice(["Y", ""])}),
        ]
    )


def random_events(rng):
    """All that a runner is given in a game of two, in order of time: pads, commands and keys."""
    families = ("xbox", "generic")
    events = [
        Plug(0, pad, Identity(pad, family=each)) for pad, each in zip(PADS, families, strict=True)
    ]
    for event in (each for inputs in random_input(rng).values() for each in inputs):
        is_reading = isinstance(event, Reading)
        events.append(Report(event.time_ns, event.pad, event.values) if is_reading else event)
        if rng.random() < 0.1:
            events.append(Movement(event.time_ns, event.pad, "gyro", rng.uniform(-9, 9), 1.0))
        if isinstance(event, Unplug):
            events.append(Plug(event.time_ns, event.pad, Identity(event.pad)))
    for player in (1, 2):
        by_tick = defaultdict(list, random_commands(rng, game=True))
        for _ in range(80):
            by_tick[rng.randrange(TICKS)].append(_of_a_window(rng))
        for tick, given in by_tick.items():
            time_ns = tick_time_ns(tick, 60)
            events += (
                GameLost(time_ns, player)
                if isinstance(each, GameLost)
                else Order(time_ns, player, each)
                for each in given
            )
    return sorted(events, key=lambda event: event.time_ns)


def _of_a_window(rng):
    keys = rng.sample(WINDOW_CONTROLS + UNBOUND_KEYS, rng.randint(1, 2))
    choices = [
        commands.Keys({key: float(rng.randrange(2)) for key in keys}),
        commands.Move("mouse", rng.randrange(-20, 20), rng.random()),
        commands.FocusLost(),
        commands.Seat(rng.randint(1, 3), rng.randint(1, 3)),
    ]
    return rng.choices(choices, (30, 8, 2, 1))[0]
