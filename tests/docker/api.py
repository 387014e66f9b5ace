"""As much of the Docker engine's HTTP API as Compose asks of it, on a Unix socket."""

import base64
import hashlib
import io
import json
import re
import select
import struct
import tarfile
import tempfile
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingUnixStreamServer
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.docker.engine import Created, short_name

VERSION = "1.45"
_CREATED = "2024-01-01T00:00:00Z"
_ROUTES = []


@contextmanager
def served(engine):
    """Gives the variables that make Compose use `engine`, and build through it."""
    with tempfile.TemporaryDirectory() as folder:  # a short path, as a socket needs
        server = _Server(f"{folder}/socket", _Request)
        server.engine = engine
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield {
                "DOCKER_HOST": f"unix://{folder}/socket",
                "DOCKER_CONFIG": folder,
                "DOCKER_BUILDKIT": "0",
                "COMPOSE_BAKE": "false",
            }
        finally:
            server.shutdown()
            server.server_close()


class _Server(ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 128  # Compose asks about all containers at once


def _route(pattern):
    return lambda answer: _ROUTES.append((re.compile(pattern), answer))


class _Request(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        url = urlsplit(self.path)
        self.engine, self.query, self.body = self.server.engine, dict(parse_qsl(url.query)), b""
        self._read_body()
        asked = f"{self.command} {re.sub(r'^/v[0-9.]+', '', unquote(url.path))}"
        for pattern, answer in _ROUTES:
            if found := pattern.fullmatch(asked):
                try:
                    with suppress(ConnectionError):
                        answer(self, *found.groups())
                except KeyError as error:
                    self.reply({"message": f"No such object: {error}"}, 404)
                return
        self.reply({"message": f"the mock has no {asked}"}, 501)

    do_HEAD = do_POST = do_DELETE = do_GET  # noqa: N815

    def log_message(self, *_):
        pass

    def _read_body(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        while self.headers.get("Transfer-Encoding") == "chunked":
            chunk = self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]
            if not chunk:
                return
            self.body += chunk

    def reply(self, body=b"", status=200, headers=()):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.open(status, {"Content-Length": len(data), **dict(headers)})
        if self.command != "HEAD":
            self.wfile.write(data)

    def open(self, status=200, headers=()):
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Api-Version": VERSION, "Connection": "close"}
        for name, value in (usual | dict(headers)).items():
            self.send_header(name, value)
        self.end_headers()
        self.close_connection = True

    def passes(self, name, labels):
        filters = json.loads(self.query.get("filters", "{}"))
        have = {*labels, *(f"{key}={value}" for key, value in labels.items())}
        names = [short_name(each) for key in ("name", "reference") for each in filters.get(key, ())]
        return have >= set(filters.get("label", ())) and (not names or name in names)


@_route("(?:GET|HEAD) /_ping")
def _(request):
    request.reply(b"OK", headers={"OSType": "linux", "Builder-Version": "1"})


@_route("GET /(?:version|info)")
def _(request):
    request.reply({"ApiVersion": VERSION, "Version": "26.1.0", "Os": "linux", "OSType": "linux"})


@_route("GET /events")
def _(request):
    events = request.engine.events
    sent = len(events)
    request.open()
    while not select.select([request.connection], [], [], 0.02)[0]:  # until it hangs up
        for event in events[sent:]:
            sent += 1
            if request.passes(None, event["Actor"]["Attributes"]):
                request.wfile.write(json.dumps(event).encode() + b"\n")


def _image(engine, name):
    name = next((each for each in engine.images if _digest(each).endswith(name)), short_name(name))
    labels = engine.images[name][1]
    described = {"Id": _digest(name), "RepoTags": [f"{name}:latest"], "Labels": labels}
    return described | {"Os": "linux", "Architecture": "amd64", "Config": {"Labels": labels}}


def _digest(name):
    return f"sha256:{hashlib.sha256(name.encode()).hexdigest()}"


@_route("POST /build")
def _(request):
    name, labels = short_name(request.query["t"]), json.loads(request.query["labels"])
    request.engine.images[name] = request.engine.stages[request.query["target"]], labels
    request.reply({"aux": {"ID": _digest(name)}})


@_route("GET /images/json")
def _(request):
    names = [n for n, (_, labels) in request.engine.images.items() if request.passes(n, labels)]
    request.reply([_image(request.engine, name) for name in names])


@_route("GET /images/(.+)/json")
def _(request, name):
    request.reply(_image(request.engine, name))


@_route("DELETE /images/(.+)")
def _(request, name):
    del request.engine.images[short_name(name)]
    request.reply([])


def _named(name, labels):
    return {"Name": name, "Id": name, "Labels": labels}


@_route("POST /(networks|volumes)/create")
def _(request, kind):
    asked = json.loads(request.body)
    getattr(request.engine, kind)[asked["Name"]] = asked["Labels"]
    request.reply(_named(asked["Name"], asked["Labels"]), 201)


@_route("GET /(networks|volumes)")
def _(request, kind):
    known = list(getattr(request.engine, kind).items())
    found = [_named(*each) for each in known if request.passes(*each)]
    request.reply({"Volumes": found} if kind == "volumes" else found)


@_route("GET /(networks|volumes)/(.+)")
def _(request, kind, name):
    request.reply(_named(name, getattr(request.engine, kind)[name]))


@_route("DELETE /networks/(.+)")
def _(request, name):
    del request.engine.networks[name]
    request.reply(status=204)


@_route("DELETE /volumes/(.+)")
def _(request, name):
    request.engine.remove_volume(name)
    request.reply(status=204)


def _container(request, name):
    containers = request.engine.containers
    return {each.name: each for each in list(containers.values())}.get(name) or containers[name]


def _described(container):
    networks = {name: {"NetworkID": name} for name in container.networks}
    return {"Id": container.id, "NetworkSettings": {"Networks": networks}, "Mounts": []}


@_route("POST /containers/create")
def _(request):
    container = Created(request.engine, request.query["name"], json.loads(request.body))
    request.engine.containers[container.id] = container
    container.announce("create")
    request.reply({"Id": container.id}, 201)


@_route("GET /containers/json")
def _(request):
    request.reply(
        [
            _described(each)
            | {"Names": [f"/{each.name}"], "Labels": each.config["Labels"], "State": each.status}
            for each in list(request.engine.containers.values())
            if request.passes(each.name, each.config["Labels"])
            and (request.query.get("all") or each.status == "running")
        ]
    )


@_route("GET /containers/(.+)/json")
def _(request, name):
    container = _container(request, name)
    health, status = container.health(), container.status
    state = {"Status": status, "Running": status == "running", "Health": health}
    state |= {"ExitCode": container.exit_code, "StartedAt": _CREATED}
    more = {"Name": f"/{container.name}", "State": state, "Config": container.config}
    request.reply(_described(container) | more | {"HostConfig": container.config["HostConfig"]})


@_route("POST /containers/(.+)/(start|stop)")
def _(request, name, verb):
    getattr(_container(request, name), verb)()
    request.reply(status=204)


@_route("DELETE /containers/(.+)")
def _(request, name):
    container = _container(request, name)
    container.stop()
    del request.engine.containers[container.id]
    request.reply(status=204)


def _framed(text):
    data = text.encode()
    return struct.pack(">BxxxI", 1, len(data)) + data if data else b""


@_route("GET /containers/(.+)/logs")
def _(request, name):
    request.reply(_framed(_container(request, name).log))


@_route("POST /containers/(.+)/attach")
def _(request, name):
    container = _container(request, name)
    request.open(101, {"Connection": "Upgrade", "Upgrade": "tcp"})
    container.ended.wait()
    request.wfile.write(_framed(container.log))


@_route("(?:GET|HEAD) /containers/(.+)/archive")
def _(request, name):
    folders = {target: source for source, target, _ in _container(request, name).mounts}
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        tar.add(folders[request.query["path"].removesuffix("/.")], ".")
    stat = base64.b64encode(json.dumps({"name": ".", "mode": 1 << 31 | 0o755}).encode())
    request.reply(archive.getvalue(), headers={"X-Docker-Container-Path-Stat": stat.decode()})
