"""What `--report` adds to `predict --model`, as the new table grows."""

import tempfile
from contextlib import chdir
from pathlib import Path

import pandas as pd
from common import consonant, linear_table, report

TRAINING_ROWS = 5000
PREDICT = "predict new.parquet --model m --out out.parquet"


def table(n_rows, seed):
    X, y = linear_table(n_rows, seed=seed)
    return pd.DataFrame(X).add_prefix("x").assign(y=y)


def measure(learner, n_rows):
    consonant(f"fit old.parquet --target y --learner {learner} --out m")
    table(n_rows, seed=1).to_parquet("new.parquet")
    alone, memory_alone = consonant(PREDICT)
    seconds, memory = consonant(f"{PREDICT} --report page.html")
    case = f"the time that --report adds: {learner}, {n_rows:,} rows"
    report(case, seconds - alone, "s", "<= 5", f"to {alone:.1f} s")
    report("  the memory that it adds", memory - memory_alone, "MB", "<= 150")
    report("  its page", Path("page.html").stat().st_size / 1e6, "MB", "<= 1")


with tempfile.TemporaryDirectory() as folder, chdir(folder):
    table(TRAINING_ROWS, seed=0).to_parquet("old.parquet")
    measure("boosting", 10_000)
    # On a long table, the noise in a slow learner's time would hide what the report adds.
    measure("linear", 10_000)
    measure("linear", 1_000_000)
