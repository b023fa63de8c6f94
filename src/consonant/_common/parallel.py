"""Independent fits, run through joblib so that any of its back ends serves."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from joblib import effective_n_jobs
from sklearn.utils.parallel import Parallel, delayed

from .messages import progress

T = TypeVar("T")


def run_all(
    work: Callable[[Any], T], jobs: Sequence[Any], n_jobs: int | None, description: str
) -> list[T]:
    """`work(job)` for each job, in order, with progress."""
    if len(jobs) < 2 or effective_n_jobs(n_jobs) == 1:
        return list(progress(map(work, jobs), len(jobs), description))
    results = Parallel(n_jobs, return_as="generator")(delayed(work)(job) for job in jobs)
    return list(progress(results, len(jobs), description))
