"""A figure beside its baseline, and how it is printed."""

import math

from msgspec import Struct, structs

_UNIT_NS = {"µs": 1e3, "ms": 1e6}


class Target(Struct, frozen=True):
    text: str
    at_least: float = -math.inf
    at_most: float = math.inf
    of_ratio: bool = False


def times(factor):
    """At most so many times the baseline."""
    text = f"{factor} times" if factor >= 1 else f"1/{1 / factor:.0f}"
    return Target(f"at most {text}", at_most=factor, of_ratio=True)


class Result(Struct, frozen=True):
    what: str
    unit: str
    inputd: float
    against: str = ""
    baseline: float | None = None
    target: Target | None = None

    @property
    def ratio(self):
        return self.inputd / self.baseline if self.baseline else None

    @property
    def holds(self):
        if self.target is None:
            return None
        value = self.ratio if self.target.of_ratio else self.inputd
        return self.target.at_least <= value <= self.target.at_most

    def to_object(self):
        target = self.target and self.target.text
        return structs.asdict(self) | {"ratio": self.ratio, "target": target, "holds": self.holds}

    def to_row(self):
        cells = (
            self.what,
            f"{_number(self.inputd)} {self.unit}",
            self.against,
            "" if self.baseline is None else f"{_number(self.baseline)} {self.unit}",
            "" if self.ratio is None else _ratio(self.ratio),
            self.target.text if self.target else "",
            {None: "", True: "holds", False: "**short**"}[self.holds],
        )
        return f"| {' | '.join(cells)} |"


HEADING = (
    "| What | inputd | Baseline | Its figure | Ratio | Target | |\n|---|--:|---|--:|--:|---|---|"
)


def percentile(samples, percent):
    """By nearest rank, so that it is a value that was measured."""
    return sorted(samples)[max(math.ceil(len(samples) * percent / 100) - 1, 0)]


def compare(what, percent, unit, ours_ns, against, theirs_ns, target=None):
    """The same percentile of two lists of times."""
    rank = {0: "least", 50: "median", 100: "worst"}.get(percent, f"{percent}th percentile")
    ours, theirs = (percentile(each, percent) / _UNIT_NS[unit] for each in (ours_ns, theirs_ns))
    return Result(f"{what}, {rank}", unit, ours, against, theirs, target)


def _number(value):
    return (
        f"{value:,.0f}"
        if abs(value) >= 100 or value == int(value)
        else f"{value:.{1 + (value < 10)}f}"
    )


def _ratio(ratio):
    return f"1/{1 / ratio:,.0f}" if 0 < ratio < 0.1 else _number(ratio)
