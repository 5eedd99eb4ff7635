"""What shards cost beside one machine, and how long joining a large run takes."""

import sqlite3
import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from bench_store import repeat_rows
from measure import PLYLAB, Command, run, show

SHARDS = 20
MANY_GAMES = 100_000
FEW_GAMES = 600


def match(games: int, *flags: str | int | Path) -> Command:
    """One engine is a UCI process, which each shard must prove before it plays."""
    engines = ["--engine", "default", "--engine", f"cmd={PLYLAB}", "arg=uci", "option.lmr.base=1"]
    return [PLYLAB, "match", *engines, "--games", games, "--seed", 1, "--json", *flags]


def play_shards(out: Path, count: int, *flags: str) -> float:
    """Gives their CPU time."""
    shards = (f"{number}/{count}" for number in range(1, count + 1))
    commands = ([PLYLAB, "resume", str(out), "--shard", it, "--threads", "1"] for it in shards)
    return sum(run([*command, *flags]).cpu_seconds for command in commands)


def waste(work: Path, counts: Sequence[int]) -> None:
    """What a shard wastes is its start, so the share depends on how long it plays."""
    alone = run(match(FEW_GAMES, "--nodes", 2000, "--threads", 1, "--out", work / "alone"))
    for count in counts:
        out = work / f"in-{count}"
        run(match(FEW_GAMES, "--nodes", 2000, "--prepare", "--out", out))
        seconds = play_shards(out, count)
        joined = run([PLYLAB, "resume", out, "--threads", 0, "--json"]).json()
        assert joined["digest"] == alone.json()["digest"]
        share = seconds / alone.cpu_seconds - 1
        what = f"{count} shards of {seconds / count:.1f} s: CPU beyond one machine's"
        show(what, f"{share:.1%}", "5%", share <= 0.05)


def joining(work: Path) -> None:
    """Each shard's first few games are stored over and over."""
    out = work / "many"
    run(match(MANY_GAMES, "--movetime", 1, "--time-margin", 9999, "--prepare", "--out", out))
    play_shards(out, SHARDS, "--for", "1s")
    for file in out.glob("shards/*/run.sqlite"):
        with closing(sqlite3.connect(file)) as database, database:
            repeat_rows(database, MANY_GAMES // 2 // SHARDS)
    usage = run([PLYLAB, "resume", out, "--threads", 0, "--max-faults", MANY_GAMES, "--json"])
    assert usage.json()["state"] == "finished"
    what = f"joining {SHARDS} shards of {MANY_GAMES:,} games in all"
    figure = f"{usage.wall_seconds:.1f} s, {usage.peak_mb:.0f} MB"
    show(what, figure, "5 s", usage.wall_seconds <= 5)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        joining(Path(folder))
        waste(Path(folder), [2, SHARDS])


if __name__ == "__main__":
    main()
