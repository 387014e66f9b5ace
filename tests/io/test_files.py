import codecs
import gzip
import os
import random
import threading
from pathlib import Path

import pytest

from inputd.errors import InputError
from inputd.io.files import MAX_LINE_CHARS, MIB, TextFile, find_config, load_config

TEXT = "# café – déjà vu\n1t tap south\n\n2t tap east\n"  # noqa: RUF001
needs_fifos = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")

SAVED_AS = {
    "utf-8": TEXT.encode(),
    "utf-8 with a mark": TEXT.encode("utf-8-sig"),
    "utf-16 le with a mark": codecs.BOM_UTF16_LE + TEXT.encode("utf-16-le"),
    "utf-16 be with a mark": codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
    "utf-16 le": TEXT.encode("utf-16-le"),
    "utf-16 be": TEXT.encode("utf-16-be"),
    "utf-32": TEXT.encode("utf-32"),
    "windows-1252": TEXT.encode("cp1252"),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "lone cr": TEXT.replace("\n", "\r").encode(),
    "no final newline": TEXT.rstrip().encode(),
    "gzip": gzip.compress(TEXT.encode()),
    "gzip in two members": gzip.compress(TEXT.encode()[:6]) + gzip.compress(TEXT.encode()[6:]),
    "gzip of powershell output": gzip.compress(TEXT.replace("\n", "\r\n").encode("utf-16")),
}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "input").write_bytes(content)
        return tmp_path / "input"

    return save


@pytest.fixture
def piped(tmp_path):
    def pipe(blocks):
        def write():
            with (tmp_path / "pipe").open("wb", buffering=0) as stream:
                stream.writelines(blocks)

        os.mkfifo(tmp_path / "pipe")
        threading.Thread(target=write, daemon=True).start()
        return tmp_path / "pipe"

    return pipe


def lines_of(path, max_bytes=MIB):
    with TextFile(path) as file:
        return list(file.lines(max_bytes))


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(saved, form):
    assert lines_of(saved(SAVED_AS[form])) == TEXT.splitlines()


@needs_fifos
@pytest.mark.parametrize("form", SAVED_AS)
def test_a_pipe_that_gives_a_byte_at_a_time_reads_the_same(piped, form):
    assert lines_of(piped(bytes([byte]) for byte in SAVED_AS[form])) == TEXT.splitlines()


@needs_fifos
def test_a_line_from_a_pipe_is_given_before_the_next_is_written(piped):
    was_read = threading.Event()

    def blocks():
        yield b"first\n"
        yield b"second\n" if was_read.wait(30) else b"waited in vain\n"

    with TextFile(piped(blocks())) as file:
        lines = file.lines(None)
        assert next(lines) == "first"
        was_read.set()
        assert list(lines) == ["second"]


@needs_fifos
def test_a_pipe_that_was_peeked_at_can_be_read_twice_at_once(piped):
    written = [f"line {number}" for number in range(200_000)]
    with TextFile(piped(["\n".join(written).encode()])) as file:
        assert file.peek()[:2] == written[:2]
        pairs = list(zip(file.lines(None), file.lines(None), strict=True))
    assert pairs == [(line, line) for line in written]


def test_characters_and_line_ends_may_straddle_the_blocks_that_are_read(saved):
    assert lines_of(saved("é€\r\n".encode() * 100_000)) == ["é€"] * 100_000


def test_only_newlines_end_a_line(saved):
    assert lines_of(saved("a\u2028b\x85c\fd".encode())) == ["a\u2028b\x85c\fd"]


@pytest.mark.parametrize(
    "content", [b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, gzip.compress(b"", mtime=0)]
)
def test_an_empty_file_has_no_lines(saved, content):
    assert lines_of(saved(content)) == []


def test_a_missing_file_suggests_its_neighbour(saved):
    with pytest.raises(InputError, match=r'no file "inptu"\. Did you mean "input"'):
        TextFile(saved(b"").with_name("inptu"))


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="is a folder"):
        TextFile(tmp_path)


def test_a_path_through_a_file_is_refused(saved):
    with pytest.raises(InputError, match="cannot be read"):
        TextFile(saved(b"") / "below")


@pytest.mark.parametrize(
    "content",
    [
        bytes(4096),
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        b"\x7fELF\x02\x01\x01\0\0\0",
        *(random.Random(seed).randbytes(4096) for seed in range(5)),
    ],
    ids=lambda content: content[:4].hex(),
)
def test_binary_junk_is_refused(saved, content):
    with pytest.raises(InputError, match="not a text file"):
        lines_of(saved(content))


@pytest.mark.parametrize("damage", [lambda data: data[:-12], lambda data: data[:12] + bytes(40)])
def test_a_damaged_gzip_is_refused(saved, damage):
    with pytest.raises(InputError, match="damaged or cut short"):
        lines_of(saved(damage(gzip.compress(TEXT.encode()))))


def test_a_file_may_reach_its_limit_but_not_pass_it(saved):
    assert len(lines_of(saved(b"abc\n" * (MIB // 4)))) == MIB // 4
    with pytest.raises(InputError, match="limit of 1 MiB"):
        lines_of(saved(b"abc\n" * (MIB // 4) + b"d"))


def test_a_line_past_the_limit_is_refused_with_its_number(saved):
    longest = b"x" * MAX_LINE_CHARS
    with pytest.raises(InputError, match=r"input:3: the line is longer"):
        lines_of(saved(b"a\n" + longest + b"\n" + longest + b"x\n"))


def test_a_gzip_that_expands_hugely_is_refused_even_with_no_limit_on_size(saved):
    bomb = gzip.compress((b"#" * 1023 + b"\n") * 1024) * 1024
    read = 0
    with TextFile(saved(bomb)) as file, pytest.raises(InputError, match="expands past"):  # noqa: PT012
        for line in file.lines(None):
            read += len(line)
    assert read < 48 * MIB  # of a GiB. How far gzip has read ahead varies with Python


def test_a_peek_already_refuses_such_a_gzip(saved):
    bomb = gzip.compress(b"\n" * MIB) * 1024
    with TextFile(saved(bomb)) as file, pytest.raises(InputError, match="expands past"):
        file.peek()


def test_the_config_is_searched_for_here_then_in_the_config_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert find_config(None) is None
    assert "dodge" in load_config(None).text
    xdg = Path(os.environ["XDG_CONFIG_HOME"])
    (xdg / "inputd").mkdir()
    for tick_hz, folder in enumerate((xdg, xdg / "inputd", tmp_path), 10):
        (folder / "inputd.toml").write_text(f"tick_hz = {tick_hz}", encoding="utf-16")
        assert load_config(None).tick_hz == tick_hz


def test_a_config_that_is_named_is_never_replaced_by_another(tmp_path):
    with pytest.raises(InputError, match="no file"):
        load_config(tmp_path / "absent.toml")
