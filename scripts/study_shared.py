"""The study's figures from shared games, and the matches that check the largest of them alone."""

from typing import Any

import study_page
from study_page import RESULTS, STUDY, Estimate, Finding, write_csv
from study_runs import played, settings

# So many of the shared run's largest losses are also played alone, and so is its largest gain.
CHECKED_LOSSES = 3
# Too large to share games with the heuristics that depend on them.
ONLY_ALONE = [["name=no LMR", "lmr.enabled=false"], ["name=no network", "eval.network=false"]]


def shared_findings(topic: str, run: Any) -> list[Finding]:
    return [
        Finding(
            topic, row["name"], "shared", row["games"], Estimate.of(row["elo"], row["elo_error"])
        )
        for row in run["changes"]
    ]


def speeds(run: Any) -> dict[str, float]:
    if "charges" not in run:
        raise SystemExit("a config of shared games needs charge_speed = true")
    charged = zip(run["changes"], run["charges"], strict=True)
    return {change["name"]: charge["ratio"] for change, charge in charged}


def alone(tokens: list[str]) -> Finding:
    run = played("study/alone", ["--engine", *tokens, "--engine", "name=default"])
    (pairing,) = run["pairings"]
    estimate = Estimate.of(pairing["elo"], pairing["elo_error"])
    return Finding("default", pairing["engines"][0], "alone", pairing["games"], estimate)


def default() -> None:
    run = played("study/default")
    shared = shared_findings("default", run)
    tokens = dict(zip(shared, settings("study/default")["change"], strict=True))
    ranked = sorted(shared, key=lambda found: found.estimate.value)
    largest = ranked[:CHECKED_LOSSES] + ranked[-1:]
    checked = [alone(tokens[found]) for found in largest]
    unshared = [alone(change) for change in ONLY_ALONE]

    write_csv("default.csv", "games", shared + checked + unshared)
    tables = {
        "default": study_page.shared_table(ranked, speeds(run)),
        "interactions": study_page.interaction_table(largest, checked),
        "alone": study_page.elo_table(unshared),
    }
    study_page.fill(STUDY, tables)
    study_page.shared_chart(RESULTS / "study" / "default.svg", ranked)


def choices() -> None:
    run = played("study/choices")
    shared = shared_findings("choices", run)
    write_csv("choices.csv", "games", shared)
    study_page.fill(STUDY, {"choices": study_page.shared_table(shared, speeds(run))})


def ladder() -> None:
    run = played("study/ladder")
    found, rows = [], []
    for change in run["changes"]:
        rungs = [
            Finding(
                "ladder",
                change["name"],
                f"{rung['nodes']:,} nodes",
                rung["games"],
                Estimate.of(rung["elo"], rung["elo_error"]),
            )
            for rung in change["rungs"]
        ]
        trend = Estimate.of(change["trend"]["elo_per_doubling"], change["trend"]["error"])
        estimates = [*(rung.estimate for rung in rungs), trend]
        rows.append([change["name"], *map(study_page.elo_text, estimates)])
        found += rungs
    write_csv("ladder.csv", "games", found)
    header = [f"Change, in {found[0].count:,} games each", *(rung.limit for rung in rungs)]
    rows.append(["Depth in plies", *(f"{depth:.1f}" for depth in run["depths"]), ""])
    study_page.fill(STUDY, {"ladder": study_page.table([*header, "Each doubling"], rows)})
