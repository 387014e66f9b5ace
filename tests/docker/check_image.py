"""The real Dockerfile, built by buildah and run as its own user. `make test-image` runs this."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.containers import REPOSITORY, Container, Engine, Image, compose_config
from tests.support.daemon import PATIENCE_S, wait_until

KEYED = {"environment": {"INPUTD_KEY": os.urandom(32).hex()}}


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
def engine(tmp_path, images):
    with Engine(tmp_path, images) as engine:
        yield engine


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


def test_daemon_will_not_start_without_a_key(engine, images):
    container = Container(engine, {}, images["daemon"]).start()
    assert container.process.wait(PATIENCE_S) == 2
    assert "needs a key" in container.log


def test_daemon_is_not_root_and_is_unhealthy_while_it_hangs(engine, images):
    container = Container(engine, KEYED, images["daemon"]).start()
    wait_until(container.is_healthy)
    assert Path(f"/proc/{container.pid}").stat().st_uid == 10001
    os.kill(container.pid, signal.SIGSTOP)
    assert not container.is_healthy()


def test_daemon_stops_cleanly_on_sigterm_as_process_1(engine, images):
    for _ in range(10):
        container = Container(engine, KEYED, images["daemon"]).start()
        wait_until(container.is_healthy)
        start_s = time.monotonic()
        os.kill(container.pid, signal.SIGTERM)
        assert container.process.wait() == 0
        print(f"stopped in {(time.monotonic() - start_s) * 1000:.0f} ms")


def test_match_passes_in_the_built_images(engine):
    status, log = engine.up(compose_config())
    print(log)
    assert (status, log.count("edges as expected")) == (0, 4)
