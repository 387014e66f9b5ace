"""The pad bridge: a virtual pad for each player, which stays for as long as the bridge runs."""

import errno
import os
import select
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from typing import NoReturn

from inputd.bridges.gamepads.pacing import NEUTRAL, GamepadState
from inputd.bridges.gamepads.relay import PadRelay
from inputd.bridges.pad import uinput
from inputd.bridges.pad.layout import device_for, report_of
from inputd.bridges.pad.rumble import RumbleReturn
from inputd.errors import RunError
from inputd.io.sources.threads import Inbox, Worker
from inputd.tools.doctor.machine import Machine, this_machine
from inputd_client import Client
from inputd_protocol.table import MAX_PLAYERS

_RULES_FILE = "/etc/udev/rules.d/70-inputd-uinput.rules"  # before 73-seat-late, which acts on tags


def serve_pads(address: str, key: str | None, first_players: int) -> NoReturn:
    try:
        os.close(os.open(uinput.UINPUT, os.O_RDWR))
    except OSError as error:
        fix = fix_for_uinput(error.errno, this_machine())
        raise RunError(f"{uinput.UINPUT} cannot be written: {error.strerror}. {fix}") from None
    with ExitStack() as stack:
        watcher = stack.enter_context(Client(address, watch=True, key=key))
        relay = PadRelay(watcher, range(1, MAX_PLAYERS + 1))
        pads: dict[int, _VirtualPad] = {}

        def show(player: int, state: GamepadState | None) -> None:
            if player not in pads:
                pad = _VirtualPad(player, partial(Client, address, key=key), relay.fail)
                pads[player] = stack.enter_context(closing(pad))
                print(f"player {player} is {pad.device.node() or 'plugged in'}", flush=True)
            if state is not None:
                pads[player].device.write(report_of(state))

        for player in range(1, first_players + 1):
            show(player, None)
        relay.run(show)


def fix_for_uinput(code: int | None, machine: Machine) -> str:
    if machine.in_container:
        return (
            "Run `sudo modprobe uinput` on the host, and start the container with "
            "--device /dev/uinput, as a user who may write to it"
        )
    if code in (errno.ENOENT, errno.ENODEV, errno.ENXIO):
        return "Load its driver: sudo modprobe uinput"
    if code == errno.EPERM:
        return "A sandbox forbids it. In a systemd unit, add DeviceAllow=/dev/uinput rw"
    if not machine.has_udev:
        return f"After each boot, run: sudo chown {machine.user} /dev/uinput"
    grant = f'OWNER="{machine.user}"' if machine.is_system_user else 'TAG+="uaccess"'
    rule = f'KERNEL=="uinput", {grant}, OPTIONS+="static_node=uinput"'
    return (
        f"Have udev give it to you: echo '{rule}' | sudo tee {_RULES_FILE} && "
        "sudo udevadm control --reload && sudo modprobe uinput && "
        "sudo udevadm trigger --sysname-match=uinput"
    )


class _VirtualPad:
    """A game's upload of an effect waits for its answer, so a thread does nothing else."""

    def __init__(
        self, player: int, connect: Callable[[int], Client], on_error: Callable[[Exception], None]
    ) -> None:
        try:
            self.device = uinput.UinputDevice(device_for(player))
        except OSError as error:
            raise RunError(f"{uinput.UINPUT} makes no pad: {error.strerror}") from None
        self._rumble = RumbleReturn(player, connect, on_error)
        self._closing: Inbox[None] = Inbox()
        self._driver = Worker("effects", self._drive, on_error)

    def close(self) -> None:
        self.device.write(report_of(NEUTRAL))
        self._closing.post()
        self._driver.join()
        self._closing.close()
        self.device.close()
        self._rumble.close()

    def _drive(self) -> None:
        waiting = select.poll()
        for each in (self.device, self._closing):
            waiting.register(each, select.POLLIN)
        while self._closing.fileno() not in dict(waiting.poll()):
            if request := self.device.answer():
                self._rumble.apply(request)
