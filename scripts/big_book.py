"""A large book of distinct, legal positions for the memory benchmarks."""

from itertools import islice, product
from pathlib import Path


def pawn_ranks(advances: tuple[int, ...], pawn: str) -> list[str]:
    """Three FEN ranks, from the home rank outwards, with each file's pawn so far advanced."""
    ranks = ["".join(pawn if step == rank else "1" for step in advances) for rank in range(3)]
    for run in range(8, 1, -1):
        ranks = [rank.replace("1" * run, str(run)) for rank in ranks]
    return ranks


def write(path: Path, lines: int) -> None:
    structures = list(product(range(3), repeat=8))
    black = ["/".join(pawn_ranks(advances, "p")) for advances in structures]
    white = ["/".join(reversed(pawn_ranks(advances, "P"))) for advances in structures]
    with path.open("w") as book:
        for top, bottom in islice(product(black, white), lines):
            book.write(f"rnbqkbnr/{top}/{bottom}/RNBQKBNR w KQkq - 0 9\n")
