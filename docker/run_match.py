#!/usr/bin/env python3
"""Plays the match of compose.yaml, and exits 0 only if every container does. See docs/docker.md."""

import argparse
import json
import os
import re
import secrets
import shlex
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

GRACE_S = 5  # after one failure, so that games about to judge can finish
TIMELINE_S = 120
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Container:
    name: str  # as in "game-3"
    status: int | None  # None until it has ended


class Project:
    """Containers, a network, volumes and images under a name that no other match has."""

    def __init__(self) -> None:
        self.name = f"inputd-{secrets.token_hex(4)}"
        file = Path(__file__).resolve().with_name("compose.yaml")
        program = shlex.split(os.environ.get("COMPOSE") or "docker compose")
        self._compose = [*program, "--file", str(file), "--project-name", self.name]

    def run(self, *words: str) -> bool:
        return subprocess.run([*self._compose, *words]).returncode == 0

    def read(self, *words: str) -> str:
        done = subprocess.run([*self._compose, *words], stdout=subprocess.PIPE, check=True)
        return done.stdout.decode(errors="replace")

    def containers(self, *services: str) -> list[Container]:
        rows = map(json.loads, self.read("ps", "--all", "--format=json", *services).splitlines())
        return [
            Container(
                row["Name"].removeprefix(f"{self.name}-"),
                row["ExitCode"] if row["State"] == "exited" else None,
            )
            for row in sorted(rows, key=lambda row: row["Name"])
        ]

    def wait(self, seconds: float, *services: str) -> list[Container]:
        """Gives the containers when all have ended, soon after one has failed, or at the limit."""
        deadline = time.monotonic() + seconds
        while True:
            containers = self.containers(*services)
            statuses = [container.status for container in containers]
            if None not in statuses or time.monotonic() > deadline:
                return containers
            if any(statuses):
                deadline = min(deadline, time.monotonic() + GRACE_S)
            time.sleep(0.5)


def main() -> int:
    options = _options()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # a cancelled job cleans up too
    project = Project()
    folder = options.evidence / project.name
    try:
        return 0 if play(project, options.timeout, folder) else 1
    except subprocess.CalledProcessError:
        if not folder.exists():  # else it has the verdict already
            folder.mkdir(parents=True)
            write_junit(folder / "junit.xml", [], {"compose": "failed: see the job's log"}, "")
        sys.exit("The match failed: Compose gave the error above.")
    finally:
        project.run("--profile=evidence", "down", "--volumes", "--rmi=local")


def play(project: Project, seconds: float, folder: Path) -> bool:
    started = project.run("up", "--build", "--detach")
    containers = project.wait(seconds if started else 0)
    project.run("stop")  # which also closes the journal
    log = project.read("logs", "--no-color")
    print(log, end="")

    failures = failures_of(containers, started, seconds)
    folder.mkdir(parents=True)
    write_junit(folder / "junit.xml", containers, failures, log)
    if not failures:
        print(f"The match passed: all {len(containers)} containers exited with 0.")
        return True
    (folder / "log.txt").write_text(log, encoding="utf-8")
    if started:
        project.run("up", "--detach", "--no-deps", "timeline")
        project.wait(TIMELINE_S, "timeline")
        project.run("cp", "daemon:/var/lib/inputd/.", str(folder))
    for name, failure in failures.items():
        print(f"{name} {failure}.")
    print(f"The match failed. See {folder}")
    return False


def failures_of(containers: list[Container], started: bool, seconds: float) -> dict[str, str]:
    """Each status is read from the engine. That of `up` can be the last replica's alone."""
    failures = {each.name: f"exited with {each.status}" for each in containers if each.status}
    if not started:
        return failures or {"compose": "could not start the match, for the reason above"}
    if not any(each.name.startswith("game-") for each in containers):
        return {"compose": "started no game"}
    late = f"was still running after {seconds:g} s"
    return failures or {each.name: late for each in containers if each.status is None}


def write_junit(
    path: Path, containers: list[Container], failures: dict[str, str], log: str
) -> None:
    statuses = {each.name: each.status for each in containers}
    names = list(statuses | failures)
    counts = {"tests": str(len(names)), "failures": str(len(failures))}
    suite = ElementTree.Element("testsuite", counts, name="inputd match")
    for name in names:
        case = ElementTree.SubElement(suite, "testcase", classname="match", name=name)
        said = re.findall(rf"^{re.escape(name)} +\| ?(.*)", log, re.MULTILINE)
        if name in failures:
            failure = ElementTree.SubElement(case, "failure", message=failures[name])
            failure.text = _NOT_XML.sub("\ufffd", "\n".join(said))
        elif statuses[name] is None:
            ElementTree.SubElement(case, "skipped", message="stopped after another's failure")
    ElementTree.ElementTree(suite).write(path, encoding="utf-8", xml_declaration=True)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--evidence",
        type=Path,
        default=Path("inputd-evidence"),
        metavar="DIR",
        help="where each run leaves a folder (default: %(default)s)",
    )
    parser.add_argument(
        "--timeout",
        type=float,
        default=600,
        metavar="SECONDS",
        help="fail a match that lasts longer (default: %(default)s)",
    )
    options = parser.parse_args()
    program = shlex.split(os.environ.get("COMPOSE") or "docker")[0]
    if not shutil.which(program):
        parser.error(f"{program} is not installed. COMPOSE may name another Docker Compose")
    return options


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError as error:
        sys.exit(f"The match failed: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
