"""Targets for what is read from files. Bad input may raise InputError, and nothing else."""

import codecs
import gzip
import json
import random
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from inputd.core.config import builtin_config, parse_config
from inputd.core.config.hints import hints
from inputd.core.config.summary import summary
from inputd.core.events import Identity, Plug, Report
from inputd.core.pads.codes import EV_ABS, EV_KEY
from inputd.core.pads.mappings import Mappings
from inputd.core.pads.sdl_lines import is_for, parse_line
from inputd.core.pads.translator import Translator
from inputd.core.pads.wiring import wiring_for
from inputd.core.runner import Runner
from inputd.errors import InputError
from inputd.io.files import MIB, TextFile
from inputd.io.journal.records import HEADER, write_line
from inputd.io.sources.input_file import open_input
from inputd.io.sources.script.parse import parse_script
from inputd.tools.display.words import to_text
from inputd_protocol.json_lines import to_json
from inputd_protocol.lines import TableChange
from inputd_protocol.wire.messages import LENGTH_BYTES, frame, read_message
from tests.support import devices
from tests.support.lines import Shapes
from tests.support.random_play import random_config

MAX_TICKS = 200  # of those on which something happens
_SAMPLES = Path(__file__).parents[2] / "tests" / "io" / "sources" / "samples"

CONFIG = parse_config(
    """\
tick_hz = 60
max_catch_up = "250ms"
contexts = ["foot", "menu"]
sequence_axis = "move"
[sticks]
deadzone = 0.2
outer = 0.9
left = { curve = 2, center = [0.1, 0], invert_y = true, bounce = "jump" }
[triggers]
threshold = 0.3
left.deadzone = 0.1
[raw.axis_2]
from = 1
to = -1
[flags]
grounded = { default = true, linger = "100ms" }
facing_right = true
[axes]
move = { bind = ["left_stick", { left = "key_a", right = "key_d", up = "key_w", down = "key_s" }] }
gas = { bind = ["axis_2", { negative = "lt", positive = "rt" }], opposites = "last" }
[actions]
jump = { bind = ["south", "button_1"], requires = "grounded", sets = "!grounded", context = "foot" }
dodge = { bind = "east", duration = "15t", cooldown = "0.5s", handover = "2t" }
attack = { bind = "west", duration = "open", interrupted_by = [{ action = "dodge", from = "2t" }] }
heavy = { bind = "rt", trigger = "release", min_charge = "3t", max_charge = "1s", after = "attack" }
throw = { bind = "west+south", trigger = "toggle" }
dash = { sequence = ["forward", "forward"], trigger = "repeat" }
[pads.worn]
name = "Mad*"
seat = 2
sticks.right.deadzone = 0.3
[serve]
listen = "127.0.0.1:0"
wait_clients = 1
""",
    "fuzz.toml",
)
SCRIPT = """\
0 press west  # a comment
+30ms release west
3t set left_x 1.0 left_y -0.5 right_trigger 0.7
4t p2 tap south 5ms
+16.5ms set left_x 0 left_y 0
9t tap east
10t press west south key_left_ctrl
11t flag grounded off
12t finish attack at 40t
13t trigger heavy
14t pause 3t
15t interrupt dodge
20t rebind jump north lb+south
21t listen jump
22t tap dpad_right
23t capture on
24t context menu
25t clear
1s unplug
"""
_PRESSES = [
    event
    for event in parse_script(SCRIPT, "fuzz.txt", CONFIG)
    if isinstance(event, Plug | Report)  # which suit any config
]


def config(data):
    with _saved(data) as path, suppress(InputError), TextFile(path) as file:
        parsed = parse_config(file.text(MIB), file.origin)
        assert all(row.isprintable() for row in (*summary(parsed), *hints(parsed)))
        _check_line(TableChange(0, 0, parsed.table), parsed.table)
        run(parsed, _PRESSES)


def input_file(data):
    """A script, a recording or a journal. Once it has been opened, it must play."""
    with _saved(data) as path:
        try:
            file = open_input(path, None if data.startswith(b"{") else CONFIG)
        except InputError:
            return
        run(file.config, file.events)
        if file.config is not CONFIG:
            other = file.under(_AT_ANOTHER_RATE)
            run(other.config, other.events)


_AT_ANOTHER_RATE = parse_config(CONFIG.text.replace("tick_hz = 60", "tick_hz = 7"), "other.toml")


