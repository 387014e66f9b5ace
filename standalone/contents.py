"""What goes into the standalone folder, and the licences that go with it."""

import importlib.metadata
import importlib.util
import json
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

Entry = tuple[str, str, str]  # PyInstaller's: the name in the folder, the source, and the kind

_MACHINE = "x86_64" if sys.platform == "win32" else platform.machine()
FOLDER_NAME = f"inputd-{'windows' if sys.platform == 'win32' else sys.platform}-{_MACHINE}"

_OF_PYGAME = "font freetype _freetype ftfont sysfont imageext mixer mixer_music sndarray surfarray"
LEFT_OUT = [
    # A service's unit names a Python, and the fixture is for pytest.
    *("inputd.cli.service", "inputd.tools.service", "inputd.testing", "inputd.pytest_plugin"),
    *(f"pygame.{name}" for name in _OF_PYGAME.split()),
    # What some import only if it is there. readline would bring the GPL.
    *("readline", "curses", "_curses", "sqlite3", "tkinter", "lzma", "bz2", "pydoc", "unittest"),
    *("pygments", "markdown_it", "numpy", "yaml", "attr", "setuptools", "pkg_resources", "pytest"),
    *("websockets", "multiprocessing", "xml", "pyexpat", "attrs", "_uuid"),
]

_OF_THE_SYSTEM = re.compile(r"libgcc_s\.|libstdc\+\+\.|api-ms-win-|ucrtbase\.", re.IGNORECASE)
_LICENCE = re.compile(r"licen[cs]e|copying|notice|lgpl", re.IGNORECASE)
_WITH_SYMBOLS = ("libpython*", "uvloop/*.so", "msgpack/*.so", "**/lib-dynload/*.so", "lib[csz]*")


def modules_of(package: str) -> Iterator[str]:
    """Without importing them, since some are for another system."""
    root = _folder_of(package)
    for path in root.rglob("*.py"):
        parts = path.relative_to(root.parent).with_suffix("").parts
        name = ".".join(parts).removesuffix(".__init__")
        if not name.startswith(tuple(LEFT_OUT)) and parts[-1] != "__main__":
            yield name


def sdl_lines(work: Path) -> list[tuple[str, str]]:
    """On Linux they take a Python to ask for, so they are asked for now."""
    from inputd.io.sources.pygame import library

    if sys.platform != "linux":
        return []
    if not (lines := library.library_texts()):
        raise SystemExit("pygame's SDL gave no mapping lines")
    (path := work / library.BUILT_IN.name).write_text("\n".join(lines), encoding="utf-8")
    return [(str(path), "inputd/io/sources/pygame")]


def needed(binaries: list[Entry]) -> list[Entry]:
    """Without what every system has, and the libraries of pygame's sound, fonts and images."""

    def is_needed(name: str, source: str, kind: str) -> bool:
        path = Path(name)
        if "pygame" in Path(source).parts and path.suffix == ".dll":
            # With a second copy, pygame could start one SDL while pads are asked of the other.
            return path == Path("pygame", "SDL2.dll")
        return not _OF_THE_SYSTEM.match(path.name)

    return [each for each in binaries if is_needed(*each)]


def finish(folder: Path, entries: list[Entry]) -> None:
    if sys.platform == "linux":  # not all: `strip` breaks the libraries that a wheel has renamed
        paths = (path for each in _WITH_SYMBOLS for path in (folder / "_internal").glob(each))
        files = [path for path in paths if not path.is_symlink()]
        subprocess.run(["strip", "--strip-unneeded", *files], check=True)
    sources = {Path(source).resolve() for _, source, kind in entries if kind != "SYMLINK"}
    texts = {"inputd": [Path(__file__).parents[1] / "LICENSE"]}
    texts |= dict(_of_wheels(sources)) | dict(_of_conda(sources))
    for package, paths in texts.items():
        if not paths:
            raise SystemExit(f"{package} is bundled, and its licence was not found")
        (place := folder / "licenses" / package).mkdir(parents=True)
        for path in paths:
            shutil.copyfile(path, place / path.name)


def _of_wheels(sources: set[Path]) -> Iterator[tuple[str, list[Path]]]:
    tops = {part for source in sources for part in source.parts}
    for top, names in importlib.metadata.packages_distributions().items():
        if top in tops and not top.startswith(("inputd", "_", ".")) and top != "bin":
            wheel = importlib.metadata.distribution(names[0])
            paths = [Path(str(each.locate())) for each in wheel.files or ()]
            if not sources.isdisjoint(path.resolve() for path in paths if top in path.parts):
                texts = [path for path in paths if _LICENCE.match(path.name)]
                yield f"{wheel.name}-{wheel.version}", texts


def _of_conda(sources: set[Path]) -> Iterator[tuple[str, list[Path]]]:
    """Python itself, and the libraries that it links."""
    prefix = Path(sys.base_prefix).resolve()
    for path in (prefix / "conda-meta").glob("*.json"):
        record = json.loads(path.read_text("utf-8"))
        is_in_uvloop = record["name"] == "libuv"
        if is_in_uvloop or not sources.isdisjoint(prefix / each for each in record["files"]):
            texts = Path(record["extracted_package_dir"], "info", "licenses").rglob("*")
            yield f"{record['name']}-{record['version']}", [*filter(Path.is_file, texts)]


def _folder_of(package: str) -> Path:
    spec = importlib.util.find_spec(package)
    assert spec is not None
    return Path(str(spec.origin)).parent
