"""The columns of an evaluation's tables, each from some lines of `Evaluation.rows`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from scipy.special import betaincinv
from scipy.stats import trim_mean

from ..imprecise import JointSpace, LabelSpace, OutcomeSpace
from ._row_measures import interval_scores

if TYPE_CHECKING:
    import pandas as pd

_TAIL = 0.025  # on each side of a 95% confidence interval
_TRIMMED_SHARE = 0.1  # at each end, for the mean between the deciles


def summary_columns(rows: pd.DataFrame, alpha: float, space: OutcomeSpace) -> dict[str, float]:
    """Every measure, from the lines of one level."""
    columns = coverage_columns(rows)
    columns["median_size"] = np.median(rows["size"])
    columns["empty"] = rows["empty"].mean()
    if isinstance(space, LabelSpace):
        return columns | _label_columns(rows)
    columns["unbounded"] = np.isinf(rows["size"]).mean()
    if isinstance(space, JointSpace):
        return columns
    return columns | _number_columns(rows, alpha)


def coverage_columns(rows: pd.DataFrame) -> dict[str, float]:
    """Each group counts once, with the share of its rows that were covered."""
    share_covered = rows.groupby("unit")["covered"].mean()
    low, high = clopper_pearson(hits=share_covered.sum(), misses=(1 - share_covered).sum())
    return {
        "rows": len(rows),
        "coverage": share_covered.mean(),
        "coverage_low": low,
        "coverage_high": high,
        "mean_size": rows["size"].mean(),
    }


def clopper_pearson(hits: float, misses: float) -> tuple[float, float]:
    """The rates at which so many hits or more, and so many or fewer, have the chance `_TAIL`.

    At the rate p, P(at least k hits in n) is the distribution function of Beta(k, n − k + 1) at p.
    That is defined between whole numbers too, which groups need and SciPy's `binomtest` refuses.
    """
    low = betaincinv(hits, misses + 1, _TAIL) if hits else 0.0
    high = betaincinv(hits + 1, misses, 1 - _TAIL) if misses else 1.0
    return low, high


def _label_columns(rows: pd.DataFrame) -> dict[str, float]:
    return {
        "single": (rows["size"] == 1).mean(),
        "false_p_value": rows["false_p_value"].mean(),
        "point_accuracy": (rows["prediction"] == rows["y"]).mean(),
    }


def _number_columns(rows: pd.DataFrame, alpha: float) -> dict[str, float]:
    y = rows["y"].to_numpy()
    sizes = rows["size"].to_numpy()
    scores = interval_scores(rows["low"].to_numpy(), rows["high"].to_numpy(), y, alpha)
    return {
        "interval_score": scores.mean(),
        "interdecile_mean": trim_mean(sizes, _TRIMMED_SHARE),
        "mean_abs_error": np.abs(rows["prediction"] - y).mean(),
    }
