"""What a native and a profile-guided build add to the engine's speed. It builds three times.

It needs an `llvm-profdata` of the LLVM version that `rustc -vV` names, on PATH.
"""

import shutil
import statistics
from pathlib import Path

from measure import PLYLAB, PROJECT, bench, program, run, show

ROUNDS = 15
BUILDS = PROJECT / "target" / "builds"
# Games, and not the bench, so that the profile is not taken from what is measured.
TRAINING = "match --engine default --engine textbook --games 40 --threads 1 --seed 1"


def build(name: str, flags: str) -> Path:
    """Builds once: delete target/builds after a change to the source."""
    binary = BUILDS / f"plylab-{name}"
    if not binary.exists():
        cargo = ["cargo", "build", "--release", "--locked", "--target-dir", str(BUILDS)]
        run(["env", f"RUSTFLAGS={flags}", *cargo], cwd=PROJECT)
        shutil.copy(BUILDS / "release" / "plylab", binary)
    return binary


def profile_guided() -> Path:
    raw, merged = BUILDS / "raw", BUILDS / "merged.profdata"
    if not merged.exists():
        counting = build("counting", f"-Cprofile-generate={raw}")
        # The build scripts leave profiles of their own.
        shutil.rmtree(raw, ignore_errors=True)
        run([counting, *TRAINING.split(), "--out", raw / "run"])
        run([program("llvm-profdata"), "merge", "-o", merged, *raw.glob("*.profraw")])
    return build("pgo", f"-Cprofile-use={merged}")


def main() -> None:
    builds = {"native": build("native", "-Ctarget-cpu=native"), "profile-guided": profile_guided()}
    for preset in ("default", "textbook"):
        for name, binary in builds.items():
            ratios = []
            for _ in range(ROUNDS):
                (signature, portable), (nodes, speed) = bench(PLYLAB, preset), bench(binary, preset)
                if nodes != signature:
                    raise SystemExit(f"{binary} counts {nodes} nodes, and {PLYLAB} {signature}")
                ratios.append(speed / portable)
            low, median, high = statistics.quantiles(ratios)
            show(f"{preset}: {name} over portable", f"{median:.2f}x ({low:.2f} to {high:.2f})")


if __name__ == "__main__":
    main()
