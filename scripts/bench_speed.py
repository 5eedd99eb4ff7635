"""Checks `plylab speed` and `--charge-speed` on real engines. See results/speed.md.

bench_speed.py repeat CANDIDATE BASELINE TRUTH [FLAG...]   100 comparisons with a known ratio
bench_speed.py hyperfine CANDIDATE BASELINE                beside repeated `bench` runs
bench_speed.py clock GAMES TC NODES FLAG...                a match on a clock, then charged
bench_speed.py history GAMES NODES BINARY...               each binary against BINARY-parent
"""

import json
import math
import os
import shlex
import statistics
import sys
import tempfile
from pathlib import Path

from measure import PLYLAB, Usage, program, run, show

COMPARISONS = int(os.environ.get("COMPARISONS", "100"))
FIRST_SEED = int(os.environ.get("FIRST_SEED", "1"))
HYPERFINE_RUNS = 5


def speed(candidate: str, baseline: str, *flags: str) -> Usage:
    engines = ["--candidate", f"cmd={candidate}", "--baseline", f"cmd={baseline}"]
    return run([PLYLAB, "speed", *engines, "--json", *flags])


def repeat(candidate: str, baseline: str, truth: str, *flags: str) -> None:
    usages = []
    for seed in range(FIRST_SEED, FIRST_SEED + COMPARISONS):
        usages.append(speed(candidate, baseline, "--seed", str(seed), *flags))
        one = usages[-1].json()
        figures = [one["ratio"], one["low"], one["high"], usages[-1].cpu_seconds]
        print(seed, *(f"{figure:.4f}" for figure in figures), sep=",", file=sys.stderr, flush=True)
    found = [usage.json() for usage in usages]
    held = sum(one["low"] <= float(truth) <= one["high"] for one in found)
    differ = sum(not one["low"] <= 1 <= one["high"] for one in found)
    errors = [50 * math.log(one["high"] / one["low"]) for one in found]
    seconds = [usage.cpu_seconds for usage in usages]
    show(f"intervals that hold {truth}", f"{held} of {len(found)}")
    show("intervals that leave out 1", f"{differ} of {len(found)}")
    show("mean ratio", f"{statistics.geometric_mean(one['ratio'] for one in found):.4f}")
    show("error: median, most", f"±{statistics.median(errors):.2f}%, ±{max(errors):.2f}%")
    show("CPU seconds: median, most", f"{statistics.median(seconds):.1f}, {max(seconds):.1f}")


def hyperfine(candidate: str, baseline: str) -> None:
    with tempfile.NamedTemporaryFile("r") as export:
        benches = [shlex.join([engine, "bench"]) for engine in (candidate, baseline)]
        flags = ["-N", "--runs", str(HYPERFINE_RUNS), "--export-json", export.name]
        usage = run([program("hyperfine"), *flags, *benches])
        new, old = json.load(export)["results"]
    # A 95% interval that takes the runs as independent; 2.31 is Student's t for 8 degrees.
    spread = math.hypot(new["stddev"] / new["mean"], old["stddev"] / old["mean"])
    error = 100 * 2.31 * spread / math.sqrt(HYPERFINE_RUNS)
    ratio, seconds = old["mean"] / new["mean"], usage.cpu_seconds
    show("hyperfine", f"{ratio:.4f} ±{error:.1f}% in {seconds:.0f} CPU seconds")
    usage = speed(candidate, baseline)
    one, seconds = usage.json(), usage.cpu_seconds
    error = 50 * math.log(one["high"] / one["low"])
    show("plylab speed", f"{one['ratio']:.4f} ±{error:.1f}% in {seconds:.0f} CPU seconds")


def match(what: str, games: str, *flags: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        fixed = ["--games", games, "--seed", "1", "--threads", "1", "--out", f"{folder}/run"]
        usage = run([PLYLAB, "match", *fixed, "--json", *flags])
    result = usage.json()
    charged = f", speed {result['speed']['ratio']:.3f}" if result.get("speed") else ""
    elo = f"{result['elo']:+.0f} ± {result['elo_error']:.0f} Elo"
    show(what, f"{elo}{charged}, {usage.cpu_seconds:.0f} CPU seconds")


def clock(games: str, tc: str, nodes: str, *engines: str) -> None:
    match(f"at {tc}", games, "--tc", tc, *engines)
    match(f"charged at {nodes} nodes", games, "--nodes", nodes, "--charge-speed", *engines)


def history(games: str, nodes: str, *binaries: str) -> None:
    for binary in binaries:
        engines = ["--engine", f"cmd={binary}", "--engine", f"cmd={binary}-parent"]
        limit = ["--nodes", nodes, "--charge-speed", "--each", "option.Hash=16"]
        match(f"{Path(binary).name} at {nodes} nodes", games, *engines, *limit)


def main() -> None:
    match sys.argv[1:]:
        case ["repeat", candidate, baseline, truth, *flags]:
            repeat(candidate, baseline, truth, *flags)
        case ["hyperfine", candidate, baseline]:
            hyperfine(candidate, baseline)
        case ["clock", games, tc, nodes, *engines]:
            clock(games, tc, nodes, *engines)
        case ["history", games, nodes, *binaries]:
            history(games, nodes, *binaries)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
