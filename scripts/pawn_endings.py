"""Prints random pawn endings as PGN games with no moves, for `plylab mine --kind zugzwangs`.

Usage: pawn_endings.py COUNT SEED > endings.pgn
"""

import itertools
import random
import re
import sys

Square = tuple[int, int]


def distance(a: Square, b: Square) -> int:
    return max(abs(a[0] - b[0]), abs(a[1] - b[1]))


def ending(draw: random.Random) -> str:
    """Pawns that face each other on a few files, and kings close to the first two, in no check."""
    men: dict[Square, str] = {}
    for file in draw.sample(range(8), draw.randint(1, 3)):
        rank = draw.randint(2, 4)
        men[file, rank] = "P"
        men[file, min(6, rank + draw.choice([1, 1, 1, 2]))] = "p"
    first = next(iter(men))
    for king, foes in ("K", "p"), ("k", "PK"):
        free = [s for s in itertools.product(range(8), range(8)) if s not in men]
        safe = [s for s in free if all(distance(s, at) > 1 for at in men if men[at] in foes)]
        men[draw.choice(sorted(safe, key=lambda s: distance(s, first))[:20])] = king
    rows = ("".join(men.get((file, rank), ".") for file in range(8)) for rank in range(7, -1, -1))
    board = re.sub(r"\.+", lambda gap: str(len(gap[0])), "/".join(rows))
    return f"{board} {draw.choice('wb')} - -"


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    draw = random.Random(int(sys.argv[2]))
    for _ in range(int(sys.argv[1])):
        print(f'[FEN "{ending(draw)} 0 1"]\n\n*\n')


if __name__ == "__main__":
    main()