def mapping(data):
    text = data.decode(errors="replace")
    try:
        line = parse_line(text, "fuzz")
    except ValueError:
        return
    is_for("Linux", text)
    for pad in (devices.XBOX, devices.FLIGHT_STICK):
        translator = Translator(wiring_for(pad, Mappings([line])), CONFIG.controls)
        events = [Plug(0, "pad", Identity(pad.name), 1, translator.flush())]
        for step, end in enumerate(("maximum", "minimum"), 1):
            for code in pad.keys:
                translator.feed(EV_KEY, code, step % 2)
            for code, span in pad.axes.items():
                translator.feed(EV_ABS, code, getattr(span, end))
            events.append(Report(step * 20_000_000, "pad", translator.flush()))
        assert all(-1 <= value <= 1 for event in events for value in event.values.values())
        run(CONFIG, events)


def text(data):
    """What can be read is read alike by line, and alike when saved in another way."""
    try:
        with _saved(data) as path, TextFile(path) as file:
            file.peek()
            whole, lines = file.text(MIB), list(file.lines(MIB))
    except InputError:
        return
    assert "\r" not in whole
    assert lines == (whole.removesuffix("\n").split("\n") if whole else [])
    saved_by_windows = codecs.BOM_UTF16_LE + whole.replace("\n", "\r\n").encode("utf-16-le")
    with _saved(saved_by_windows) as path, TextFile(path) as file:
        assert file.text(4 * MIB) == whole


def run(config, events):
    runner, shapes = Runner(config, events, close_when_done=True), Shapes()
    for _ in range(MAX_TICKS):
        if (tick := runner.next_tick()) is None:
            return
        for line in runner.run(tick):
            shapes.check(line)
            _check_line(line, config.table)


def _check_line(line, table):
    """It can be shown, printed as strict JSON, and sent."""
    assert to_text(line, table).isprintable()
    json.loads(to_json(line), parse_constant=_no_constant)
    read_message(frame(line)[LENGTH_BYTES:])


def _no_constant(word):
    raise AssertionError(f"{word} is no JSON")


@contextmanager
def _saved(data):
    with tempfile.NamedTemporaryFile(delete=False) as file:
        file.write(data)
    try:
        yield Path(file.name)
    finally:
        Path(file.name).unlink()


def config_seeds():
    configs = [CONFIG, builtin_config(), *(random_config(random.Random(n)) for n in range(3))]
    return [each.text.encode() for each in configs]


def script_seeds():
    return [SCRIPT.encode(), *(line.encode() for line in SCRIPT.splitlines())]


def evemu_seeds():
    events = ["0001 0130 1", "0003 0000 32767", "0000 0000 0", "0003 0010 -1", "0000 0000 0"]
    events += ["0000 0003 0", "0003 0002 255", "0001 001e 1", "0000 0000 0", "0001 0130 0"]
    rows = "".join(f"E: 1.{step:02}0000 {event}\n" for step, event in enumerate(events))
    pads = (devices.XBOX, devices.FLIGHT_STICK, devices.KEYBOARD)
    return [f"{devices.describe(pad)}{rows}E: 2.000000 0000 0000 0\n".encode() for pad in pads]


def evtest_seeds():
    log = (_SAMPLES / "evtest-1.35.log").read_bytes()
    dropped = b"Event: time 1798192480.000000, >>>>>>>>>>>>>> SYN_DROPPED <<<<<<<<<<<<\n"
    return [log, log + dropped, log.replace(b"\n", b"\n> ")]


def libinput_seeds():
    record = (_SAMPLES / "libinput-1.22.yml").read_bytes()
    return [record, b"".join(line for line in record.splitlines(True) if b"  # " not in line[:6])]


def journal_seeds():
    records = []
    runner = Runner(
        CONFIG,
        parse_script(SCRIPT, "fuzz.txt", CONFIG),
        close_when_done=True,
        record=lambda event: records.append(write_line(event)),
    )
    while (tick := runner.next_tick()) is not None:
        runner.run(tick)
    reload = b'{"type":"config","ns":99000000,"text":"actions.jump = \\"south\\""}\n'
    more = b'{"type":"command","ns":0,"player":1,"verb":"finish","name":"attack","id":1}\n'
    more += b'{"type":"game_lost","ns":0,"player":1}\n'
    return [HEADER + b"".join(records), HEADER + reload + more + b"".join(records[1:20])]


def mapping_seeds():
    fields = "a:b0,b:b1,x:b2,start:b7,leftx:a0,lefty:a1~,-rightx:-a3,+rightx:b4,righttrigger:+a2"
    fields += ",dpup:h0.1,dpleft:h0.8,hint:SDL_GAMECONTROLLER_USE_BUTTON_LABELS:=1,platform:Linux,"
    starts = (f"{devices.XBOX_GUID},Xbox", f"{devices.FLIGHT_STICK_GUID},Stick,crc:0000")
    return [f"{start},{fields}".encode() for start in starts]


def text_seeds():
    sample = "0 press west\r\n# é\r1s unplug\n"
    encodings = ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")
    return [*(sample.encode(name) for name in encodings), gzip.compress(sample.encode(), mtime=0)]
