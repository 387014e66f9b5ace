"""The facts about a Linux machine and its user that decide which fix applies."""

import grp
import os
import platform
import pwd
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

_FIRST_ORDINARY_UID = 1000


class Machine(Struct, frozen=True, kw_only=True):
    user: str
    is_system_user: bool  # a service's account or root, and not a person's
    groups: frozenset[int]  # those of this process
    groups_at_next_login: frozenset[int]
    group_names: Mapping[int, str]
    has_udev: bool
    in_container: bool
    in_wsl: bool
    mount_points: Mapping[str, str]  # the type of file system at each


def this_machine() -> Machine:
    user, groups = _user_name(), grp.getgrall()
    marks = (Path("/.dockerenv"), Path("/run/.containerenv"))
    return Machine(
        user=user,
        is_system_user=os.geteuid() < _FIRST_ORDINARY_UID,
        groups=frozenset((os.getegid(), *os.getgroups())),
        groups_at_next_login=frozenset(group.gr_gid for group in groups if user in group.gr_mem),
        group_names={group.gr_gid: group.gr_name for group in groups},
        has_udev=Path("/run/udev").is_dir(),
        in_container=any(map(Path.exists, marks)) or "KUBERNETES_SERVICE_HOST" in os.environ,
        in_wsl="microsoft" in platform.release().lower(),
        mount_points=_mount_points(),
    )


def _user_name() -> str:
    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:  # usual in a container
        return str(os.geteuid())


def _mount_points() -> dict[str, str]:
    try:
        lines = Path("/proc/self/mounts").read_text(errors="replace").splitlines()
    except OSError:
        return {}
    return {fields[1]: fields[2] for fields in map(str.split, lines)}
