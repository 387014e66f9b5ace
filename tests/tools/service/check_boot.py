"""The units under a real systemd and udev, with real pads. `make test-boot` runs this in qemu.

The tests are the steps of one story, in order, because a boot takes long there.
"""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from msgspec.structs import replace

from inputd_client import Client, PadChange, TableChange
from tests.support.daemon import PATIENCE_S, Seen, wait_until
from tests.support.devices import MOUSE, sensor_of
from tests.support.uinput import BTN_SOUTH, KEYBOARD, RUMBLING_PAD, XBOX_PAD, VirtualDevice

ARCHIVE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "inputd", "boot.tar")
ROOT = Path("/run/rig/root")
BOOT = """
    mount --bind "$0" "$0" && cd "$0"
    mount --rbind /dev dev && mount -t proc proc proc && mount -t sysfs sysfs sys
    pivot_root . mnt && umount --lazy /mnt
    exec env -i container=other /lib/systemd/systemd --unit=multi-user.target
"""
# Escape to S: enough for udev to call it a keyboard, and too few for it to rule out a joystick.
KEYBOARD_WITH_A_STICK = replace(XBOX_PAD, keys=XBOX_PAD.keys | frozenset(range(1, 32)))


class Machine:
    def __init__(self):
        assert ROOT.parent.is_dir(), "this belongs in the guest of tests/rig/with-uinput"
        ROOT.mkdir()
        subprocess.run(["tar", "-xf", ARCHIVE, "-C", ROOT, "-b", "1024"], check=True)

    def boot(self):
        self._unshare = subprocess.Popen(
            ["unshare", "--mount", "--pid", "--cgroup", "--fork", "sh", "-ec", BOOT, ROOT]
        )
        children = Path(f"/proc/{self._unshare.pid}/task/{self._unshare.pid}/children")
        self._init = int(wait_until(children.read_text))
        wait_until(Path(f"/proc/{self._init}/root/run/systemd/private").exists)
        self.run("systemctl is-system-running --wait || systemctl --failed")

    def power_off(self):
        os.kill(self._init, signal.SIGRTMIN + 4)
        self._unshare.wait(PATIENCE_S)

    def reboot(self):
        self.power_off()
        self.boot()

    def run(self, command, user="root"):
        enter = ["nsenter", "--all", f"--target={self._init}", "env", "-i", "TERM=dumb"]
        login = ["/usr/sbin/runuser", "--login", user, "--command", command]
        done = subprocess.run([*enter, *login], capture_output=True, text=True, timeout=600)
        print(f"{user}$ {command}\n{done.stdout}{done.stderr}", end="", flush=True)
        assert done.returncode == 0
        return done.stdout.strip()

    def follow(self, command, user="root"):
        """Run a command, and then the ones that it advises."""
        for line in self.run(command, user).splitlines():
            if line.startswith("  "):
                self.run(line.strip(), user)

    def unit(self, name):
        return self.run(f"systemctl show --value --property {name} inputd")

    def can_read(self, user, device):
        self.run("udevadm settle")
        return self.run(f"sudo -u {user} test -r {device.path} && echo yes || true") == "yes"


@pytest.fixture(scope="module")
def machine():
    machine = Machine()
    machine.boot()
    yield machine
    machine.run("journalctl --no-pager --identifier inputd")
    machine.power_off()


def play_a_new_pad():
    with Client(timeout=PATIENCE_S) as game:
        seen = Seen(game)
        with VirtualDevice(RUMBLING_PAD) as pad:
            seen.until_line(PadChange)
            game.rumble(1, 0, 2)
            assert pad.rumbles.get(timeout=PATIENCE_S) == (0xFFFF, 0, 2000)
            pad.press(BTN_SOUTH)
            seen.until_edge("jump trigger")
        seen.until_edge("jump interrupt unplugged")


def test_advised_commands_start_it_as_its_own_account(machine):
    machine.follow("sudo inputd service install", "player")
    assert machine.unit("ActiveState") == "active"
    assert machine.run(f"stat -c %U /proc/{machine.unit('MainPID')}") == "inputd"
    machine.run("inputd status && systemctl status inputd", "player")


def test_pad_plugged_in_later_plays(machine):
    play_a_new_pad()


def test_account_can_read_pads_but_no_keyboard(machine):
    with (
        VirtualDevice(XBOX_PAD) as pad,
        VirtualDevice(KEYBOARD) as keyboard,
        VirtualDevice(KEYBOARD_WITH_A_STICK) as both,
    ):
        assert machine.can_read("inputd", pad)
        assert machine.run(f"stat -c %G:%a {pad.path}") == "input:660"
        assert not machine.can_read("inputd", keyboard)
        assert not machine.can_read("inputd", both)
        assert "ID_INPUT_JOYSTICK=1" in machine.run(f"udevadm info {both.path}")
    machine.run("sudo -u inputd inputd doctor -c /etc/inputd/inputd.toml")


