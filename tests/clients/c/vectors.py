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
    return [each for each in map(dict, records(name)) if wanted.items() <= each.items()]
