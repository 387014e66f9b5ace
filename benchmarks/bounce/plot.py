"""One release, before and after the filter."""

import random

from matplotlib.figure import Figure

from benchmarks.bounce.trials import NOISE, THRESHOLD, raw
from tests.support.sticks import MS, START_NS, sample, shown, spring

SPAN_MS = (-10, 90)


def draw(path):
    motion = spring((1.0, 0.0), ring_hz=50, overshoot=0.7)
    samples = sample(motion, SPAN_MS[1], 250, random.Random(1), NOISE)
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for panel, rule, color in zip(panels, ("off", "auto"), ("tab:red", "tab:blue"), strict=True):
        panel.axhspan(-THRESHOLD, THRESHOLD, color="0.94", label="no direction")
        fine_ms = [tenth / 10 for tenth in range(SPAN_MS[0] * 10, SPAN_MS[1] * 10)]
        panel.plot(fine_ms, [motion(ms)[0] for ms in fine_ms], "0.6", lw=0.8, label="the stick")
        panel.plot(*_series(samples), ".", color="0.3", label="its reports")
        times_ms, values = _series(shown(samples, raw(rule)))
        times_ms, values = [*times_ms, SPAN_MS[1]], [*values, values[-1]]
        panel.step(times_ms, values, color, where="post", lw=1.8, label="after the filter")
        panel.set(title=f'bounce = "{rule}"', xlabel="ms from the release", xlim=SPAN_MS)
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("left_x, before the deadzone")
    panels[1].legend(frameon=False, loc="upper right")
    figure.savefig(path, dpi=110, metadata={"Software": None})


def _series(path):
    return [(time_ns - START_NS) / MS for time_ns, _ in path], [x for _, (x, _) in path]
