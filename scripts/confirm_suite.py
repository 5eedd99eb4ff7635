"""Keeps the lines of a mined suite whose answer Stockfish confirms, and numbers them anew.

Usage: confirm_suite.py THEME DEPTH < mined.epd > confirmed.epd

A line is confirmed when Stockfish, searching its two best moves to DEPTH, puts the line's move
first and the other move clearly behind. What is dropped is named on standard error.
"""

import re
import sys

from stockfish import Choice, Stockfish, doubt, mate

MARGIN_CP = 150
LINE = re.compile(r'(?P<fen>.+?) bm (?P<san>\S+);(?: dm (?P<mate>\d+);)?.* c1 "(?P<move>\w+)";')


def objection(line: re.Match[str], best: Choice, second: Choice) -> str | None:
    if best.move != line["move"]:
        return f"prefers {best.move}"
    if line["mate"]:
        if best.centipawns != mate(int(line["mate"])):
            return "finds another distance to mate"
        return f"mates as soon with {second.move}" if second.centipawns >= best.centipawns else None
    return doubt(best, second, MARGIN_CP)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    theme, depth = sys.argv[1], int(sys.argv[2])
    stockfish, kept = Stockfish(), 0
    for text in sys.stdin:
        line = LINE.match(text)
        if line is None:
            sys.exit(f"not a line that `plylab mine` wrote: {text}")
        if reason := objection(line, *stockfish.two_best(line["fen"], f"depth {depth}")):
            print(f"dropped, as Stockfish {reason}: {text}", end="", file=sys.stderr)
        else:
            kept += 1
            print(re.sub(r'id "[^"]*"', f'id "{theme}.{kept:03}"', text), end="", flush=True)


if __name__ == "__main__":
    main()
