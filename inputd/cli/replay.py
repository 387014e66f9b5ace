"""`inputd replay`: an input file through the pipeline, with no sockets."""

import json
import sys
import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import click
from click.core import ParameterSource

from inputd.core.events import Event
from inputd.core.runner import Runner, replay
from inputd.errors import InputError, RunError, printable
from inputd.io.files import load_config
from inputd.io.sources.input_file import InputFile, open_input
from inputd.tools.display.output import Printer, print_rows
from inputd_client.clock import monotonic_s
from inputd_protocol.ticks import SECOND_NS

_MIN_SPEED, _MAX_SPEED = 0.001, 1_000_000
_PATH = click.Path(path_type=Path, readable=False)
_CLASHES = {
    "--explain": ("--diff", "--speed"),
    "--script": ("--json", "--speed", "--explain", "--diff", "--timeline"),
}
_OF_SCRIPT = ("--from", "--to", "--save-config")


@click.command("replay")
@click.argument("file", type=_PATH)
@click.option(
    "-c", "--config", "config_path", type=_PATH, metavar="FILE", help="Run under this config."
)
@click.option("--pads-only", is_flag=True, help="Leave out the game's commands.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@click.option("--speed", type=float, metavar="X", help="Play at X times real time.")
@click.option("--explain", is_flag=True, help="Tell what each press did, or why it did not.")
@click.option("--diff", is_flag=True, help="List the presses that fare differently under -c.")
@click.option("--timeline", type=_PATH, metavar="OUT.html", help="Draw the run as a web page.")
@click.option("--script", is_flag=True, help="Print it as a script that gives the same edges.")
@click.option("--from", "start", metavar="TIME", help="Begin the script there, such as 1.5s.")
@click.option("--to", "end", metavar="TIME", help="End the script there.")
@click.option("--save-config", type=_PATH, metavar="OUT.toml", help="Write the script's config.")
def command(
    file: Path,
    config_path: Path | None,
    pads_only: bool,
    as_json: bool,
    speed: float | None,
    explain: bool,
    diff: bool,
    timeline: Path | None,
    script: bool,
    start: str | None,
    end: str | None,
    save_config: Path | None,
) -> None:
    """Run a script, a recording or a journal, and print its edges.

    A recording is what evemu-record, evtest or libinput record wrote.

    A journal runs under the config that it holds, and any other file under the one that `serve`
    would find. FILE may be - for standard input.
    """
    _check_options(click.get_current_context())
    config = load_config(config_path) if config_path else None
    before = played = open_input(file, None if diff else config, pads_only=pads_only)
    if script:
        from inputd.cli._script import print_script

        print_script(played, str(file), start, end, save_config, is_config_named=config is not None)
        return
    if timeline:
        _check_destination(timeline, file, config_path)
    if diff and config:
        played = before.under(config)
        _print_diff(before, played, as_json)
    elif not explain and (as_json or speed or not timeline):
        _print_run(played, as_json, speed)
    if explain or timeline:
        _explain(played, file.name, timeline, prints=explain, as_json=as_json)


def _check_options(ctx: click.Context) -> None:
    given, sources = ctx.params, ctx.get_parameter_source
    used = {
        each.opts[-1]
        for each in ctx.command.params
        if sources(each.name or "") is ParameterSource.COMMANDLINE
    }
    for one, others in _CLASHES.items():
        if one in used and (other := next((each for each in others if each in used), None)):
            raise click.UsageError(f"{one} cannot be used with {other}. Leave one of them out")
    if "--script" not in used and (part := next((e for e in _OF_SCRIPT if e in used), None)):
        raise click.UsageError(f"{part} is for writing a script. Add --script")
    if given["diff"] and given["config_path"] is None:
        raise click.UsageError("--diff needs a config to compare with. Add -c FILE")
    if given["speed"] is not None and not _MIN_SPEED <= given["speed"] <= _MAX_SPEED:
        raise click.UsageError(f"--speed takes a number from {_MIN_SPEED} to {_MAX_SPEED:,}")


def _print_run(played: InputFile, as_json: bool, speed: float | None) -> None:
    printer = Printer(played.config.table, as_json=as_json)
    if speed is None:
        printer.print(replay(played.config, played.events))
        return
    runner = Runner(played.config, played.events, close_when_done=True)
    start_s = monotonic_s() - played.start_ns / SECOND_NS / speed
    while (tick := runner.next_tick()) is not None:
        if lines := runner.run(tick):
            time.sleep(max(0, start_s + tick / runner.tick_hz / speed - monotonic_s()))
            printer.print(lines)


def _print_diff(before: InputFile, after: InputFile, as_json: bool) -> None:
    from inputd.tools.display import diff

    # At two tick rates, the same trigger falls up to one tick of the slower apart.
    slack_ns = SECOND_NS // min(before.config.tick_hz, after.config.tick_hz) - 1
    runs = replay(before.config, before.events), replay(after.config, after.events)
    comparison = diff.compare(*runs, slack_ns)
    if as_json:
        print_rows(json.dumps(diff.to_object(each)) for each in comparison.differences)
    else:
        print_rows(diff.to_rows(comparison))


def _check_destination(page: Path, *inputs: Path | None) -> None:
    if page.is_dir() or not page.parent.is_dir():
        raise InputError(str(page), "name a file in a folder that exists")
    if page.exists() and any(each and each.exists() and each.samefile(page) for each in inputs):
        raise InputError(str(page), "is an input of this replay. Give the timeline another name")
    if page.is_file() and page.suffix.lower() not in (".html", ".htm"):
        raise InputError(str(page), "exists, and is no web page. Give the timeline another name")


def _explain(
    played: InputFile, title: str, page: Path | None, *, prints: bool, as_json: bool
) -> None:
    from inputd.tools.display.explain import explain, telling
    from inputd.tools.display.progress import ReplayProgress
    from inputd.tools.display.timeline import draw, timeline_data

    def reread(doing: str) -> Iterable[Event]:
        return progress.through(played.read(retimed=True), doing)

    with closing(ReplayProgress(sys.stderr)) as progress:
        run = explain(played.config, progress.through(played.read(), "explaining"))
        html = draw(timeline_data(run, title, reread, played.start_ns)) if page else ""
    if page:
        _write_page(page, html)
    if prints and as_json:
        print_rows(json.dumps(telling.to_object(press)) for press in run.presses())
    elif prints:
        print_rows(telling.to_rows(run.presses()))


def _write_page(page: Path, html: str) -> None:
    try:
        page.write_text(html, encoding="utf-8")
    except OSError as error:
        raise RunError(f"{page}: cannot be written: {error.strerror}") from None
    click.echo(printable(f"wrote {page}"), err=True)
