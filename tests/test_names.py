"""One name has one meaning in the whole of the Python source, and folders tell the story."""

import ast
import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ("inputd", "protocol/inputd_protocol", "clients/python/inputd_client")
MODULES = [
    ast.parse(path.read_text(encoding="utf-8"))
    for package in PACKAGES
    for path in (ROOT / package).rglob("*.py")
]


def top_level_names():
    for node in (node for module in MODULES for node in module.body):
        if isinstance(node, ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign):
            yield from (each.id for each in node.targets if isinstance(each, ast.Name))


def test_no_two_modules_offer_a_type_of_one_name():
    types = Counter(name for name in top_level_names() if re.match("[A-Z]+[a-z]", name))
    assert types["Player"] == 1
    assert [name for name, count in types.items() if count > 1] == []


def test_a_limit_is_spelled_max_or_min():
    other = re.compile("(^|_)(MOST|LONGEST|FURTHEST|LARGEST|FEWEST|LIMIT)(_|$)")
    assert list(filter(other.search, top_level_names())) == []


def test_a_function_says_whether_it_accepts_or_removes():
    nodes = (node for module in MODULES for node in ast.walk(module))
    names = {
        each.name for each in nodes if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef)
    }
    assert [name for name in names if re.match("_?take(_|$)", name)] == []


def test_the_package_has_at_most_six_loose_modules():
    assert len(list((ROOT / "inputd").glob("*.py"))) <= 6
