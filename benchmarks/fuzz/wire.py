"""Targets for both ends of the protocol, attacked on connections that are past the handshake.

An input is a series of msgpack values, each a move: a verb and what it takes. The bare words
"stepped", "keyed", "sync" and "brings" set the scene. With a key, a made-up datagram is sealed so
that it gets past the MAC, unless it is "forged", and then it must change nothing.
"""

import tempfile
from pathlib import Path

import msgpack

from benchmarks.fuzz.files import CONFIG, SCRIPT, journal_seeds
from benchmarks.fuzz.mutate import read_moves, write_moves
from inputd.core.runner import Runner, replay
from inputd.io.journal.records import HEADER, write_line
from inputd.io.sources.input_file import open_input
from inputd.io.sources.script.parse import parse_script
from inputd.server.daemon import Server
from inputd.server.network import Network
from inputd.server.settings import Settings
from inputd.tools.display.words import to_text
from inputd_protocol.address import Address
from inputd_protocol.client import ClientEnd
from inputd_protocol.game_input import GameInput
from inputd_protocol.json_lines import to_json
from inputd_protocol.lines import Edge, Gap
from inputd_protocol.ticks import MILLISECOND_NS
from inputd_protocol.wire import datagrams
from inputd_protocol.wire.datagrams import Kind, Role
from inputd_protocol.wire.messages import LENGTH_BYTES, GameConfig, frame
from inputd_protocol.wire.packing import pack
from tests.support.lines import Shapes
from tests.support.vectors import records_of

MAX_MOVES = 40
_MAX_WAIT_MS = 700  # enough for a silence
_KEY = bytes(range(32))
_POLL = {"type": "poll", "number": 1, "clock_ns": 10**9}
_GAME_TEXT = """\
flags.grounded = true
axes = { move = "left_stick", look = { bind = "mouse", scale = 0.5 } }
actions.jump = ["south", "key_space"]
actions.dodge = { bind = ["east", "any_button"], unscaled = true }
actions.attack = { bind = "mouse_left", trigger = "release", rumble = { low = 1, duration = "1s" } }
"""
_OF_A_GAME = [
    {"type": "input", "values": {"key_space": 1.0, "mouse_left": 1.0, "key_p": 1.0}},
    {"type": "move", "control": "mouse", "dx": 12.0, "dy": -3.0},
    {"type": "time_scale", "scale": 0.25, "at_tick": 3},
    {"type": "rumble", "low": 0.5, "high": 1.0, "duration_ms": 120},
    {"type": "rebind", "action": "move.left", "bind": ["key_a"], "axis": True},
    {"type": "listen", "action": "jump", "keep": True, "swap": True, "cancel": ["key_escape"]},
    {"type": "tune", "axis": "look", "scale": 2.0, "invert_y": True, "deadzone": 0.1},
    {"type": "load_bindings", "text": 'version = 1\n[actions]\njump = ["north"]\n'},
    {"type": "key_labels", "labels": {"key_w": "Z"}},
    {"type": "seat", "from_seat": 1, "to_seat": 2},
    {"type": "focus_lost"},
    {"type": "config", "name": "again.toml", "data": b""},
]


