"""The C# client is copied into a game as source, so what must hold is that the game compiles."""

import re

import pytest

from tests.support.puppet import puppet

pytestmark = pytest.mark.release


def is_kept(member, surface):
    """A method may gain optional parameters at its end."""
    start, bracket, end = member.partition(") gives ")
    more = r"((, )?[^ ]+ \w+\?)*" if bracket else ""
    pattern = re.compile(re.escape(start) + more + re.escape(bracket + end))
    return any(map(pattern.fullmatch, surface))


def test_every_released_member_is_still_there(release):
    released = (release.source / "tests/clients/csharp/surface.txt").read_text().splitlines()
    with puppet("dotnet") as csharp:
        surface = csharp.Surface.List()
    assert len(released) > 100
    assert [member for member in released if not is_kept(member, surface)] == []


def test_a_method_may_only_gain_optional_parameters():
    old = "A: F(String a) gives Void"
    assert is_kept(old, ["A: F(String a, Boolean b?) gives Void"])
    assert not is_kept(old, ["A: F(String a, Boolean b) gives Void", "A: F(Int32 a) gives Void"])
