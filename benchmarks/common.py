"""Measuring, and printing each figure beside its target."""

import gc
import operator
import subprocess
import sys
import time
import tracemalloc
import warnings

import numpy as np

warnings.simplefilter("ignore")
_COMPARE = {">=": operator.ge, "<=": operator.le}
# A child starts with its parent's peak memory, so a small process in between does the measuring.
MEASURE = (
    "import os, sys; _, status, used = os.wait4(os.posix_spawn(sys.executable, sys.argv[1:],"
    " os.environ), 0); print(used.ru_maxrss); sys.exit(status > 0)"
)


def timed(call, repeats=5):
    """The shortest time in seconds, and the result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def timed_in_turn(*calls, repeats):
    """Each call's shortest time in seconds. They take turns, so a busy spell slows all alike."""
    rounds = [[timed(call, 1)[0] for call in calls] for _ in range(repeats)]
    return np.min(rounds, axis=0)


def peak_megabytes(call):
    """The most memory that NumPy and Python held beyond what they held before."""
    gc.collect()
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def run(*arguments):
    """Seconds, and peak resident megabytes."""
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", MEASURE, sys.executable, *arguments], capture_output=True, text=True
    )
    assert not done.returncode, done.stderr
    return time.perf_counter() - start, int(done.stdout.split()[-1]) / 1e3


def consonant(words):
    return run("-m", "consonant", *words.split())


def report(case, value, unit="x", target=None, detail=""):
    """`target` is like ">= 20"."""
    verdict = ""
    if target:
        relation, bound = target.split()
        verdict = f"target {target}: " + (
            "met" if _COMPARE[relation](value, float(bound)) else "MISSED"
        )
    shown = f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
    print(f"{case:<62} {shown:>9} {unit:<3} {verdict:<24} {detail}".rstrip(), flush=True)


def geometric_mean(ratios):
    return np.exp(np.log(np.asarray(ratios)).mean())


def linear_table(rows, features=20, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features))
    return X, X[:, :5].sum(axis=1) + rng.normal(size=rows)


def labelled_table(rows, features=20, labels=5):
    rng = np.random.default_rng(0)
    y = rng.integers(labels, size=rows)
    return rng.normal(size=(rows, features)) + 0.5 * rng.normal(size=(labels, features))[y], y


def probability_table(rows, labels=10):
    rng = np.random.default_rng(0)
    table = rng.dirichlet([0.3] * labels, rows)
    return table, (table.cumsum(axis=1) < rng.random((rows, 1))).sum(axis=1).clip(max=labels - 1)
