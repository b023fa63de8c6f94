"""`consonant forecast` from start to finish, on many monthly series."""

import os
import subprocess
import sys
import tempfile

import numpy as np
import pandas as pd
from common import report, timed

from consonant.data import Calendar, read_times

MONTHS = pd.period_range("2015-01", periods=120, freq="M").strftime("%b-%y")
COMMAND = "forecast sales.csv --target units --series shop --horizon 12 --out answers.csv"
# A child starts with its parent's peak memory, so a small process in between does the measuring.
MEASURE = (
    "import os, sys; _, status, used = os.wait4(os.posix_spawn(sys.executable, sys.argv[1:],"
    " os.environ), 0); print(used.ru_utime + used.ru_stime, used.ru_maxrss); sys.exit(status > 0)"
)


def sales(n_series):
    rng = np.random.default_rng(0)
    level = rng.uniform(50, 500, (n_series, 1))
    walk = np.exp(rng.normal(0, 0.02, (n_series, len(MONTHS))).cumsum(axis=1))
    season = 1 + 0.2 * np.sin(np.arange(len(MONTHS)) * np.pi / 6)
    shops = np.repeat([f"shop {number}" for number in range(n_series)], len(MONTHS))
    units = rng.poisson(level * walk * season).ravel()
    return pd.DataFrame({"month": np.tile(MONTHS, n_series), "shop": shops, "units": units})


def forecast(n_series):
    """CPU seconds, and peak resident megabytes."""
    sales(n_series).to_csv("sales.csv", index=False)
    words = [sys.executable, "-c", MEASURE, sys.executable, "-m", "consonant", *COMMAND.split()]
    done = subprocess.run(words, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    assert len(pd.read_csv("answers.csv")) == 12 * n_series
    seconds, kilobytes = map(float, done.stdout.split())
    return seconds, kilobytes / 1e3


def positions(table):
    times = read_times(table["month"], "month")
    return Calendar.of(times, pd.factorize(table["shop"])[0]).positions(times)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    seconds, megabytes = forecast(1000)
    report("forecast, 1,000 series x 120 months: CPU", seconds, "s", "<= 10", f"{megabytes:.0f} MB")
    more_seconds, more_megabytes = forecast(10_000)
    report(
        "10,000 series over 1,000: CPU",
        more_seconds / seconds,
        target="<= 11",
        detail=f"{more_seconds:.0f} s",
    )
    report(
        "10,000 series over 1,000: peak memory",
        more_megabytes / megabytes,
        target="<= 11",
        detail=f"{more_megabytes:.0f} MB",
    )

table = sales(10_000)
report("1,200,000 months as text, put on their calendar", timed(lambda: positions(table))[0], "s")
