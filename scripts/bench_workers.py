"""How far one run goes with 1,000 worker cores that are 100 ms away. Linux only.

The run, its pipes and its store are real. The workers are simulated: each answers every job with
the same real pair of games, after the time that playing and travel would take.
"""

import heapq
import json
import os
import random
import select
import shlex
import sqlite3
import subprocess
import sys
import tempfile
import time
import zlib
from contextlib import closing
from pathlib import Path

from measure import PLYLAB, run, show

MATCH = [PLYLAB, "match", "--engine", "textbook", "--engine", "default", "--nodes", "1000"]
ELSEWHERE = ["--threads", "0", "--seed", "1", "--quiet"]
CORES, WORKERS, LATENCY = 1000, 10, 0.1


def say(message: bytes) -> None:
    sys.stdout.buffer.write(b"%08x %s\n" % (zlib.crc32(message), message))


def compact(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def simulate_worker(recording: Path, game_seconds: float) -> None:
    greeting, *lines = recording.read_bytes().splitlines()
    results = sorted((line[9:] for line in lines if b'"done"' in line), key=len)
    played = json.loads(results[len(results) // 2])["done"]["done"]["played"]
    parts = compact(played).split(compact(played["Pair"]["games"][0]["start"]))
    sys.stdout.buffer.write(greeting + b"\n")
    say(compact({"ready": {"run": 0, "threads": CORES // WORKERS, "clock_factor": None}}))

    free = [0.0] * (CORES // WORKERS)
    coming: list[tuple[float, int, bytes, float]] = []
    unread = b""
    while True:
        while coming and coming[0][0] <= time.monotonic():
            _, index, opening, stayed = heapq.heappop(coming)
            stay = b'{"secs":%d,"nanos":%d}' % divmod(int(stayed * 1e9), 10**9)
            done = b'{"index":%d,"played":%s}' % (index, opening.join(parts))
            say(b'{"done":{"run":0,"done":%s,"stayed":%s}}' % (done, stay))
        sys.stdout.buffer.flush()
        wait = max(coming[0][0] - time.monotonic(), 0.005) if coming else None
        if not select.select([0], [], [], wait)[0]:
            continue
        chunk = os.read(0, 1 << 20)
        if not chunk:
            return
        *orders, unread = (unread + chunk).split(b"\n")
        for order in orders:
            if play := json.loads(order[9:]).get("play"):
                _, ticket = play
                arrival = time.monotonic() + LATENCY
                length = sum(0.2 + 0.8 * random.expovariate(1) for _ in range(2)) * game_seconds
                end = max(heapq.heappop(free), arrival) + length
                heapq.heappush(free, end)
                opening = compact(ticket["job"]["Pair"]["opening"])
                heapq.heappush(coming, (end + LATENCY, ticket["index"], opening, end - arrival))


def standing(out: Path, pid: int) -> tuple[int, float, float]:
    """The pairs in the store, the playing time at which they were saved, and the run's CPU time."""
    with closing(sqlite3.connect(f"file:{out}/run.sqlite?mode=ro", uri=True, timeout=30)) as store:
        query = "SELECT (SELECT count(*) FROM outcomes), seconds FROM standing"
        pairs, seconds = store.execute(query).fetchone()
    fields = Path(f"/proc/{pid}/stat").read_text().split()
    return pairs, seconds, (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def steady_rate(recording: Path, game_seconds: float, seconds: float) -> tuple[float, float]:
    """Pairs stored a second, and for each second of the run's own CPU, once the pipes are full."""
    out = recording.with_name(f"run-{game_seconds}")
    worker = shlex.join([sys.executable, __file__, str(recording), str(game_seconds)])
    command = [*MATCH, *ELSEWHERE, "--games", "480000", "--out", str(out)]
    command += ["--worker", worker] * WORKERS
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        try:
            time.sleep(3 + 3 * game_seconds)
            before = standing(out, child.pid)
            time.sleep(seconds)
            after = standing(out, child.pid)
        finally:
            child.terminate()
    pairs, elapsed, cpu = (late - early for late, early in zip(after, before, strict=True))
    return pairs / elapsed, pairs / cpu


def main() -> None:
    with tempfile.TemporaryDirectory() as work:
        recording = Path(work) / "recording"
        worker = f"{shlex.quote(PLYLAB)} worker | tee {shlex.quote(str(recording))}"
        run([*MATCH, *ELSEWHERE, "--games", 40, "--worker", worker], cwd=Path(work))

        share = steady_rate(recording, 1.0, 25)[0] / (CORES / 2)
        what = "1,000 cores, a game a second each: share of ideal"
        show(what, f"{share:.1%}", "95%", share >= 0.95)
        rate, for_cpu = steady_rate(recording, 0.01, 6)
        show("pairs a second into the store, at most", f"{rate:,.0f}", "5,000", rate >= 5000)
        show("pairs for each second of the run's own CPU", f"{for_cpu:,.0f}")


if __name__ == "__main__":
    if len(sys.argv) == 3:
        simulate_worker(Path(sys.argv[1]), float(sys.argv[2]))
    else:
        main()
