"""Every comparison, each file in a process of its own: `make bench`."""

import subprocess
import sys
from pathlib import Path

FILES = [
    "inductive",
    "cross",
    "one_row",
    "scores",
    "default_score",
    "transductive",
    "pipelines",
    "credal",
    "decisions",
    "distributions",
    "probabilities",
    "joint",
    "conditional",
    "selection",
    "outliers",
    "risk",
    "growth",
    "command_line",
    "heavy_jobs",
    "many_labels",
    "coverage_table",
    "methods",
    "tightness",
    "outcomes",
    "forecast",
    "forecast_command",
    "later_rows",
    "columns",
    "monitoring",
    "recalibration",
    "reports",
    "excel",
]

failed = []
for name in sys.argv[1:] or FILES:
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")]).returncode:
        failed.append(name)
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
