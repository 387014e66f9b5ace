"""A DualSense on USB, made with uhid, so that the kernel's own driver and SDL read it as one."""

import os
import queue
import select
import struct
import subprocess
import threading

_OUTPUT, _GET_REPORT, _GET_REPORT_REPLY, _CREATE, _INPUT = 6, 9, 10, 11, 12
_UHID_EVENT_BYTES = 4380
_UNITS_A_DEGREE, _TICKS_A_MICROSECOND = 16, 3
_FEATURES = {
    0x09: bytes.fromhex("09 665544332211").ljust(20, b"\0"),  # its address
    0x20: b"\x20".ljust(64, b"\0"),  # its firmware
    # No bias; each gyro's readings at plus and minus a speed; that speed; the accelerometer's ends.
    0x05: struct.pack(
        "<B17h6x",
        *(0x05, 0, 0, 0),
        *(500 * _UNITS_A_DEGREE, -500 * _UNITS_A_DEGREE) * 3,
        *(500, 500),
        *(8192, -8192) * 3,
    ),
}
# A gamepad whose reports are opaque bytes: input 1, output 2 and the features above.
_DESCRIPTOR = bytes.fromhex(
    "0501 0905 a101 0600ff 1500 26ff00 7508 8501 0920 953f 8102 8502 0921 953e 9102"
    "8505 0922 9528 b102 8509 0923 9513 b102 8520 0924 953f b102 c0"
)


class DualSense:
    """`rumbles` gets the strengths of the left and right motors, of 255, whenever they are set."""

    def __init__(self):
        subprocess.run(["/sbin/modprobe", "-a", "uhid", "hid-playstation"], check=True)
        self.rumbles = queue.SimpleQueue()
        self._clock_us = 1000
        self._uhid = os.open("/dev/uhid", os.O_RDWR)
        self._is_plugged = True
        self._answerer = threading.Thread(target=self._answer, daemon=True)
        self._answerer.start()
        texts, ids = (b"Test DualSense", b"", b""), (3, 0x054C, 0x0CE6, 0x0111, 0)
        head = struct.pack("=I128s64s64sHH4I", _CREATE, *texts, len(_DESCRIPTOR), *ids)
        os.write(self._uhid, head + _DESCRIPTOR)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._is_plugged = False
        self._answerer.join()
        os.close(self._uhid)

    def report(self, up_dps=0, left_dps=0, cross=False):
        """One report, 10 ms after the last by the pad's own clock."""
        self._clock_us += 10_000
        rates = up_dps * _UNITS_A_DEGREE, left_dps * _UNITS_A_DEGREE, 0
        sticks, buttons, no_touch = (128,) * 4, 0x08 | cross << 5, 0x80
        stamp = self._clock_us * _TICKS_A_MICROSECOND
        report = struct.pack(
            "<5B3xB7x3h6xIxB3xB26x", 1, *sticks, buttons, *rates, stamp, no_touch, no_touch
        )
        os.write(self._uhid, struct.pack("=IH", _INPUT, len(report)) + report)

    def _answer(self):
        while self._is_plugged:
            if not select.select([self._uhid], [], [], 0.05)[0]:
                continue
            event = os.read(self._uhid, _UHID_EVENT_BYTES)
            kind, request_id, number = struct.unpack_from("=IIB", event)
            if kind == _GET_REPORT:
                report = _FEATURES[number]
                head = struct.pack("=IIHH", _GET_REPORT_REPLY, request_id, 0, len(report))
                os.write(self._uhid, head + report)
            elif kind == _OUTPUT:
                flags, right, left = struct.unpack_from("=5xBxBB", event)
                if flags & 0x03:
                    self.rumbles.put((left, right))
