"""The built-in engine's speed beside Ethereal 12's, in nodes for each second of CPU."""

import re
import statistics

from measure import PLYLAB, Command, program, run, show

REPEATS = 5
TARGET = 1.5
ETHEREAL_DEPTH = 11


def speed(command: Command, nodes: str, idle: Command) -> float:
    """Starting up is left out: `idle` starts the same program and searches next to nothing."""
    usage = run(command)
    count = int(re.findall(nodes, usage.stdout)[-1])
    return count / (usage.cpu_seconds - run(idle).cpu_seconds)


def main() -> None:
    ethereal = program("ethereal-chess")
    speeds: dict[str, list[float]] = {"default": [], "textbook": [], "Ethereal 12": []}
    for _ in range(REPEATS):
        for preset in ("default", "textbook"):
            bench = [PLYLAB, "bench", preset]
            speeds[preset].append(speed(bench, r"(\d+) nodes", [PLYLAB, "params"]))
        bench = [ethereal, "bench", str(ETHEREAL_DEPTH)]
        speeds["Ethereal 12"].append(speed(bench, r"Nodes\s*: (\d+)", [ethereal, "bench", "1"]))
    for name, figures in speeds.items():
        show(f"bench, {name}", f"{statistics.median(figures) / 1e6:.2f} million nodes a second")
    pairs = zip(speeds["default"], speeds["Ethereal 12"], strict=True)
    ratio = statistics.median(ours / theirs for ours, theirs in pairs)
    show("bench, default over Ethereal 12", f"{ratio:.2f}x", f"{TARGET}x", ratio >= TARGET)


if __name__ == "__main__":
    main()
