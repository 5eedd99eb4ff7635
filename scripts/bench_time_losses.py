"""Time losses of Stockfish against itself at 1+0.01, under plylab and then under fastchess.

Usage: bench_time_losses.py BOOK.epd [GAMES]. Each runner plays two games at once, with no margin;
1,000 games take each about 25 minutes. Other load on the machine decides the result.
"""

import sys
import tempfile
from pathlib import Path

from measure import PLYLAB, Command, program, run, show


def time_losses(runner: Command, book: Path, games: int) -> int:
    line = (
        "-engine name=A -engine name=B -concurrency 2 -recover -resign movecount=3 score=600 "
        "-draw movenumber=34 movecount=8 score=20 -each option.Hash=16 tc=1+0.01 timemargin=0"
    )
    command: Command = [
        *(*runner, *line.split(), f"cmd={program('stockfish')}"),
        *("-rounds", games // 2, "-openings", f"file={book}", "format=epd"),
    ]
    with tempfile.TemporaryDirectory() as folder:
        printed = run(command, cwd=Path(folder)).stdout.splitlines()
    return sum(row.startswith("Finished game") and "on time" in row for row in printed)


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    book, games = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 1000
    ours = time_losses([PLYLAB, "fastchess"], book, games)
    theirs = time_losses([program("fastchess")], book, games)
    figure = f"{ours} under plylab, {theirs} under fastchess"
    show(f"time losses in {games} games", figure, "no more", ours <= theirs)


if __name__ == "__main__":
    main()
