"""What Python programs and shell scripts name: classes, functions, arguments and flags."""

from pathlib import Path

import pytest

from tests.releases.versions import ROOT, TREE

pytestmark = pytest.mark.release

BY_POSITION = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")
# By argument, a released default and the one that now stands for it.
SAME_DEFAULTS = {
    "address": ("'127.0.0.1:7477'", "None"),  # which it still is, unless INPUTD_ADDRESS is set
}


def keeps_default(name, old, new):
    return old in (None, new) or SAME_DEFAULTS.get(name) == (old, new)


def accepts_the_same_calls(old, new):
    positional = [each["name"] for each in old if each["kind"] in BY_POSITION]
    if [each["name"] for each in new if each["kind"] in BY_POSITION][
        : len(positional)
    ] != positional:
        return False
    before, after = ({each["name"]: each for each in side} for side in (old, new))
    kept = all(
        name in after
        and keeps_default(name, each["default"], after[name]["default"])
        and after[name]["kind"] in (each["kind"], "POSITIONAL_OR_KEYWORD")
        for name, each in before.items()
    )
    added = (each for name, each in after.items() if name not in before)
    return kept and all(each["default"] or each["kind"].startswith("VAR") for each in added)


def broken(old, new):
    def holds(name):
        is_call = name.endswith("()")
        return accepts_the_same_calls(old[name], new[name]) if is_call else old[name] == new[name]

    return {name: (old[name], new.get(name)) for name in old if name not in new or not holds(name)}


def test_every_released_name_signature_and_flag_is_still_there(release):
    old, new = release.ask("surface.py"), TREE.ask("surface.py")
    assert Path(old.pop("home")).is_relative_to(release.python.parents[1])
    assert Path(new.pop("home")) == ROOT / "inputd" / "__init__.py"
    assert {"inputd_client.Client.poll()", "inputd serve --clock stepped"} < old.keys()
    assert broken(old, new) == {}


def argument(name, default=None, kind="POSITIONAL_OR_KEYWORD"):
    return {"name": name, "kind": kind, "default": default}


@pytest.mark.parametrize(
    ("new", "is_break"),
    [
        ([argument("a"), argument("b", "1"), argument("c", "None")], False),
        ([argument("a", "0"), argument("b", "1")], False),
        ([argument("a"), argument("b", "1"), argument("c")], True),
        ([argument("a"), argument("c", "None"), argument("b", "1")], True),
        ([argument("a"), argument("b", "2")], True),
        ([argument("a"), argument("b", "1", "KEYWORD_ONLY")], True),
        ([argument("a")], True),
    ],
)
def test_a_signature_may_only_gain_optional_arguments(new, is_break):
    assert bool(broken({"f()": [argument("a"), argument("b", "1")]}, {"f()": new})) == is_break
