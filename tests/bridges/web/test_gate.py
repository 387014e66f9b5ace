import hmac

import pytest

from inputd.bridges.web.gate import WebGate
from inputd.errors import InputError

KEY = bytes(range(32))
HERE = "127.0.0.1:7478"
LOOPBACK = ["localhost", "LOCALHOST:80", "127.9.9.9:1", "[::1]:7478", "[::ffff:127.0.0.1]"]
ELSEWHERE = [
    *("game.example", "localhost.game.example", "127.0.0.1.game.example", "0.0.0.0", "[::]", ""),
    *("localhost@game.example", "game.example/localhost", "localhost:80 game.example", "10.0.0.1"),
    *("localhost\n", "localhos\N{KELVIN SIGN}", "2130706433"),
]


def lets_in(named, host=HERE, origin=None):
    return WebGate(named, None).objection([host], [] if origin is None else [origin]) is None


@pytest.mark.parametrize("place", LOOPBACK + ELSEWHERE)
def test_only_loopback_is_let_in_unasked(place):
    expected = place in LOOPBACK
    assert (lets_in([], host=place), lets_in([], origin=f"http://{place}")) == (expected, expected)


def test_an_origin_of_no_host_is_let_in_only_if_it_is_named():
    for origin in ("null", "file://"):
        assert (lets_in([], origin=origin), lets_in(["null"], origin=origin)) == (False, True)
    assert not lets_in(["null"], host="null")
    assert not lets_in(["null"], origin="https://game.example")


def test_the_advice_for_a_file_does_not_open_the_bridge_to_every_site():
    assert "use a key and --origin null" in WebGate([], None).objection([HERE], ["null"])


def test_a_whole_origin_names_its_scheme_and_port_and_a_bare_host_does_not():
    origins = [
        "https://a.example",
        "https://a.example:443",
        "http://a.example",
        "https://a.example:8",
    ]
    assert [lets_in(["HTTPS://A.example/"], origin=each) for each in origins] == [1, 1, 0, 0]
    assert all(lets_in(["a.example"], "a.example:7478", each) for each in origins)
    assert not lets_in(["a.example"], origin="https://b.a.example")


def test_a_header_that_is_missing_or_doubled_is_refused():
    gate, origin = WebGate([], None), f"http://{HERE}"
    for hosts, origins in (([], []), ([HERE, HERE], []), ([HERE], [origin, origin])):
        assert gate.objection(hosts, origins)


@pytest.mark.parametrize("text", ["*", "", "https://a.example/game", "https://*.example"])
def test_an_option_that_is_no_origin_is_named(text):
    with pytest.raises(InputError, match=r"--origin: .* is no origin"):
        WebGate([text], None)


def test_a_scraper_elsewhere_needs_the_token_which_answers_no_challenge():
    gate, token = WebGate([], KEY.hex()), hmac.digest(KEY, b"metrics", "sha256").hex()
    assert gate.may_scrape("127.0.0.1", [])
    assert gate.may_scrape("192.0.2.1", [f"Bearer {token}"])
    for given in ([], [f"Bearer {KEY.hex()}"], ["Bearer é"]):
        assert not gate.may_scrape("192.0.2.1", given)
    assert not gate.is_answer("metrics", token)
    assert WebGate([], None).may_scrape("192.0.2.1", [])
