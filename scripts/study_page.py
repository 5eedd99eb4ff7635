"""The study's findings as the tables and charts of its pages, and as CSV files."""

import csv
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from measure import PROJECT

RESULTS = PROJECT / "results"
STUDY = RESULTS / "study.md"
RECIPE = RESULTS / "study-recipe.md"


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float

    @staticmethod
    def of(value: float, error: float | None) -> "Estimate":
        if error is None:
            raise SystemExit("a run has too few games for an interval; raise its `games`")
        return Estimate(value, value - error, value + error)

    @property
    def error(self) -> float:
        return self.value - self.low

    def __sub__(self, other: "Estimate") -> "Estimate":
        """The two must come from different games."""
        return Estimate.of(self.value - other.value, math.hypot(self.error, other.error))


@dataclass(frozen=True)
class Finding:
    """A variant beside its preset: its Elo over `count` games, or its nodes over so many positions."""

    topic: str
    variant: str
    limit: str
    count: int
    estimate: Estimate


def write_csv(name: str, unit: str, findings: Iterable[Finding]) -> None:
    with (RESULTS / "study" / name).open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["topic", "variant", "limit", unit, "estimate", "low", "high"])
        for found in findings:
            figures = (f"{figure:z.2f}" for figure in astuple(found.estimate))
            writer.writerow([found.topic, found.variant, found.limit, found.count, *figures])


def elo_text(elo: Estimate) -> str:
    text = f"{elo.value:+z.0f} ± {elo.error:.0f}"
    return text if elo.low <= 0 <= elo.high else f"**{text}**"


def ratio_text(ratio: Estimate) -> str:
    def figure(value: float) -> str:
        return f"{value:.2f}" if value < 10 else f"{value:.0f}"

    if math.isinf(ratio.high):
        return f"over {figure(ratio.low)}"
    return f"{figure(ratio.value)} ({figure(ratio.low)}–{figure(ratio.high)})"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = "|---|" + "--:|" * (len(header) - 1) + "\n"
    first, *rest = (f"| {' | '.join(cells)} |\n" for cells in [header, *rows])
    return first + rule + "".join(rest)


