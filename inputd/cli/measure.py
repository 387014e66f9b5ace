"""`inputd measure`"""

from contextlib import closing, suppress
from pathlib import Path

import click

from inputd.cli._options import REAL_SOURCE
from inputd.core.config import Config
from inputd.errors import InputError, RunError, quote
from inputd.io.files import load_config
from inputd.io.sources.input_file import open_input
from inputd.io.sources.live import SourceName, open_source, wait_and_read
from inputd.io.sources.source import Source
from inputd.tools.measure import Meter, advise
from inputd_client.clock import monotonic_ns, monotonic_s

_PAD_WAIT_S = 3.0

# What to do, and for what share of the time.
_STEPS = (
    ("Leave both sticks alone", 0.15),
    ("Roll each stick round its rim, and press each pedal fully", 0.15),
    ("Push each stick to the rim, let it snap back and wait a second; again, in other ways", 0.7),
)


@click.command("measure")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option(
    "-c",
    "--config",
    "config_path",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The config that the settings are for.",
)
@click.option(
    "--source",
    type=REAL_SOURCE,
    default="auto",
    show_default=True,
    help="Where live pads come from.",
)
@click.option(
    "--seconds",
    type=click.IntRange(1, 3600),
    default=30,
    show_default=True,
    help="How long to measure live pads.",
)
def command(file: Path | None, config_path: Path | None, source: SourceName, seconds: int) -> None:
    """Measure a pad's sticks and pedals, and print settings for them.

    Finds the report rate, where each stick rests and how far it overshoots, from the pads that are
    plugged in or from FILE: a recording, a journal or a script. The output is TOML.
    """
    config = load_config(config_path)
    meter = Meter()
    if file is None:
        _measure_live(meter, source, config, seconds)
    else:
        _measure_file(meter, file, config if config_path else None)
    click.echo(advise(meter.pads, config.pads))


def _measure_file(meter: Meter, file: Path, config: Config | None) -> None:
    for event in open_input(file, config).events:
        meter.note(event)
    meter.finish()
    if not meter.pads:
        raise InputError(str(file), "there is no pad in it to measure")


def _measure_live(meter: Meter, name: SourceName, config: Config, seconds: int) -> None:
    source = open_source(name, config)
    assert source is not None
    with closing(source):
        _wait_for_pad(meter, source)
        names = ", ".join(quote(pad.identity.name) for pad in meter.pads)
        click.echo(f"Measuring {names}. Ctrl-C ends early.", err=True)
        with suppress(KeyboardInterrupt):
            for number, (instruction, share) in enumerate(_STEPS, 1):
                click.echo(f"{number}. {instruction} ({share * seconds:g} s)", err=True)
                end_s = monotonic_s() + share * seconds
                while _listen(meter, source, end_s):
                    pass
        meter.finish(monotonic_ns())


def _wait_for_pad(meter: Meter, source: Source) -> None:
    end_s = monotonic_s() + _PAD_WAIT_S
    while not meter.pads:
        if not _listen(meter, source, end_s) and not meter.pads:
            raise RunError(
                "no pad to measure. Plug one in or name a recording; "
                "`inputd doctor` tells why a pad is not seen"
            )


def _listen(meter: Meter, source: Source, end_s: float) -> bool:
    """Take the next events. Says whether there is time left."""
    for event in wait_and_read(source, max(0, end_s - monotonic_s())):
        meter.note(event)
    return monotonic_s() < end_s
