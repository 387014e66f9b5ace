"""`inputd bridge`. Each module here without a leading underscore is one kind of bridge."""

import click

from inputd.cli import LazyGroup


@click.group("bridge", cls=LazyGroup, package=__name__, subcommand_metavar="KIND [HOST:PORT]")
def command() -> None:
    """Pass a daemon's actions on to browsers, emulators and unmodified games."""
