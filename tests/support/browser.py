"""Debian's Chromium, which can reach nothing but loopback."""

import shutil
from contextlib import contextmanager

import pytest

_OFFLINE = (
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP cabinet.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


@contextmanager
def chromium():
    """To it, `cabinet.test` is a host that is not loopback, and is served from there."""
    sync_api = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with sync_api.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=_OFFLINE)
