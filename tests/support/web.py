"""`inputd bridge web`, and a plain socket to it."""

import hmac
import http.client
import json
import re
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.support.daemon import PATIENCE_S


class Socket:
    def __init__(self, websocket):
        self.websocket = websocket
        self.frames = []

    def send(self, kind, **fields):
        self.websocket.send(json.dumps({"type": kind, **fields}))

    def until(self, **fields):
        """The next frame that has these."""
        while True:
            self.frames.append(json.loads(self.websocket.recv(PATIENCE_S)))
            if fields.items() <= self.frames[-1].items():
                return self.frames[-1]

    def answer(self, key):
        text = f"websocket {self.until(event='challenge')['nonce']}"
        self.send("answer", mac=hmac.digest(bytes.fromhex(key), text.encode(), "sha256").hex())

    def step_to(self, tick):
        """The frames that came before the answer."""
        seen = len(self.frames)
        self.send("step", tick=tick)
        self.until(event="stepped")
        return self.frames[seen:-1]


@contextmanager
def dialled(address, query="", **options):
    url = f"ws://{address}/ws?{query}"
    options |= {"open_timeout": PATIENCE_S, "close_timeout": 0.5, "ping_interval": None}
    with connect(url, proxy=None, **options) as opened:
        yield Socket(opened)


def get(address, path, **headers):
    """The status and the text."""
    connection = http.client.HTTPConnection(address, timeout=PATIENCE_S)
    try:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def samples(address):
    """The metrics, by name and labels as they are written."""
    rows = re.findall(r"^inputd_(.*) (\S+)$", get(address, "/metrics")[1], re.M)
    return {name: float(value) for name, value in rows}
