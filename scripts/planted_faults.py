"""Shows which real bugs are caught by suites/hard.epd, and by the gate's tests of strength.

A copy of the tree gets three bugs, each behind a value of PLANTED_FAULT, so that one build serves.
"""

import os
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

from measure import PROJECT, Command, run

GATE = PROJECT / "configs" / "gate.toml"
HARD_SUITE = PROJECT / "suites" / "hard.epd"
# Changes the moves and not the strength, so the suite should find no difference.
HARMLESS = "search.aspiration_window=15"

# The file under src/engine/search, the sound code, and the code with the fault.
FAULTS = {
    "the null-move score's sign flipped": (
        "null_move.rs",
        "-self.search(&null_position, child_node)",
        "self.search(&null_position, child_node)",
    ),
    "the LMR re-search removed": ("reductions.rs", "self.state.params.lmr_research", "false"),
    "the capture order reversed": (
        "ordering/list.rs",
        "mvv_lva(position, piece, found)",
        "-mvv_lva(position, piece, found)",
    ),
}

# This costs `default` too few positions for the suite to notice. The gate catches it.
TOO_MILD_FOR_SUITE = "the capture order reversed"
# Faults that need no change to the code.
ORDERING_FAULTS = {
    "the hash move not tried first": "ordering.stages=good_captures+killers+history+bad_captures",
    "the history tables never read": "ordering.history=none",
}

SWITCH = """
static PLANTED_FAULT: std::sync::LazyLock<u8> =
    std::sync::LazyLock::new(|| std::env::var("PLANTED_FAULT").map_or(0, |n| n.parse().unwrap()));
"""


def build_with_faults(copy: Path) -> Path:
    left_out = shutil.ignore_patterns(".*", "target", "results")
    shutil.copytree(PROJECT, copy, ignore=left_out, dirs_exist_ok=True)
    for number, (name, sound, faulty) in enumerate(FAULTS.values(), start=1):
        file = copy / "src" / "engine" / "search" / name
        code = file.read_text()
        if sound not in code:
            sys.exit(f"{name} no longer holds `{sound}`; bring FAULTS up to date")
        switched = f"(if *crate::PLANTED_FAULT == {number} {{ {faulty} }} else {{ {sound} }})"
        file.write_text(code.replace(sound, switched))
    with (copy / "src" / "lib.rs").open("a") as library:
        library.write(SWITCH)
    target = PROJECT / "target" / "planted"
    run(["cargo", "build", "--locked", "--release", "--target-dir", target], cwd=copy)
    return target / "release" / "plylab"


def failed_checks(plylab: Path, fault: int, work: Path) -> dict[str, str]:
    command = ["env", f"PLANTED_FAULT={fault}", str(plylab), "gate", str(GATE), "--json"]
    checks = run(command, cwd=work, ok=(0, 1)).json()["checks"]
    return {check["name"]: check["detail"] for check in checks if not check["passed"]}


def missed_by_gate(plylab: Path, work: Path) -> list[str]:
    checks = tomllib.loads(GATE.read_text())["check"]
    signatures = {check["name"] for check in checks if check["command"] == "bench"}
    if failed := failed_checks(plylab, 0, work):
        sys.exit(f"the gate fails with no fault: {failed}")
    print("with no fault: the gate passes")
    missed = []
    for number, fault in enumerate(FAULTS, start=1):
        failed = failed_checks(plylab, number, work)
        print(f"with {fault}:", *(f"  {n}: {d}" for n, d in failed.items()), sep="\n", flush=True)
        findings = (detail for name, detail in failed.items() if name not in signatures)
        if not any("rejected" in detail or "short of" in detail for detail in findings):
            missed.append(f"{fault} (by the gate)")
    return missed


def missed_by_suite(plylab: Path, work: Path) -> list[str]:
    def engine(name: str, fault: int, *tokens: str) -> list[str]:
        arguments = [f"PLANTED_FAULT={fault}", plylab, "uci", *tokens]
        return ["--engine", f"name={name}", "cmd=env", *(f"arg={word}" for word in arguments)]

    engines = engine("no fault", 0) + engine(HARMLESS, 0, HARMLESS)
    for number, fault in enumerate(FAULTS, start=1):
        engines += engine(fault, number)
    for fault, token in ORDERING_FAULTS.items():
        engines += engine(fault, 0, token)
    command: Command = [plylab, "suite", HARD_SUITE, *engines, "--nodes", 100_000, "--json"]
    result = run(command, cwd=work).json()
    (sound, *others), missed = result["engines"], []
    print(f"with no fault: {sound['solved']} of {sound['total']} solved")
    for other, compared in zip(others, result["comparisons"], strict=True):
        name = other["name"]
        print(f"with {name}: {other['solved']} solved, p = {compared['p_value']:.2g}", flush=True)
        is_caught = compared["significant"] and other["solved"] < sound["solved"]
        if not is_caught and name not in (HARMLESS, TOO_MILD_FOR_SUITE):
            missed.append(f"{name} (by the suite)")
        if name == HARMLESS and compared["significant"]:
            sys.exit(f"the suite takes {HARMLESS} for a change in strength")
    return missed


def main() -> None:
    os.environ.pop("GITHUB_STEP_SUMMARY", None)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        plylab = build_with_faults(work)
        missed = missed_by_suite(plylab, work) + missed_by_gate(plylab, work)
    if missed:
        sys.exit(f"not caught: {', '.join(missed)}")


if __name__ == "__main__":
    main()
