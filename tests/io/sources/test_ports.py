from pathlib import Path

import pytest

from inputd.core.config import parse_config
from inputd.core.events import Plug, Unplug
from inputd.core.pads.seating import Seating
from inputd.core.pads.usage import identity_of
from inputd.io.sources.evdev.sysfs import lasting_path
from tests.support.devices import XPAD_KEYS, device

HUB = "/sys/devices/pci0000:00/0000:00:14.0/usb1"


def pad(path, phys=""):
    return identity_of(device(XPAD_KEYS, port=phys, sysfs_path=f"{HUB}/{path}"))


def seats(rules, *pads):
    seating = Seating(parse_config(rules, ""))
    return [seating.route(Plug(0, str(n), each))[0].player for n, each in enumerate(pads)]


@pytest.mark.parametrize(
    ("lasting", "rest"),
    [
        ("1-2/1-2:1.3", "0003:054C:0CE6.000A/input/input23"),
        ("1-2/1-2:1.4", "input/input7"),
        ("1-10/1-10:1.0/bluetooth/hci0", "hci0:256/0005:054C:0CE6.0011/input/input40"),
    ],
)
def test_a_path_leaves_out_what_is_numbered_anew_at_each_plugging(lasting, rest):
    assert lasting_path(Path(HUB, lasting, rest)) == str(Path(HUB, lasting))


def test_a_pad_whose_driver_gives_no_port_has_its_sysfs_path_for_one():
    dualsense = pad("1-2/1-2:1.3")
    assert dualsense.port == f"{HUB}/1-2/1-2:1.3"
    assert seats('[pads.it]\nport = "*/1-2/*"\nseat = 3', pad("1-1/1-1:1.3"), dualsense) == [1, 3]


def test_the_pads_of_one_receiver_can_be_pinned_apart():
    pads = [pad(f"1-2/1-2:1.{number}", "usb-0000:00:14.0-2/input0") for number in (0, 2)]
    rules = '[pads.a]\nport = "*:1.0"\nseat = 4\n[pads.b]\nport = "*:1.2"\nseat = 3'
    assert seats(rules, *pads) == [4, 3]


@pytest.mark.parametrize("phys", ["usb-0000:00:14.0-2/input0", ""])
def test_a_rule_for_the_drivers_port_goes_on_matching(phys):
    assert seats(f'[pads.it]\nport = "{phys}"\nseat = 5', pad("1-2/1-2:1.0", phys)) == [5]


def test_a_pad_that_comes_back_in_another_socket_has_its_seat():
    seating = Seating(parse_config("", ""))
    seating.route(Plug(0, "other", identity_of(device(XPAD_KEYS, name="Other"))))
    seating.route(Plug(0, "it", pad("1-2/1-2:1.3")))
    for name in "other", "it":
        seating.route(Unplug(0, name))
    assert seating.route(Plug(0, "it", pad("1-3/1-3:1.3")))[0].player == 2
