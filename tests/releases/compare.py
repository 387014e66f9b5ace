"""Runs the same commands under two versions, and compares what they print."""

import json
from concurrent.futures import ThreadPoolExecutor

from tests.releases.versions import TREE


def under(version, commands, folder):
    path = folder / f"commands-{version}.json"
    path.write_text(json.dumps([{"folder": str(folder)} | each for each in commands]))
    return version.ask("commands.py", path)


def under_both(release, commands, folder):
    """For each command, what the release gave and what the working tree gives."""
    assert release.python.exists()  # installed here, where a skip can be raised
    with ThreadPoolExecutor(2) as pool:
        old, new = pool.map(lambda version: under(version, commands, folder), (release, TREE))
    return list(zip(old, new, strict=True))


def json_lines(result):
    return [json.loads(line) for line in result["out"].splitlines()]


def without_additions(new, old):
    """The new value, less the fields that the old one lacks, at any depth."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: without_additions(new[key], old[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [without_additions(*pair) for pair in zip(new, old, strict=True)]
    return new


def shape(value):
    """The keys and types of JSON whose values differ from run to run."""
    if isinstance(value, dict):
        return {key: shape(each) for key, each in value.items()}
    return [shape(each) for each in value] if isinstance(value, list) else type(value).__name__
