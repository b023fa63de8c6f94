"""Whole commands: training time, streaming beside a bare pandas script, and a cluster."""

import os
import tempfile

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv
from common import consonant, labelled_table, linear_table, report, run

BARE = """
import sys, pandas as pd, consonant as cn
source, out = sys.argv[1:]
table = pd.read_csv(source) if source.endswith("csv") else pd.read_parquet(source)
table = table.join(cn.load("model").predict_frame(table))
table.to_csv(out, index=False) if out.endswith("csv") else table.to_parquet(out)
"""
CAPPED_CLUSTER = """
from consonant.cli import main
from consonant.cli._cluster import local_cluster
with local_cluster(2, memory_limit="2GB") as cluster:
    words = "predict parts --model model --out answers --scheduler".split()
    raise SystemExit(main([*words, cluster.scheduler_address]))
"""


def rows(count):
    X, y = linear_table(count, 5)
    return pd.DataFrame(X.round(2), columns=list("abcde")).assign(
        town=np.where(X[:, 0] > 0, "north", "south"), y=y.round(2)
    )


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    report("consonant --help", consonant("--help")[0], "s")
    for name, (X, y) in {"numbers": linear_table(10_000), "labels": labelled_table(10_000)}.items():
        pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv("wide.csv", index=False)
        report(
            f"default predict --train, 10,000 x 20, {name}",
            consonant("predict wide.csv --train wide.csv --target y --out o.csv")[0],
            "s",
            "<= 30",
        )

    rows(4000).to_csv("train.csv", index=False)
    consonant("fit train.csv --target y --score AbsError --out model")
    table = rows(10_000_000).drop(columns="y")
    for name, part in {"small": table[:1_000_000], "large": table}.items():
        pyarrow.csv.write_csv(pyarrow.table(part), f"{name}.csv")
        part.to_parquet(f"{name}.parquet")
    for kind in ("csv", "parquet"):
        (_, small), (seconds, large) = (
            consonant(f"predict {name}.{kind} --model model --out o.{kind}")
            for name in ("small", "large")
        )
        bare, bare_memory = run("-c", BARE, f"large.{kind}", f"bare.{kind}")
        read = getattr(pd, f"read_{kind}")
        expected = read(f"bare.{kind}")["high_90"]
        np.testing.assert_allclose(read(f"o.{kind}")["high_90"], expected, atol=1e-9)
        report(
            f"{kind}: peak memory at 10,000,000 rows over 1,000,000",
            large / small,
            target="<= 1.5",
            detail=f"{large:.0f} MB",
        )
        report(
            f"{kind}: time over the bare script",
            seconds / bare,
            target="<= 2",
            detail=f"{seconds:.0f} s; the script takes {bare_memory:,.0f} MB",
        )

    os.mkdir("parts")
    for start in range(0, len(table), 500_000):
        table[start : start + 500_000].to_parquet(f"parts/{start:08}.parquet")
    together = run("-c", CAPPED_CLUSTER)[0]
    np.testing.assert_allclose(pd.read_parquet("answers")["high_90"], expected, atol=1e-9)
    report(
        "10,000,000 rows on two workers of 2 GB",
        together,
        "s",
        detail=f"one process: {seconds:.0f} s",
    )
