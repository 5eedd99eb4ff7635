"""What games cost: beside fastchess and c-chess-cli, on two threads, and in memory.

The three runners play one match and keep its games: one book in file order, one node limit, no
adjudication. Costs are by the move, since a few games take another course under c-chess-cli.
"""

import re
import statistics
import tempfile
from collections.abc import Callable
from itertools import count
from pathlib import Path

import big_book
from measure import PLYLAB, Usage, program, run, show

CANDIDATE = ["textbook"]
BASELINE = ["textbook", "lmr.enabled=false"]
# A shared machine's speed drifts by the second, so rounds are many and short, and each gives a ratio.
NODES_GAMES_ROUNDS = [(1_000, 30, 11), (5_000, 6, 7), (25_000, 2, 5)]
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
    command += ["-rounds", str(games // 2), "-repeat", "-pgnout", "file=games.pgn"]
    return run(command, cwd=work)


def c_chess_cli(work: Path, nodes: int, games: int) -> Usage:
    command = [program("c-chess-cli"), "-each", f"nodes={nodes}"]
    for name, tokens in [("a", CANDIDATE), ("b", BASELINE)]:
        command += ["-engine", f"name={name}", f"cmd={PLYLAB} uci {' '.join(tokens)}"]
    command += ["-openings", "file=book.epd", "order=sequential", "-games", str(games), "-repeat"]
    command += ["-pgn", "games.pgn"]
    return run(command, cwd=work)


def seconds_a_move(usage: Usage, work: Path) -> float:
    """The moves are in plylab's JSON, or in the PGN that a peer has just written."""
    pgn = work / "games.pgn"
    if not pgn.exists():
        return usage.cpu_seconds / int(sum(side["moves"] for side in usage.json()["speeds"]))
    moves = sum(map(int, re.findall(r'\[PlyCount "(\d+)"\]', pgn.read_text())))
    pgn.unlink()
    return usage.cpu_seconds / moves


def beside_peers(work: Path) -> None:
    runners: list[Callable[[Path, int, int], Usage]] = [in_process, fastchess, c_chess_cli]
    for nodes, games, repeats in NODES_GAMES_ROUNDS:
        rounds = [
            [seconds_a_move(runner(work, nodes, games), work) for runner in runners]
            for _ in range(repeats)
        ]
        peers = [statistics.median(costs[peer] / costs[0] for costs in rounds) for peer in (1, 2)]
        ratio = min(peers)
        figure = f"{ratio:.2f}x  (fastchess {peers[0]:.2f}x, c-chess-cli {peers[1]:.2f}x)"
        target = "1.4x" if nodes == 1_000 else ""
        show(f"CPU of the faster peer over ours, {nodes:,} nodes", figure, target, ratio >= 1.4)


def on_two_threads(work: Path) -> None:
    rounds = [[in_process(work, 5_000, 60, threads) for threads in (1, 2)] for _ in range(5)]
    share = statistics.median(searching_seconds(one) / one.cpu_seconds for one, _ in rounds)
    show("CPU spent searching, 5,000 nodes", f"{share:.1%}", "95%", share >= 0.95)
    gain = statistics.median(one.wall_seconds / two.wall_seconds for one, two in rounds)
    show("two threads over one, 5,000 nodes", f"{gain:.2f}x", "1.85x", gain >= 1.85)
    busy = statistics.median(two.cpu_seconds / two.wall_seconds for _, two in rounds)
    show("cores busy on two threads", f"{busy:.2f}")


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
