"""Kinds of option that several commands take."""

from typing import get_args

import click

from inputd.io.sources.live import SourceName

ANY_SOURCE = click.Choice(get_args(SourceName), case_sensitive=False)
REAL_SOURCE = click.Choice([s for s in get_args(SourceName) if s != "none"], case_sensitive=False)
