"""Stockfish as the judge of positions for the suites."""

import re
from dataclasses import dataclass

from measure import program
from uci_engine import UciEngine

MATE_CP = 100_000
# The second-best move may keep at most half of an advantage, which counts up to this much.
WON_CP = 700
# A score that is only a bound has a word before `nodes`, and does not match.
INFO = re.compile(r"multipv (\d) score (cp|mate) (-?\d+) nodes .* pv (\w+)")


@dataclass(frozen=True)
class Choice:
    move: str
    centipawns: int


class Stockfish(UciEngine):
    def __init__(self) -> None:
        super().__init__(program("stockfish"))

    def choices(self, fen: str, limit: str, count: int = 1) -> list[Choice]:
        """The `count` best moves, or as many as there are."""
        self.send(f"setoption name MultiPV value {count}")
        choices: dict[str, Choice] = {}
        for line in self.search(fen, limit):
            if info := INFO.search(line):
                rank, unit, number, move = info.groups()
                choices[rank] = Choice(move, mate(int(number)) if unit == "mate" else int(number))
        return [choices[rank] for rank in sorted(choices)]

    def two_best(self, fen: str, limit: str) -> list[Choice]:
        self.send("ucinewgame")
        return self.choices(fen, limit, 2)


def mate(moves: int) -> int:
    return (MATE_CP if moves > 0 else -MATE_CP) - moves


def doubt(best: Choice, second: Choice, margin_cp: int) -> str | None:
    """Why `best` is not the one move that wins or saves the game, if it is not."""
    if best.centipawns < -margin_cp / 2:
        return "sees the position as lost"
    if second.centipawns > min(best.centipawns - margin_cp, best.centipawns / 2, WON_CP / 2):
        return f"finds {second.move} good enough"
    return None