def by_limit(topic: str, findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    columns: dict[str, list[Finding]] = {}
    for found in findings:
        if found.topic == topic:
            columns.setdefault(found.limit, []).append(found)
    return columns


def topic_table(topic: str, elo: list[Finding], nodes: list[Finding]) -> str:
    columns = {}
    for limit, column in by_limit(topic, elo).items():
        columns["Variant"] = [found.variant for found in column]
        heading = f"Elo at {limit}, {column[0].count:,} games"
        columns[heading] = [elo_text(found.estimate) for found in column]
    for limit, column in by_limit(topic, nodes).items():
        columns[f"Nodes to {limit}"] = [ratio_text(found.estimate) for found in column]
    return table(list(columns), zip(*columns.values(), strict=True))


def shared_table(shared: list[Finding], speeds: dict[str, float]) -> str:
    rows = (
        [found.variant, elo_text(found.estimate), f"{speeds[found.variant]:.2f}"]
        for found in shared
    )
    return table(
        ["Change", f"Elo in {max(found.count for found in shared):,} games", "Speed"], rows
    )


def elo_table(elo: list[Finding]) -> str:
    rows = ([found.variant, elo_text(found.estimate)] for found in elo)
    return table(["Change", f"Elo in {elo[0].count:,} games"], rows)


def interaction_table(shared: list[Finding], alone: list[Finding]) -> str:
    rows = []
    for beside_others, by_itself in zip(shared, alone, strict=True):
        first, second = beside_others.estimate, by_itself.estimate
        rows.append([by_itself.variant, *map(elo_text, [first, second, second - first])])
    return table(["Change", "Shared", f"Alone, {alone[0].count:,} games", "Difference"], rows)


def depth_table(plies: list[Finding]) -> str:
    rows = ([found.variant, str(found.count), elo_text(found.estimate)] for found in plies)
    return table(["`textbook` at", "Games", f"Elo {plies[0].limit}"], rows)


def limit_table(low: list[Finding], middle: list[Finding], high: list[Finding]) -> str:
    variants = list(dict.fromkeys(found.variant for found in middle))
    rows: dict[str, list[str]] = {}
    for variant in variants:
        for found in (found for found in low + middle + high if found.variant == variant):
            row = rows.setdefault(found.limit, [found.limit, f"{found.count:,}"])
            row.append(elo_text(found.estimate))
    return table(["Limit", "Games", *variants], rows.values())


def clock_table(clock: list[Finding], by_nodes: list[Finding], speeds: list[Any]) -> str:
    speed = {row["engine"]: row["nodes_per_second"] for row in speeds}
    counted = {found.variant: found.estimate for found in by_nodes}
    rows = []
    for found in clock:
        timed, untimed = found.estimate, counted[found.variant]
        figures = map(elo_text, [untimed, timed, timed - untimed])
        rows.append([found.variant, f"{speed[found.variant] / speed['textbook']:.2f}", *figures])
    on_clock = f"On the clock, {clock[0].count} games"
    return table(["Variant", "Speed", f"At {by_nodes[0].limit}", on_clock, "Difference"], rows)


def outcome_table(trees: dict[int, Any]) -> str:
    outcomes = {
        "hash": "Hash cutoff",
        "null_move": "Null move",
        "beta_cut": "Beta cutoff",
        "reduced": "LMR, no cutoff",
        "untouched": "None",
    }
    rows = []
    for depth, tree in trees.items():
        total = sum(tree["inner_nodes"].values())
        shares = (f"{tree['inner_nodes'][key] / total:.1%}" for key in outcomes)
        rows.append([str(depth), f"{total:,}", *shares, f"{tree['first_move_cutoff_rate']:.0%}"])
    header = ["Depth", "Inner nodes", *outcomes.values(), "Beta cutoffs by the first move"]
    return table(header, rows)


def fill(page: Path, tables: dict[str, str]) -> None:
    """Replaces the table that follows each `<!-- NAME -->` line."""
    text = page.read_text()
    for name, rows in tables.items():
        text, count = re.subn(rf"(<!-- {name} -->\n)(\|.*\n)*", rf"\g<1>{rows}", text)
        if count != 1:
            raise SystemExit(f"{page} must have one line <!-- {name} -->")
    page.write_text(text)


def plot(axes: Axes, columns: dict[str, list[Finding]], textbook: float) -> None:
    for offset, marker, (limit, column) in zip((-0.16, 0.16), "os", columns.items(), strict=True):
        estimates = [found.estimate for found in column]
        rows = [row + offset for row in range(len(column))]
        values = [estimate.value for estimate in estimates]
        (points,) = axes.plot(values, rows, marker, markersize=4, label=limit)
        for row, estimate in zip(rows, estimates, strict=True):
            is_open = math.isinf(estimate.high)
            span = [estimate.low, 2 * estimate.value if is_open else estimate.high]
            axes.plot(span, [row, row], ":" if is_open else "-", color=points.get_color())
        axes.set_yticks(range(len(column)), [found.variant for found in column])
        axes.set_ylim(len(column) - 0.5, -0.5)
    axes.axvline(textbook, color="0.3", linewidth=0.8)
    axes.grid(axis="x", color="0.9")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)


def chart(path: Path, topic: str, elo: list[Finding], nodes: list[Finding]) -> None:
    variants = {found.variant for found in elo if found.topic == topic}
    figure = Figure(figsize=(8.5, 1.1 + 0.36 * len(variants)), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    plot(left, by_limit(topic, elo), 0)
    plot(right, by_limit(topic, nodes), 1)
    left.set_xlabel("Elo against textbook, with 95% intervals")
    right.set_xlabel("Nodes to the depth, over textbook's")
    right.set_xscale("log")
    low, high = right.get_xlim()
    steps = (1,) if high > 100 * low else (1, 2, 5)
    right.xaxis.set_major_locator(LogLocator(subs=steps) if high > 4 * low else MaxNLocator(5))
    right.xaxis.set_major_formatter("{x:g}")
    right.xaxis.set_minor_locator(NullLocator())
    save(figure, path)


def shared_chart(path: Path, shared: list[Finding]) -> None:
    figure = Figure(figsize=(7, 0.7 + 0.22 * len(shared)), layout="constrained")
    axes, rows = figure.subplots(), range(len(shared))
    values, errors = zip(*((f.estimate.value, f.estimate.error) for f in shared), strict=True)
    axes.errorbar(values, rows, xerr=errors, fmt="o", markersize=4)
    axes.set_yticks(rows, [found.variant for found in shared])
    axes.set_ylim(len(shared) - 0.5, -0.5)
    axes.axvline(0, color="0.3", linewidth=0.8)
    axes.grid(axis="x", color="0.9")
    axes.set_xlabel("Elo, with 95% intervals")
    save(figure, path)


def save(figure: Figure, path: Path) -> None:
    # Text stays text, and the same findings give the same bytes.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "plylab"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
