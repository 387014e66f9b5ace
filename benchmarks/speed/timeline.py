"""What drawing a timeline costs as a config gains actions."""

import time
from collections import defaultdict
from random import Random
from statistics import median

from benchmarks.speed.results import Result, times
from inputd.core.config import parse_config
from inputd.io.sources.script.parse import parse_script
from inputd.tools.display.explain import explain
from inputd.tools.display.timeline import draw, timeline_data

FEW, MANY = 4, 64


def timeline(rig):
    presses = 80 if rig.quick else 800
    costs_ms = defaultdict(list)
    for _ in rig.rounds(5):
        for count in (FEW, MANY):
            costs_ms[count].append(_page_ms(count, presses))
    what = f"CPU time to draw the timeline of {presses} presses over {MANY} actions"
    few_ms, many_ms = median(costs_ms[FEW]), median(costs_ms[MANY])
    yield Result(what, "ms", many_ms, f"{FEW} actions", few_ms, times(1.5))


def _page_ms(actions, presses):
    """All are rivals and every other press is lost, so each action needs advice on its buffer."""
    keys = 'duration = "20t", buffer = "3t", group = "body"'
    rows = (f'actions.a{n} = {{ bind = "button_{n}", {keys} }}' for n in range(actions))
    config, rng = parse_config("\n".join(rows), "timeline.toml"), Random(1)
    taps = (f"{10 * n}t tap button_{rng.randrange(actions)} 2t" for n in range(presses))
    events = parse_script("\n".join(taps), "timeline.script", config)
    before_ns = time.process_time_ns()
    page = draw(timeline_data(explain(config, events), "", lambda _: events))
    spent_ns = time.process_time_ns() - before_ns
    assert "A buffer of" in page
    return spent_ns / 1e6
