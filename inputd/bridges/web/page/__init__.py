"""The live page: the timeline's own drawing, given a run that recorder.js makes of the lines."""

from importlib.resources import files

from inputd.tools.display import timeline, words

_SCRIPTS = ("hmac.js", "recorder.js", "gauges.js", "live.js")


def live_page(daemon_address: str) -> str:
    def read(name: str) -> str:
        return (files(__package__) / name).read_text(encoding="utf-8")

    return timeline.assemble(
        {"title": f"inputd at {daemon_address}", "reasons": words.REASONS},
        script="\n".join(map(read, _SCRIPTS)),
        style=read("live.css"),
        connects=True,
    )
