"""One line of a script, `TIME [pN] VERB ...`, read as the steps that it stands for."""

import re
from collections.abc import Mapping
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from inputd.core.controls import MOTIONS, PAIRS, STICK_DIRECTIONS, is_signed, parse_control
from inputd.core.times import MAX_TIME_HOURS, parse_seconds
from inputd.errors import InputError, no_such, quote
from inputd.io.sources.script.commands import COMMANDS, NUMBER, read_command
from inputd.io.sources.script.plugs import Attach, read_plug
from inputd_protocol.commands import Command
from inputd_protocol.table import MAX_PLAYERS, Table
from inputd_protocol.ticks import SECOND_NS

TAP_LENGTH = "50ms"
MAX_PADS_A_PLAYER = 64

_PER_TICK: int = 10**23  # room for the 20 decimals that a time in ms may have
_VERBS = ("press", "release", "tap", "set", "plug", "unplug", *COMMANDS, "game_lost", "shutdown")
_LINE = re.compile(r"(\+?)\s*([0-9.]+\s+(?:ms|s|t|f)\b|\S*)\s*(.*)", re.IGNORECASE)
_QUOTED = re.compile(r'("(?:[^"\\]|\\.)*+"?)')  # matching an open quote too keeps a scan linear
_BEFORE_COMMENT = re.compile(rf'(?:{_QUOTED.pattern}|[^#"]+)*+')
_SPACED_UNIT = re.compile(r"(?<![^\s+])([.0-9]++)\s+(ms|s|t|f)(?!\S)", re.IGNORECASE)
_SPACED_PLUS = re.compile(r" ?\+ ")
_PLAIN_TIME = re.compile(r"([0-9]{1,15})(?:\.([0-9]{1,15}))?(ms|s|t)")
_PLAYER = re.compile(r"p([0-9]{1,9})(?:\.([0-9]{1,9}))?", re.IGNORECASE)


class Push(Struct, frozen=True):
    """Controls take these strengths, in one report."""

    values: Mapping[str, float]
    is_stale: bool = False


class LetGo(Struct, frozen=True):
    """Controls are released."""

    values: Mapping[str, float]  # all 0
    halves: Mapping[str, float]  # for an axis that is released only from one side, that side
    ends_tap: bool


class Pull(Struct, frozen=True):
    """The pad is unplugged."""


class LoseGame(Struct, frozen=True):
    """The player's game is gone."""


class ShutDown(Struct, frozen=True):
    """The run ends."""


Deed = Push | LetGo | Attach | Pull | LoseGame | ShutDown | Command

_ALONE: dict[str, Deed] = {"unplug": Pull(), "game_lost": LoseGame(), "shutdown": ShutDown()}


class ScriptStep(Struct, frozen=True, gc=False):
    time_ns: int
    player: int
    deed: Deed
    pad: int = 1  # of that player's
    made_ns: int | None = None  # if it is to bear an earlier time than that at which it comes


class _Phrase(Struct, frozen=True):
    """A line but for its time."""

    deed: Deed
    ending: LetGo | None = None  # a tap's
    length: int = 0
    at: str | None = None  # a command's
    player: int = 1
    pad: int = 1
    made_ns: int | None = None


