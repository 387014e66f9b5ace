"""Seeded files as users stored them with version 1 of each format.

What is written here stays as it is. It imports nothing of inputd, and a later version of a format
is written beside it.
"""

import json
import math

from tests.support.toml import inline

ACTIONS = ("a", "b", "c", "d", "e", "f")
BUTTONS = ("south", "east", "west", "north", "left_shoulder")
DIRECTIONS = ("dpad_down", "dpad_right", "dpad_left", "dpad_up")
KEYS = ("key_a", "key_d", "key_w", "key_s", "key_space")
ANALOG = ("left_x", "left_y", "right_x", "right_y", "right_trigger", "axis_2")
BINDINGS = (*BUTTONS * 2, "rt", "key_space", "left_stick_up", "axis_2_negative")
CHORDS = ("south+east", "lb+west", "south+east+west")
SEQUENCES = (
    ["right", "right"],
    ["down", "west"],
    ["south", "south"],
    ["back 5t", "forward"],
    ["down", "down_forward", "forward", "north"],
)
FLAGS = ("grounded", "facing_right")
CONTEXTS = ("foot", "car")
VERBS = (
    *("flag", "flag", "flag", "flag", "trigger", "finish", "interrupt", "clear", "capture"),
    *("context", "pause", "rebind", "listen"),
)
LENGTH_MS = 4000


def config(rng, tick_hz=None):
    top = {
        "tick_hz": tick_hz or rng.choice([30, 60, 60, 60, 144, 1000]),
        "contexts": CONTEXTS,
        "chord_window": _time(rng, 4),
        "flags": {"grounded": {"default": True, "linger": _time(rng, 20)}, "facing_right": True},
        "sticks": _sticks(rng) | {"right": _sticks(rng)},
        "pads": {"worn": {"name": "*worn*", "sticks": {"left": _sticks(rng)}}},
        "axes": _axes(rng),
        **_some(rng, {"sequence_axis": "move"}),
    }
    top |= {f"actions.{name}": _action(rng, name) for name in ACTIONS}
    return "\n".join(f"{key} = {inline(value)}" for key, value in top.items())


def _time(rng, ticks):
    return rng.choice([f"{rng.randrange(ticks)}t", f"{rng.randrange(ticks * 17)}ms"])


def _some(rng, keys, share=0.35):
    return {key: value for key, value in keys.items() if rng.random() < share}


def _sticks(rng):
    keys = {
        "bounce": rng.choice(["auto", "jump", "off"]),
        "deadzone": rng.choice([0, 0.1, 0.3]),
        "outer": rng.choice([0.8, 1]),
        "curve": rng.choice([0.5, 2]),
        "center": [0.1, -0.05],
        "invert_x": True,
        "invert_y": True,
    }
    return _some(rng, keys, 0.2)


def _axes(rng):
    keys = dict(zip(("left", "right", "up", "down"), KEYS, strict=False))
    move = {"bind": ["left_stick", "dpad", *[keys] * rng.randrange(2)]}
    return {
        "move": move | _some(rng, {"opposites": "last", "context": "foot"}),
        "look": "right_stick",
        "throttle": ["axis_2", {"negative": "lb", "positive": "right_trigger"}],
    }


def _action(rng, name):
    others = [each for each in ACTIONS if each != name]
    trigger = rng.choice(["press", "press", "hold", "release", "tap", "toggle", "repeat"])
    state = rng.choice(["", "!"]) + rng.choice(FLAGS)
    window = {"action": others[0], "from": f"{rng.randrange(4)}t", "until": "9t"}
    may_resume = trigger in ("press", "hold", "release") and rng.random() < 0.7
    optional = {
        "duration": rng.choice(["held", "open", _time(rng, 4), _time(rng, 15), _time(rng, 15)]),
        **{key: _time(rng, 10) for key in ("buffer", "hold", "tap", "repeat_delay", "cooldown")},
        **{key: _time(rng, 5) for key in ("repeat_interval", "handover", "after_window")},
        "min_charge": f"{rng.randrange(5)}t",
        "max_charge": f"{rng.randrange(400, 700)}ms",
        "priority": rng.randrange(3),
        "group": "body",
        "consume": True,
        "blocked_by": rng.choice(others),
        "interrupted_by": [window, *rng.sample(others[1:], 2)],
        "requires": state,
        "context": rng.choice(CONTEXTS),
        "sequence": rng.choice(SEQUENCES),
        "sequence_window": _time(rng, 30),
        **({"after": rng.choice(others)} if rng.random() < 0.4 else {}),
        **({"resume": True} if may_resume else {"sets": state}),
    }
    bind = sorted({rng.choice(BUTTONS), *rng.sample(BINDINGS + CHORDS, rng.randrange(3))})
    return {"bind": bind, "trigger": trigger} | _some(rng, optional)


