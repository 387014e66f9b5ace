"""When the fixture's daemons stop, among a suite's own fixtures."""

from tests.support.pytests import run_pytest

CONFTEST = """
import pytest

@pytest.fixture(scope="session")
def shared(inputd_daemon):
    return inputd_daemon()
"""

# These passed with the first release, whose fixture was a function's.
ORDER = """
import pytest

@pytest.fixture(autouse=True)
def journal(tmp_path):
    yield ["--record", str(tmp_path / "j")]
    assert '"shutdown"' in (tmp_path / "j").read_text()

@pytest.fixture
def game(journal, inputd_daemon):
    yield (daemon := inputd_daemon(args=journal))
    daemon.step()

@pytest.fixture
def to_step():
    yield (daemons := [])
    daemons[0].step()

def test_named_later(inputd_daemon, to_step, tmp_path, journal):
    to_step.append(inputd_daemon(args=journal))

def test_through_a_fixture(game):
    pass

def test_with_a_finalizer(request, journal, inputd_daemon):
    request.addfinalizer(inputd_daemon(args=journal).step)
"""

ASKED_LATE = """
import pytest

@pytest.fixture(scope="module")
def late(request):
    return request.getfixturevalue("inputd_daemon")()

@pytest.mark.parametrize("tick", [1, 2])
def test_it(late, tick):
    late.step()
    assert late.tick == tick
"""

USE = "def test_it(shared):\n    shared.step()\n"


def test_a_daemon_lasts_as_long_as_the_fixtures_that_may_use_it_and_no_longer(tmp_path):
    files = {
        "conftest": CONFTEST,
        "test_1_asked_late": ASKED_LATE,
        "test_2_shared": USE,
        "test_3_same_name": CONFTEST.replace("session", "module") + USE,
        "test_4_shared": USE,
        "test_5_order": ORDER,
    }
    for name, text in files.items():
        (tmp_path / f"{name}.py").write_text(text, encoding="utf-8")
    done = run_pytest(tmp_path, None, "-Werror")
    assert (done.returncode, "8 passed in" in done.stdout) == (0, True), done.stdout
