"""Regenerates results/study and the tables of the study's two pages.

Usage: study.py [PART…]

With no part it plays them all, which takes about eight hours of CPU. Runs are kept under
results/runs/study, so the script can be stopped and started again. The parts `recipe` and `weiss`
play on a clock: keep the machine quiet for those.
"""

import sys
from collections.abc import Callable

import study_recipe
import study_shared
from study_page import RESULTS
from study_runs import summary


def weiss() -> None:
    (RESULTS / "weiss.md").write_text(summary("weiss"))


PARTS: dict[str, Callable[[], None]] = {
    "default": study_shared.default,
    "choices": study_shared.choices,
    "ladder": study_shared.ladder,
    "pvs": study_recipe.pvs,
    "recipe": study_recipe.recipe,
    "weiss": weiss,
}


def main() -> None:
    names = sys.argv[1:] or list(PARTS)
    if not set(names) <= set(PARTS):
        sys.exit(f"{__doc__}\nThe parts are: {', '.join(PARTS)}.")
    (RESULTS / "study").mkdir(parents=True, exist_ok=True)
    try:
        for name in names:
            PARTS[name]()
    except KeyboardInterrupt:
        sys.exit("Stopped. Start it again to go on.")


if __name__ == "__main__":
    main()
