"""The game's own config, which goes to the daemon as the file's bytes: the daemon reads it."""

import os

from inputd_client.errors import ConnectError
from inputd_protocol.wire.limits import MAX_JOINED_BYTES
from inputd_protocol.wire.messages import GameConfig

ConfigPath = str | os.PathLike[str]

_MAX_NAME_CHARS = 200
_MAX_FILE_BYTES = MAX_JOINED_BYTES - 1024  # the rest of the request fits in that


def read_game_config(path: ConfigPath | GameConfig) -> GameConfig:
    if isinstance(path, GameConfig):  # a bridge's, which is in no file here
        return path
    name = os.fsdecode(path)
    try:
        with open(path, "rb") as file:  # noqa: PTH123 (pathlib is slow to import)
            data = file.read(_MAX_FILE_BYTES + 1)
    except OSError as error:
        cause = f"cannot be read: {error.strerror}. Name the game's config file"
        raise ConnectError(f"{name}: {cause}", "config") from None
    return as_game_config(name, data)


def as_game_config(name: str, data: bytes) -> GameConfig:
    if len(data) > _MAX_FILE_BYTES:
        cause = f"is larger than the limit of {_MAX_FILE_BYTES:,} bytes"
        raise ConnectError(f"{name}: {cause}", "config")
    return GameConfig(name[-_MAX_NAME_CHARS:], data)
