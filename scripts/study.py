"""Regenerates results/ and the tables of docs/study.md: about three hours of CPU.

Runs are kept under results/runs/study, so the script can be stopped and started again. Some of
them are on a clock: keep the machine quiet.
"""

import csv
import dataclasses
import math
import statistics
from collections.abc import Iterable
from typing import Any

import study_page
from measure import PROJECT
from study_page import Estimate, Finding
from study_runs import explained, played, summary

# Each is a gauntlet of `textbook` against its variants, in configs/study.
TOPICS = ["parts", "null-move", "lmr", "ordering", "leaves"]
# Nodes a move, games for each variant, and the depth that `textbook` reaches with about as many.
BUDGETS = [(1_000, 1_000, 4), (10_000, 600, 7)]
# Between the two, for choosing the default limit.
MIDDLE_BUDGETS = [2_500, 5_000]
# Configs whose report is kept whole, as results/NAME.md.
SUMMARIES = ["sweep-null-move-lmr", "tune-lmr", "glaurung"]

RESULTS = PROJECT / "results"
POSITIONS = (PROJECT / "src" / "engine" / "bench.epd").read_text().splitlines()
MAX_NODES = 3_000_000
# Student's t for a 95% interval over the 24 positions.
T_95 = 2.069


def elo_findings(topic: str, limit: str, run: Any) -> list[Finding]:
    """A gauntlet counts from the side of its first engine, and the study from the variant's."""
    findings = []
    for pairing in run["pairings"]:
        elo, error = -pairing["elo"], pairing["elo_error"]
        estimate = Estimate(elo, elo - error, elo + error)
        findings.append(Finding(topic, pairing["engines"][1], limit, pairing["games"], estimate))
    return findings


def node_ratio(variant: list[int | None], textbook: list[int | None]) -> Estimate:
    """The geometric mean over positions. A search that was cut off leaves it open upwards."""
    pairs = zip(variant, textbook, strict=True)
    logs = [math.log((ours or MAX_NODES) / (theirs or MAX_NODES)) for ours, theirs in pairs]
    mean, error = statistics.mean(logs), T_95 * statistics.stdev(logs) / math.sqrt(len(logs))
    high = math.inf if None in variant else math.exp(mean + error)
    return Estimate(math.exp(mean), math.exp(mean - error), high)


def node_findings(topic: str) -> list[Finding]:
    depths = [depth for _, _, depth in BUDGETS]
    trees = [explained(topic, ["--fen", fen], max(depths), MAX_NODES) for fen in POSITIONS]

    def nodes(name: str, depth: int) -> list[int | None]:
        done = ({row["depth"]: row["nodes"] for row in tree[name]["depths"]} for tree in trees)
        return [by_depth.get(depth) for by_depth in done]

    findings = []
    for depth in depths:
        for name in list(trees[0])[1:]:
            ratio = node_ratio(nodes(name, depth), nodes("textbook", depth))
            findings.append(Finding(topic, name, f"depth {depth}", len(POSITIONS), ratio))
    return findings


def write_csv(name: str, unit: str, findings: Iterable[Finding]) -> None:
    with (RESULTS / "study" / name).open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["topic", "variant", "limit", unit, "estimate", "low", "high"])
        for found in findings:
            figures = (f"{figure:z.2f}" for figure in dataclasses.astuple(found.estimate))
            writer.writerow([found.topic, found.variant, found.limit, found.count, *figures])


def main() -> None:
    elo, nodes = [], []
    for topic in TOPICS:
        for budget, games, _ in BUDGETS:
            run = played(f"study/{topic}", nodes=budget, games=games)
            elo += elo_findings(topic, f"{budget:,} nodes", run)
        nodes += node_findings(topic)
    plies = elo_findings("depth", "against depth 5", played("study/depth"))
    middle = []
    for budget in MIDDLE_BUDGETS:
        run = played("study/node-limit", nodes=budget)
        middle += elo_findings("node-limit", f"{budget:,} nodes", run)
    timed = played("study/clock")
    clock = elo_findings("clock", "clock", timed)

    (RESULTS / "study").mkdir(exist_ok=True)
    write_csv("elo.csv", "games", elo + plies + middle + clock)
    write_csv("nodes.csv", "positions", nodes)
    tables = {topic: study_page.topic_table(topic, elo, nodes) for topic in TOPICS}
    tables["depth"] = study_page.depth_table(plies)
    low, high = ([found for found in elo if found.limit == elo[at].limit] for at in (0, -1))
    tables["node-limit"] = study_page.limit_table(low, middle, high)
    tables["clock"] = study_page.clock_table(clock, high, timed["speeds"])
    trees = {depth: explained("leaves", [], depth, MAX_NODES)["textbook"] for depth in (4, 7, 10)}
    tables["node-outcomes"] = study_page.outcome_table(trees)
    study_page.fill(PROJECT / "docs" / "study.md", tables)
    for topic in TOPICS[:-1]:
        study_page.chart(RESULTS / "study" / f"{topic}.svg", topic, elo, nodes)

    for config in SUMMARIES:
        (RESULTS / f"{config}.md").write_text(summary(config))


if __name__ == "__main__":
    main()
