"""The unit, the udev rule and the account, as text."""

from pathlib import Path

from inputd.tools.service.quoting import command_line, quoted

ACCOUNT = "inputd"

_UNIT = """\
[Unit]
Description=inputd, an input server for games
After=network.target
# Nobody is at a cabinet to start it again, so systemd must never give up.
StartLimitIntervalSec=0

[Service]
Type=notify
ExecStart={start}
ExecReload=/bin/sh -c "kill -HUP $$MAINPID"
Environment={config_home}
# When the watchdog aborts a hung daemon, the log shows where it hung.
Environment=PYTHONFAULTHANDLER=1
SyslogIdentifier=inputd
WatchdogSec=10
TimeoutStopSec=15
Restart=on-failure
RestartSec=2
# Status 2 is a mistake in the config, which no restart mends.
RestartPreventExitStatus=2

NoNewPrivileges=yes
LockPersonality=yes
RestrictAddressFamilies=AF_INET AF_INET6 AF_NETLINK AF_UNIX
RestrictNamespaces=yes
RestrictRealtime=yes
RestrictSUIDSGID=yes
SystemCallArchitectures=native
SystemCallFilter=@system-service
SystemCallFilter=~@privileged
SystemCallErrorNumber=EPERM
{sandbox}
[Install]
WantedBy={target}
"""

# A user's systemd can apply none of these, or only in a user namespace, which many systems forbid.
_SANDBOX = f"""
User={ACCOUNT}
StateDirectory=inputd
UMask=0027
CapabilityBoundingSet=
# PrivateDevices= would hide /dev/input. This also admits pads that are plugged in later.
# Rumble is written to a pad.
DevicePolicy=closed
DeviceAllow=char-input rw
PrivateIPC=yes
PrivateTmp=yes
ProcSubset=pid
ProtectClock=yes
ProtectControlGroups=yes
ProtectHome=yes
ProtectHostname=yes
ProtectKernelLogs=yes
ProtectKernelModules=yes
ProtectKernelTunables=yes
ProtectProc=invisible
ProtectSystem=strict
RemoveIPC=yes
"""

# What ProtectHome= and PrivateTmp= take away.
HIDDEN_FOLDERS = tuple(map(Path, ("/home", "/root", "/run/user", "/tmp", "/var/tmp")))

_RULES = """\
# Lets inputd read and rumble pads. Some keyboards also claim to be joysticks, and are left out.
# Of motion sensors it gets those that are named as a pad's is, and so not a laptop's.
ACTION!="remove", SUBSYSTEM=="input", KERNEL=="event*", \\
  ENV{ID_INPUT_JOYSTICK}=="1", ENV{ID_INPUT_KEYBOARD}!="1", GRANT
ACTION!="remove", SUBSYSTEM=="input", KERNEL=="event*", \\
  ENV{ID_INPUT_ACCELEROMETER}=="1", ATTRS{name}=="* Motion Sensors|* IMU|* (IMU)", GRANT
"""

# As the owner, it leaves the pads to the group `input` as well.
SYSTEM_RULE = _RULES.replace("GRANT", f'OWNER="{ACCOUNT}"')
USER_RULE = _RULES.replace("GRANT", f'GROUP="{ACCOUNT}", MODE="0660"')

SYSUSERS = f'u {ACCOUNT} - "inputd input server"\n'


def unit(python: Path, config: Path, config_home: Path, target: str, *, sandboxed: bool) -> str:
    # Without -P, a folder called inputd where the daemon starts would be imported in its place.
    start = [str(python), "-P", "-m", "inputd", "serve", "--config", str(config)]
    return _UNIT.format(
        start=command_line(start),
        config_home=quoted(f"XDG_CONFIG_HOME={config_home}"),
        sandbox=_SANDBOX if sandboxed else "",
        target=target,
    )
