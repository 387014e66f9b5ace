from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("folder", ["c", "csharp/Inputd", "python"])
def test_the_folder_that_a_game_copies_holds_the_licence(folder):
    assert (ROOT / "clients" / folder / "LICENSE").read_bytes() == (ROOT / "LICENSE").read_bytes()
