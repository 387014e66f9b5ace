"""Builds the C# client and its test programs, and runs them on .NET or Mono."""

import hashlib
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.daemon import PATIENCE_S

ROOT = Path(__file__).parents[2]
TESTS = ROOT / "tests/clients/csharp"
LIBRARY = [*sorted(ROOT.glob("clients/csharp/Inputd/**/*.cs")), TESTS / "Surroundings.cs"]
PROGRAMS = [*sorted(TESTS.glob("programs/*.cs")), ROOT / "clients/csharp/Example/Example.cs"]

_STRICT = ["-noconfig", "-nostdlib", "-langversion:9", "-warnaserror", "-warn:9999", "-optimize"]
_QUIET = ["env", "DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"]
_FRAMEWORK = {"name": "Microsoft.NETCore.App", "version": "6.0.0", "rollForward": "LatestMajor"}


def program(runtime):
    """The command line of tests/clients/csharp/programs, under "dotnet" or "mono"."""
    return [*_QUIET, str(_find(runtime)), str(_build() / "Programs.exe")]


def compile_for_dotnet(folder):
    """As Godot and MonoGame do, whose libraries say more about null than .NET Standard's."""
    compiler = _compiler("Microsoft.NETCore.App.Ref/*/ref/*")
    _compile(folder, *compiler, "-target:library", "-out:Inputd.dll", *LIBRARY)
    return folder / "Inputd.dll"


def _find(name):
    found = shutil.which(name)
    return Path(found).resolve() if found else pytest.skip(f"{name} is not installed")


def _build():
    """Once for each state of the sources, however many workers ask."""
    sources = b"".join(path.read_bytes() for path in [*LIBRARY, *PROGRAMS, Path(__file__)])
    folder = ROOT / "build/csharp" / hashlib.sha256(sources).hexdigest()[:16]
    compiler = _compiler()
    folder.mkdir(parents=True, exist_ok=True)
    finished = folder / "Programs.runtimeconfig.json"
    import fcntl  # not on Windows, which only lists the drivers

    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not finished.exists():
            docs = ["-doc:Inputd.xml", "-nowarn:1591"]  # what is documented must be well formed
            _compile(folder, *compiler, *docs, "-target:library", "-out:Inputd.dll", *LIBRARY)
            main = "-main:Inputd.Tests.Program"
            _compile(folder, *compiler, main, "-r:Inputd.dll", "-out:Programs.exe", *PROGRAMS)
            finished.write_text(json.dumps({"runtimeOptions": {"framework": _FRAMEWORK}}))
    return folder


def _compiler(pack="NETStandard.Library.Ref/2.1.0/ref/*"):
    """The SDK's csc, which sees that targeting pack and nothing else."""
    dotnet = _find("dotnet")
    csc = max(dotnet.parent.glob("sdk/*/Roslyn/bincore/csc.dll"), default=None)
    folder = max(dotnet.parent.glob(f"packs/{pack}"), default=None)
    if csc is None or folder is None:
        pytest.skip(f"dotnet has no SDK with the targeting pack {pack}")
    return [*_QUIET, dotnet, csc, *_STRICT, *(f"-r:{each}" for each in folder.glob("*.dll"))]


def _compile(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=PATIENCE_S)
    assert done.returncode == 0, done.stdout + done.stderr