class Wires(Network):
    """The real daemon and three clients, joined in memory and in made-up time."""

    def __init__(self, moves):
        self.key = _KEY if "keyed" in moves else None
        self.now_ns = 1000 * MILLISECOND_NS
        self.journal = [HEADER]
        self.inbox = []
        runner = Runner(CONFIG, record=lambda event: self.journal.append(write_line(event)))
        options = {"allow_feed": True, "stepped": "stepped" in moves, "key": self.key}
        settings = Settings(config=CONFIG, listen=("", 0), **options)
        self.daemon = Server(settings, runner, self, None, lambda: self.now_ns)
        roles = {"game": (Role.OWN, 1), "tool": (Role.TOOL, None), "watcher": (Role.WATCH, None)}
        self.ends = {
            name: ClientEnd(self.now_ns, *role, self.key, sync="sync" in moves)
            for name, role in roles.items()
        }
        while not all(end.connections for end in self.ends.values()):
            self.exchange()
        if "brings" in moves:
            self.bring(_GAME_TEXT.encode())

    def bring(self, data):
        """A new game takes the place of the old, if its config is taken."""
        for datagram in self.ends["game"].leave():
            self.post("game", datagram)
        config = GameConfig("game.toml", data)
        end = self.ends["game"] = ClientEnd(self.now_ns, Role.OWN, 1, self.key, config=config)
        while not (end.connections or end.rejection):
            self.exchange()

    def receive(self, now_ns):
        batch, self.inbox = self.inbox, []
        return batch

    def send(self, batch, now_ns):
        for datagram, address in batch:
            assert len(datagram) <= 1200
            self.ends[address.remote[0]].receive(now_ns, datagram)

    def post(self, name, datagram):
        self.inbox.append((datagram, Address((name, 1))))

    def exchange(self, ms=1):
        self.now_ns += ms * MILLISECOND_NS
        for name, end in self.ends.items():
            for datagram in end.flush(self.now_ns):
                self.post(name, datagram)
        self.daemon.worker.run_next()
        self.daemon.turn()
        self.daemon.deadline_ns(self.daemon.tick_deadline_ns)

    def wait(self, ms):
        for _ in range(min(ms, _MAX_WAIT_MS) // 50 + 1):
            self.exchange(50)


def _raising_own_errors(fail):
    def fail_or_raise(request, error, now_ns):
        if not isinstance(error, ValueError):
            raise error
        fail(request, error, now_ns)

    return fail_or_raise


def daemon(data):
    """Whatever a game and a tool send, a watcher is served, and the journal replays what it saw."""
    moves = read_moves(data)[:MAX_MOVES]
    wires = Wires(moves)
    # The daemon outlives an error of its own in a request, which is a finding all the same.
    wires.daemon._requests._fail = _raising_own_errors(wires.daemon._requests._fail)
    for move in moves:
        _attack_daemon(wires, move)
        wires.exchange()
    wires.daemon.stop()
    wires.wait(100)
    watcher = wires.ends["watcher"]
    lines = watcher.pop_lines(wires.now_ns)
    assert "bad message" not in watcher.dropped
    assert not any(isinstance(line, Gap) for line in lines)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "journal").write_bytes(b"".join(wires.journal))
        file = open_input(Path(folder, "journal"), None)
        assert _edges(replay(file.config, file.events)) == _edges(lines)


def _attack_daemon(wires, move):
    match move:
        case ["wait", int(ms)]:
            wires.wait(ms)
        case ["raw", bytes(datagram)]:
            wires.post("game", datagram)
        case ["datagram", int(kind), int(counter), body]:
            wires.post("game", _datagram(wires, kind, counter, body))
        case ["forged", int(kind), int(counter), body, bytes(mac)] if wires.key:
            _forge_to_daemon(wires, _datagram(wires, kind, counter, body), mac)
        case ["join", dict(fields)]:
            _join(wires, fields)
        case ["bring", bytes(data)] if len(data) < 2**16:
            wires.bring(data)
        case ["request", "game" | "tool" as name, request]:
            _request(wires.ends[name], request)
        case ["frames", "game" | "tool" as name, int(number), int(clock_ns), int(period_ms)]:
            _poll_steadily(wires, wires.ends[name], number, clock_ns, period_ms)


def _poll_steadily(wires, end, number, clock_ns, period_ms):
    """For long enough that the daemon foresees the next poll."""
    for count in range(12):
        fields = {"number": number + count, "clock_ns": clock_ns + count * period_ms * 10**6}
        _request(end, _POLL | {name: value % 2**64 for name, value in fields.items()})
        wires.exchange()
        wires.exchange(min(max(period_ms - 1, 0), 50))


def _forge_to_daemon(wires, sealed, mac):
    end = wires.daemon._end
    before, answers = (end.clients(), list(end._roster.events)), len(end._handshakes)
    end.receive(wires.now_ns + 1, _with_mac(sealed, mac), Address(("game", 1)))
    assert (end.clients(), end._roster.events) == before
    for answer, _ in end._handshakes[answers:]:
        assert datagrams.read_envelope(answer).kind == Kind.REFUSAL
        assert len(answer) <= len(sealed)


def _join(wires, fields):
    """With a good cookie, from the game's address."""
    address, connection = Address(("game", 1)), len(wires.journal) + wires.now_ns
    cookie = wires.daemon._end._admission._cookie(wires.now_ns.to_bytes(8), connection, address)
    body, key = {"cookie": cookie} | fields, datagrams.derive_key(wires.key, connection, cookie)
    wires.post("game", datagrams.write(Kind.JOIN, connection, 0, body, key))


def _request(end, request):
    if end._link:
        end._link.sender.backlog += _framed(request)


