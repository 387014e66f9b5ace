"""A system service and a user's: the files of each, and the commands that put them to work."""

import shlex
from abc import ABC, abstractmethod
from pathlib import Path

from inputd.io.files import CONFIG_NAME, config_folder
from inputd.tools.service import texts
from inputd.tools.service.texts import ACCOUNT

_UNIT_NAME = "inputd.service"
_RULES_FOLDER = Path("/etc/udev/rules.d")
_APPLY_RULES = (
    "sudo udevadm control --reload",
    "sudo udevadm trigger --subsystem-match=input",
)


class ServiceScope(ABC):
    config_home: Path
    sandboxed: bool
    _target: str
    _unit: Path
    _others: dict[Path, str]

    @property
    def paths(self) -> list[Path]:
        return [self._unit, *self._others]

    @property
    def enabling_link(self) -> Path:
        """What `systemctl enable` makes."""
        return self._unit.parent / f"{self._target}.wants" / _UNIT_NAME

    @property
    def usual_configs(self) -> tuple[Path, Path]:
        """In the order in which `inputd serve` looks."""
        return self.config_home / "inputd" / CONFIG_NAME, self.config_home / CONFIG_NAME

    def files(self, python: Path, config: Path) -> dict[Path, str]:
        unit = texts.unit(python, config, self.config_home, self._target, sandboxed=self.sandboxed)
        return {self._unit: unit, **self._others}

    @abstractmethod
    def after_install(self) -> list[str]: ...

    @abstractmethod
    def after_uninstall(self) -> list[str]: ...


class SystemScope(ServiceScope):
    def __init__(self) -> None:
        self.config_home = Path("/etc")
        self.sandboxed = True
        self._target = "multi-user.target"
        self._unit = Path("/etc/systemd/system", _UNIT_NAME)
        self._others = {
            _RULES_FOLDER / "71-inputd-system.rules": texts.SYSTEM_RULE,
            Path("/etc/sysusers.d/inputd.conf"): texts.SYSUSERS,
        }

    def after_install(self) -> list[str]:
        return _advice(
            "To start it now and at every boot, run:",
            "sudo systemd-sysusers",
            *_APPLY_RULES,
            "sudo systemctl daemon-reload",
            "sudo systemctl enable inputd",
            "sudo systemctl restart inputd",
        )

    def after_uninstall(self) -> list[str]:
        return _advice(
            f"The config and the account {ACCOUNT} are kept. To finish, run:",
            "sudo systemctl stop inputd",
            "sudo systemctl daemon-reload",
            "sudo udevadm control --reload",
        )


class UserScope(ServiceScope):
    """Only root can put its rule in place, so that is written beside the config."""

    def __init__(self) -> None:
        self.config_home = config_folder().parent.absolute()
        self.sandboxed = False
        self._target = "default.target"
        self._unit = self.config_home / "systemd" / "user" / _UNIT_NAME
        self._rule = self.config_home / "inputd" / "71-inputd-user.rules"
        self._others = {self._rule: texts.USER_RULE}

    def after_install(self) -> list[str]:
        return _advice(
            "To start it now and at every login, run:",
            "systemctl --user daemon-reload",
            "systemctl --user enable inputd",
            "systemctl --user restart inputd",
        ) + _advice(
            "To start it at boot, and read pads with nobody logged in, run these and reboot:",
            f"sudo groupadd --force --system {ACCOUNT}",
            f'sudo usermod --append --groups {ACCOUNT} "$USER"',
            f"sudo install -m 644 {shlex.quote(str(self._rule))} {_RULES_FOLDER}",
            'sudo loginctl enable-linger "$USER"',
        )

    def after_uninstall(self) -> list[str]:
        steps = _advice(
            "The config is kept. To finish, run:",
            "systemctl --user stop inputd",
            "systemctl --user daemon-reload",
        )
        copied_rule = _RULES_FOLDER / self._rule.name
        return [*steps, f"  sudo rm {copied_rule}"] if copied_rule.exists() else steps


def _advice(title: str, *commands: str) -> list[str]:
    return ["", title, *(f"  {command}" for command in commands)]
