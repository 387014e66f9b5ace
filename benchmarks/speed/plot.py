"""Delay against loss, for each transport."""

from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from benchmarks.speed.results import percentile

_COLORS = ("tab:blue", "tab:red", "tab:orange")


def draw(delays, path):
    figure = Figure(figsize=(8, 3.6), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for panel, rank in zip(panels, (95, 99), strict=True):
        for (transport, by_percent), color in zip(delays.items(), _COLORS, strict=True):
            percents = sorted(by_percent)
            delays_ms = [percentile(by_percent[percent], rank) / 1e6 for percent in percents]
            panel.plot(percents, delays_ms, "o-", color=color, label=transport)
        panel.set(title=f"{rank}th percentile", xlabel="% of packets lost, each way", yscale="log")
        panel.axhline(1000 / 60, color="0.5", lw=0.8, ls="--", label="a frame at 60 Hz")
        panel.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        panel.grid(axis="y", color="0.92")
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("ms from a tick's deadline to the client")
    handles, labels = panels[0].get_legend_handles_labels()
    figure.legend(handles, labels, frameon=False, loc="outside lower center", ncols=4, fontsize=9)
    figure.savefig(path, dpi=110, metadata={"Software": None})