def client(data):
    """Whatever a daemon sends, a game's polls return, and give edges in their three shapes."""
    moves = read_moves(data)[:MAX_MOVES]
    wires = Wires(moves)
    end = wires.ends["game"]
    game = _Game(wires)
    for move in moves:
        match move:
            case ["wait", int(ms)]:
                wires.wait(ms)
            case ["raw", bytes(datagram)]:
                end.receive(wires.now_ns, datagram)
            case ["datagram", int(kind), int(counter), body]:
                end.receive(wires.now_ns, _datagram(wires, kind, counter, body))
            case ["forged", int(kind), int(counter), body, bytes(mac)] if wires.key:
                _forge_to_client(wires, _datagram(wires, kind, counter, body), mac)
            case ["message", message]:
                _tell_game(wires, message)
            case ["silence"]:
                wires.now_ns += 4000 * MILLISECOND_NS
        wires.exchange(2)  # or a poll that syncs would pass for the one before it
        game.play_a_frame()


def _tell_game(wires, message):
    if peer := wires.daemon._end._roster.owners.get(1):
        wires.daemon._end._outgoing.write(peer, _framed(message))


def _forge_to_client(wires, sealed, mac):
    """Anyone may refuse an attempt, but nobody may move one on, or touch a connection."""
    end = wires.ends["game"]
    end.flush(wires.now_ns)  # or it might only now notice that it had been frozen
    link, attempt = end._link, end._attempt
    before = link and link.heard_ns, attempt and attempt.link
    end.receive(wires.now_ns + 1, _with_mac(sealed, mac))
    assert end._link is link
    assert (link and link.heard_ns, attempt and attempt.link) == before


class _Game(GameInput):
    def __init__(self, wires):
        super().__init__(CONFIG.table)
        self._wires = wires
        self._end = wires.ends["game"]
        self.on_line(Shapes().check)
        self.on_line(lambda line: (to_json(line), to_text(line, self.table)))
        self.on("attack", charge=id, update=id)

    def play_a_frame(self):
        self.poll()
        self._end.next_deadline_ns()
        self.charge("attack"), self.strength("attack"), self.view.cooldown_left(1, "dodge")
        self.finish("attack")
        self.axis("move")
        self.family(), self.prompt("jump"), self.tuning("move"), self.save_bindings()
        self.input(key_space=1.0)

    def _receive(self):
        if sync := self._end.begin_poll(self._wires.now_ns):
            self._wires.exchange(0)
            sync.finish(self._wires.now_ns)
        self.view.legends = self._end.legends
        return self._end.pop_lines(self._wires.now_ns), self._end.tick(self._wires.now_ns)

    def _send(self, player, command):
        return self._end.command(command)


def _datagram(wires, kind, counter, body):
    """For the game's connection, or for its attempt at one, under the key that its kind needs."""
    end = wires.ends["game"]
    connection = (end._attempt or end._link).connection
    link = end._attempt.link if end._attempt else end._link
    is_early = link is None or kind % 256 in (Kind.HELLO, Kind.CHALLENGE)
    key = datagrams.derive_key(wires.key, connection) if is_early else link._key
    envelope = datagrams.MAGIC + bytes((datagrams.VERSION, kind % 256))
    envelope += connection.to_bytes(8) + (counter % 2**64).to_bytes(8)
    return datagrams.seal(envelope + _packed(body), key)


def _with_mac(sealed, mac):
    return sealed[: -datagrams.MAC_BYTES] + (mac + bytes(16))[: datagrams.MAC_BYTES]


def _framed(value):
    packed = _packed(value)[:0xFFFF]
    return len(packed).to_bytes(LENGTH_BYTES) + packed


def _packed(value):
    """Bytes stand for themselves, so that the decoders also meet broken msgpack."""
    return value if isinstance(value, bytes) else msgpack.packb(value)


def _edges(lines):
    return [line for line in lines if isinstance(line, Edge) and not line.synthetic]


def daemon_seeds():
    up = {"offset": 0, "ack": 10, "echo": 1, "data": _framed({"type": "clear"})}
    moves = [
        ["datagram", Kind.UP, 50, up],
        ["datagram", Kind.UP, 51, msgpack.packb(up)],
        ["datagram", Kind.HELLO, 0, {"padding": bytes(128)}],
        ["join", {"role": "own", "player": 2, "resume": 7}],
        ["join", {"role": "watch", "player": 1}],
        ["join", {"role": "own", "player": 3, "features": ["game"], "config": True}],
        ["request", "game", msgpack.packb({"type": "pause", "ticks": 3})],
        ["wait", 600],
        ["datagram", Kind.LEAVE, 500, {}],
        ["raw", ClientEnd(0, Role.OWN, 1, None, bytes).flush(0)[0]],
    ]
    moves += [["request", "game", msgpack.packb(_POLL)], ["frames", "game", 1, 0, 16]]
    return _with_and_without_key([*([move] for move in moves), moves])


