from pathlib import Path

from tests.support.csharp import compile_for_dotnet


def test_the_public_surface_is_the_released_one(csharp):
    released = Path(__file__).with_name("surface.txt").read_text().splitlines()
    assert sorted(csharp.Surface.List()) == released


def test_it_compiles_without_a_warning_for_todays_dotnet_too(tmp_path):
    assert compile_for_dotnet(tmp_path).exists()
