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
    "the rank comparison": ("imprecise/_levels.py", "value > alpha", "value >= alpha"),
    "the tie rule": (
        "predictors/_ranking.py",
        "(increasing, scores[order])",
        '(increasing, scores[order], "right")',
    ),
    "the tie rule when refitting": (
        "predictors/_ties.py",
        "scores >= lowered(own, noise)",
        "scores > own",
    ),
    "the + 1": (
        "predictors/_ranking.py",
        "(self.own + self.tail(k)) / (self.own + self.total)",
        "self.tail(k) / self.total",
    ),
    "a region's closed end": (
        "imprecise/_intervals.py",
        "(y <= self.high[:, None])",
        "(y < self.high[:, None])",
    ),
    "a counted interval's closed end": (
        "predictors/_nested.py",
        "(high >= end_from)",
        "(high > end_from)",
    ),
}


def noticed_by(file, right, wrong):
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
            "tests/imprecise",
            "tests/predictors/test_pitfalls.py",
            "tests/predictors",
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
