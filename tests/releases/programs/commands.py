"""Runs many `inputd` commands for the price of one start, and prints what each gave.

The argument is a JSON file: a list of `{"words": [...], "folder": ..., "env": {...}}`.
"""

import json
import os
import sys
import tempfile
import traceback
from importlib.metadata import entry_points
from pathlib import Path

(ENTRY,) = entry_points(group="console_scripts", name="inputd")
main = ENTRY.load()
main.get_command(main.make_context("inputd", ["replay"]), "replay")  # imports it, for every child


def in_child(command, out, err):
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(out.fileno(), 1)
    os.dup2(err.fileno(), 2)
    os.chdir(command["folder"])
    os.environ.update(command.get("env", {}))
    try:
        main(command["words"], prog_name="inputd")
    except SystemExit as end:
        return end.code or 0
    except BaseException:
        traceback.print_exc()
        return 70
    finally:
        sys.stdout.flush()
        sys.stderr.flush()


def run(command):
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        if not (child := os.fork()):
            os._exit(in_child(command, out, err))
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        out.seek(0), err.seek(0)
        return {"status": status, "out": out.read(), "err": err.read()}


print(json.dumps([run(each) for each in json.loads(Path(sys.argv[1]).read_text())]))
