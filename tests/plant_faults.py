"""Break one rule at a time in a copy of the source, and see that a test fails: `make
test-faults`."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
FAULTS = {
    "the debt's floor": (
        "forecasting/tracking/_debt.py",
        "np.maximum(self.owed, -self._budgets, out=self.owed)",
        "pass",
        "tests/forecasting/test_promise.py",
    ),
    "a row that breaks a learnt limit": (
        "predictors/base/_limits.py",
        "is_stray |= breaks",
        "pass",
        "tests/predictors/test_limits.py",
    ),
    "the share of strays, where labels are ranked apart": (
        "predictors/base/_label_rules.py",
        "adds_strays=by_label",
        "adds_strays=False",
        "tests/predictors/test_rare_labels.py",
    ),
    "the rank comparison": ("ranking/_p_values.py", "value > alpha", "value >= alpha"),
    "the tie rule": (
        "_common/arrays.py",
        "(rising, values[order])",
        '(rising, values[order], "right")',
    ),
    "the tie rule when refitting": (
        "ranking/_ties.py",
        "scores >= lowered(candidate, noise)",
        "scores > candidate",
    ),
    "the + 1": (
        "ranking/_p_values.py",
        "(own_weight + as_strange) / (own_weight + total)",
        "as_strange / np.maximum(total, 1)",
    ),
    "a region's closed end": (
        "_common/intervals.py",
        "(y <= self.high[:, None])",
        "(y < self.high[:, None])",
    ),
    "a counted interval's closed end": (
        "ranking/transducers/_nested.py",
        "(high >= end_from)",
        "(high > end_from)",
    ),
    "refitting that says nothing": (
        "predictors/transductive/_refit.py",
        "p_value(as_strange.sum(), len(others))",
        "1.0",
        "tests/nonconformity/test_every_score.py::test_transductive_coverage_is_exact",
    ),
    "ends that are all too wide, and agree with each other": (
        "nonconformity/summaries/_band.py",
        "reach = nc - self.offset",
        "reach = 1.001 * (nc - self.offset)",
        "tests/nonconformity/test_every_score.py::test_contours_equal_a_count_of_scores",
    ),
    "the margin for rounding": (
        "ranking/_ties.py",
        "_moved(scores, 0.0, error)",
        "scores",
        "tests/predictors/test_ties.py",
    ),
}


TESTS = ("tests/imprecise", "tests/predictors/test_pitfalls.py", "tests/predictors")


def noticed_by(file, right, wrong, *tests):
    """`tests` are those that must notice, where it matters which."""
    with tempfile.TemporaryDirectory() as folder:
        path = shutil.copytree(ROOT / "src" / "consonant", Path(folder) / "consonant") / file
        text = path.read_text()
        assert text.count(right) == 1, f"{file} no longer holds {right!r} once"
        path.write_text(text.replace(right, wrong))
        command = [
            sys.executable,
            "-m",
            "pytest",
            "-qx",
            "--tb=no",
            *(tests or TESTS),
        ]
        run = subprocess.run(
            command,
            cwd=ROOT,
            env=os.environ | {"PYTHONPATH": folder},
            capture_output=True,
            text=True,
        )
    return next(
        (line.split()[1] for line in run.stdout.splitlines() if line.startswith("FAILED")), None
    )


if __name__ == "__main__":
    found = {name: noticed_by(*fault) for name, fault in FAULTS.items()}
    for name, test in found.items():
        print(f"{name}: {test or 'NOT NOTICED'}")
    sys.exit(not all(found.values()))
