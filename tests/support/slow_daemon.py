"""`inputd`, but any call named in $SLOW_CALLS hangs for as long as the file $SLOW_WHILE exists.

Also, once it listens, whatever its main thread opens or imports is written to $TICK_THREAD_LOG.
"""

import importlib
import os
import sys
import threading
import time
from functools import reduce, wraps

SLOW = (sys.executable, __file__)


def _make_slow(name, flag):
    module, _, path = name.partition(":")
    *owners, attribute = path.split(".")
    owner = reduce(getattr, owners, importlib.import_module(module))
    call = getattr(owner, attribute)

    @wraps(call)
    def slow(*arguments, **options):
        while os.access(flag, os.F_OK):
            os.close(os.open(f"{flag}.met", os.O_CREAT))
            time.sleep(0.01)
        return call(*arguments, **options)

    setattr(owner, attribute, slow)


def _audit(path):
    from inputd.server import systemd

    log, notify, serving = os.open(path, os.O_WRONLY | os.O_CREAT), systemd.notify, []

    def note_state(state):
        serving[:] = [True] * (state == "READY=1")
        notify(state)

    def note_call(event, arguments):
        is_io = event in ("open", "import", "os.listdir", "os.scandir", "socket.getaddrinfo")
        if is_io and serving and threading.current_thread() is threading.main_thread():
            os.write(log, f"{event} {arguments[0]}\n".encode())

    systemd.notify = note_state
    sys.addaudithook(note_call)


if __name__ == "__main__":
    sys.path.pop(0)  # this folder has modules named like the standard library's
    from inputd.cli import main

    for each in os.environ.get("SLOW_CALLS", "").split():
        _make_slow(each, os.environ["SLOW_WHILE"])
    if "TICK_THREAD_LOG" in os.environ:
        _audit(os.environ["TICK_THREAD_LOG"])
    main()
