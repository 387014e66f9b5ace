"""Each thing that is fuzzed. A target takes bytes, and raises if they have shown a fault."""

from collections.abc import Callable
from typing import NamedTuple

from benchmarks.fuzz import dsu, files, web, wire
from benchmarks.fuzz.mutate import mutate_moves, mutate_text


class Target(NamedTuple):
    check: Callable
    seeds: Callable
    mutate: Callable


TARGETS = {
    "daemon": Target(wire.daemon, wire.daemon_seeds, mutate_moves),
    "calls": Target(wire.daemon, wire.calls_seeds, mutate_moves),
    "client": Target(wire.client, wire.client_seeds, mutate_moves),
    "dsu": Target(dsu.server, dsu.seeds, dsu.mutate),
    "config": Target(files.config, files.config_seeds, mutate_text),
    "script": Target(files.input_file, files.script_seeds, mutate_text),
    "evemu": Target(files.input_file, files.evemu_seeds, mutate_text),
    "evtest": Target(files.input_file, files.evtest_seeds, mutate_text),
    "libinput": Target(files.input_file, files.libinput_seeds, mutate_text),
    "journal": Target(files.input_file, files.journal_seeds, mutate_text),
    "mapping": Target(files.mapping, files.mapping_seeds, mutate_text),
    "web": Target(web.web, web.web_seeds, mutate_text),
    "text": Target(files.text, files.text_seeds, mutate_text),
}
