"""Suites and books: scaling, overhead, memory, and Win At Chess beside other engines.

Usage: bench_suite.py [wacnew.epd]
"""

import itertools
import sys
import tempfile
from pathlib import Path

import big_book
from measure import PLYLAB, PROJECT, Usage, program, run, show

POSITIONS = 100_000
BOOK_LINES = 2_600_000


def suite(folder: Path, *arguments: str | int | Path) -> Usage:
    return run([PLYLAB, "suite", *arguments, "--quiet"], cwd=folder)


def scaling(folder: Path) -> None:
    one, two = (suite(folder, "--nodes", 30_000, "--threads", n).wall_seconds for n in (1, 2))
    show("built-in suites, two threads over one", f"{one / two:.2f}x", "1.8x", one / two >= 1.8)


def many_positions(folder: Path) -> None:
    """With one node to search, all that a position costs is overhead."""
    lines = (PROJECT / "suites" / "tactics.epd").read_text().splitlines(keepends=True)
    path = folder / "many.epd"
    with path.open("w") as file:
        file.writelines(itertools.islice(itertools.cycle(lines), POSITIONS))
    usage = suite(folder, path, "--nodes", 1, "--threads", 2, "--json")
    assert usage.json()["engines"][0]["total"] == POSITIONS
    each = 1000 * usage.cpu_seconds / POSITIONS
    show("CPU for a position searched to one node", f"{each:.3f} ms", "1 ms", each < 1)
    peak = usage.peak_mb
    show(f"peak memory, {POSITIONS:,} positions", f"{peak:.0f} MB", "200 MB", peak < 200)


def large_book(folder: Path) -> None:
    path = folder / "large.epd"
    big_book.write(path, BOOK_LINES)
    engines = ["--engine", "default", "--engine", "textbook"]
    usage = run([PLYLAB, "match", *engines, "--games", 2, "--nodes", 10, "--book", path], folder)
    size, peak = path.stat().st_size / 2**20, usage.peak_mb
    show(f"CPU to load a book of {BOOK_LINES:,} lines", f"{usage.cpu_seconds:.1f} s")
    show("peak memory with that book", f"{peak:.0f} MB", f"its size, {size:.0f} MB", peak <= size)


def win_at_chess(folder: Path, path: Path) -> None:
    engines = [["default"], ["textbook"], [f"cmd={program('stockfish')}"]]
    flags = [word for tokens in engines for word in ["--engine", *tokens]]
    for engine in suite(folder, path, *flags, "--nodes", 100_000, "--json").json()["engines"]:
        what = f"{path.name} at 100,000 nodes, {engine['name']}"
        show(what, f"{engine['solved']} of {engine['total']}")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A child's peak memory is never below that of this process, which JSON makes grow.
        large_book(folder)
        many_positions(folder)
        scaling(folder)
        for path in sys.argv[1:]:
            win_at_chess(folder, Path(path).resolve())


if __name__ == "__main__":
    main()
