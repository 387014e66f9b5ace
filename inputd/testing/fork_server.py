"""A program that imports the daemon once, and forks a new `python -m inputd` for each request.

Standard input is a socket, and each request one JSON object. It ends when that is closed.

    {"arguments", "environment", "folder"}, with stdout and stderr   ->   the child's ID
    {"reap": ID}                                                     ->   its exit status
"""

import json
import logging
import os
import runpy
import socket
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

MAX_REQUEST_BYTES = 1 << 20

# What a daemon imports as it starts. One that is missing here only costs each child the time.
_PRELOADED = (
    *("inputd.cli.serve", "inputd.server.feeds", "inputd.server.processes", "inputd.io.journal"),
    *("difflib", "encodings.idna", "uvloop"),
)


def main() -> None:
    for module in _PRELOADED:
        with suppress(ImportError):
            import_module(module)
    with socket.socket(fileno=0) as line:
        while True:
            data, streams, *_ = socket.recv_fds(line, MAX_REQUEST_BYTES, 2)
            if not data:
                return
            line.send(b"%d" % _answer(json.loads(data), streams))


def _answer(request: dict[str, Any], streams: list[int]) -> int:
    if "reap" in request:
        return os.waitstatus_to_exitcode(os.waitpid(request["reap"], 0)[1])
    if (pid := os.fork()) == 0:
        _become_inputd(request, streams)
    for stream in streams:
        os.close(stream)
    return pid


def _become_inputd(request: dict[str, Any], streams: list[int]) -> NoReturn:
    status = 1
    try:
        for number, stream in enumerate([os.open(os.devnull, os.O_RDONLY), *streams]):
            os.dup2(stream, number)
            os.close(stream)
        # The old objects remember what kind of file they had.
        sys.stdout, sys.stderr = (os.fdopen(number, "w", buffering=1) for number in (1, 2))
        os.chdir(request["folder"])
        os.environ.clear()
        os.environ.update(request["environment"])
        sys.argv[1:] = request["arguments"]
        runpy.run_module("inputd", run_name="__main__")
    except SystemExit as exit_:
        status = int(exit_.code or 0)
    except BaseException:
        traceback.print_exc()
    finally:
        logging.shutdown()
        os._exit(status)


if __name__ == "__main__":
    main()
