"""What sweeps and tunes cost beside a match, and how fast `stats --pgn` reads."""

import os
import tempfile
from itertools import count
from pathlib import Path

from measure import PLYLAB, Command, Usage, run, show

THREADS = min(os.cpu_count() or 1, 4)
GAMES = 60 * THREADS
GRID_OF_500 = ["--vary", "lmr.base=0.05..1:0.05", "--vary", "lmr.divisor=1.1..3.5:0.1"]
TUNED = ["--param", "lmr.base", "--param", "lmr.divisor", "--param", "null_move.r"]
RUN_NUMBERS = count()


def play(work: Path, command: Command, games: int, nodes: int, threads: int = THREADS) -> Usage:
    out = work / f"run-{next(RUN_NUMBERS)}"
    limits: Command = ["--games", games, "--nodes", nodes, "--threads", threads]
    return run([PLYLAB, *command, *limits, "--seed", 1, "--out", out, "--json"], ok=(0, 3))


def busy_cores(usage: Usage) -> float:
    return usage.cpu_seconds / usage.wall_seconds


def compare_with_a_match(work: Path) -> Path:
    """Gives the folder of the match."""
    engines = ["--engine", "default", "--engine", "default", "lmr.base=1.5"]
    match = play(work, ["match", *engines], GAMES, 1000)
    show(f"match: cores busy on {THREADS} threads", f"{busy_cores(match):.2f}")
    for command in (["sweep", *GRID_OF_500], ["tune", *TUNED, "--confirm", "0"]):
        share = busy_cores(play(work, command, GAMES, 1000)) / busy_cores(match)
        show(f"{command[0]}: as busy as the match", f"{share:.0%}", "90%", share >= 0.9)
    return Path(match.json()["run_dir"])


def sweep_memory(work: Path) -> None:
    command = ["sweep", *GRID_OF_500, "--batch", "1", "--max-moves", "10"]
    usage = play(work, command, games=1000, nodes=300, threads=2)
    played = sum(candidate["games"] > 0 for candidate in usage.json()["candidates"])
    what = f"sweep: peak memory, {played} of 500 candidates played"
    show(what, f"{usage.peak_mb:.0f} MB", "200 MB", usage.peak_mb < 200)


def pgn_speed(work: Path, match: Path) -> None:
    games = run([PLYLAB, "report", match, "--format", "pgn"]).stdout
    with (work / "games.pgn").open("w") as file:
        file.writelines(games for _ in range(20_000 // GAMES))
    usage = run([PLYLAB, "stats", "--pgn", work / "games.pgn", "--json"])
    speed = usage.json()["games"] / usage.cpu_seconds
    show("stats --pgn: games a CPU second", f"{speed:,.0f} in {usage.peak_mb:.0f} MB")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        match = compare_with_a_match(work)
        sweep_memory(work)
        pgn_speed(work, match)


if __name__ == "__main__":
    main()