def _with_and_without_key(seeds):
    """With the key, each datagram also comes forged, just before itself."""
    keyed = [["keyed", *(each for move in moves for each in _forged_too(move))] for moves in seeds]
    return [write_moves(moves) for moves in (*seeds, *keyed)]


def _forged_too(move):
    return [["forged", *move[1:], bytes(16)], move] if move[0] == "datagram" else [move]


def calls_seeds():
    records = journal_seeds()[0].decode().splitlines()[2:-2]
    fed = [record for record in records if '"barrier"' not in record]
    requests = [
        {"type": "call", "method": "status", "id": 1},
        {"type": "call", "method": "seat", "params": {"from_seat": 1, "to_seat": 2}, "id": 2},
        {"type": "step", "tick": 30},
        {"type": "flag", "name": "grounded", "on": False, "at_tick": 5},
        {"type": "finish", "action": "attack", "id": 1},
        {"type": "pause", "ticks": 4},
        {"type": "rebind", "action": "jump", "bind": ["north", "lb+south"]},
        {"type": "listen", "action": "jump"},
        {"type": "context", "name": "menu"},
        {"type": "capture", "on": True},
        _POLL,
    ]
    press = _feed(fed[:2], any_seat=True)
    whole = [_feed(fed, until_ns=10**9), ["request", "game", requests[2]], ["wait", 500]]
    seeds = [[press, ["wait", 20], ["request", "game", each], ["wait", 20]] for each in requests]
    seeds += [[press, _feed([record]), ["wait", 300]] for record in fed[2:]]
    leads, follows = ["frames", "game", 1, 0, 16], ["frames", "tool", 1, 5, 16]
    seeds += [[leads, press, ["request", name, _POLL], follows] for name in ("game", "tool")]
    seeds += [whole, ["stepped", *whole], ["keyed", *whole], ["keyed", press, leads, ["wait", 600]]]
    load = msgpack.packb(_OF_A_GAME[7])
    parts = [{"type": "part", "data": load[:9]}, {"type": "part", "data": load[9:], "last": True}]
    of_a_game = [["request", "game", each] for each in (*_OF_A_GAME, *parts)]
    seeds += [["brings", press, of_a_game[0], each, ["wait", 20]] for each in of_a_game[1:-2]]
    seeds += [[press, ["bring", _GAME_TEXT.encode()], *of_a_game, ["bring", b"[actions"]]]
    seeds += [["stepped", "brings", *of_a_game, ["request", "game", requests[2]]]]
    return [write_moves(moves) for moves in seeds]


def _feed(records, **params):
    call = {"type": "call", "method": "feed", "params": {"records": records, **params}}
    return ["request", "tool", call]


def client_seeds():
    lines = replay(CONFIG, parse_script(SCRIPT, "fuzz.txt", CONFIG))
    messages = [msgpack.unpackb(frame(line)[LENGTH_BYTES:]) for line in lines]
    table = msgpack.unpackb(pack(CONFIG.table))
    messages += [
        {"type": "table", "tick": 1, "time_ns": 0, "table": table},
        {"type": "welcome", "epoch": 1, "stepped": False, "tick": 5, "table": table, "player": 1},
        {"type": "stepped", "tick": 5},
        {"type": "reply", "id": 1, "result": {}},
        {"type": "refused", "text": "no"},
        {"type": "goodbye"},
    ]
    down = {"offset": 0, "ack": 0, "round_trip_ns": 5, "stamp": 1, "time_ns": 1, "running": True}
    moves = [["message", message] for message in messages]
    handshake = [
        ["silence"],
        ["datagram", Kind.CHALLENGE, 0, {"cookie": b"cookie"}],
        ["datagram", Kind.REFUSAL, 0, {"reason": "full"}],
    ]
    seeds = [[*moves[1:3], move, ["wait", 0]] for move in moves]
    seeds += [
        moves[:12],
        handshake,
        [*moves[1:3], ["datagram", Kind.DOWN, 90, down | {"data": b""}]],
    ]
    polled = {"type": "polled", "number": 3, "tick": 9, "leads": True, "in_step": True}
    welcome = messages[-5] | {"features": ["sync"]}
    seeds += [["sync", *moves[1:3], ["message", each], ["wait", 0]] for each in (polled, welcome)]
    seeds += [["sync", ["message", polled], *handshake]]
    seeds += [["brings", ["message", each], ["wait", 0]] for each in _to_a_game()]
    return [*map(write_moves, seeds[: len(moves)]), *_with_and_without_key(seeds[len(moves) :])]


def _to_a_game():
    records = records_of("game/messages", to="client", valid="yes")
    return [msgpack.unpackb(record.bytes("bytes")[LENGTH_BYTES:]) for record in records]
