"""What sweeps and tunes cost beside a match, and how fast `stats --pgn` reads.

With the argument `spoiled [SEED...]`, the Elo that each schedule of `tune` leaves to gain when the
built-in engine starts from bad values.
"""

import os
import sys
import tempfile
from itertools import count
from pathlib import Path

from measure import PLYLAB, Command, Usage, run, show

THREADS = min(os.cpu_count() or 1, 4)
GAMES = 60 * THREADS
GRID_OF_500 = ["--vary", "lmr.base=0.05..1:0.05", "--vary", "lmr.divisor=1.1..3.5:0.1"]
TUNED = ["--param", "lmr.base", "--param", "lmr.divisor", "--param", "null_move.r"]
RUN_NUMBERS = count()

# Twenty keys, with their values in `default`.
SMALL_NUMBERS = {
    "null_move.r": 3,
    "null_move.min_depth": 2,
    "null_move.depth_divisor": 4,
    "lmr.min_depth": 3,
    "razoring.max_depth": 4,
    "reverse_futility.max_depth": 8,
    "pruning.max_depth": 8,
    "late_move_pruning.base": 4,
    "search.internal_iterative_reduction": 4,
    "hash.replace_margin": 3,
}
MARGINS = {
    "search.aspiration_window": 14,
    "null_move.eval_divisor": 200,
    "lmr.capture_percent": 40,
    "lmr.less_at_pv_node": 100,
    "lmr.more_at_cut_node": 100,
    "history.bonus_per_ply": 150,
    "history.max_bonus": 1200,
    "razoring.margin": 200,
    "futility.margin": 74,
    "see_pruning.quiet_margin": 58,
}

# Start, minimum and maximum.
SPOILED = {
    "reverse_futility.margin": (400, 0, 500),
    "futility.base": (400, 0, 500),
    "quiescence.delta_margin": (600, 1, 800),
    "late_move_pruning.base": (40, 1, 50),
    "search.aspiration_window": (1, 1, 100),
    "lmr.base": (-1, -1, 4),
}
SPOILED_NODES = 500
MEASURING_GAMES = 1000
# The games, and the rate that goes with a step of a twentieth of the range; None finds the steps.
SCHEDULES: dict[str, tuple[int, float | None]] = {
    "usual steps and rate": (2000, 0.002),
    "usual steps, ten times the rate": (2000, 0.02),
    "found steps": (1000, None),
}


def play(work: Path, command: Command, games: int, nodes: int, seed: int = 1) -> Usage:
    out = work / f"run-{next(RUN_NUMBERS)}"
    limits: Command = ["--games", games, "--nodes", nodes, "--threads", THREADS]
    return run([PLYLAB, *command, *limits, "--seed", seed, "--out", out, "--json"], ok=(0, 3))


def busy_cores(usage: Usage) -> float:
    return usage.cpu_seconds / usage.wall_seconds


def compare_with_a_match(work: Path) -> Path:
    """Gives the folder of the match."""
    engines = ["--engine", "default", "--engine", "default", "lmr.base=1.5"]
    match = play(work, ["match", *engines], GAMES, 1000)
    show(f"match: cores busy on {THREADS} threads", f"{busy_cores(match):.2f}")
    for command in (["sweep", *GRID_OF_500], ["tune", *TUNED, "--confirm", "0"]):
        # Measuring the speed of each value would take far longer than the games.
        usage = play(work, [*command, "--no-charge-speed"], GAMES, 1000)
        share = busy_cores(usage) / busy_cores(match)
        show(f"{command[0]}: as busy as the match", f"{share:.0%}", "90%", share >= 0.9)
    return Path(match.json()["run_dir"])


def model_cost(work: Path) -> None:
    """A report does all of the model's work again and plays nothing, so short games serve."""
    engines = ["--engine", "default", "--engine", "default", "lmr.base=1.5"]
    game_seconds = play(work, ["match", *engines], 40, 5000).cpu_seconds / 40
    varied = [f"--vary={key}={start - 1}..{start + 2}" for key, start in SMALL_NUMBERS.items()]
    varied += [f"--vary={key}={it // 2}..{2 * it}:{it // 2}" for key, it in MARGINS.items()]
    flags = ["--confirm", "0", "--no-charge-speed", "--max-moves", "12"]
    for games in (1000, 10_000):
        swept = play(work, ["sweep", *varied, *flags], games, nodes=100)
        found = swept.json()
        replay = run([PLYLAB, "report", found["run_dir"], "--json"])
        share = replay.cpu_seconds / (found["games"] * game_seconds)
        what = f"20 keys of 4 values, {found['games']} games: the model's CPU at 5,000 nodes"
        show(what, f"{share:.2%}, in {swept.peak_mb:.0f} MB", "2%", share < 0.02)


def pgn_speed(work: Path, match: Path) -> None:
    games = run([PLYLAB, "report", match, "--format", "pgn"]).stdout
    with (work / "games.pgn").open("w") as file:
        file.writelines(games for _ in range(20_000 // GAMES))
    usage = run([PLYLAB, "stats", "--pgn", work / "games.pgn", "--json"])
    speed = usage.json()["games"] / usage.cpu_seconds
    show("stats --pgn: games a CPU second", f"{speed:,.0f} in {usage.peak_mb:.0f} MB")


def show_elo_left(work: Path, what: str, values: dict[str, float]) -> None:
    """Against `default`, on openings of a seed that no tune has."""
    tokens = [f"{key}={value}" for key, value in values.items()]
    command = ["match", "--engine", "default", "--engine", "default", *tokens]
    match = play(work, command, MEASURING_GAMES, SPOILED_NODES, seed=0).json()
    show(f"Elo left: {what}", f"{match['elo']:.0f} ± {match['elo_error']:.0f}  {' '.join(tokens)}")


def mend_spoiled(work: Path, schedule: str, seed: int) -> None:
    games, rate = SCHEDULES[schedule]
    # Over UCI, so that the tuner cannot take the built-in engine's own steps as its first guess.
    command = ["tune", "--engine", f"cmd={PLYLAB}", "arg=uci", "--confirm", "0"]
    for key, (start, low, high) in SPOILED.items():
        steps = "" if rate is None else f",{(high - low) / 20},{rate}"
        command += ["--param", f"{key}={start},{low},{high}{steps}"]
    options = play(work, command, games, SPOILED_NODES, seed).json()["values"]
    values = {key.removeprefix("option."): value for key, value in options.items()}
    show_elo_left(work, f"{schedule}, {games} games, seed {seed}", values)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        if sys.argv[1:2] == ["spoiled"]:
            show_elo_left(work, "the start", {key: ends[0] for key, ends in SPOILED.items()})
            for seed in sys.argv[2:] or ["1"]:
                for schedule in SCHEDULES:
                    mend_spoiled(work, schedule, int(seed))
            return
        match = compare_with_a_match(work)
        model_cost(work)
        pgn_speed(work, match)


if __name__ == "__main__":
    main()
