"""TOML text as values that know their own place, so that every error can name it."""

import re
import tomllib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NoReturn, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from inputd.errors import InputError, no_such, quote

MAX_CHARACTERS = 256 * 1024
MAX_NESTING = 16
MAX_NAME_BYTES = 32
MAX_MISTAKES = 50

# A line added at the end of a file falls into its last table.
_OF_THE_WHOLE_FILE = ("tick_hz", "max_catch_up", "chord_window", "sequence_axis", "seating")

_T = TypeVar("_T")
_Fallback = TypeVar("_Fallback")
_Word = TypeVar("_Word", bound=str)

# A string that is never closed still matches, which keeps the scan linear.
_STRING_OR_COMMENT = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"{0,5}|"(?:[^"\\\n]|\\[^\n])*+"?'''
    r"""|'''(?:[^']|'(?!''))*+'{0,5}|'[^'\n]*+'?|#[^\n]*""",
    re.DOTALL,
)
# Pasted from a web page, or left by an editor. TOML allows none of them between values.
_OR_ODD_SPACE = re.compile(
    _STRING_OR_COMMENT.pattern + "|(?P<space>[\u00a0\u2000-\u200b\u202f\u3000\ufeff])", re.DOTALL
)
_NESTING = re.compile(rf"[\[\]{{}}]|(?:\.[ \t]*+[\w-]++[ \t]*+){{{MAX_NESTING}}}")
_POSITION = re.compile(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", re.DOTALL)
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]{1,60}")
_BARE_TEXT = re.compile(r"=[\s\[]*(?!true\b|false\b)(?:[A-Za-z]|[0-9.]+ ?[A-Za-z])")


class MistakesError(InputError):
    """All that is wrong with a config. It reads as the first of them."""

    def __init__(self, mistakes: Iterable[tuple[str, str]]) -> None:
        self.mistakes = [InputError(*each) for each in mistakes]
        super().__init__(self.mistakes[0].place, self.mistakes[0].cause)


class Value(Struct, frozen=True):
    """One value of the document. Each reader gives it as a type, or fails with its place.

    A failure ends the reading as far as the nearest `attempt`, which notes it and goes on.
    """

    raw: object
    origin: str
    mistakes: dict[tuple[str, str], None]  # the whole document's places and causes, in order
    path: str = ""

    def fail(self, cause: str) -> NoReturn:
        raise InputError(f"{self.origin}: {self.path}", cause)

    def note(self, cause: str) -> None:
        """Report a mistake after which the rest can still be read."""
        self._keep(f"{self.origin}: {self.path}", cause)

    def attempt(self, read: Callable[["Value"], _T], fallback: _Fallback) -> _T | _Fallback:
        try:
            return read(self)
        except MistakesError:
            raise
        except InputError as error:
            self._keep(error.place, error.cause)
            return fallback

    def _keep(self, place: str, cause: str) -> None:
        if len(self.mistakes) == MAX_MISTAKES:
            last = self.origin, f"there may be more than these {MAX_MISTAKES} mistakes"
            raise MistakesError([*self.mistakes, last])
        self.mistakes[place, cause] = None

    def child(self, key: str, raw: object = None) -> "Value":
        shown = key if _BARE_KEY.fullmatch(key) else quote(key)
        path = f"{self.path}.{shown}" if self.path else shown
        return Value(raw, self.origin, self.mistakes, path)

    @property
    def given(self) -> bool:
        return self.raw is not None

    @property
    def is_table(self) -> bool:
        return isinstance(self.raw, dict)

    def otherwise(self, default: object) -> "Value":
        return self if self.given else replace(self, raw=default)

    def boolean(self) -> bool:
        return self.raw if isinstance(self.raw, bool) else self.expected("true or false")

    def integer(self, low: int, high: int) -> int:
        if type(self.raw) is int and low <= self.raw <= high:
            return self.raw
        return self.expected(f"a whole number from {low} to {high}")

    def number(self, low: float, high: float) -> float:
        raw = self.raw
        if isinstance(raw, int | float) and not isinstance(raw, bool) and low <= raw <= high:
            return float(raw)
        return self.expected(f"a number from {low:g} to {high:g}")

    def text(self) -> str:
        return self.raw if isinstance(self.raw, str) else self.expected("text in quotes")

    def parsed(self, parse: Callable[[str], _T]) -> _T:
        """Read text with a function that raises ValueError with the cause."""
        text = self.text()
        try:
            return parse(text)
        except ValueError as error:
            self.fail(str(error))

    def time(self, parse: Callable[[str], _T]) -> _T:
        if type(self.raw) in (int, float):  # `parse` takes 0, and says what other numbers lack
            return replace(self, raw=_describe(self.raw)).parsed(parse)
        if not isinstance(self.raw, str):
            self.expected('a time such as "150ms"')
        return self.parsed(parse)

    def choice(self, words: Sequence[_Word], also: str = "") -> _Word:
        text = self.text()
        for word in words:
            if word == text.strip().lower():
                return word
        cause = no_such("choice", text, words)
        stop = "" if cause.endswith("?") else "."
        choices = ", ".join((*words, also) if also else words)
        return self.fail(f"{cause}{stop} Use one of: {choices}")

    def name(self) -> str:
        """A name that the user makes up. It must fit a datagram and a line of a log."""
        name = self.text()
        if not name or name != name.strip() or not name.isprintable() or name.startswith("!"):
            self.fail('a name must be printable, with no space at either end and no "!" in front')
        if len(name.encode()) > MAX_NAME_BYTES:
            self.fail(f"a name may be at most {MAX_NAME_BYTES} bytes long")
        return name

    def reference(self, kind: str, known: Collection[str]) -> str:
        name = self.text()
        return name if name in known else self.fail(no_such(kind, name, known))

    def items(self, limit: int) -> list["Value"]:
        """The items of a list. A list of one may be written bare, and one of none left out."""
        if not isinstance(self.raw, list):
            return [self] if self.given else []
        self._check_count(len(self.raw), limit)
        return [replace(self, raw=raw) for raw in self.raw]

    def each(self, read: Callable[["Value"], _T], limit: int) -> list[_T]:
        """Read the items of a list. One that fails is noted, and left out."""
        lists = (item.attempt(lambda it: [read(it)], ()) for item in self.items(limit))
        return [result for one_or_none in lists for result in one_or_none]

    def entries(self, limit: int) -> dict[str, "Value"]:
        """A table whose keys are names that the user makes up."""
        table = self._table()
        self._check_count(len(table), limit)
        for key in table:
            self.child(key, key).attempt(Value.name, None)
        return {key: self.child(key, raw) for key, raw in table.items()}

    def fields(
        self, keys: Iterable[str], advice: Mapping[str, str] | None = None
    ) -> dict[str, "Value"]:
        """A table with fixed keys. Those left out are there too, but not `given`."""
        fields = {key: self.child(key) for key in keys}
        for written, raw in self._table().items():
            key, value = written.lower(), self.child(written, raw)
            if key not in fields and key in _OF_THE_WHOLE_FILE:
                value.note("this key goes at the top of the file, above the first [table]")
            elif key not in fields:
                value.note((advice or {}).get(key) or no_such("key", written, fields))
            elif fields[key].given:
                value.note("this key is given twice")
            else:
                fields[key] = value
        return fields

    def expected(self, wanted: str) -> NoReturn:
        if not self.given:
            self.fail(f"this key is missing. Give it {wanted}")
        self.fail(f"expected {wanted}, not {_describe(self.raw)}")

    def _table(self) -> dict[str, object]:
        if isinstance(self.raw, dict):
            return self.raw
        if self.given:
            self.note(f"expected a table, not {_describe(self.raw)}")
        return {}

    def _check_count(self, count: int, limit: int) -> None:
        if count > limit:
            self.fail(f"{count} entries are past the limit of {limit}")


Readers = Mapping[str, Callable[[Value], Any]]


def read_given(fields: Mapping[str, Value], readers: Readers) -> dict[str, Any]:
    """Read each key that is given with its own reader."""
    given = ((key, read) for key, read in readers.items() if fields[key].given)
    results = ((key, fields[key].attempt(read, None)) for key, read in given)
    return {key: result for key, result in results if result is not None}


def read_document(text: str, origin: str) -> Value:
    if len(text) > MAX_CHARACTERS:
        raise InputError(origin, f"a config may be at most {MAX_CHARACTERS // 1024} KiB long")
    text = _OR_ODD_SPACE.sub(lambda match: " " if match["space"] else match[0], text)
    _check_nesting(text, origin)
    try:
        return Value(tomllib.loads(text), origin, {})
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(str(error), text, origin) from None
    except ValueError:  # Python's own limit on the digits of an integer
        raise InputError(origin, "a number has thousands of digits") from None


def _check_nesting(text: str, origin: str) -> None:
    # tomllib recurses into brackets, and takes quadratic time and memory over a dotted key.
    code = _STRING_OR_COMMENT.sub(lambda match: "_" + "\n" * match[0].count("\n"), text)
    depth = 0
    for match in _NESTING.finditer(code):
        depth += {"[": 1, "{": 1, "]": -1, "}": -1}.get(match[0], MAX_NESTING + 1)
        if depth > MAX_NESTING:
            line = code.count("\n", 0, match.start()) + 1
            raise InputError(f"{origin}:{line}", f"nested past the limit of {MAX_NESTING} levels")


def _syntax_error(message: str, text: str, origin: str) -> InputError:
    lines = text.rstrip().split("\n")
    match = _POSITION.fullmatch(message)
    number = min(int(match[2]), len(lines)) if match and match[2] else len(lines)
    cause = (match[1] if match else message)[:200]
    advice = _advice(lines[number - 1])
    return InputError(f"{origin}:{number}", f"not TOML: {cause[0].lower()}{cause[1:]}{advice}")


def _advice(line: str) -> str:
    code = _STRING_OR_COMMENT.sub("", line)
    if code.lstrip().startswith("```"):
        return ". Remove the Markdown fences"
    if re.search("[\u2018\u2019\u201c\u201d]", code):
        return '. Use straight quotes (")'
    if re.search(r"=\s*(?!true|false)(?i:true|false)\b", code):
        return ". Write true and false in lower case"
    if re.search(r'"[A-Za-z]:\\', line):
        return ". Put a Windows path in single quotes"
    if _BARE_TEXT.search(code):
        return '. Put names and times in quotes, like "south" and "150ms"'
    return ""


def _describe(raw: object) -> str:
    match raw:
        case str():
            return quote(raw)
        case bool():
            return str(raw).lower()
        case int() if raw.bit_length() > 64:
            return "a huge number"
        case list():
            return "a list"
        case dict():
            return "a table"
    return str(raw)
