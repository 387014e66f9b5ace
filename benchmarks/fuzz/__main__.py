"""`make fuzz`: each target in turn under atheris. Corpora and findings stay in build/fuzz/."""

import argparse
import functools
import logging
import os
import random
import subprocess
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["inputd", "inputd_protocol"]):
    from benchmarks.fuzz.targets import TARGETS
    from inputd.io.journal import reader

_FOLDER = Path("build/fuzz")
_HANG_S = 60  # of wall time, of which a fuzzer at the lowest priority may get little


def fuzz(name, seconds):
    """Never returns: libFuzzer ends the process, with status 0 if it found nothing."""
    target, corpus = TARGETS[name], _FOLDER / name
    corpus.mkdir(parents=True, exist_ok=True)
    seeds = target.seeds()
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)

    def mutate(data, most_bytes, seed):
        rng = random.Random(seed)
        if rng.random() < (0.9 if name == "text" else 0.3):
            return atheris.Mutate(data, most_bytes)
        return target.mutate(data, rng.choice(seeds), rng)[:most_bytes]

    logging.disable()
    # Most journals hold the same config, which would take half the time.
    reader.parse_config = functools.lru_cache(reader.parse_config)
    options = {"max_total_time": seconds, "timeout": _HANG_S, "max_len": 100_000, "verbosity": 0}
    options |= {"print_final_stats": 1, "artifact_prefix": f"{corpus}-"}
    options |= {"entropic_scale_per_exec_time": 1}  # or a few slow inputs take all the time
    flags = [f"-{option}={value}" for option, value in options.items()]
    atheris.Setup([sys.argv[0], *flags, str(corpus)], target.check, custom_mutator=mutate)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", nargs="?", choices=TARGETS)
    parser.add_argument("--seconds", type=int, default=180, help="for each target")
    parser.add_argument("--again", type=Path, metavar="FILE", help="run one finding, and no more")
    arguments = parser.parse_args()
    if arguments.again:
        return TARGETS[arguments.again.name.partition("-")[0]].check(arguments.again.read_bytes())
    if arguments.target:
        os.nice(19)
        print(f"fuzzing {arguments.target}", flush=True)
        fuzz(arguments.target, arguments.seconds)
    command = [sys.executable, "-m", "benchmarks.fuzz", "--seconds", str(arguments.seconds)]
    failed = [name for name in TARGETS if subprocess.run([*command, name]).returncode]
    return f"faults found in: {', '.join(failed)}" if failed else None


sys.exit(main())
