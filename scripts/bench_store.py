"""What keeping every game costs, and how a run of a million games reads back. Linux only.

Playing a million games takes hours, so that run is 200 real games stored over and over.
"""

import json
import os
import signal
import sqlite3
import struct
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import xxhash

from measure import PLYLAB, run, show

ENGINES = ["--candidate", "textbook", "--baseline", "textbook", "lmr.enabled=false"]
NEVER_DECIDED = ["--sprt=-0.001,0.001", "--seed", "1", "--quiet", "--no-charge-speed"]
MILLION_PAIRS = 500_000
UNDECIDED = [3]


def thread_seconds(pid: int) -> dict[str, float]:
    """The CPU time of each of a process's threads."""
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return {task.name: int((task / "schedstat").read_text().split()[0]) / 1e9 for task in tasks}


def cost_of_storing(work: Path) -> None:
    """The main thread does all the storing, and the counting too, so its share is an upper bound."""
    out = work / "real"
    command = [PLYLAB, "test", *ENGINES, *NEVER_DECIDED, "--nodes", "1000", "--out", str(out)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        time.sleep(1)
        before = thread_seconds(child.pid)
        time.sleep(14)
        spent = {task: now - before[task] for task, now in thread_seconds(child.pid).items()}
        asked = time.perf_counter()
        child.send_signal(signal.SIGINT)
    stopping = time.perf_counter() - asked
    share = spent[str(child.pid)] / sum(spent.values())
    show("CPU for storing and counting, 1,000 nodes", f"{share:.2%}", "2%", share < 0.02)
    games = run([PLYLAB, "report", out, "--json"]).json()["games"]
    size = (out / "run.sqlite").stat().st_size / games
    show(f"bytes a game, over {games:,} games", f"{size:,.0f}", "1,500", size < 1500)
    show("from Ctrl-C to exit", f"{stopping:.2f} s", "1 s", stopping < 1)


def sealed(job: int, data: bytes) -> bytes:
    """A stored row's data with the checksum of another job number."""
    body = data[:-4]
    return body + struct.pack("<I", xxhash.xxh3_64_intdigest(body, seed=job) & 0xFFFFFFFF)


def repeat_rows(database: sqlite3.Connection, jobs: int) -> None:
    """Stores a run's results again and again, until it has so many."""
    for table in ("outcomes", "played"):
        real = [row[0] for row in database.execute(f"SELECT data FROM {table} ORDER BY job")]
        rows = ((job, sealed(job, real[job % len(real)])) for job in range(len(real), jobs))
        database.executemany(f"INSERT INTO {table} VALUES (?, ?)", rows)


def million_games(work: Path) -> Path:
    out = work / "million"
    limit = ["--movetime", "1", "--time-margin", "9999", "--games", "200"]
    # A test would stop once most of its pairs are repeats.
    engines = ["--engine", "textbook", "--engine", "textbook", "lmr.enabled=false"]
    run([PLYLAB, "match", *engines, "--seed", 1, *limit, "--out", out])
    with closing(sqlite3.connect(out / "run.sqlite")) as database, database:
        repeat_rows(database, MILLION_PAIRS)
        settings = json.loads(database.execute("SELECT settings FROM run").fetchone()[0])
        text = json.dumps(settings | {"games": 2 * MILLION_PAIRS})
        (checksum,) = struct.unpack("q", struct.pack("Q", xxhash.xxh3_64_intdigest(text.encode())))
        database.execute("UPDATE run SET settings = ?, settings_hash = ?", (text, checksum))
    return out


def reading_back(out: Path) -> None:
    page = out / "page.html"
    steps: dict[str, list[str | int | Path]] = {
        "resume, play a pair and finish": ["resume", out, "--games", 2 * MILLION_PAIRS + 2],
        "one game": ["report", out, "--game", MILLION_PAIRS],
        "HTML report": ["report", out, "--output", page],
    }
    for what, arguments in steps.items():
        usage = run([PLYLAB, *arguments], ok=[0, *UNDECIDED])
        seconds = 1 if what == "one game" else 5
        met = usage.wall_seconds < seconds and usage.peak_mb < 200
        figure = f"{usage.wall_seconds:.1f} s, {usage.peak_mb:.0f} MB"
        show(f"1,000,000 games: {what}", figure, f"{seconds} s, 200 MB", met)
    size = page.stat().st_size / 1e3
    show("1,000,000 games: size of the page", f"{size:.0f} KB", "1,000 KB", size < 1000)
    for form in ("csv", "pgn"):
        usage = run([PLYLAB, "report", out, "--format", form, "--output", os.devnull])
        figure = f"{usage.wall_seconds:.0f} s, {usage.peak_mb:.0f} MB"
        show(f"1,000,000 games: {form.upper()}", figure, "200 MB", usage.peak_mb < 200)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        cost_of_storing(Path(folder))
        reading_back(million_games(Path(folder)))


if __name__ == "__main__":
    main()
