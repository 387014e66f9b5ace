"""Changes that keep an input well enough formed to get past its first check."""

import re

import msgpack

_LIMITS = [2**bits + nudge for bits in (0, 6, 8, 15, 16, 31, 32, 53, 63) for nudge in (-1, 0, 1)]
_NUMBERS = [*_LIMITS, *(-limit for limit in _LIMITS if limit <= 2**63), 2**64 - 1]
_FLOATS = [0.5, -1.0, 1e-320, 1e308, float("inf"), float("nan")]
_TEXTS = ["", " ", "\0", "\x1b[2J", "é" * 40, "x" * 70_000, "\N{SUPERSCRIPT TWO}", "İ", "a+a", "!"]
_VALUES = [*_NUMBERS, *_FLOATS, *_TEXTS, None, True, False, b"", b"\xff", [], {}, [[]], {b"": 0}]
_WORDS = [
    *map(str, (*_NUMBERS, *_FLOATS, 2**64, -(2**64), 10**400, -(10**400))),
    *_TEXTS,
    '0,"unknown":' + "[" * 5000 + "]" * 5000,
    *("9" * 5000, "0." + "0" * 400 + "1", "1e999", "86400", "0t", "[]", "{}", '""', "null"),
    *("true", "[" * 2000, "\\ud800", "\\u0000", "1979-05-27", "\N{ARABIC-INDIC DIGIT ONE}"),
]
_TOKEN = re.compile(rb"-?[0-9]+|[A-Za-z_]+|.", re.DOTALL)


def mutate_text(data, other, rng):
    """Change a word or a line, perhaps to one of another input."""
    if rng.random() < 0.3:
        return b"\n".join(_mutate_list(data.split(b"\n"), other.split(b"\n"), rng))
    tokens = _TOKEN.findall(data)
    if places := [place for place, token in enumerate(tokens) if token[-1:].isalnum()]:
        place = rng.choice(places)
        is_number = tokens[place][-1:].isdigit()
        words = [word for word in _TOKEN.findall(other) if word[-1:].isalnum()]
        alike = [word for word in words if word[-1:].isdigit() == is_number]
        is_plain = alike and rng.random() < 0.6
        tokens[place] = rng.choice(alike) if is_plain else rng.choice(_WORDS).encode()
    return b"".join(tokens)


def mutate_moves(data, other, rng):
    """Change one value in a series of msgpack values, or the series itself."""
    moves, others = read_moves(data), read_moves(other)
    if rng.random() < 0.3 or not moves:
        return write_moves(_mutate_list(moves, others, rng))
    places = list(_places(moves))
    # The longer a text, the more it has to get wrong.
    lengths = [len(at[name]) if type(at[name]) is str else 0 for at, name in places]
    [(holder, key)] = rng.choices(places, [1 + min(length, 100) // 8 for length in lengths])
    alike = [at[name] for at, name in _places(others) if type(at[name]) is type(holder[key])]
    if rng.random() < 0.1:
        del holder[key]
    elif type(holder[key]) is int and rng.random() < 0.6:
        holder[key] = rng.choice(_NUMBERS)
    elif type(holder[key]) is str and rng.random() < 0.6:
        texts = holder[key], rng.choice(alike or [""])
        holder[key] = mutate_text(*map(str.encode, texts), rng).decode()
    else:
        holder[key] = rng.choice(alike if alike and rng.random() < 0.5 else _VALUES)
    return write_moves(moves)


def read_moves(data):
    """The values up to the first that is broken."""
    moves, unpacker = [], msgpack.Unpacker(max_buffer_size=len(data) + 1)
    unpacker.feed(data)
    try:
        moves.extend(unpacker)
    except ValueError:
        return moves
    return moves


def write_moves(moves):
    return b"".join(map(msgpack.packb, moves))


def _mutate_list(items, others, rng):
    place = rng.randrange(len(items) + 1)
    added = rng.sample(others, min(len(others), rng.randrange(2)))
    return items[:place] + added + items[place + rng.randrange(2) :]


def _places(holder, depth=0):
    for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list) and depth < 10:
            yield from _places(holder[key], depth + 1)
