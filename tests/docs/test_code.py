"""The code of the README and the tutorial. reader.py says how a page is written to be run."""

import pytest

from tests.docs.reader import ROOT, Reader

AFTER_INSTALLING = pytest.param(True, marks=pytest.mark.system, id="from pip install on")


@pytest.mark.parametrize("installs", [pytest.param(False, id="installed"), AFTER_INSTALLING])
@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_a_reader_who_follows_the_page_sees_what_it_says(page, installs, tmp_path):
    reader = Reader(tmp_path, installs)
    reader.follow((ROOT / page).read_text("utf-8"))
    assert reader.outputs_checked


@pytest.mark.parametrize(
    ("page", "complaint"),
    [
        ("```sh\nfalse\n```", "false"),
        ("```console\n$ echo jump\nno jump\n```", "echo jump printed"),
        ("```sh\necho jump\n```\n\n<!-- prints\ndodge\n-->", "no dodge"),
        ("```text file=a\nb\n```\n```diff file=a\n-c\n+d\n```", "must hold this once"),
        ("```python\nprint()\n```", "give this block a file"),
    ],
)
def test_a_page_that_is_wrong_or_cannot_be_run_fails(page, complaint, tmp_path):
    with pytest.raises(AssertionError, match=complaint):
        Reader(tmp_path).follow(page)
