"""`inputd check`"""

from pathlib import Path

import click

from inputd.cli._schema import schema_text
from inputd.core.config.document import MistakesError
from inputd.core.config.hints import hints
from inputd.core.config.summary import summary
from inputd.errors import printable
from inputd.io.files import find_config, load_config


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path, readable=False))
@click.option("-c", "--config", "named", type=click.Path(path_type=Path), help="Same as FILE.")
@click.option("--schema", is_flag=True, help="Print the config's JSON Schema instead.")
def command(file: Path | None, named: Path | None, schema: bool) -> None:
    """Validate a config, and show each action in ticks.

    With no FILE, checks the config that `serve` would use.
    """
    file = file or named
    if schema:
        if file is not None:
            raise click.UsageError("--schema takes no FILE. To save it, add: > inputd.schema.json")
        click.echo(schema_text(), nl=False)
        return
    path = find_config(file)
    try:
        config = load_config(path)
    except MistakesError as error:
        for mistake in error.mistakes[:-1]:
            click.echo(mistake, err=True)
        raise error.mistakes[-1] from None
    tick = f"At {config.tick_hz} Hz a tick is {1000 / config.tick_hz:.4g} ms."
    click.echo(printable(f"{path or 'The built-in config'} is valid. {tick}") + "\n")
    for line in summary(config):
        click.echo(line)
    for number, hint in enumerate(hints(config)):
        click.echo(f"hint: {hint}" if number else f"\nhint: {hint}")
