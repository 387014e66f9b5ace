"""TOML text to a checked, frozen `Config`."""

from inputd.core.config.bindings import parse_bindings
from inputd.core.config.builtin import builtin_config
from inputd.core.config.merge import merge_config
from inputd.core.config.model import Config
from inputd.core.config.parse import parse_config

__all__ = ["Config", "builtin_config", "merge_config", "parse_bindings", "parse_config"]
