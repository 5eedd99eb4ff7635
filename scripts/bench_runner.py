"""The runner's own CPU a move beside c-chess-cli and fastchess, and its memory at 64 games.

It also checks that one command line gives the same games under plylab and under fastchess.
Needs Linux, and weiss, c-chess-cli and fastchess on PATH.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from measure import PLYLAB, Command, program, run, show

GAMES = 40
NODES = 1000
ROUNDS = 5


@dataclass(frozen=True)
class Cost:
    """What a runner used itself, its engines apart."""

    cpu_seconds: float
    wall_seconds: float
    peak_mb: float
    descriptors: int


def own_cost(command: Command, folder: Path) -> Cost:
    """Watches the runner in /proc; its CPU clock can be read until the zombie is reaped."""
    start = time.perf_counter()
    words = [str(word) for word in command]
    child = subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL)
    proc, peak_kb, descriptors = Path(f"/proc/{child.pid}"), 0, 0
    while not os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT | os.WNOHANG):
        if peak := re.search(r"VmHWM:\s*(\d+)", (proc / "status").read_text()):
            peak_kb = int(peak[1])
            descriptors = max(descriptors, len(os.listdir(proc / "fd")))
        time.sleep(0.05)
    # The id that clock_getcpuclockid(3) gives: it counts nanoseconds, where /proc counts ticks.
    cpu_seconds = time.clock_gettime(~child.pid << 3 | 2)
    if child.wait() != 0:
        sys.exit(f"{words[0]} ended with {child.returncode}")
    return Cost(cpu_seconds, time.perf_counter() - start, peak_kb / 1024, descriptors)


def plylab_match(book: Path, games: int, threads: int) -> Command:
    return [
        *(PLYLAB, "match", "--engine", "name=A", "--engine", "name=B", "--each"),
        *(f"cmd={program('weiss')}", "option.Hash=2", "--nodes", NODES, "--games", games),
        *("--book", book, "--book-order", "sequential", "--adjudicate", "off"),
        *("--threads", threads, "--out", "run", "--quiet"),
    ]


def commands(book: Path) -> dict[str, Command]:
    """The same games under each runner, each of which stores them."""
    each = ("-each", f"cmd={program('weiss')}", "option.Hash=2", f"nodes={NODES}")
    engines = (*each, "-engine", "name=A", "-engine", "name=B", "-repeat", "-concurrency", 1)
    return {
        "plylab": plylab_match(book, GAMES, 1),
        "c-chess-cli": [
            *(program("c-chess-cli"), *engines, "-games", GAMES),
            *("-openings", f"file={book}", "-pgn", "games.pgn"),
        ],
        "fastchess": [
            *(program("fastchess"), *engines, "-rounds", GAMES // 2),
            *("-openings", f"file={book}", "format=epd", "-pgnout", "file=games.pgn"),
        ],
    }


def moves_played(folder: Path) -> int:
    pgn = folder / "games.pgn"
    if not pgn.exists():
        run([PLYLAB, "report", folder / "run", "--output", pgn])
    return sum(map(int, re.findall(r'\[PlyCount "(\d+)"\]', pgn.read_text())))


def compare(book: Path) -> None:
    own: dict[str, list[float]] = {}
    wall: dict[str, list[float]] = {}
    for _ in range(ROUNDS):
        for name, command in commands(book).items():
            folder = Path(tempfile.mkdtemp(dir=book.parent))
            cost, moves = own_cost(command, folder), moves_played(folder)
            own.setdefault(name, []).append(1e6 * cost.cpu_seconds / moves)
            wall.setdefault(name, []).append(1e6 * cost.wall_seconds / moves)
    for name, costs in own.items():
        cpu, elapsed = statistics.median(costs), statistics.median(wall[name])
        show(f"{name}: own CPU a move", f"{cpu:.1f} us, of {elapsed:.0f} us elapsed")
    ratio = statistics.median(own["plylab"]) / statistics.median(own["c-chess-cli"])
    show("plylab's own CPU over c-chess-cli's", f"{ratio:.2f}", "0.6", ratio <= 0.6)


def games_and_pairs(runner: Command, flags: str, book: Path) -> tuple[list[str], str]:
    """The moves and result of each game, and the closing pentanomial."""
    folder = Path(tempfile.mkdtemp(dir=book.parent))
    line: Command = [
        *("-engine", "name=A", f"nodes={NODES}", "-engine", "name=B", f"nodes={NODES // 2}"),
        *("-each", f"cmd={program('weiss')}", "option.Hash=2", "-rounds", "20", *flags.split()),
        *("-openings", f"file={book}", "-pgnout", "file=games.pgn"),
    ]
    printed = run([*runner, *line], cwd=folder).stdout
    games = (folder / "games.pgn").read_text().split("[Event ")[1:]
    bare = [re.sub(r"\{[^}]*\}|\d+\.+", " ", game.split("\n\n")[1]) for game in games]
    pairs = re.findall(r"Ptnml\(0-2\): (\[.*?\])", printed)[-1]
    return [" ".join(game.split()) for game in bare], pairs


def agreement(book: Path) -> None:
    rules = "-resign movecount=3 score=400 -draw movenumber=20 movecount=4 score=30 -maxmoves 70"
    for label, flags in [("no adjudication", ""), ("adjudicated", rules)]:
        ours, our_pairs = games_and_pairs([PLYLAB, "fastchess"], flags, book)
        theirs, their_pairs = games_and_pairs([program("fastchess")], flags, book)
        same = sum(a == b for a, b in zip(ours, theirs, strict=True))
        figure = f"{same} of {len(ours)}; pairs {our_pairs} and {their_pairs}"
        met = ours == theirs and our_pairs == their_pairs
        show(f"the same games as under fastchess, {label}", figure, "all", met)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        book = folder / "book.epd"
        run([PLYLAB, "book", "--count", 128, "--nodes", 200, "--seed", 1, "--output", book])
        compare(book)
        agreement(book)
        cost = own_cost(plylab_match(book, 128, 64), folder)
        show("64 games at once: peak memory", f"{cost.peak_mb:.0f} MB", "100", cost.peak_mb < 100)
        show("64 games at once: open descriptors", str(cost.descriptors))


if __name__ == "__main__":
    main()