def _moments_ms(rng):
    ms, pace = 0, rng.choice([15, 40, 90])
    while (ms := ms + rng.expovariate(1 / pace)) < LENGTH_MS:
        yield ms


def _strength(rng, control):
    lowest = 0 if "trigger" in control else -1
    return rng.choice([0, 0, 1, lowest, round(rng.uniform(lowest, 1), 3)])


def _command(rng):
    """A verb, and its fields as a journal names them."""
    action = rng.choice(ACTIONS)
    return rng.choice(
        [
            *(("flag", {"name": flag, "on": rng.random() < 0.6}) for flag in FLAGS * 3),
            *((verb, {"name": action}) for verb in ("trigger", "finish", "finish", "interrupt")),
            ("clear", {}),
            ("capture", {"on": rng.random() < 0.2}),
            ("context", {"name": rng.choice(CONTEXTS)}),
            ("pause", {"ticks": rng.randrange(8)}),
            (
                "rebind",
                {"name": action} | _some(rng, {"bind": [rng.choice(BINDINGS + CHORDS)]}, 0.7),
            ),
            ("listen", _some(rng, {"name": action}, 0.7)),
        ]
    )


def script(rng):
    # Each file leans on a few verbs of its own, which reaches corners that an even mix does not.
    verbs, share = rng.sample(VERBS, rng.randint(1, 4)), rng.choice([1, 4, 12])
    steps = ((ms, _step(rng, verbs, share)) for ms in _moments_ms(rng))
    lines = [f"{ms:.2f}ms p{rng.choice('1111112')} {step}" for ms, step in steps]
    return "\n".join([*lines, *(line for _ in range(3) for line in _snapback(rng))])


def _snapback(rng):
    """A stick is let go, and swings past the centre and back."""
    start_ms, every_ms = rng.uniform(0, LENGTH_MS), rng.choice([1, 4, 8])
    period_ms, fading_ms = rng.uniform(15, 90), rng.uniform(8, 40)
    for ms in range(-2 * every_ms, 80, every_ms):
        x = math.cos(math.tau * ms / period_ms) * math.exp(-ms / fading_ms) if ms > 0 else 1
        yield f"{start_ms + 20 + ms:.2f}ms set left_x {x:.3f} left_y 0"


def _step(rng, verbs, share):
    pressed = " ".join(rng.sample(BUTTONS + DIRECTIONS + KEYS, rng.choice([1, 1, 1, 1, 2])))
    moved = " ".join(f"{each} {_strength(rng, each)}" for each in rng.sample(ANALOG, 2))
    steps = {
        f"tap {pressed} {rng.choice(['5ms', '', '80 ms', '0.4s'])}": 10,
        f"press {pressed}": 1,
        f"release {pressed}": 3,
        f"set {moved}": 4,
        _scripted_command(rng, verbs) + rng.choice(["", "", "", " at +7t"]): share,
        "unplug": 0.2,
    }
    return rng.choices(list(steps), list(steps.values()))[0]


def _scripted_command(rng, verbs):
    verb, fields = next(each for each in iter(lambda: _command(rng), None) if each[0] in verbs)
    words = [verb, fields.get("name", ""), *fields.get("bind", ())]
    words += ["on" if fields["on"] else "off"] if "on" in fields else []
    words += [f"{fields['ticks']}t"] if "ticks" in fields else []
    return " ".join(filter(None, words))