class StepReader:
    """Reads a script's lines one at a time, in the order in which they were written.

    Times are whole numbers of a unit so fine that any written time is exact in it.
    """

    def __init__(self, origin: str, table: Table) -> None:
        self._origin = origin
        self._table = table
        self._per_second = _PER_TICK * table.tick_hz
        self._per_ns = self._per_second // SECOND_NS
        self._per_unit = {"s": self._per_second, "ms": self._per_second // 1000, "t": _PER_TICK}
        self._longest = MAX_TIME_HOURS * 3600 * self._per_second
        self._line_number = 0
        self._time = 0
        # Scripts say the same few things over and over.
        self._phrase = lru_cache(maxsize=4096)(self._read_phrase)

    def read(self, line: str) -> list[ScriptStep]:
        """The next line's steps: none for a comment, two for a tap. A bad line moves no time."""
        self._line_number += 1
        text = _without_comment(line).strip()
        try:
            return self._read_steps(text) if text else []
        except ValueError as error:
            raise InputError(f"{self._origin}:{self._line_number}", str(error)) from None

    def _read_steps(self, text: str) -> list[ScriptStep]:
        plus, time_text, rest = _LINE.match(text).groups()  # type: ignore[union-attr]
        time = self._length(time_text) + (self._time if plus else 0)
        phrase = self._phrase(rest)
        if time > self._longest:
            raise ValueError(f"the time is past the limit of {MAX_TIME_HOURS} hours")
        deed = phrase.deed
        if phrase.at is not None:
            at = self._length(phrase.at.removeprefix("+")) + (time if "+" in phrase.at else 0)
            deed = replace(deed, at_tick=-(-at // _PER_TICK))
            deed.check()  # type: ignore[union-attr]
        time_ns, player, pad = time // self._per_ns, phrase.player, phrase.pad
        if phrase.made_ns is not None and phrase.made_ns > time_ns:
            raise ValueError("made takes a time before that of its line")
        self._time = time
        steps = [ScriptStep(time_ns, player, deed, pad, phrase.made_ns)]
        if phrase.ending is not None:
            end_ns = (time + phrase.length) // self._per_ns
            steps.append(ScriptStep(end_ns, player, phrase.ending, pad))
        return steps

    def _length(self, text: str) -> int:
        if text == "0":
            return 0
        # Fractions would take most of the time that a line costs, so plain times do without.
        if plain := _PLAIN_TIME.fullmatch(text):
            whole, decimals, unit = plain.groups("")
            length: int = int(whole + decimals) * self._per_unit[unit] // 10 ** len(decimals)
            if length <= self._longest:
                return length
        return int(parse_seconds(text, self._table.tick_hz) * self._per_second)

    def _read_phrase(self, text: str) -> _Phrase:
        words = _words(text)
        (player, pad), made = _pop_player(words), _pop_time_after("made", words)
        if not words:
            raise ValueError("the time needs a verb after it, as in: 100ms press south")
        phrase = self._read_deed(*words)
        made_ns = None if made is None else self._length(made) // self._per_ns
        return replace(phrase, player=player, pad=pad, made_ns=made_ns)

    def _read_deed(self, verb: str, *words: str) -> _Phrase:
        rest = list(words)
        if verb.lower() in ("press", "release", "tap"):
            self._refuse_actions(rest)
        match verb.lower():
            case "press":
                return _Phrase(_press(rest))
            case "release":
                return _Phrase(_let_go(rest, ends_tap=False))
            case "tap":
                length = self._length(rest.pop() if _ends_in_time(rest) else TAP_LENGTH)
                return _Phrase(_press(rest), _let_go(rest, ends_tap=True), length)
            case "set":
                is_stale = bool(rest) and rest[-1].lower() == "stale"
                return _Phrase(replace(_set(rest[:-1] if is_stale else rest), is_stale=is_stale))
            case "plug":
                return _Phrase(_plug(rest))
            case alone if alone in _ALONE:
                return _Phrase(_alone(alone, rest))
            case command if command in COMMANDS:
                at = _pop_at(rest)
                return _Phrase(read_command(command, rest, self._table), at=at)
        raise ValueError(no_such("verb", verb, _VERBS, listed=True))

    def _refuse_actions(self, words: list[str]) -> None:
        for name in (action.name for action in self._table.actions if action.name in words):
            try:
                parse_control(name)
            except ValueError:
                raise ValueError(f"{quote(name)} is an action. Name its control instead") from None


def _without_comment(line: str) -> str:
    before = _BEFORE_COMMENT.match(line) if '"' in line else None
    return before[0] if before else line.partition("#")[0]


def _words(text: str) -> list[str]:
    """`150 ms` is one word, and so are `lb + south` and a name in quotes."""
    words = []
    for part in _QUOTED.split(text):
        if part.startswith('"'):
            words.append(part)
        else:
            joined = _SPACED_PLUS.sub("+", " ".join(part.split()))
            words += _SPACED_UNIT.sub(r"\1\2", joined).split()
    return words


def _pop_player(words: list[str]) -> tuple[int, int]:
    """And which of that player's pads."""
    named = _PLAYER.fullmatch(words[0]) if words else None
    if named is None:
        return 1, 1
    if not 1 <= int(named[1]) <= MAX_PLAYERS:
        raise ValueError(f"no player {quote(words[0])}. Players are p1 to p{MAX_PLAYERS}")
    if not 1 <= int(named[2] or 1) <= MAX_PADS_A_PLAYER:
        raise ValueError(f"no pad {quote(words[0])}. A player's are .1 to .{MAX_PADS_A_PLAYER}")
    del words[0]
    return int(named[1]), int(named[2] or 1)


def _pop_at(words: list[str]) -> str | None:
    if words and words[-1].lower().startswith("at+"):  # was "at + 5t"
        return words.pop()[2:]
    return _pop_time_after("at", words)


def _pop_time_after(keyword: str, words: list[str]) -> str | None:
    if len(words) < 2 or words[-2].lower() != keyword or not _ends_in_time(words):
        return None
    del words[-2]
    return words.pop()


def _ends_in_time(words: list[str]) -> bool:
    return bool(words) and words[-1][0] in "0123456789.+-"


def _alone(verb: str, words: list[str]) -> Deed:
    if words:
        raise ValueError(f"{verb} takes nothing after it. Name a player before it: p2")
    return _ALONE[verb]


def _plug(words: list[str]) -> Attach:
    attach, found = read_plug(words)
    return replace(attach, values=_set(found).values) if found else attach


def _press(words: list[str]) -> Push:
    return Push({control: side or 1.0 for control, side in _sides(words).items()})


def _let_go(words: list[str], *, ends_tap: bool) -> LetGo:
    sides = _sides(words)
    halves = {axis: side for axis, side in sides.items() if side}
    return LetGo(dict.fromkeys(sides, 0.0), halves, ends_tap)


def _sides(words: list[str]) -> dict[str, float]:
    if not words:
        raise ValueError("name a control, as in: press south")
    return dict(_control(name) for word in words for name in word.split("+"))


def _control(word: str) -> tuple[str, float]:
    """The control that a pad would report, and the sign if the word names half of an axis."""
    name = parse_control(word)
    if name in PAIRS:
        raise ValueError(f"{name} has several directions. Name one, such as {name}_up")
    if name in MOTIONS:
        raise ValueError(f"{name} is motion. Write it as: move {name} 12 -3")
    if name in STICK_DIRECTIONS:
        axis, sign = STICK_DIRECTIONS[name]
        return axis, float(sign)
    if name.endswith("_negative"):
        return name.removesuffix("_negative"), -1.0
    return name, 0.0


def _set(words: list[str]) -> Push:
    if not words or len(words) % 2:
        raise ValueError("set takes controls, each with a value, as in: set left_x 1 left_y 0")
    values = {}
    for word, number in zip(words[::2], words[1::2], strict=True):
        control, side = _control(word)
        lowest = -1 if is_signed(control) and not side else 0
        if not NUMBER.fullmatch(number) or not lowest <= float(number) <= 1:
            raise ValueError(f"{word} takes a number from {lowest} to 1, not {quote(number)}")
        values[control] = float(number) * (side or 1) + 0.0  # the sum turns -0.0 into 0.0
    return Push(values)
