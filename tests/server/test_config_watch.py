import time
from contextlib import closing

from inputd.io.files import load_config
from inputd.server.config_watch import ConfigWatch


def test_a_reload_that_fails_counts_the_mistakes_that_it_does_not_show(tmp_path, caplog):
    path, applied, told = tmp_path / "inputd.toml", [], []
    path.write_text('actions.jump = "south"')
    config = load_config(path)
    path.write_text('actions = { a = "suoth", b = "wets", c = "nroth" }')
    with closing(ConfigWatch(path, config, applied.append, told.append)) as watch:
        watch.reload()
        deadline = time.monotonic() + 30
        while not caplog.messages and time.monotonic() < deadline:
            time.sleep(0.01)
    assert "suoth" in caplog.messages[0]
    assert "and 2 more, which `inputd check` lists" in caplog.messages[0]
    assert not applied
    assert "suoth" in told[0]
