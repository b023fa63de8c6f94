"""Measuring, and printing each figure beside its target."""

import gc
import operator
import time
import tracemalloc
import warnings

warnings.simplefilter("ignore")
_COMPARE = {">=": operator.ge, "<=": operator.le}


def timed(call, repeats=5):
    """The shortest time in seconds, and the result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def peak_megabytes(call):
    """The most memory that NumPy and Python held beyond what they held before."""
    gc.collect()
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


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