def test_account_can_read_a_pads_sensor_but_no_other_and_no_mouse(machine):
    with (
        VirtualDevice(sensor_of(XBOX_PAD)) as sonys,
        VirtualDevice(replace(sensor_of(XBOX_PAD), name="Pro Controller (IMU)")) as nintendos,
        VirtualDevice(replace(sensor_of(XBOX_PAD), name="ST LIS3LV02DL Accelerometer")) as laptops,
        VirtualDevice(MOUSE) as mouse,
    ):
        devices = sonys, nintendos, laptops, mouse
        assert [machine.can_read("inputd", each) for each in devices] == [True, True, False, False]


def test_rule_of_ones_own_grants_the_account_one_keyboard(machine):
    rule = (
        'SUBSYSTEM=="input", KERNEL=="event*", '
        'ATTRS{id/vendor}=="d209", ATTRS{id/product}=="0410", OWNER="inputd"'
    )
    with VirtualDevice(replace(KEYBOARD, vendor=0xD209, product=0x0410)) as panel:
        assert not machine.can_read("inputd", panel)
        machine.run(f"echo '{rule}' > /etc/udev/rules.d/72-panel.rules")
        machine.run("udevadm control --reload && udevadm trigger --subsystem-match=input")
        assert machine.can_read("inputd", panel)


def test_saved_config_and_reload_apply_without_a_restart(machine):
    pid = machine.unit("MainPID")
    with Client(watch=True, timeout=PATIENCE_S) as watcher:
        seen = Seen(watcher)
        machine.run("""printf '[actions.wave]\\nbind = "start"\\n' >> /etc/inputd/inputd.toml""")
        seen.until_line(TableChange)
    machine.run("systemctl reload inputd")
    wait_until(lambda: machine.run("journalctl -u inputd").count("reloaded /etc/inputd") == 2)
    assert machine.unit("MainPID") == pid


def test_watchdog_spares_an_idle_daemon_and_restarts_a_hung_one(machine):
    time.sleep(25)
    assert machine.unit("NRestarts") == "0"
    machine.run(f"kill -STOP {machine.unit('MainPID')}")
    wait_until(lambda: machine.unit("NRestarts") == "1" and machine.unit("SubState") == "running")
    log = machine.run("journalctl -u inputd")
    assert "Watchdog timeout" in log
    assert "lifecycle.py" in log


def test_key_and_recording_work_in_the_sandbox(machine):
    machine.run(
        "sudo inputd keygen /etc/inputd/key && sudo chown inputd /etc/inputd/key && "
        "cp /etc/inputd/inputd.toml /etc/inputd/before.toml && "
        """printf '[serve]\\nlisten = "0.0.0.0:7477"\\nkey_file = "key"\\n' """
        ">> /etc/inputd/inputd.toml && "
        """printf 'record = "/var/lib/inputd/journals/"\\n' """
        ">> /etc/inputd/inputd.toml && sudo systemctl restart inputd"
    )
    machine.run("sudo inputd status --key-file /etc/inputd/key", "player")
    newest = "$(ls /var/lib/inputd/journals/* | tail -n 1)"
    machine.run(f"systemctl stop inputd && inputd replay {newest}")
    assert machine.unit("Result") == "success"


def test_broken_config_is_not_tried_again_and_again(machine):
    machine.run("echo nonsense > /etc/inputd/inputd.toml && ! systemctl start inputd")
    assert machine.unit("SubState") == "failed"
    machine.run("mv /etc/inputd/before.toml /etc/inputd/inputd.toml")


def test_it_starts_at_boot(machine):
    machine.reboot()
    assert machine.unit("ActiveState") == "active"
    play_a_new_pad()


def test_uninstall_leaves_no_unit(machine):
    machine.follow("sudo inputd service uninstall", "player")
    assert (machine.unit("LoadState"), machine.unit("SubState")) == ("not-found", "dead")


def test_odd_paths_reach_the_daemon_unchanged(machine):
    folder = r"""'/opt/a b "c" 100%h $HOME ${X} \n'"""
    machine.run(f"cp -a /opt/inputd {folder} && cp /etc/inputd/inputd.toml {folder}")
    machine.follow(f"{folder}/bin/python -m inputd service install -c {folder}/inputd.toml")
    words = machine.run(f"tr '\\0' '\\n' < /proc/{machine.unit('MainPID')}/cmdline").split("\n")
    assert (words[0], words[-1]) == (f"{folder[1:-1]}/bin/python", f"{folder[1:-1]}/inputd.toml")
    machine.follow("inputd service uninstall")


def test_user_service_starts_at_boot_and_reads_pads(machine):
    machine.follow("inputd service install --user", "player")
    machine.reboot()
    play_a_new_pad()
    with VirtualDevice(KEYBOARD) as keyboard:
        assert not machine.can_read("player", keyboard)
    machine.run("systemctl --user reload inputd && systemctl --user status inputd", "player")
    machine.follow("inputd service uninstall --user", "player")
