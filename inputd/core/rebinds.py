"""Sources pass on only the keys and raw controls that are bound, and games change which are."""

from collections.abc import Iterable

from msgspec import json
from msgspec.structs import replace

from inputd.core.config import Config, parse_bindings
from inputd_protocol.commands import Command, Rebind
from inputd_protocol.lines import Line, Rebound

MAX_COMMAND_BYTES = 2048


def check_command(command: Command) -> None:
    """Raises ValueError if it is too large to keep, or would bind what no config could."""
    if len(json.encode(command)) > MAX_COMMAND_BYTES:
        raise ValueError(f"a command may be at most {MAX_COMMAND_BYTES:,} bytes")
    if isinstance(command, Rebind) and command.bind is not None:
        parse_bindings(command.bind)


class Rebinds:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._told = config
        self._controls: dict[tuple[int, str], frozenset[str]] = {}  # by player and action

    def follow(self, lines: Iterable[Line]) -> Config | None:
        """The config for the source, if these lines change what it must pass on."""
        rebound = [line for line in lines if isinstance(line, Rebound)]
        if not rebound:
            return None
        for line in rebound:
            self._controls[line.player, line.action] = frozenset().union(*parse_bindings(line.bind))
        before = self._told.controls
        return None if self.reload(self._config).controls == before else self._told

    def reload(self, config: Config) -> Config:
        """That config, with the controls that games have bound."""
        self._config = config
        self._told = replace(config, controls=config.controls.union(*self._controls.values()))
        return self._told
