"""The real Dockerfile, built by buildah and run as its own user. `make test-image` runs this."""

import json
import os
import signal
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import pytest

from tests.docker import compose
from tests.docker.containers import REPOSITORY, Container, Image, Network
from tests.support.daemon import PATIENCE_S, wait_until


def keyed(image):
    return replace(image, environment=image.environment | {"INPUTD_KEY": os.urandom(32).hex()})


def output(*words):
    done = subprocess.run(words, cwd=REPOSITORY, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout.strip()


def megabytes(folder):
    return int(
        output("du", "--summarize", "--apparent-size", "--block-size=MB", folder).split("MB")[0]
    )


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    store = tmp_path_factory.mktemp("buildah")

    def buildah(*words):
        places = f"--root={store}/root", f"--runroot={store}/run"
        return output("buildah", *places, "--storage-driver=vfs", *words)

    base = buildah("from", "scratch")
    buildah("copy", base, output("tests/rig/debian-base"), "/")
    buildah("config", "--env=PATH=/usr/sbin:/usr/bin", base)
    buildah("commit", "--rm", base, "debian-base")
    images = {}
    for stage in "daemon", "player":
        buildah(
            *("build", "--isolation=chroot", "--format=docker", "--pull-never"),
            "--volume=/etc/ssl/certs:/etc/ssl/certs:ro",  # lent to the build, not copied into it
            *("--build-arg=BASE=debian-base", "--file=docker/Dockerfile"),
            *(f"--target={stage}", f"--tag={stage}", "."),
        )
        config = json.loads(buildah("inspect", "--type=image", stage))["Docker"]["config"]
        images[stage] = Image(
            root=buildah("mount", buildah("from", "--pull-never", stage)),
            user=config["User"],
            environment=dict(setting.split("=", 1) for setting in config["Env"]),
            entrypoint=config["Entrypoint"],
            command=config["Cmd"] or (),
            health_check=config.get("Healthcheck", {}).get("Test", [])[1:],
        )
        Path(images[stage].root, "etc/hosts").touch()
    yield images
    output("rm", "-rf", "--one-file-system", store)


@pytest.fixture
def network(tmp_path):
    with Network(tmp_path / "network") as network:
        yield network


def test_image_adds_little_to_its_base(images):
    root = images["daemon"].root
    added = megabytes(root) - megabytes(output("tests/rig/debian-base"))
    print(f"\n{megabytes(root)} MB unpacked, {added} MB more than the base")
    assert added < 60
    assert not [*Path(root).glob("opt/inputd/bin/pip*"), *Path(root).glob("source")]


def test_image_holds_no_certificate_or_pip_setting_of_the_builder(images):
    root, base = Path(images["daemon"].root), Path(output("tests/rig/debian-base"))
    bundle = "etc/ssl/certs/ca-certificates.crt"
    assert (root / bundle).read_bytes() == (base / bundle).read_bytes()
    assert not list(root.rglob("pip.conf"))
    assert images["daemon"].environment.keys() == {"PATH", "XDG_CONFIG_HOME", "INPUTD_LISTEN"}


def test_daemon_will_not_start_without_a_key(network, images):
    container = Container(network, images["daemon"])
    assert container.process.wait(PATIENCE_S) == 2
    assert "needs a key" in container.log


def test_daemon_is_not_root_and_is_unhealthy_while_it_hangs(network, images):
    container = Container(network, keyed(images["daemon"]))
    wait_until(container.is_healthy)
    assert Path(f"/proc/{container.pid}").stat().st_uid == 10001
    os.kill(container.pid, signal.SIGSTOP)
    assert not container.is_healthy()


def test_daemon_stops_cleanly_on_sigterm_as_process_1(network, images):
    for _ in range(10):
        container = Container(network, keyed(images["daemon"]))
        wait_until(container.is_healthy)
        start_s = time.monotonic()
        os.kill(container.pid, signal.SIGTERM)
        assert container.process.wait() == 0
        print(f"stopped in {(time.monotonic() - start_s) * 1000:.0f} ms")


def test_match_passes_in_the_built_images(tmp_path, images):
    with compose.docker(tmp_path, images) as docker:
        status, log = docker.match()
    assert (status, compose.winners(log)) == (0, [1, 2, 3, 4]), log


def test_failed_match_leaves_evidence_in_the_built_images(tmp_path, images):
    with compose.docker(tmp_path, images) as docker:
        status, log = docker.match(PLAYERS="9")  # the script has eight seats
    left = {path.name for path in tmp_path.glob("inputd-evidence/*/*")}
    assert (status, left) == (1, {"junit.xml", "log.txt", "match.journal", "timeline.html"}), log
