"""Has plylab play and explain the configs of the study, and plays no game twice."""

import hashlib
import json
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

from measure import PLYLAB, PROJECT, Command, bench, run

# Accepted, rejected and undecided are all results.
VERDICTS = (0, 1, 3)


def settings(config: str) -> dict[str, Any]:
    return tomllib.loads((PROJECT / "configs" / f"{config}.toml").read_text())


def signature(config: str) -> int:
    """The bench count of the config's first engine."""
    keys = settings(config)
    engine = keys.get("engine", [[]])
    first = engine[0] if isinstance(engine[0], list) else engine
    tokens = [t for t in keys.get("each", []) + first if not t.startswith(("name=", "depth="))]
    return bench(PLYLAB, *tokens)[0]


def folder(config: str, flags: Command) -> Path:
    """Named after the settings and the engine, so that a change to either starts afresh.

    The number of games is left out, so that raising it goes on from the games already played. After
    an edit to a heuristic that the first engine has switched off, delete the folder.
    """
    identity = [{**settings(config), "games": None}, flags, signature(config)]
    digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()
    return Path("results", "runs", "study", f"{Path(config).name}-{digest[:8]}")


def played(config: str, flags: Command = (), games: int | None = None) -> Any:
    out = folder(config, flags)
    print(f"{config}: {out}", file=sys.stderr, flush=True)
    command: list[str | int | float | Path] = ["resume", out]
    if not (PROJECT / out / "run.sqlite").exists():
        command = [settings(config)["command"], "--config", f"configs/{config}.toml", "--out", out]
        command += flags
    games = games or settings(config).get("games")
    command += ["--games", games] if games else []
    words = [str(word) for word in [PLYLAB, *command, "--json"]]
    # Its progress goes to the terminal.
    ended = subprocess.run(words, cwd=PROJECT, stdout=subprocess.PIPE, check=False)
    if ended.returncode not in VERDICTS:
        sys.exit(f"{config} ended with {ended.returncode}")
    return json.loads(ended.stdout)


def summary(config: str) -> str:
    """The run's report, less what points into its folder, which is not kept in git."""
    out = played(config)["run_dir"]
    report = run([PLYLAB, "report", out, "--format", "markdown"], cwd=PROJECT, ok=VERDICTS).stdout
    return "\n\n".join(part for part in report.split("\n\n") if out not in part)


def explained(topic: str, positions: Command, depth: int, max_nodes: int) -> dict[str, Any]:
    """The trees of a gauntlet's engines, by name."""
    config = settings(f"study/{topic}")
    engines = [word for tokens in config["engine"] for word in ["--engine", *tokens]]
    limits: Command = ["--depth", depth, "--nodes", max_nodes, "--audit", 0]
    explain = [PLYLAB, "explain", *positions, "--each", *config["each"], *engines, *limits]
    return {engine["name"]: engine for engine in run([*explain, "--json"]).json()["engines"]}
