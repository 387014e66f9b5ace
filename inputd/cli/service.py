"""`inputd service`: has systemd run the daemon."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from inputd.core.config.builtin import BUILTIN_TEXT
from inputd.errors import InputError, RunError, printable
from inputd.io.files import load_config
from inputd.tools.service import managed, reach
from inputd.tools.service.scopes import ServiceScope, SystemScope, UserScope

_scope_option = click.option(
    "--system/--user",
    default=None,
    help="For the whole machine, or for you.  [default: --system for root, else --user]",
)
_root_option = click.option(
    "--root",
    type=click.Path(path_type=Path, file_okay=False),
    default="/",
    metavar="FOLDER",
    help="Work under this folder as if it were /.",
)


@click.group("service")
def command() -> None:
    """Have systemd run the daemon."""


@command.command()
@_scope_option
@click.option(
    "-c",
    "--config",
    type=click.Path(path_type=Path, readable=False),
    help="The config. Else inputd/inputd.toml in /etc or the XDG config folder, made if need be.",
)
@_root_option
@click.option("--print", "only_print", is_flag=True, help="Show the files, and write nothing.")
@click.option("--force", is_flag=True, help="Replace files even if they were edited.")
def install(
    system: bool | None, config: Path | None, root: Path, only_print: bool, force: bool
) -> None:
    """Write the unit and its udev rule, and show the commands that start it."""
    scope = _scope(system)
    is_given = config is not None
    config = config.absolute() if config else _usual_config(scope, root)
    is_new = not is_given and not os.path.lexists(_under(root, config))
    needed = [config] if is_new else _checked_config(config, root)
    for fault in _faults(needed) if scope.sandboxed else ():
        if not only_print and root == Path("/"):
            raise RunError(fault)
        click.echo(printable(f"warning: {fault}"), err=True)
    files = {
        _under(root, path): managed.stamped(text)
        for path, text in scope.files(Path(sys.executable), config).items()
    }
    if only_print:
        click.echo("\n".join(f"# {printable(str(at))}\n{files[at]}" for at in files), nl=False)
        return
    if not force:
        managed.refuse_edited(files, "replace")
    if is_new:
        files[_under(root, config)] = BUILTIN_TEXT
    for path, text in files.items():
        managed.write(path, text)
        _say([f"wrote {path}"])
    _say(scope.after_install())


@command.command()
@_scope_option
@_root_option
@click.option("--force", is_flag=True, help="Remove files even if they were edited.")
def uninstall(system: bool | None, root: Path, force: bool) -> None:
    """Remove what install wrote, but for the config."""
    scope = _scope(system)
    paths = [_under(root, path) for path in scope.paths]
    if not force:
        managed.refuse_edited(paths, "remove")
    # `systemctl disable` cannot remove the link once the unit is gone.
    found = list(filter(os.path.lexists, [*paths, _under(root, scope.enabling_link)]))
    for path in found:
        managed.remove(path)
        _say([f"removed {path}"])
    _say(scope.after_uninstall() if found else [f"nothing to remove: there is no {paths[0]}"])


def _scope(system: bool | None) -> ServiceScope:
    if sys.platform != "linux":
        raise RunError("`inputd service` is for systemd, on Linux. Start `inputd serve` at login")
    if system is None:
        system = os.geteuid() == 0
    return SystemScope() if system else UserScope()


def _usual_config(scope: ServiceScope, root: Path) -> Path:
    found = (path for path in scope.usual_configs if os.path.lexists(_under(root, path)))
    return next(found, scope.usual_configs[0])


def _checked_config(path: Path, root: Path) -> list[Path]:
    """Gives the files that the daemon will read for it."""
    stored = _under(root, path)
    if stored.exists() and not stored.is_file():
        raise InputError(str(stored), "a service needs its config in an ordinary file")
    serve = load_config(stored).serve
    named = (str(serve[key]) for key in ("key_file", "play") if key in serve)
    return [path, *(path.parent / name for name in named)]


def _faults(needed: list[Path]) -> Iterator[str]:
    for path in reach.installation():
        if why := reach.obstacle(path):
            yield (
                f"the service could not run {path}: {why}. Install inputd under /opt with the "
                "system's Python (`sudo /usr/bin/python3 -m venv /opt/inputd`), "
                "or use --user without sudo"
            )
            break
    for path in needed:
        if why := reach.obstacle(path):
            yield (
                f"the service could not read {path}: {why}. "
                "Put it in /etc/inputd, readable by the service, or use --user without sudo"
            )


def _under(root: Path, path: Path) -> Path:
    return root / path.relative_to(path.anchor)


def _say(lines: Iterable[str]) -> None:
    click.echo("\n".join(map(printable, lines)))
