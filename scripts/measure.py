"""What the benchmarks share: finding programs, and the time and memory of one command."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parent.parent
PLYLAB = os.environ.get("PLYLAB", str(PROJECT / "target" / "release" / "plylab"))

Command = Sequence[str | int | float | Path]


@dataclass(frozen=True)
class Usage:
    """The cost of a command and of the children that it waited for."""

    wall_seconds: float
    cpu_seconds: float
    peak_mb: float
    stdout: str

    def json(self) -> Any:
        return json.loads(self.stdout)


def program(name: str) -> str:
    """A peer from PATH, or from where Debian puts its engines."""
    found = shutil.which(name) or shutil.which(name, path="/usr/games")
    if found is None:
        sys.exit(f"{name} is not on PATH")
    return found


def run(command: Command, cwd: Path | None = None, ok: Sequence[int] = (0,)) -> Usage:
    """Runs a command to its end; any exit code outside `ok` ends the benchmark."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        child = subprocess.Popen(words, cwd=cwd, stdin=subprocess.DEVNULL, stdout=out, stderr=err)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if child.returncode not in ok:
            sys.exit(f"{shlex.join(words)} ended with {child.returncode}:\n{err.read()[-2000:]}")
        return Usage(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, out.read())


def bench(binary: str | Path, *tokens: str) -> tuple[int, int]:
    """The built-in engine's signature, and its nodes a second."""
    nodes, _, speed, _ = run([binary, "bench", *tokens]).stdout.split()
    return int(nodes), int(speed)


def show(what: str, figure: str, target: str = "", met: bool = True) -> None:
    """Prints one figure beside its target."""
    judged = f"  (target {target}: {'met' if met else 'MISSED'})" if target else ""
    print(f"{what:<64} {figure}{judged}", flush=True)
