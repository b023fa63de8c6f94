"""Whole commands on tables that are hard by their shape, each at ten times the rows too.

The neighbours' larger table takes over a minute, and is left out unless the word "all" is given.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import consonant, labelled_table, linear_table, report

NEW_ROWS = 1000


def write_tables(frame):
    frame[NEW_ROWS:].to_parquet("old.parquet")
    frame[:NEW_ROWS].to_parquet("new.parquet")


def predict(options=""):
    return consonant(f"predict new.parquet --train old.parquet --target y --out o.csv {options}")


def many_labels(n_rows, has_target):
    X, y = labelled_table(n_rows + NEW_ROWS, labels=1000)
    write_tables(pd.DataFrame(X).add_prefix("x").assign(y=[f"label {code}" for code in y]))
    seconds, megabytes = predict()
    case = f"the default on {n_rows:,} rows with 1,000 labels"
    report(case, seconds, "s", has_target and "<= 30")
    report("  its memory", megabytes, "MB", has_target and "<= 1000")


def many_levels(n_rows, has_target):
    X, y = linear_table(n_rows + NEW_ROWS, 5)
    towns = [f"town {code}" for code in np.random.default_rng(1).integers(10_000, size=len(y))]
    write_tables(pd.DataFrame(X).add_prefix("x").assign(town=towns, y=y))
    seconds, megabytes = predict("--score AbsErrorKNN")
    case = f"AbsErrorKNN on {n_rows:,} rows with text of 10,000 levels"
    report(case, megabytes, "MB", has_target and "<= 500", f"{seconds:.1f} s")


def next_report(n_values, has_target):
    pd.DataFrame({"y": linear_table(n_values, 5)[1]}).to_csv("values.csv", index=False)
    alone, _ = consonant("next values.csv --column y")
    seconds, _ = consonant("next values.csv --column y --report page.html")
    case = f"next --report on {n_values:,} values, over next alone"
    report(case, seconds / alone, target=has_target and "<= 2", detail=f"{seconds:.1f} s")
    report("  its page", Path("page.html").stat().st_size / 1e6, "MB", has_target and "<= 1")


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    for job, size in {many_labels: 5000, many_levels: 30_000, next_report: 100_000}.items():
        job(size, has_target=True)
        if job is not many_levels or "all" in sys.argv[1:]:
            job(10 * size, has_target=False)
