"""How busy the queue keeps the cores over 12 short changes that each need a build. Linux only.

Give it a clone of an engine in which `plylab init` has been run, and a source file of that engine.
Each change adds a comment to the file, on a copy of the clone and with an empty cache. A `match`
of the same engine is the measure of what is possible. Run it on a quiet machine.
"""

import argparse
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from measure import PLYLAB, Command, run, show

CHANGES = 12


def idle_seconds() -> float:
    """Of all cores, waiting for the disk included."""
    fields = Path("/proc/stat").read_text().split()
    return (int(fields[4]) + int(fields[5])) / os.sysconf("SC_CLK_TCK")


def busy_share(command: Command, repo: Path) -> tuple[float, float]:
    """The share of all cores that was at work while the command ran, and its seconds."""
    idle, start = idle_seconds(), time.perf_counter()
    run(command, cwd=repo)
    seconds = time.perf_counter() - start
    return 1 - (idle_seconds() - idle) / (seconds * (os.cpu_count() or 1)), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("source", help="a file in the clone that takes // comments")
    parser.add_argument("--games", type=int, default=60, help="for each change")
    parser.add_argument("--nodes", type=int, default=5000)
    args = parser.parse_args()
    limit = ["--nodes", args.nodes, "--seed", 1, "--quiet", "--no-charge-speed"]

    with tempfile.TemporaryDirectory() as work:
        os.environ["XDG_CACHE_HOME"] = os.environ["XDG_DATA_HOME"] = work
        repo = Path(shutil.copytree(args.clone, Path(work) / "engine"))
        source = repo / args.source
        text = source.read_text()
        match = [PLYLAB, "match", "--engine", "git=HEAD", "--engine", "git=HEAD", *limit]
        run([*match, "--games", 2], cwd=repo)
        in_match, _ = busy_share([*match, "--games", CHANGES * args.games // 2], repo)

        # A comment leaves the program's bytes as they were, and the queue would play nothing for it.
        # With a new file that the engine might read, it must.
        (repo / "bench-queue-data").touch()
        run(["git", "add", "--force", "bench-queue-data"], cwd=repo)
        for number in range(CHANGES):
            source.write_text(f"{text}// change {number}\n")
            run([PLYLAB, "queue", "add", "--name", number], cwd=repo)
        play = [PLYLAB, "queue", "run", *limit, "--games", args.games]
        in_queue, seconds = busy_share(play, repo)
        games = run([PLYLAB, "queue", "--json"], cwd=repo).json()["games"]

    if games == 0:
        sys.exit("the queue played no games, so only its builds were measured")
    show("cores at work in a match", f"{in_match:.1%}")
    show(f"in the queue: {CHANGES} builds and {games} games in {seconds:.0f} s", f"{in_queue:.1%}")
    ratio = in_queue / in_match
    show("the queue against the match", f"{ratio:.1%}", "95%", ratio >= 0.95)


if __name__ == "__main__":
    main()
