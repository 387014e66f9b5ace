"""TOML text to a checked, frozen `Config`."""

from inputd.config.bindings import parse_bindings
from inputd.config.builtin import builtin_config
from inputd.config.model import Config
from inputd.config.parse import parse_config

__all__ = ["Config", "builtin_config", "parse_bindings", "parse_config"]
