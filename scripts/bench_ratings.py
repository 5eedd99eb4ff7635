"""Times `plylab rate` on large lists, or compares it with Ordo: their ratings and their CPU time.

Usage: bench_ratings.py [ORDO [GAMES [ENGINES]]]

The results are drawn from known ratings. Neither program checks moves, so the games that have moves
hold words of the right form.
"""

import csv
import random
import sys
import tempfile
from pathlib import Path

from measure import PLYLAB, run, show

REPEATS = 3
SPREAD_ELO = 200
PLIES = 120
FORMS = [("results alone", False), (f"{PLIES} plies a game", True)]


def movetexts(chance: random.Random) -> list[str]:
    """A thousand games' moves, wrapped as PGN is."""
    words = [p + f + r for p in ["", "N", "B", "Rx", "Q"] for f in "abcdefgh" for r in "3456"]
    texts = []
    for _ in range(1000):
        moves = [f"{n + 1}. {' '.join(chance.choices(words, k=2))}" for n in range(PLIES // 2)]
        texts.append("\n".join(" ".join(moves[at : at + 6]) for at in range(0, len(moves), 6)))
    return texts


def write_games(
    file: Path, games: int, engines: int, with_moves: bool, reach: int | None = None
) -> None:
    """With `reach`, each engine meets only so many neighbours on either side."""
    chance = random.Random(1)
    elos = [chance.gauss(0, SPREAD_ELO) for _ in range(engines)]
    texts = movetexts(random.Random(2)) if with_moves else [""]
    with file.open("w") as out:
        for game in range(games):
            white, black = chance.sample(range(engines), 2)
            if reach is not None:
                lower = chance.randrange(engines - 1)
                higher = min(lower + chance.randint(1, reach), engines - 1)
                white, black = chance.sample([lower, higher], 2)
            score = 1 / (1 + 10 ** ((elos[black] - elos[white]) / 400))
            draw, luck = 1.6 * score * (1 - score), chance.random()
            result = "1/2-1/2" if luck < draw else "1-0" if luck < score + draw / 2 else "0-1"
            out.write(
                f'[Event "List"]\n[Site "?"]\n[Date "????.??.??"]\n[Round "{game + 1}"]\n'
                f'[White "Engine {white}"]\n[Black "Engine {black}"]\n[Result "{result}"]\n\n'
                f"{texts[game % len(texts)]} {result}\n\n"
            )


def largest_difference(ordo: str, games: Path, ordo_flags: list[str], flags: list[str]) -> float:
    table = games.with_suffix(".csv")
    run([ordo, "-q", "-a", 0, "-N", 3, "-p", games, "-c", table, *ordo_flags])
    with table.open() as rows:
        theirs = {row["PLAYER"]: float(row["RATING"]) for row in csv.DictReader(rows)}
    ours = run([PLYLAB, "rate", games, "--json", *flags]).json()["standings"]
    if len(ours) != len(theirs):
        sys.exit(f"plylab rated {len(ours)} engines, and Ordo {len(theirs)}")
    return float(max(abs(engine["elo"] - theirs[engine["name"]]) for engine in ours))


def time_large_lists() -> None:
    with tempfile.TemporaryDirectory() as folder:
        games = Path(folder) / "games.pgn"
        for field, reach in [("2 neighbours", 1), ("10 neighbours", 5), ("any other", None)]:
            for form, with_moves in FORMS:
                write_games(games, 1_000_000, 5000, with_moves, reach)
                usage = run([PLYLAB, "rate", games])
                figure = f"{usage.cpu_seconds:.1f} s, {usage.peak_mb:.0f} MB"
                what = f"CPU time, 5,000 engines that meet {field}, {form}"
                show(what, figure, "10 s", usage.cpu_seconds <= 10)


def main() -> None:
    if len(sys.argv) < 2:
        time_large_lists()
        return
    ordo = sys.argv[1]
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 1_000_000
    engines = int(sys.argv[3]) if len(sys.argv) > 3 else 500
    with tempfile.TemporaryDirectory() as folder:
        games = Path(folder) / "games.pgn"
        for form, with_moves in FORMS:
            write_games(games, count, engines, with_moves)
            if not with_moves:
                for scale, ordo_flags, flags in [
                    ("Ordo's scale", [], ["--scale", "202"]),
                    ("plylab's scale", ["-z", "200.2409"], []),
                ]:
                    most = largest_difference(ordo, games, ordo_flags, flags)
                    show(f"largest difference, on {scale}", f"{most:.3f} Elo", "1", most <= 1)
                most = largest_difference(ordo, games, [], [])
                show("largest difference, each on its own scale", f"{most:.3f} Elo")
            times = [
                (
                    run([PLYLAB, "rate", games]).cpu_seconds,
                    run([ordo, "-q", "-p", games]).cpu_seconds,
                )
                for _ in range(REPEATS)
            ]
            ours, theirs = (min(column) for column in zip(*times, strict=True))
            what = f"CPU time, {count:,} games of {engines} engines, {form}"
            show(what, f"{ours:.2f} s, Ordo {theirs:.2f} s", "Ordo's", ours <= theirs)


if __name__ == "__main__":
    main()