def journal(rng):
    """With what no script can say: stalls, reloads, lost games, ids, and two pads in a seat."""
    records = [{"journal": "inputd", "version": 1}]
    records += [{"type": "config", "ns": 0, "text": config(rng, 60)}]
    records += [_plug(rng, pad) | {"ns": 0} for pad in "xyz"]
    tick = 0
    for ms in _moments_ms(rng):
        while (tick_ns := tick * 10**9 // 60) < ms * 10**6:
            records.append(
                {"type": "barrier", "ns": tick_ns} | _some(rng, {"dropped_ns": 10**8}, 0.01)
            )
            tick += 1
        records.append(_record(rng, tick) | {"ns": int(ms * 10**6)})
    records += [{"type": kind, "ns": tick * 10**9 // 60} for kind in ("shutdown", "barrier")]
    return "".join(json.dumps(record) + "\n" for record in records)


def _plug(rng, pad):
    found = {"values": {rng.choice(BUTTONS): 1.0, "left_x": 0.8}, "serial": "s", "port": "usb-1"}
    name, player = rng.choice(["A worn pad", "Manette « Pro »"]), rng.choice([1, 1, 2])
    return {"type": "plug", "pad": pad, "player": player, "name": name} | _some(rng, found)


def _record(rng, tick):
    pad, player, (verb, fields) = rng.choice("xxxyz"), rng.choice([1, 1, 2]), _command(rng)
    buttons = rng.sample(BUTTONS + DIRECTIONS + KEYS[:2], rng.choice([1, 1, 1, 2]))
    values = {each: rng.choice([0.0, 1.0]) for each in buttons}
    values |= {each: _strength(rng, each) for each in ANALOG if rng.random() < 0.1}
    if verb in ("trigger", "finish", "interrupt"):
        fields |= _some(rng, {"id": rng.randrange(1, 12)})
    fields |= _some(rng, {"at_tick": tick + rng.randrange(12)}, 0.2)
    kinds = [
        ({"type": "report", "pad": pad, "values": values} | _some(rng, {"stale": True}, 0.02), 80),
        ({"type": "command", "player": player, "verb": verb} | fields, 12),
        (_plug(rng, pad), 2),
        ({"type": "unplug", "pad": pad}, 0.5),
        ({"type": "game_lost", "player": player}, 1),
    ]
    if rng.random() < 0.005:
        return {"type": "config", "text": config(rng, 60)}
    return rng.choices(*zip(*kinds, strict=True))[0]


def mapping(rng, guid):
    """A saved line that shuffles the inputs of a pad with 11 buttons, 6 axes and a hat."""
    names = ["a", "b", "x", "y", "leftshoulder", "rightshoulder", "back", "start"]
    pairs = zip(names, (f"b{number}" for number in rng.sample(range(11), 8)), strict=True)
    axes = [f"a{number}{rng.choice(['', '~'])}" for number in rng.sample([0, 1, 3, 4], 4)]
    pairs = [*pairs, *zip(["leftx", "lefty", "rightx", "righty"], axes, strict=True)]
    pairs += [("righttrigger", rng.choice(["a2", "a5"])), ("dpup", "h0.1"), ("dpright", "h0.2")]
    return f"{guid},Saved pad,{','.join(map(':'.join, pairs))},platform:Linux,\n"


def evemu_events(rng, keys):
    """The lines that follow a description, for that pad."""
    lines = []
    for ms in _moments_ms(rng):
        kind, code, value = rng.choice(
            [
                (1, rng.choice(keys), rng.randrange(2)),
                (3, rng.choice([0, 1, 3, 4]), rng.choice([0, -32768, 32767, 20000])),
                (3, rng.choice([2, 5]), rng.choice([0, 255])),
                (3, rng.choice([16, 17]), rng.randint(-1, 1)),
            ]
        )
        lines += [f"E: {ms / 1000:.6f} {kind:04x} {code:04x} {value}", f"E: {ms / 1000:.6f} 0 0 0"]
    return "\n".join(lines) + "\n"


def generic_device(rng, first_code):
    """A recording of a joystick (288) or pad (304) whose driver only counts its buttons."""
    keys = range(first_code, first_code + rng.randint(4, 16))
    top, codes = rng.choice([255, 1023]), rng.choice([(0, 1), (0, 1, 2, 5), range(6)])
    flat, centre = rng.choice([0, top >> 4]), (top + 1) // 2
    axes = {code: (rng.choice([centre, 0, top]) if code > 1 else centre) for code in codes}
    lines = ["# EVEMU 1.3"]
    for code, rest in axes.items():
        lines += [f"#     Event code {code} (ABS)", f"#       Value {rest}"]
    lines += ["N: Generic", "I: 0003 1234 5678 0111"]
    for kind, bits, size in (1, keys, 96), (3, [*axes, 16, 17], 8):
        mask = sum(1 << code for code in bits).to_bytes(size, "little")
        lines += [f"B: {kind:02x} {mask[at : at + 8].hex(' ')}" for at in range(0, size, 8)]
    lines += [f"A: {code:02x} 0 {top} 0 {flat} 0" for code in axes]
    lines += ["A: 10 -1 1 0 0 0", "A: 11 -1 1 0 0 0"]
    for ms in _moments_ms(rng):
        axis = rng.choice(codes)
        kind, code, value = rng.choice(
            [
                (1, rng.choice(keys), rng.randrange(2)),
                (3, axis, rng.choice([axes[axis], rng.randint(0, top)])),
                (3, rng.choice([16, 17]), rng.randint(-1, 1)),
            ]
        )
        lines += [f"E: {ms / 1000:.6f} {kind:04x} {code:04x} {value}", f"E: {ms / 1000:.6f} 0 0 0"]
    return "\n".join(lines) + "\n"


def generic_config(rng):
    """Raw controls and the d-pad, and in some the positions too. Each has a name of its own."""
    axes = {f"raw_{n}": f"axis_{n}" for n in rng.sample(range(6), 2)}
    raw = [f"button_{n}" for n in range(16)]
    raw += [f"axis_{n}{half}" for n in range(6) for half in ("", "_negative")]
    actions = {name: name for name in (*raw, *DIRECTIONS)}
    if rng.random() < 0.5:
        axes |= {"placed_left": "left_stick", "placed_right": "right_stick"}
        names = (*BUTTONS, "left_trigger", "right_trigger", "back", "start")
        actions |= {f"placed_{name}": name for name in names}
    return f"axes = {inline(axes)}\nactions = {inline(actions)}"
