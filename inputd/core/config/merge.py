"""A game's own config, laid over that of the machine."""

from msgspec.structs import replace

from inputd.core.config.document import MAX_CHARACTERS, Value, read_document
from inputd.core.config.model import Config
from inputd.core.config.parse import TOP_KEYS, read_config
from inputd.core.config.writing import write_document
from inputd.errors import InputError

GAME_KEYS = (
    *("actions", "axes", "flags", "contexts", "players", "seating"),
    *("chord_window", "sequence_axis"),
)


def merge_config(machine: Config, text: str, origin: str) -> Config:
    """The game's keys of this text, and the machine's others. It is as slow as a parse.

    The result's own text says the same, so a journal needs nothing else.
    Raises InputError, whose place is in the game's text.
    """
    document = read_document(text, origin)
    game = document.fields(TOP_KEYS)
    tick_hz = game["tick_hz"].otherwise(60).attempt(lambda it: it.integer(1, 1000), None)
    if tick_hz not in (None, machine.tick_hz):
        game["tick_hz"].note(
            f"the game runs at {tick_hz} Hz and the daemon at {machine.tick_hz}. "
            "Give both the same tick_hz"
        )
    own = read_document(machine.text, machine.origin).fields(TOP_KEYS)
    chosen = {key: (game if key in GAME_KEYS else own)[key] for key in TOP_KEYS}
    merged = {key: value.raw for key, value in chosen.items() if value.given}
    config = read_config(Value(merged, origin, document.mistakes), "")
    merged_text = write_document(merged)
    if len(merged_text.encode()) > MAX_CHARACTERS:
        cause = f"with the daemon's own keys it is past the limit of {MAX_CHARACTERS // 1024} KiB"
        raise InputError(origin, cause)
    return replace(config, text=merged_text)
