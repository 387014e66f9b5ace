import platform
import re
import struct

import pytest

from inputd.core.pads import codes
from tests.support.headers import check_against_header

ioctls = pytest.importorskip("inputd.io.sources.evdev.ioctls")

# The compiler's flags, and the letter for `struct` of a number as wide as a `long` there.
SYSTEMS = {"this": ((), "L")}
if platform.machine() == "x86_64":
    SYSTEMS |= {
        "32 bits": (("-m32",), "I"),
        "32 bits, 64-bit time_t": (("-m32", "-D_TIME_BITS=64", "-D_FILE_OFFSET_BITS=64"), "I"),
    }
TAKE_A_LENGTH = (
    *("EVIOCGNAME", "EVIOCGPHYS", "EVIOCGUNIQ", "EVIOCGPROP", "EVIOCGKEY", "EVIOCGBIT"),
    "UI_GET_SYSNAME",
)
NUMBERS = ("BUS_VIRTUAL", "FF_GAIN", "EV_UINPUT", "UI_FF_UPLOAD", "UI_FF_ERASE")
FIELDS = {
    "INPUT_EVENT": "input_event_sec input_event_usec type code value",
    "INPUT_ID": "bustype vendor product version",
    "INPUT_ABSINFO": "value minimum maximum fuzz flat resolution",
    "FF_EFFECT": "type id direction trigger.button trigger.interval replay.length replay.delay "
    "u.rumble.strong_magnitude u.rumble.weak_magnitude u.periodic.custom_data",
    "UINPUT_SETUP": "id.bustype id.vendor id.product id.version name ff_effects_max",
    "UINPUT_FF_ERASE": "request_id retval effect_id",
}
FIELDS["UINPUT_ABS_SETUP"] = "code " + re.sub(r"\S+", r"absinfo.\g<0>", FIELDS["INPUT_ABSINFO"])
FIELDS["UINPUT_FF_UPLOAD"] = "request_id retval " + " ".join(
    re.sub(r"\S+", rf"{member}.\g<0>", FIELDS["FF_EFFECT"]) for member in ("effect", "old")
)


def requests():
    """Each as C spells it."""
    for name, value in vars(ioctls).items():
        if name.startswith(("EVIOC", "UI_")) and name not in NUMBERS:
            for key, request in value.items() if isinstance(value, dict) else [(None, value)]:
                length = struct.calcsize(request.layout) if name in TAKE_A_LENGTH else None
                given = ", ".join(str(each) for each in (key, length) if each is not None)
                yield f"{name}({given})" if given else name, request


def records(long):
    for name, fields in FIELDS.items():
        record, layout = f"struct {name.lower()}", getattr(ioctls, name).replace("L", long)
        letters = layout[1] * int(layout[0]) if layout[0].isdigit() else layout
        letters = re.findall("(?:[0-9]+x)?[0-9]*[A-Za-z]", letters)  # with the padding before
        yield f"sizeof({record})", struct.calcsize(layout)
        for count, field in enumerate(fields.split(), 1):
            size = struct.calcsize(letters[count - 1].rpartition("x")[2])
            yield f"sizeof((({record} *)0)->{field})", size
            yield f"offsetof({record}, {field})", struct.calcsize("".join(letters[:count])) - size


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_request_and_record_agrees_with_the_kernels_header(system):
    flags, long = SYSTEMS[system]
    claims = {
        text: request._replace(layout=request.layout.replace("L", long)).code
        for text, request in requests()
    }
    claims |= dict(records(long))
    claims |= {name: getattr(ioctls, name) for name in NUMBERS}
    claims["KEY_CNT"] = 8 * struct.calcsize(ioctls.EVIOCGKEY.layout)
    claims["ABS_CNT"] = len(ioctls.EVIOCGABS)
    check_against_header(claims, *flags)


def test_every_event_code_agrees_with_the_kernels_header():
    check_against_header({name: code for name, code in vars(codes).items() if name.isupper()})


def test_a_wrong_number_is_caught():
    with pytest.raises(AssertionError, match="EVIOCGRAB"):
        check_against_header({"EVIOCGRAB": ioctls.EVIOCGID.code})
