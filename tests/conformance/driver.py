"""A running driver, and what it prints."""

import json
import os
import subprocess
import tempfile
import threading

from tests.support.daemon import PATIENCE_S


def parse(text):
    return json.loads(text, parse_float=lambda digits: round(float(digits), 5))


class Driver:
    def __init__(self, command, instructions, env):
        self.lines = []
        with tempfile.TemporaryFile("w+") as stdin:
            stdin.writelines(f"{each}\n" for each in instructions)
            stdin.seek(0)
            self._process = subprocess.Popen(
                command, stdin=stdin, stdout=subprocess.PIPE, text=True, env=os.environ | env
            )
        self._deadline = threading.Timer(PATIENCE_S, self._process.kill)
        self._deadline.start()

    @property
    def has_ended(self):
        return self._process.poll() is not None

    def read_until(self, key):
        """The next line that has this key."""
        for text in self._process.stdout:
            self.lines.append(parse(text))
            if key in self.lines[-1]:
                return self.lines[-1]
        raise AssertionError(f"the driver ended without printing {key}: {self.lines[-5:]}")

    def finish(self, status=0):
        self.lines += map(parse, self._process.stdout)
        assert self._process.wait() == status, self.lines[-5:]
        return self.lines

    def stop(self):
        self._deadline.cancel()
        self._process.kill()
        self._process.communicate()
