from tests.support.c_client import ROOT


def records(name):
    """Each is a list of words with their values."""
    found = []
    for line in (ROOT / "protocol" / "vectors" / name).read_text().splitlines():
        if line.startswith("name "):
            found.append([])
        if line and not line.startswith("#"):
            found[-1].append(line.partition(" ")[::2])
    assert found
    return found


def vectors(name, **wanted):
    """With those of the feature `game`."""
    found = records(name) + (records(f"game/{name}") if name != "keys.txt" else [])
    return [each for each in map(dict, found) if wanted.items() <= each.items()]
