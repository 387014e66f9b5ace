"""Runs a script under a config, as `inputd replay` does."""

from inputd.core.config import parse_config
from inputd.core.runner import replay
from inputd.io.sources.script.parse import parse_script


def play(config_text, script_text):
    config = parse_config(config_text, "test.toml")
    return list(replay(config, parse_script(script_text, "test.script", config)))
