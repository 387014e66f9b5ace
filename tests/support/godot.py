"""Runs Godot on the addon's test programs."""

import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "clients/godot"
PROGRAMS = ROOT / "tests/clients/godot/programs"
MISSING = "godot is not on the PATH. `tests/rig/get-godot DIR` fetches it"


def godot(folder, *options):
    """A command that keeps all that Godot writes in that folder."""
    found = shutil.which("godot") or pytest.skip(MISSING)
    homes = [f"XDG_{kind}_HOME={folder / 'home'}" for kind in ("DATA", "CONFIG", "CACHE")]
    return ["env", *homes, found, "--no-header", *map(str, options)]


def make_project(folder, *sources):
    """A project of links to the addon and to those folders' files."""
    project = folder / "project"
    if not project.exists():
        project.mkdir()
        (project / "addons").symlink_to(EXAMPLE / "addons")
        for path in (path for source in sources for path in source.iterdir()):
            (project / path.name).symlink_to(path)
    return project


def program(folder, name, *options):
    """The command line of one of PROGRAMS, to which its own arguments may be added."""
    project = make_project(folder, PROGRAMS)
    return godot(folder, "--headless", *options, "--path", project, "--script", f"{name}.gd", "--")
