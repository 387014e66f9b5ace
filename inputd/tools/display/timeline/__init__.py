"""A run as one web page that works offline.

data.py makes a *run*: plain data, which run.js describes. plot.js and page.js draw one, and do not
know where it came from. Whatever a user named reaches the page only as JSON, and from there only
as text.
"""

import json
from importlib.resources import files
from string import Template
from typing import Any

from inputd.tools.display.timeline.data import timeline_data

__all__ = ["assemble", "draw", "timeline_data"]

_SCRIPTS = ("run.js", "plot.js", "page.js")


def draw(run: dict[str, Any]) -> str:
    return assemble(run, script="(globalThis.timeline = new Timeline()).show(data);")


def assemble(data: object, *, script: str, style: str = "", connects: bool = False) -> str:
    """The page, with a script that finds `data` by that name. It may connect only to its host."""

    def read(name: str) -> str:
        return (files(__package__) / name).read_text(encoding="utf-8")

    return Template(read("page.html")).substitute(
        # With no "<" in it, no name can close the element that holds the data.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        style=read("page.css") + style,
        script="\n".join((*map(read, _SCRIPTS), script)),
        connect="'self'" if connects else "'none'",
    )
