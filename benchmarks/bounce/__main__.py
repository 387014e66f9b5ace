"""Compare the bounce rules, as the Markdown tables of docs/sticks.md."""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from benchmarks.bounce import trials

RULES = ("off", "jump", "auto")
THUMBS = {
    "flick from rest": trials.flick,
    "digital stick": trials.digital,
    "fast circle": trials.fast_circle,
    "flick after a release": trials.flick_after_release,
    "reversal, 30 to 100 ms": trials.reversal,
    "reversal, 30 to 40 ms": trials.fastest_reversal,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.bounce", description=__doc__)
    parser.add_argument("--releases", type=int, default=5000, help="for each cell")
    parser.add_argument("--moves", type=int, default=500, help="for each cell")
    parser.add_argument("--seed", type=int, default=2, help="the gate was tuned on 1")
    parser.add_argument("--data", type=Path, help="a folder with slippi/*.csv.gz in it")
    parser.add_argument("--plot", type=Path, help="where to save the picture; needs matplotlib")
    options = parser.parse_args()
    print_releases(options.releases, options.seed)
    print_thumbs(options.moves, options.seed)
    if options.data and (options.data / "slippi").is_dir():
        print_human_play(options.data)
    else:
        print("\nHuman play: not measured, for want of --data with a slippi folder.")
    if options.plot:
        from benchmarks.bounce.plot import draw

        draw(options.plot)


def print_releases(count, seed):
    print_head("False presses", "`bounce`", *(f"{hz} Hz" for hz in trials.RATES_HZ))
    for way in ("straight", "diagonal"):
        for rule in RULES:
            shares = (
                trials.false_presses(rule, hz, count, seed, way == "diagonal")
                for hz in trials.RATES_HZ
            )
            print_row(way, rule, *map(percent, shares))
    print_head("Axis points back", "`bounce`", *(f"{hz} Hz" for hz in trials.RATES_HZ))
    for rule in RULES:
        moves = [trials.backward_moves(rule, hz, count, seed) for hz in trials.RATES_HZ]
        shares = (percent(fmean(map(bool, each))) for each in moves)
        print_row("at all", rule, *shares)
        print_row("at worst", rule, *(f"{max(each):.2f}" for each in moves))


def print_thumbs(count, seed):
    print_head("Mean delay, ms", "`bounce`", *(f"{hz} Hz" for hz in trials.RATES_HZ))
    for name, kind in THUMBS.items():
        for rule in RULES[1:]:
            cells = (list(trials.delays_ms(rule, hz, count, seed, kind)) for hz in trials.RATES_HZ)
            print_row(name, rule, *map(delay_and_loss, cells))


def print_human_play(data):
    print_head("Human play", "`bounce`", "presses", "hidden", "delayed", "mean delay, ms")
    players = list(trials.human_play(data))
    for rule in RULES[1:]:
        by_kind = defaultdict(list)
        for samples in players:
            for kind, delays in trials.human_delays_ms(rule, samples).items():
                by_kind[kind] += delays
        for kind, delays in by_kind.items():
            late = sum(map(bool, delays))
            print_row(kind, rule, len(delays), delays.count(None), late, mean_delay(delays))


def delay_and_loss(delays):
    lost = delays.count(None)
    return mean_delay(delays) + (f" ({percent(lost / len(delays))} lost)" if lost else "")


def mean_delay(delays):
    mean = fmean(delay for delay in delays if delay is not None)
    return f"{mean:.2f}" if mean else "0"


def percent(share):
    return f"{share:.{0 if share >= 0.1 else 2}%}" if share else "0"


def print_head(*cells):
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
