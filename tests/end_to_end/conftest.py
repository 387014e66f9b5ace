import pytest


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    """Runs the test in an empty folder, and writes files there."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write_file
