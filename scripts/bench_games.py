"""What games cost: beside fastchess and c-chess-cli, on two threads, and in memory.

The three runners play the same games: one book in file order, one node limit, no adjudication.
"""

import re
import statistics
import sys
import tempfile
from collections.abc import Callable
from itertools import count
from pathlib import Path

import big_book
from measure import PLYLAB, Usage, program, run, show

CANDIDATE = ["textbook"]
BASELINE = ["textbook", "lmr.enabled=false"]
GAMES_BY_NODES = {1_000: 100, 5_000: 24, 25_000: 6}
REPEATS = 3
RUN_NUMBERS = count()


def plylab(work: Path, games: int, *flags: str | int | Path) -> Usage:
    engines = ["--engine", *CANDIDATE, "--engine", *BASELINE]
    out = work / f"run-{next(RUN_NUMBERS)}"
    return run([PLYLAB, "match", *engines, "--games", games, "--out", out, "--json", *flags])


def in_process(work: Path, nodes: int, games: int, threads: int = 1) -> Usage:
    book: list[str | Path] = ["--book", work / "book.epd", "--book-order", "sequential"]
    return plylab(work, games, *book, "--adjudicate=off", "--nodes", nodes, "--threads", threads)


def fastchess(work: Path, nodes: int, games: int) -> Usage:
    command = [program("fastchess"), "-each", f"nodes={nodes}", f"cmd={PLYLAB}"]
    for name, tokens in [("a", CANDIDATE), ("b", BASELINE)]:
        command += ["-engine", f"name={name}", f"args=uci {' '.join(tokens)}"]
    command += ["-openings", "file=book.epd", "format=epd", "order=sequential"]
    command += ["-rounds", str(games // 2), "-repeat", "-output", "format=cutechess"]
    return run(command, cwd=work)


def c_chess_cli(work: Path, nodes: int, games: int) -> Usage:
    command = [program("c-chess-cli"), "-each", f"nodes={nodes}"]
    for name, tokens in [("a", CANDIDATE), ("b", BASELINE)]:
        command += ["-engine", f"name={name}", f"cmd={PLYLAB} uci {' '.join(tokens)}"]
    command += ["-openings", "file=book.epd", "order=sequential", "-games", str(games), "-repeat"]
    return run(command, cwd=work)


def score(usage: Usage) -> list[int]:
    """Wins, losses and draws, from plylab's JSON or a peer's last score line."""
    if usage.stdout.startswith("{"):
        return [usage.json()[key] for key in ("wins", "losses", "draws")]
    last = re.findall(r"Score of a vs b: (\d+) - (\d+) - (\d+)", usage.stdout)[-1]
    return [int(number) for number in last]


def beside_peers(work: Path) -> None:
    runners: list[Callable[[Path, int, int], Usage]] = [in_process, fastchess, c_chess_cli]
    for nodes, games in GAMES_BY_NODES.items():
        rounds = [[runner(work, nodes, games) for runner in runners] for _ in range(REPEATS)]
        scores = [score(usage) for usage in rounds[0]]
        if any(other != scores[0] for other in scores):
            sys.exit(f"the runners did not play the same games: {scores}")
        ours, *peers = (min(usage.cpu_seconds for usage in usages) for usages in zip(*rounds))
        ratio = min(peers) / ours
        figure = (
            f"{ratio:.2f}x  (fastchess {peers[0] / ours:.2f}x, c-chess-cli {peers[1] / ours:.2f}x)"
        )
        target = "1.4x" if nodes == 1_000 else ""
        show(f"CPU of the faster peer over ours, {nodes:,} nodes", figure, target, ratio >= 1.4)


def on_two_threads(work: Path) -> None:
    rounds = [[in_process(work, 5_000, 60, threads) for threads in (1, 2)] for _ in range(REPEATS)]
    share = statistics.median(searching_seconds(one) / one.cpu_seconds for one, _ in rounds)
    show("CPU spent searching, 5,000 nodes", f"{share:.1%}", "95%", share >= 0.95)
    gain = statistics.median(one.wall_seconds / two.wall_seconds for one, two in rounds)
    show("two threads over one, 5,000 nodes", f"{gain:.2f}x", "1.85x", gain >= 1.85)


def searching_seconds(usage: Usage) -> float:
    """By the clock around each search, so only true of a quiet machine."""
    return float(sum(side["moves"] * side["ms_per_move"] for side in usage.json()["speeds"])) / 1e3


def memory(work: Path) -> None:
    short = ["--nodes", "10", "--max-moves", "10", "--threads", "2"]
    few, many = (plylab(work, games, *short).peak_mb for games in (1_000, 100_000))
    figure = f"{few:.0f} MB, {many:.0f} MB"
    show("memory on two threads, 1,000 and 100,000 games", figure, "100 MB", many < 100)
    book = work / "big.epd"
    big_book.write(book, 2_600_000)
    usage, size = plylab(work, 2, *short, "--book", book), book.stat().st_size / 2**20
    figure = f"{usage.peak_mb - few:.0f} MB, read in {usage.wall_seconds:.1f} s"
    show(
        "memory for a book of 2,600,000 lines", figure, f"{size:.0f} MB", usage.peak_mb - few < size
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        run([PLYLAB, "book", "--count", 50, "--seed", 1, "--output", work / "book.epd"])
        beside_peers(work)
        on_two_threads(work)
        memory(work)


if __name__ == "__main__":
    main()
