"""`make chaos`: more seeds of the chaos test than CI runs. A failure prints its moves and log."""

import argparse
import io
import sys
import tempfile
import traceback
from contextlib import redirect_stdout
from pathlib import Path

from tests.network.chaos.run import Chaos
from tests.releases.versions import RELEASED, TREE


def passes(seed, version):
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()) as story:
        try:
            Chaos(seed, Path(folder), version).run()
        except Exception:
            print(story.getvalue(), traceback.format_exc(), file=sys.stderr)
            return False
    return True


def main():
    versions = {version.name: version for version in (TREE, *RELEASED)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=100, help="seed")
    parser.add_argument("--seeds", type=int, default=40, help="how many")
    parser.add_argument("--version", choices=versions, default=TREE.name, help="of daemon and game")
    arguments, failures = parser.parse_args(), 0
    for seed in range(arguments.first, arguments.first + arguments.seeds):
        has_passed = passes(seed, versions[arguments.version])
        failures += not has_passed
        print(f"seed {seed} {'passed' if has_passed else 'FAILED'}", flush=True)
    return int(bool(failures))


sys.exit(main())
