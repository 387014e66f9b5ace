"""The one place that reads a user's text, however an editor or a shell has saved it."""

import codecs
import io
import os
import stat
import sys
import weakref
from collections import deque
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Self

from inputd.core.config import Config, builtin_config, parse_config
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
_INPUT_MAJOR = 13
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


def config_text(data: bytes, origin: str) -> str:
    """The text of a config file that came as its bytes, just as `load_config` would read it."""
    return "".join(_pieces(_Store(io.BytesIO(data), len(data)), origin, MAX_CONFIG_BYTES))


def config_folder() -> Path:
    """Our own folder within the user's XDG config folder."""
    base = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")  # noqa: PTH111
    return Path(base, "inputd")


class TextFile:
    """A file or pipe as text with plain newlines. Every fault is an InputError that names it.

    Each reading begins at the start. A pipe can be read only once, unless it was peeked at.
    """

    def __init__(self, path: Path) -> None:
        self.origin = "standard input" if path == STANDARD_INPUT else str(path)
        stream = _open(path, self.origin)
        status = os.fstat(stream.fileno())
        self._store = _Store(stream, status.st_size if stat.S_ISREG(status.st_mode) else None)
        self._close = weakref.finalize(self, self._store.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def peek(self) -> list[str]:
        """The first lines, the last of them perhaps in part."""
        self._store.keep()
        if self._store.size and self._store.read(0, len(_GZIP_MAGIC)) == _GZIP_MAGIC:
            # Unpacking is quick beside parsing, so a gzip that would fail is made to fail now.
            deque(_unpack(_Cursor(self._store), self.origin), maxlen=0)
        head = ""
        for piece in self._pieces(None):
            head += piece
            if len(head) >= _BLOCK_BYTES:
                break
        return head.split("\n")

    def text(self, max_bytes: int) -> str:
        return "".join(self._pieces(max_bytes))

    def lines(self, max_bytes: int | None, max_line_chars: int = MAX_LINE_CHARS) -> Iterator[str]:
        """Each line without its end, as soon as it has come."""
        passed, rest = 0, ""
        for piece in self._pieces(max_bytes):
            lines = (rest + piece).split("\n")
            if len(rest) + len(piece) > max_line_chars:
                check_line_lengths(lines, self.origin, passed + 1, max_line_chars)
            rest = lines.pop()
            passed += len(lines)
            yield from lines
        if rest:
            yield rest

    def _pieces(self, max_bytes: int | None) -> Iterator[str]:
        return _pieces(self._store, self.origin, max_bytes)


def _pieces(store: "_Store", origin: str, max_bytes: int | None) -> Iterator[str]:
    chars = 0
    for piece in _decode(_unpack(_Cursor(store), origin), origin):
        chars += len(piece)
        # UTF-16 doubles the size of the same text; only a file larger still is refused unread.
        if max_bytes is not None and max(chars, store.size // 2) > max_bytes:
            raise InputError(origin, f"is larger than the limit of {max_bytes / MIB:g} MiB")
        yield piece


def check_line_lengths(
    lines: list[str], origin: str, first_number: int = 1, max_chars: int = MAX_LINE_CHARS
) -> None:
    if max(map(len, lines)) > max_chars:
        number = next(n for n, line in enumerate(lines, first_number) if len(line) > max_chars)
        cause = f"the line is longer than the limit of {max_chars:,} characters"
        raise InputError(f"{origin}:{number}", cause)


def _open(path: Path, origin: str) -> IO[bytes]:
    try:
        if path == STANDARD_INPUT:
            return open(0, "rb", buffering=0, closefd=False)
        if path.is_dir():
            raise InputError(origin, "is a folder. Name a file")
        if _is_input_device(path):
            raise InputError(origin, "is a live device, not a file. Record it with evemu-record")
        return path.open("rb", buffering=0)
    except FileNotFoundError:
        raise InputError(origin, no_such("file", path.name, _neighbours(path))) from None
    except OSError as error:
        raise _unreadable(origin, error) from None


def _is_input_device(path: Path) -> bool:
    """Reading one would wait in silence for a press."""
    if sys.platform != "linux" or not path.is_char_device():
        return False
    return os.major(path.stat().st_rdev) == _INPUT_MAJOR


def _neighbours(path: Path) -> list[str]:
    try:
        return [neighbour.name for neighbour in path.parent.iterdir()][:1000]
    except OSError:
        return []


def _unreadable(origin: str, error: OSError) -> InputError:
    return InputError(origin, f"cannot be read: {error.strerror or error}")


class _Store:
    """The bytes of a file, or of a pipe, which once told to `keep` them can be read again."""

    def __init__(self, stream: IO[bytes], size: int | None) -> None:
        """A pipe has no size."""
        self._pipe = stream if size is None else None
        self._file = None if self._pipe else stream
        self.size = size or 0

    def keep(self) -> None:
        if self._file is None:
            from tempfile import SpooledTemporaryFile

            self._file = SpooledTemporaryFile(MIB)  # noqa: SIM115

    def read(self, offset: int, size: int) -> bytes:
        block = b""
        if self._file is not None:
            self._file.seek(offset)
            block = self._file.read(size)
        if not block and self._pipe is not None:
            block = self._pipe.read(size)
            if not block and self._file is not None:
                self._pipe.close()  # a terminal would wait for more
                self._pipe = None
            elif self._file is not None:
                self._file.write(block)
        return block

    def close(self) -> None:
        for stream in filter(None, (self._pipe, self._file)):
            stream.close()


class _Cursor(io.RawIOBase):
    """One reading of a store. It can look ahead, however little a pipe gives at a time."""

    def __init__(self, store: _Store) -> None:
        self.offset = 0
        self._store = store
        self._ahead = b""

    def look_ahead(self, size: int) -> bytes:
        while len(self._ahead) < size and (more := self._fetch(_BLOCK_BYTES)):
            self._ahead += more
        return self._ahead

    def read(self, size: int = -1) -> bytes:
        block, self._ahead = self._ahead[:size], self._ahead[size:]
        return block or self._fetch(size)

    def _fetch(self, size: int) -> bytes:
        block = self._store.read(self.offset, size)
        self.offset += len(block)
        return block


def _unpack(source: _Cursor, origin: str) -> Iterator[bytes]:
    try:
        if source.look_ahead(len(codecs.BOM_UTF32)).startswith(_GZIP_MAGIC):
            yield from _inflate(source, origin)
        else:
            yield from iter(lambda: source.read(_BLOCK_BYTES), b"")
    except OSError as error:
        raise _unreadable(origin, error) from None


def _inflate(source: _Cursor, origin: str) -> Iterator[bytes]:
    import gzip
    import zlib

    try:
        with gzip.GzipFile(fileobj=source, mode="rb") as unpacked:
            while block := unpacked.read(_BLOCK_BYTES):
                if unpacked.tell() > FREE_EXPANSION_BYTES + MAX_EXPANSION_RATIO * source.offset:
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
