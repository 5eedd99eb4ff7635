"""What each adjudication rule saves, and how many results it changes.

Under a node limit an adjudicated game is the start of the full one, so the two can be compared.
The first rule is the default, and the others add to it or take its place.
"""

import csv
import tempfile
from pathlib import Path

from measure import PLYLAB, run, show

MATCH = "match --engine default --engine default null_move.r=4 --nodes 2000 --games 400 --seed 1"
RULES = ["--draw 40,8,10", "--draw 30,6,20", "--resign 3,1000", "--resign 3,400"]


def games(out: Path, flags: list[str]) -> list[dict[str, str]]:
    run([PLYLAB, *MATCH.split(), *flags, "--out", out])
    return list(csv.DictReader(run([PLYLAB, "report", out, "--format", "csv"]).stdout.splitlines()))


def nodes(rows: list[dict[str, str]]) -> int:
    return sum(int(row["white_nodes"]) + int(row["black_nodes"]) for row in rows)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        full = games(Path(folder) / "full", ["--adjudicate", "off"])
        for number, rule in enumerate(RULES):
            cut = games(Path(folder) / str(number), rule.split())
            changed = sum(a["result"] != b["result"] for a, b in zip(full, cut, strict=True))
            saved = 1 - nodes(cut) / nodes(full)
            show(rule, f"{saved:.0%} of the nodes saved, {changed} of {len(full)} results changed")


if __name__ == "__main__":
    main()
