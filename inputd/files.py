"""The one place that reads a user's text, however an editor or a shell has saved it."""

import codecs
import io
import os
import stat
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO, Self

from inputd.config import Config, builtin_config, parse_config
from inputd.errors import InputError, no_such

MIB = 1 << 20
MAX_CONFIG_BYTES = 1 * MIB
MAX_LINE_CHARS = 65_536
# Gzip may expand to this much, and beyond it only in proportion to its own size.
FREE_EXPANSION_BYTES = 16 * MIB
MAX_EXPANSION_RATIO = 100

CONFIG_NAME = "inputd.toml"
STANDARD_INPUT = Path("-")

_BLOCK_BYTES = 1 << 16
_SAMPLE_CHARS = 256
_GZIP_MAGIC = b"\x1f\x8b"
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it begins with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# A byte that is no UTF-8 is decoded as a lone surrogate, and then read as Windows would have.
_STRAY_BYTES = {
    0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)
}


def find_config(path: Path | None) -> Path | None:
    """The config file to use: the one given, else the first found. None means the built-in one."""
    if path is not None:
        return path
    places = (Path(), config_folder(), config_folder().parent)
    return next((at / CONFIG_NAME for at in places if os.path.lexists(at / CONFIG_NAME)), None)


def load_config(path: Path | None) -> Config:
    found = find_config(path)
    if found is None:
        return builtin_config()
    with TextFile(found) as file:
        return parse_config(file.text(MAX_CONFIG_BYTES), file.origin)


def config_folder() -> Path:
    """Our own folder within the user's XDG config folder."""
    base = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")  # noqa: PTH111
    return Path(base, "inputd")


class TextFile:
    """A file or pipe as text with plain newlines. Every fault is an InputError that names it."""

    def __init__(self, path: Path) -> None:
        self.origin = "standard input" if path == STANDARD_INPUT else str(path)
        self._stream = _open(path, self.origin)
        status = os.fstat(self._stream.fileno())
        self.rereadable = stat.S_ISREG(status.st_mode)
        self._start = self._stream.tell() if self.rereadable else 0
        self._stored_bytes = status.st_size if self.rereadable else 0
        self.rewind()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stream.close()

    def rewind(self) -> None:
        """Begin again, which only a file that is `rereadable` can."""
        if self.rereadable:
            self._stream.seek(self._start)
        self._pieces = _decode(_unpack(self._stream, self.origin), self.origin)

    def peek(self) -> list[str]:
        """The first lines, the last of them perhaps in part. They stay to be read."""
        head = ""
        for piece in self._pieces:
            head += piece
            if len(head) >= _BLOCK_BYTES:
                break
        self._pieces = chain([head], self._pieces)
        return head.split("\n")

    def text(self, max_bytes: int) -> str:
        return "".join(self._within(max_bytes))

    def lines(self, max_bytes: int | None, max_line_chars: int = MAX_LINE_CHARS) -> Iterator[str]:
        """Each line without its end, as soon as it has come."""
        passed, rest = 0, ""
        for piece in self._within(max_bytes):
            lines = (rest + piece).split("\n")
            if len(rest) + len(piece) > max_line_chars:
                check_line_lengths(lines, self.origin, passed + 1, max_line_chars)
            rest = lines.pop()
            passed += len(lines)
            yield from lines
        if rest:
            yield rest

    def _within(self, max_bytes: int | None) -> Iterator[str]:
        # A character takes at most four bytes, so a file far too large is refused unread.
        chars = 0
        for piece in self._pieces:
            chars += len(piece)
            if max_bytes is not None and max(chars, self._stored_bytes // 4) > max_bytes:
                raise InputError(
                    self.origin, f"is larger than the limit of {max_bytes / MIB:g} MiB"
                )
            yield piece


def check_line_lengths(
    lines: list[str], origin: str, first_number: int = 1, max_chars: int = MAX_LINE_CHARS
) -> None:
    if max(map(len, lines)) > max_chars:
        number = next(n for n, line in enumerate(lines, first_number) if len(line) > max_chars)
        cause = f"the line is longer than the limit of {max_chars:,} characters"
        raise InputError(f"{origin}:{number}", cause)


def _open(path: Path, origin: str) -> BinaryIO:
    try:
        if path == STANDARD_INPUT:
            return open(sys.stdin.fileno(), "rb", buffering=0, closefd=False)
        if path.is_dir():
            raise InputError(origin, "is a folder. Name a file")
        return path.open("rb", buffering=0)
    except FileNotFoundError:
        raise InputError(origin, no_such("file", path.name, _neighbours(path))) from None
    except OSError as error:
        raise _unreadable(origin, error) from None


def _neighbours(path: Path) -> list[str]:
    try:
        return [neighbour.name for neighbour in path.parent.iterdir()][:1000]
    except OSError:
        return []


def _unreadable(origin: str, error: OSError) -> InputError:
    return InputError(origin, f"cannot be read: {error.strerror or error}")


class _Lookahead(io.RawIOBase):
    """A stream whose first bytes are known before it is read, and whose bytes are counted."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.ahead = b""
        self.bytes_read = 0
        while len(self.ahead) < 4 and (more := stream.read(4 - len(self.ahead))):
            self.ahead += more

    def read(self, size: int = -1) -> bytes:
        block, self.ahead = self.ahead[:size], self.ahead[size:]
        if len(block) < size:
            block += self._stream.read(size - len(block))
        self.bytes_read += len(block)
        return block


def _unpack(stream: BinaryIO, origin: str) -> Iterator[bytes]:
    try:
        source = _Lookahead(stream)
        if source.ahead.startswith(_GZIP_MAGIC):
            yield from _inflate(source, origin)
        else:
            yield from iter(lambda: source.read(_BLOCK_BYTES), b"")
    except OSError as error:
        raise _unreadable(origin, error) from None


def _inflate(source: _Lookahead, origin: str) -> Iterator[bytes]:
    import gzip
    import zlib

    try:
        with gzip.GzipFile(fileobj=source, mode="rb") as unpacked:
            while block := unpacked.read(_BLOCK_BYTES):
                if unpacked.tell() > FREE_EXPANSION_BYTES + MAX_EXPANSION_RATIO * source.bytes_read:
                    cause = f"expands past the limit of {MAX_EXPANSION_RATIO} times its size"
                    raise InputError(origin, f"{cause}. If that is meant, unpack it first")
                yield block
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(origin, f"is gzip, but damaged or cut short ({error})") from None


def _decode(blocks: Iterator[bytes], origin: str) -> Iterator[str]:
    first = next(blocks, b"")
    encoding = _encoding_of(first)
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    decoder = io.IncrementalNewlineDecoder(
        codecs.getincrementaldecoder(encoding)(errors), translate=True
    )
    head = decoder.decode(first).lstrip("\ufeff")
    if _is_binary(head[:_SAMPLE_CHARS]):
        raise InputError(origin, "is not a text file")
    yield from map(_mend, chain([head], map(decoder.decode, blocks)))
    yield _mend(decoder.decode(b"", final=True))


def _encoding_of(start: bytes) -> str:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    # Every format that is read begins in ASCII, which UTF-16 pads with a zero on one side.
    return {0: "utf-16-be", 1: "utf-16-le"}.get(start.find(0), "utf-8")


def _is_binary(sample: str) -> bool:
    controls = sum(char < " " and char not in "\t\n\f\x1b" for char in sample)
    return "\0" in sample or controls > 1 + len(sample) // 32


def _mend(text: str) -> str:
    return text if text.isascii() else text.translate(_STRAY_BYTES)
