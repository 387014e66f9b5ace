"""Containers with no Docker engine: each is a process in namespaces of its own."""

import itertools
import json
import os
import shlex
import subprocess
import sys
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from tests.support.daemon import PATIENCE_S
from tests.support.netns import lan

REPOSITORY = Path(__file__).parents[2]
DOCKER = REPOSITORY / "docker"
_COVERED = ("/run/", "/srv/", "/var/lib/")


@dataclass(frozen=True)
class Image:
    root: str = "/"
    user: str = "0:0"
    environment: dict = field(default_factory=dict)
    entrypoint: tuple = ()
    command: tuple = ()
    health_check: tuple = ()
    files: tuple = ()  # what COPY brings, where the root is this machine's own


def unbuilt_images():
    """The Dockerfile's stages, with this machine and this Python in place of their files."""
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    stages = {}
    for line in (DOCKER / "Dockerfile").read_text().splitlines():
        match line.split():
            case ["FROM", parent, "AS", name]:
                stages[name] = stages.get(parent, Image(environment={"PATH": path}))
            case ["ENV", setting] if not setting.startswith("PATH="):
                variables = stages[name].environment | dict([setting.split("=")])
                stages[name] = replace(stages[name], environment=variables)
            case ["COPY", source, target]:
                stages[name] = replace(stages[name], files=((REPOSITORY / source, target, True),))
            case ["ENTRYPOINT" | "CMD" | "HEALTHCHECK" as word, *_]:
                part = {"ENTRYPOINT": "entrypoint", "CMD": "command"}.get(word, "health_check")
                stages[name] = replace(stages[name], **{part: json.loads(line[line.index("[") :])})
    return stages


class Network(ExitStack):
    """A LAN and the names on it. Leaving it ends its containers."""

    def __init__(self, folder):
        super().__init__()
        folder.mkdir()
        self.folder = folder
        self.hosts = folder / "hosts"
        self.hosts.write_text("127.0.0.1 localhost\n")
        self._lan = self.enter_context(lan())
        self._addresses = (f"192.0.2.{number}" for number in itertools.count(1))

    def add_host(self, names):
        address = next(self._addresses)
        with self.hosts.open("a") as hosts:
            hosts.writelines(f"{address} {name}\n" for name in names)
        return self._lan.host(f"{address}/24")


class Container:
    """Runs `image` at once. A mount is a source, a target and whether it is read-only."""

    def __init__(self, network, image, names=(), mounts=()):
        self._network, self._image, self._mounts = network, image, mounts
        self._host = network.add_host(names)
        self._log = network.folder / f"{self._host.name}.log"
        with self._log.open("w") as log:
            self.process = self._run([*image.entrypoint, *image.command], log)

    @property
    def log(self):
        return self._log.read_text()

    @property
    def pid(self):
        """Of the container's process 1."""
        parent = self.process.pid
        return int(Path(f"/proc/{parent}/task/{parent}/children").read_text())

    def send(self, number):
        with suppress(OSError, ValueError):  # it has ended
            os.kill(self.pid, number)

    def is_healthy(self):
        return self._run(self._image.health_check, subprocess.DEVNULL).wait(PATIENCE_S) == 0

    def _run(self, words, output):
        variables = self._image.environment
        enter = ["chroot", f"--userspec={self._image.user}", "--groups=", self._image.root]
        inside = ["env", "-i", *(f"{name}={value}" for name, value in variables.items()), *words]
        script = "\n".join(map(shlex.join, [*self._set_up(), ["exec", *enter, *inside]]))
        isolated = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "sh", "-ec", script]
        process = subprocess.Popen(
            [*self._host.prefix, *isolated],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        self._network.callback(process.wait)
        self._network.callback(process.kill)
        return process

    def _set_up(self):
        root = self._image.root.rstrip("/")
        if root:
            yield "mount", "--bind", "-o", "ro", root, root
            yield "mount", "--rbind", "/dev", f"{root}/dev"
        yield "mount", "-t", "proc", "proc", f"{root}/proc"
        yield "mount", "--bind", str(self._network.hosts), f"{root}/etc/hosts"
        if not root:  # so that the mount points below are not made on this machine
            yield from (("mount", "-t", "tmpfs", "tmpfs", folder) for folder in _COVERED)
        for source, target, read_only in (*self._image.files, *self._mounts):
            if root:
                Path(root + target).mkdir(exist_ok=True)
            else:
                assert target.startswith(_COVERED)
                yield "mkdir" if source.is_dir() else "touch", target
            yield "mount", "--bind", "-o", "ro" if read_only else "rw", str(source), root + target
