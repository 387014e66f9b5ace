import socket
import threading
from contextlib import contextmanager

import msgpack
import pytest

from inputd_client import Client

KEY = bytes(range(32)).hex()
OTHER_KEY = bytes(range(1, 33)).hex()


@pytest.fixture
def keyless(serve):
    with serve() as daemon:
        yield daemon.address


@pytest.fixture
def keyed(serve):
    with serve(env={"INPUTD_KEY": KEY}) as daemon:
        yield daemon.address


@contextmanager
def bound_socket():
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        yield udp, "{}:{}".format(*udp.getsockname())


@contextmanager
def refusing(reason, version):
    """A daemon that answers everything with a refusal."""

    def answer():
        while (received := udp.recvfrom(2048))[0]:
            request, sender = received
            envelope = b"ID" + bytes([version, 4]) + request[4:12] + bytes(8)
            udp.sendto(envelope + msgpack.packb({"reason": reason}) + bytes(16), sender)

    with bound_socket() as (udp, address):
        thread = threading.Thread(target=answer)
        thread.start()
        try:
            yield address
        finally:
            udp.sendto(b"", udp.getsockname())
            thread.join()


def refusal(driver):
    (line,) = driver.finish(status=1)
    assert line["message"]
    return line["refused"]


def test_the_key_may_come_from_the_environment(drive, keyed):
    driver = drive(keyed, role="watch", env={"INPUTD_KEY": f" {KEY.upper()}\n"})
    assert driver.finish() == [{"connected": 1}]


@pytest.mark.parametrize("key", [None, OTHER_KEY], ids=["none", "another"])
def test_a_daemon_with_a_key_refuses_a_client_without_it(drive, keyed, key):
    assert refusal(drive(keyed, key=key)) == "key"


def test_a_daemon_without_a_key_refuses_a_client_with_one(drive, keyless):
    assert refusal(drive(keyless, key=KEY)) == "key"


def test_there_is_no_player_65(drive, keyless):
    assert refusal(drive(keyless, player=65)) == "player"


def test_an_owned_player_is_refused_and_any_takes_the_next(drive, keyless):
    with Client(keyless, 1, timeout=60):
        assert refusal(drive(keyless, player=1)) == "owned"
        assert drive(keyless, player=0).finish() == [{"connected": 2}]


@pytest.mark.parametrize(("reason", "version"), [("full", 1), ("version", 2)])
def test_a_daemon_that_is_full_or_of_another_version_is_named(drive, reason, version):
    with refusing(reason, version) as address:
        assert refusal(drive(address)) == reason


def test_a_port_that_never_answers_is_unreachable(drive):
    with bound_socket() as (_, address):
        assert refusal(drive(address, timeout_s=0.3)) == "unreachable"
