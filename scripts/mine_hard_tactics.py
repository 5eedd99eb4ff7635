"""Makes a suite of positions with one good move, which the built-in engine has trouble finding.

Usage: mine_hard_tactics.py COUNT < games.pgn > tactics.epd

Stockfish judges, because `plylab mine` cannot find what the built-in engine cannot solve. The games
need their players' scores as comments, as `plylab report --format pgn` writes them.
"""

import itertools
import re
import sys
from collections.abc import Iterator

import chess
import chess.pgn

from measure import PLYLAB
from stockfish import Choice, Stockfish, doubt
from uci_engine import UciEngine

# Most of a pawn: Stockfish 15.1 gives 100 to an advantage that wins half of its games.
MARGIN_CP = 50
SCAN_DEPTH = 7
# The same move must lead by the margin at each depth.
QUICK_DEPTH, DEEP_DEPTHS = 9, [13, 17]
# Not quite `default`. Positions picked by its own bad luck would make any change look like a gain.
SOLVER = ["default", "hash.size_mb=1", "search.aspiration_window=20", "history.max_bonus=1000"]
# The solver must miss the move with both.
FEW_NODES, MANY_NODES = 6_000, 30_000
# By the player's own score, a game is decided beyond this.
DECIDED_PAWNS = 3
# A suite's position has no halfmove clock, so none is taken that the fifty-move rule could affect.
MAX_HALFMOVES = 10
# Positions that are closer in one game tend to have the same idea.
PLIES_APART = 12
SCORE = re.compile(r"[-+]?\d+\.\d+(?=/)")


def mistakes(game: chess.pgn.Game, stockfish: Stockfish) -> list[tuple[chess.Board, Choice]]:
    """Each position in which a short search finds a much better move than the player did."""
    board, turns = game.board(), []
    for node in game.mainline():
        score = SCORE.match("".join(node.comments))
        is_open = score is not None and abs(float(score[0])) < DECIDED_PAWNS
        if is_open and board.halfmove_clock <= MAX_HALFMOVES:
            turns.append((board.copy(stack=False), node.move.uci()))
        board.push(node.move)

    # Backwards, so that the hash table knows how the game went on.
    stockfish.send("ucinewgame")
    found, scores = [], dict[int, int]()
    for board, played in reversed(turns):
        (best,) = stockfish.choices(board.epd(), f"depth {SCAN_DEPTH}")
        scores[board.ply()] = best.centipawns
        loss = best.centipawns + scores.get(board.ply() + 1, -best.centipawns)
        if best.move != played and loss >= MARGIN_CP and best.centipawns >= -MARGIN_CP:
            found.append((board, best))
    return found[::-1]


def is_hard(board: chess.Board, best: Choice, solver: UciEngine, stockfish: Stockfish) -> bool:
    fen = board.epd()

    def solver_errs(nodes: int) -> bool:
        move = solver.fresh_move(fen, f"nodes {nodes}")
        if move == best.move:
            return False
        (instead,) = stockfish.choices(fen, f"depth {SCAN_DEPTH + 1} searchmoves {move}")
        return best.centipawns - instead.centipawns >= MARGIN_CP

    def is_only_move(depth: int) -> bool:
        first, second = stockfish.choices(fen, f"depth {depth}", 2)
        return first.move == best.move and doubt(first, second, MARGIN_CP) is None

    # The cheapest tests come first, as few positions pass them all.
    return (
        solver_errs(FEW_NODES)
        and is_only_move(QUICK_DEPTH)
        and solver_errs(MANY_NODES)
        and all(map(is_only_move, DEEP_DEPTHS))
    )


def hard_positions() -> Iterator[tuple[chess.Board, str]]:
    stockfish, solver, seen = Stockfish(), UciEngine(PLYLAB, "uci", *SOLVER), set()
    stockfish.send("setoption name Hash value 8")
    while game := chess.pgn.read_game(sys.stdin):
        next_ply = 0
        for board, best in mistakes(game, stockfish):
            if board.ply() < next_ply or board.epd() in seen:
                continue
            seen.add(board.epd())
            if is_hard(board, best, solver, stockfish):
                next_ply = board.ply() + PLIES_APART
                yield board, best.move


def main() -> None:
    if len(sys.argv) != 2 or not sys.argv[1].isdigit():
        sys.exit(__doc__)
    count, number = int(sys.argv[1]), 0
    found = itertools.islice(hard_positions(), count)
    for number, (board, move) in enumerate(found, start=1):
        san = board.san(chess.Move.from_uci(move))
        print(f'{board.epd()} bm {san}; id "Hard tactics.{number:03}"; c1 "{move}";', flush=True)
    if number < count:
        sys.exit(f"the games hold only {number} of the {count} positions; give more games")


if __name__ == "__main__":
    main()
