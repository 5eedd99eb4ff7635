"""Makes a suite of long mates that only one move begins.

Usage: mine_long_mates.py COUNT < games.pgn > mates.epd

Stockfish goes back from each game's checkmate for as long as it sees a forced mate. The games must
have been played without adjudication.
"""

import itertools
import sys
from collections.abc import Iterator

import chess
import chess.pgn

from stockfish import MATE_CP, Choice, Stockfish, mate

SHORTEST, LONGEST = 5, 12
# Any other move must mate at least this many moves later, since a search can overrate a distance.
MARGIN_MOVES = 3
# With fewer pieces, a mate is a matter of technique that many moves keep.
MIN_PIECES = 10
SCAN_NODES = 8_000
# Both searches must give the same move and distance.
NODES = [50_000, 800_000]


def mating_positions(game: chess.pgn.Game, stockfish: Stockfish) -> list[chess.Board]:
    """The winner's turns with a mate of the right length, the earliest first."""
    board, found = game.end().board(), []
    if not board.is_checkmate():
        return []
    board.pop()
    stockfish.send("ucinewgame")
    while len(board.move_stack) >= 2:
        (best,) = stockfish.choices(board.epd(), f"nodes {SCAN_NODES}")
        if best.centipawns < mate(LONGEST):
            break
        if best.centipawns <= mate(SHORTEST) and len(board.piece_map()) >= MIN_PIECES:
            found.append(board.copy(stack=False))
        board.pop()
        board.pop()
    return [board for board in reversed(found) if board.legal_moves.count() > 1]


def only_mate(board: chess.Board, stockfish: Stockfish) -> Choice | None:
    answers = set()
    for nodes in NODES:
        best, second = stockfish.choices(board.epd(), f"nodes {nodes}", 2)
        answers.add(best)
        is_long_mate = mate(LONGEST) <= best.centipawns <= mate(SHORTEST)
        if (
            len(answers) > 1
            or not is_long_mate
            or second.centipawns > best.centipawns - MARGIN_MOVES
        ):
            return None
    return answers.pop()


def long_mates() -> Iterator[tuple[chess.Board, Choice]]:
    """At most one from each game."""
    stockfish, seen = Stockfish(), set()
    while game := chess.pgn.read_game(sys.stdin):
        for board in mating_positions(game, stockfish):
            if board.epd() not in seen and (answer := only_mate(board, stockfish)):
                seen.add(board.epd())
                yield board, answer
                break


def main() -> None:
    if len(sys.argv) != 2 or not sys.argv[1].isdigit():
        sys.exit(__doc__)
    count, number = int(sys.argv[1]), 0
    found = itertools.islice(long_mates(), count)
    for number, (board, answer) in enumerate(found, start=1):
        san, moves = board.san(chess.Move.from_uci(answer.move)), MATE_CP - answer.centipawns
        operations = f'bm {san}; dm {moves}; id "Long mates.{number:03}"; c1 "{answer.move}";'
        print(board.epd(), operations, flush=True)
    if number < count:
        sys.exit(f"the games hold only {number} of the {count} positions; give more games")


if __name__ == "__main__":
    main()
