"""The study's matches of `textbook` against one variant at a time, and their nodes to a depth."""

import math
import statistics
from typing import Any

import study_page
from measure import PROJECT
from study_page import RECIPE, RESULTS, STUDY, Estimate, Finding, write_csv
from study_runs import explained, played

# Each is a gauntlet of `textbook` against its variants, in configs/study.
TOPICS = ["parts", "null-move", "lmr", "ordering", "leaves"]
# Nodes a move, games for each variant, and the depth that `textbook` reaches with about as many.
BUDGETS = [(1_000, 1_000, 4), (10_000, 600, 7)]
# Between the two, for choosing the default limit.
MIDDLE_BUDGETS = [2_500, 5_000]
# Nodes a move and games for each variant.
PVS_BUDGETS = [(1_000, 1_200), (5_000, 400)]

POSITIONS = (PROJECT / "src" / "engine" / "bench.epd").read_text().splitlines()
MAX_NODES = 3_000_000
# Student's t for a 95% interval over the 24 positions.
T_95 = 2.069


def elo_findings(topic: str, limit: str, run: Any) -> list[Finding]:
    """A gauntlet counts from the side of its first engine, and the study from the variant's."""
    findings = []
    for pairing in run["pairings"]:
        estimate = Estimate.of(-pairing["elo"], pairing["elo_error"])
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


def at_budget(topic: str, nodes: int, games: int | None = None) -> list[Finding]:
    run = played(f"study/{topic}", ["--nodes", nodes], games)
    return elo_findings(topic, f"{nodes:,} nodes", run)


def pvs() -> None:
    elo = [found for nodes, games in PVS_BUDGETS for found in at_budget("pvs", nodes, games)]
    write_csv("pvs.csv", "games", elo)
    study_page.fill(STUDY, {"pvs": study_page.topic_table("pvs", elo, node_findings("pvs"))})


def recipe() -> None:
    elo, nodes = [], []
    for topic in TOPICS:
        for budget, games, _ in BUDGETS:
            elo += at_budget(topic, budget, games)
        nodes += node_findings(topic)
    plies = elo_findings("depth", "against depth 5", played("study/depth"))
    middle = [found for budget in MIDDLE_BUDGETS for found in at_budget("node-limit", budget)]
    timed = played("study/clock")
    clock = elo_findings("clock", "clock", timed)

    write_csv("elo.csv", "games", elo + plies + middle + clock)
    write_csv("nodes.csv", "positions", nodes)
    tables = {topic: study_page.topic_table(topic, elo, nodes) for topic in TOPICS}
    tables["depth"] = study_page.depth_table(plies)
    low, high = ([found for found in elo if found.limit == elo[at].limit] for at in (0, -1))
    tables["node-limit"] = study_page.limit_table(low, middle, high)
    tables["clock"] = study_page.clock_table(clock, high, timed["speeds"])
    trees = {depth: explained("leaves", [], depth, MAX_NODES)["textbook"] for depth in (4, 7, 10)}
    tables["node-outcomes"] = study_page.outcome_table(trees)
    study_page.fill(RECIPE, tables)
    for topic in TOPICS[:-1]:
        study_page.chart(RESULTS / "study" / f"{topic}.svg", topic, elo, nodes)
