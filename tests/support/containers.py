"""Runs docker/compose.yaml with no Docker engine: each container is a process in its namespaces."""

import itertools
import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest
import yaml

from tests.support.daemon import PATIENCE_S, wait_until
from tests.support.netns import lan

REPOSITORY = Path(__file__).parents[2]
DOCKER = REPOSITORY / "docker"


def compose_config(*overrides, **variables):
    """`docker compose config`, which checks the files and fills in their variables."""
    program = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(program[0]):
        pytest.skip("Docker Compose is not installed")
    files = [word for name in ("compose.yaml", *overrides) for word in ("-f", name)]
    environment = {"PATH": os.environ["PATH"], "HOME": str(Path.home()), **variables}
    done = subprocess.run(
        [*program, *files, "config"], cwd=DOCKER, env=environment, capture_output=True, text=True
    )
    if done.returncode or done.stderr:
        raise ValueError(done.stderr)
    return yaml.safe_load(done.stdout)["services"]


def mounts_of(service):
    """Source, target and whether it is read-only. Compose 1 prints them in short."""
    for volume in service.get("volumes", ()):
        if isinstance(volume, str):
            source, target, mode = volume.rsplit(":", 2)
            yield source, target, mode == "ro"
        else:
            yield volume["source"], volume["target"], volume.get("read_only", False)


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


class Container:
    def __init__(self, engine, service, image):
        self._engine, self._service, self._image = engine, service, image
        self._host, self.address = engine.add_host(service)
        self._log = engine.folder / f"{self._host.name}.log"

    def start(self):
        image, service = self._image, self._service
        command = service.get("command") or (() if service.get("entrypoint") else image.command)
        with self._log.open("w") as log:
            self.process = self._run([*service.get("entrypoint", image.entrypoint), *command], log)
        return self

    @property
    def log(self):
        return self._log.read_text()

    @property
    def pid(self):
        """Of the container's process 1."""
        parent = self.process.pid
        return int(Path(f"/proc/{parent}/task/{parent}/children").read_text())

    def is_healthy(self):
        return self._run(self._image.health_check, subprocess.DEVNULL).wait(PATIENCE_S) == 0

    def _run(self, words, output):
        variables = self._image.environment | self._service.get("environment", {})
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
        self._engine.callback(process.wait)
        self._engine.callback(process.kill)
        return process

    def _set_up(self):
        root = self._image.root.rstrip("/")
        if root:
            yield "mount", "--bind", "-o", "ro", root, root
            yield "mount", "--rbind", "/dev", f"{root}/dev"
        yield "mount", "-t", "proc", "proc", f"{root}/proc"
        yield "mount", "--bind", str(self._engine.hosts), f"{root}/etc/hosts"
        if not root:  # so that the mount points below are not made on this machine
            yield "mount", "-t", "tmpfs", "tmpfs", "/run"
            yield "mount", "-t", "tmpfs", "tmpfs", "/srv"
        for source, target, read_only in (*self._image.files, *mounts_of(self._service)):
            source = self._engine.volume(source, self._image, target)
            if root:
                Path(root + target).mkdir(exist_ok=True)
            else:
                assert target.startswith(("/run/", "/srv/"))
                yield "mkdir" if source.is_dir() else "touch", target
            yield "mount", "--bind", "-o", "ro" if read_only else "rw", str(source), root + target


class Engine(ExitStack):
    """Containers on one network. Leaving it ends them."""

    def __init__(self, folder, images):
        super().__init__()
        self.folder = folder
        self.images = images  # by stage of the Dockerfile, or by name
        self.hosts = folder / "hosts"
        self.hosts.write_text("127.0.0.1 localhost\n")
        self._lan = self.enter_context(lan())
        self._addresses = (f"192.0.2.{number}" for number in itertools.count(1))

    def add_host(self, service):
        address = None if service.get("network_mode") == "none" else next(self._addresses)
        return self._lan.host(*([f"{address}/24"] if address else [])), address

    def volume(self, source, image, target):
        path = self.folder / source  # a name is a volume, and an absolute path stays itself
        if not path.exists():
            path.mkdir()
            if image.root != "/":
                covered = Path(image.root + target).stat()
                os.chown(path, covered.st_uid, covered.st_gid)
        return path

    def start(self, services, **scales):
        """Gives each service's containers, started as `depends_on` says."""
        built = {s.get("image"): s["build"]["target"] for s in services.values() if "build" in s}
        started = {}

        def start(name):
            service = services[name]
            for other, needs in service.get("depends_on", {}).items():
                for container in started.get(other) or start(other):
                    _await(container, needs["condition"])
            image = service.get("build", {}).get("target") or service["image"]
            image = self.images[built.get(image, image)]
            count = scales.get(name, service.get("scale", 1))
            started[name] = [Container(self, service, image).start() for _ in range(count)]
            with self.hosts.open("a") as hosts:
                hosts.writelines(f"{c.address} {name}\n" for c in started[name] if c.address)
            return started[name]

        return {name: started.get(name) or start(name) for name in services}

    def up(self, services, **scales):
        """As `up --abort-on-container-failure`: gives its exit status and the log."""
        containers = [each for all_ in self.start(services, **scales).values() for each in all_]

        def statuses():
            return [container.process.poll() for container in containers]

        wait_until(lambda: any(statuses()) or None not in statuses())
        return next(filter(None, statuses()), 0), "".join(each.log for each in containers)


def _await(container, condition):
    if condition == "service_completed_successfully":
        assert container.process.wait(PATIENCE_S) == 0, container.log
    else:
        assert condition == "service_healthy"
        wait_until(lambda: container.process.poll() is not None or container.is_healthy())
        assert container.process.poll() is None, container.log
