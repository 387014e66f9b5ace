"""The TypeScript client, as `npm pack` makes it and a game installs it."""

import hashlib
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

from tests.releases.versions import locked

ROOT = Path(__file__).parents[2]
SOURCES = ("clients/typescript", "inputd/bridges/web/page")
NODE = ("node", "--experimental-websocket", "--no-warnings")
_MADE = ("node_modules", "dist", "__pycache__")


@cache
def installed():
    """A game's folder, with the package and the compiler. It is made once for the same sources."""
    if not (shutil.which("npm") and _node_version() >= (20, 10)):
        pytest.skip("needs npm, and Node 20.10 or later")
    folder = ROOT / "build" / "typescript"
    with locked(folder):
        game = folder / _digest() / "game"
        if not (game / "installed").exists():
            _install(game)
    return game


def program(source):
    """A copy of a module, from which `import "inputd"` finds the package."""
    text = Path(source).read_bytes()
    copy = installed() / f"{hashlib.sha256(text).hexdigest()[:8]}-{Path(source).name}"
    with locked(copy.parent):
        if not copy.exists():
            copy.write_bytes(text)
    return copy


def run(*command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def _install(game):
    shutil.rmtree(game.parent, ignore_errors=True)
    for name in SOURCES:
        shutil.copytree(ROOT / name, game.parent / name, ignore=shutil.ignore_patterns(*_MADE))
    package, quiet = game.parent / SOURCES[0], ("--no-audit", "--no-fund", "--prefer-offline")
    run("npm", "install", *quiet, folder=package)
    game.mkdir()
    run("npm", "pack", "--pack-destination", game, folder=package)
    (game / "package.json").write_text('{"type": "module"}')
    run("npm", "install", *quiet, "--offline", *game.glob("*.tgz"), folder=game)
    (game / "tsc").symlink_to(package / "node_modules" / ".bin" / "tsc")
    (game / "installed").touch()


def _digest():
    files = (path for name in SOURCES for path in sorted((ROOT / name).rglob("*")))
    kept = (
        path
        for path in files
        if path.is_file() and not set(path.relative_to(ROOT).parts) & set(_MADE)
    )
    return hashlib.sha256(b"".join(map(Path.read_bytes, kept))).hexdigest()[:12]


def _node_version():
    return tuple(map(int, run("node", "--version", folder=ROOT)[1:].split(".")[:2]))
