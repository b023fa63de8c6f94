"""What `--report` adds to `predict --model`, as the new table grows."""

import os
import tempfile
from pathlib import Path

import pandas as pd
from common import consonant, linear_table, report

TRAINING_ROWS = 5000
PREDICT = "predict new.parquet --model m --out out.parquet"


def table(n_rows, seed):
    X, y = linear_table(n_rows, seed=seed)
    return pd.DataFrame(X).add_prefix("x").assign(y=y)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    table(TRAINING_ROWS, seed=0).to_parquet("old.parquet")
    consonant("fit old.parquet --target y --out m")
    for n_rows in (10_000, 1_000_000):
        table(n_rows, seed=1).to_parquet("new.parquet")
        alone, memory_alone = consonant(PREDICT)
        seconds, memory = consonant(f"{PREDICT} --report page.html")
        case = f"the time that --report adds on {n_rows:,} rows"
        report(case, seconds - alone, "s", "<= 5", f"to {alone:.1f} s")
        report("  the memory that it adds", memory - memory_alone, "MB", "<= 150")
        report("  its page", Path("page.html").stat().st_size / 1e6, "MB", "<= 1")
