"""What a Docker engine keeps: images, volumes, networks and containers. `api.py` serves it."""

import os
import secrets
import shutil
import signal
import subprocess
import threading
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from tests.docker.containers import Container, Network

STOP_S = 10


class Engine(ExitStack):
    """Leaving it ends its containers."""

    def __init__(self, folder, stages):
        super().__init__()
        self.folder = folder
        self.stages = stages  # what building each stage of the Dockerfile gives
        self.images = {}  # name -> image, labels
        self.volumes = {}  # name -> labels
        self.networks = {}  # name -> labels
        self.containers = {}  # id -> Created
        self.events = []
        self.lock = threading.Lock()
        self._lans = {}

    def image(self, name):
        return self.images[short_name(name)][0]

    def lan(self, name):
        if name not in self._lans:
            self._lans[name] = self.enter_context(Network(self.folder / f"network-{name}"))
        return self._lans[name]

    def mount(self, source, target, read_only, image):
        path = self.folder / source  # a name is a volume, and an absolute path stays itself
        if not path.exists():
            path.mkdir()
            if image.root != "/":
                covered = Path(image.root + target).stat()
                os.chown(path, covered.st_uid, covered.st_gid)
        return path, target, read_only

    def remove_volume(self, name):
        del self.volumes[name]
        shutil.rmtree(self.folder / name, ignore_errors=True)


class Created:
    """A container, from the body of its `create`."""

    def __init__(self, engine, name, config):
        self.id, self.name, self.config = secrets.token_hex(32), name, config
        self._engine = engine
        self._image = _with_settings(engine.image(config["Image"]), config)
        self._running = None
        self._healthy = False
        self.ended = threading.Event()
        host = config["HostConfig"]
        asked = [(*bind.split(":")[:2], bind.endswith(":ro")) for bind in host.get("Binds") or ()]
        asked += [(m["Source"], m["Target"], m.get("ReadOnly")) for m in host.get("Mounts") or ()]
        self.mounts = [engine.mount(*each, self._image) for each in asked]
        self.networks = (config.get("NetworkingConfig") or {}).get("EndpointsConfig") or {}

    @property
    def log(self):
        return self._running.log if self._running else ""

    @property
    def status(self):
        return "exited" if self.ended.is_set() else "running" if self._running else "created"

    @property
    def exit_code(self):
        code = self._running.process.returncode if self.ended.is_set() else 0
        return 128 - code if code < 0 else code

    def health(self):
        if self.status == "running" and self._image.health_check:
            self._healthy = self._healthy or self._running.is_healthy()
            return {"Status": "healthy" if self._healthy else "starting"}
        return None

    def start(self):
        network = self.config["HostConfig"]["NetworkMode"]
        names = (self.networks.get(network) or {}).get("Aliases") or ()
        with self._engine.lock:
            lan = self._engine.lan(self.id[:12] if network == "none" else network)
            self._running = Container(lan, self._image, names, self.mounts)
        self.announce("start")
        threading.Thread(target=self._wait, daemon=True).start()

    def stop(self):
        if self.status != "running":
            return
        self.announce("kill", signal="15")
        self._running.send(signal.SIGTERM)
        try:
            self._running.process.wait(STOP_S)
        except subprocess.TimeoutExpired:
            self._running.process.kill()
        self.ended.wait()
        self.announce("stop")

    def announce(self, action, **attributes):
        attributes |= self.config["Labels"] | {"name": self.name}
        actor = {"ID": self.id, "Attributes": attributes}
        event = {"Type": "container", "Action": action, "Actor": actor}
        self._engine.events.append(event | {"status": action, "id": self.id})

    def _wait(self):
        self._running.process.wait()
        self.ended.set()
        self.announce("die", exitCode=str(self.exit_code))


def short_name(name):
    return name.removeprefix("docker.io/library/").removesuffix(":latest")


def _with_settings(image, config):
    variables = dict(setting.split("=", 1) for setting in config.get("Env") or ())
    image = replace(image, environment=image.environment | variables)
    if config.get("Entrypoint"):
        image = replace(image, entrypoint=config["Entrypoint"], command=())
    return replace(image, command=config.get("Cmd") or image.command)
