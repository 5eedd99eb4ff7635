"""Keeps the lines of a mined suite whose answer Stockfish confirms, and numbers them anew.

Usage: confirm_suite.py THEME DEPTH < mined.epd > confirmed.epd

A line is confirmed when Stockfish, searching its two best moves to DEPTH, puts the line's move
first and the other move clearly behind. What is dropped is named on standard error.
"""

import re
import subprocess
import sys
from dataclasses import dataclass

from measure import program

MATE_CP = 100_000
MARGIN_CP = 150
# The second-best move may keep at most half of an advantage, which counts up to this much.
WON_CP = 700
LINE = re.compile(r'(?P<fen>.+?) bm (?P<san>\S+);(?: dm (?P<mate>\d+);)?.* c1 "(?P<move>\w+)";')
INFO = re.compile(r"multipv (\d) score (cp|mate) (-?\d+) nodes .* pv (\w+)")


@dataclass(frozen=True)
class Choice:
    move: str
    centipawns: int


class Stockfish:
    def __init__(self) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([program("stockfish")], stdin=pipe, stdout=pipe, text=True)

    def two_best(self, fen: str, depth: int) -> list[Choice]:
        assert self.process.stdin and self.process.stdout
        commands = ["setoption name MultiPV value 2", "ucinewgame", f"position fen {fen}"]
        print(*commands, f"go depth {depth}", sep="\n", file=self.process.stdin, flush=True)
        choices: dict[str, Choice] = {}
        for line in self.process.stdout:
            if line.startswith("bestmove"):
                return [choices[rank] for rank in sorted(choices)]
            if info := INFO.search(line):
                rank, unit, number, move = info.groups()
                choices[rank] = Choice(move, mate(int(number)) if unit == "mate" else int(number))
        sys.exit("stockfish has exited")


def mate(moves: int) -> int:
    return (MATE_CP if moves > 0 else -MATE_CP) - moves


def objection(line: re.Match[str], best: Choice, second: Choice) -> str | None:
    if best.move != line["move"]:
        return f"prefers {best.move}"
    if line["mate"]:
        if best.centipawns != mate(int(line["mate"])):
            return "finds another distance to mate"
        return f"mates as soon with {second.move}" if second.centipawns >= best.centipawns else None
    if best.centipawns < -MARGIN_CP / 2:
        return "sees the position as lost"
    if second.centipawns > min(best.centipawns - MARGIN_CP, best.centipawns / 2, WON_CP / 2):
        return f"finds {second.move} good enough"
    return None


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    theme, depth = sys.argv[1], int(sys.argv[2])
    stockfish, kept = Stockfish(), 0
    for text in sys.stdin:
        line = LINE.match(text)
        if line is None:
            sys.exit(f"not a line that `plylab mine` wrote: {text}")
        if reason := objection(line, *stockfish.two_best(line["fen"], depth)):
            print(f"dropped, as Stockfish {reason}: {text}", end="", file=sys.stderr)
        else:
            kept += 1
            print(re.sub(r'id "[^"]*"', f'id "{theme}.{kept:03}"', text), end="", flush=True)


if __name__ == "__main__":
    main()
