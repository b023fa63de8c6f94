"""Measuring a predictor on rows that come after those it learnt from."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np

from .._common.arrays import Array
from .._common.protocols import TableLike, VectorLike
from ..data import Fold, are_far_off, check_categories, count_rows, group_codes, indexable
from ..dated import Clock, DatedPredictor, with_time_column
from ..imprecise import Consonance
from ..predictors import Predictor
from ..ranking import Levels
from ._checks import levels_to_measure
from ._folds import Experiment, evaluate_on_folds
from ._results import Evaluation

_N_ORIGINS = 3
_SHARE_AHEAD = 0.1  # of the table's times, that are predicted from each origin
_FEWEST_TIMES = 2  # to learn from, since a backtest needs one before and one after
_FEWEST_ROWS = 5


def evaluate_in_time_order(
    predictor: Predictor,
    X: TableLike,
    y: VectorLike,
    alpha: Levels = 0.1,
    *,
    time: Hashable = None,
    groups: VectorLike | None = None,
    by: VectorLike | None = None,
    consonance: Consonance = "lift",
) -> Evaluation:
    """Measure a predictor on later rows, which shuffled folds cannot do.

    Each of the last three tenths of the table's times is predicted by a copy that is fitted on all
    the rows before it.

    Parameters
    ----------
    predictor : Predictor
        It need not be fitted, and is left as it is.
    X : frame of shape (n_samples, n_features)
        The rows, in any order.
    y : array-like of shape (n_samples,)
        Their outcomes, with no gaps.
    alpha : float or sequence of float, default=0.1
        The miss rate, or several.
    time : str, optional
        The column of times; by default a dated predictor's own.
    groups : array-like of shape (n_samples,), optional
        Repeated subjects, for `fit`. Each counts equally toward coverage.
    by : array-like of shape (n_samples,), optional
        Each row's Mondrian category.
    consonance : {"lift", "scale", "anchor", None}, default="lift"
        How a contour is made to reach 1; see `predict_contour`.

    Returns
    -------
    Evaluation
        It prints as a table.

    Raises
    ------
    ValueError
        If the table has too few different times to learn from some and test on another.

    See Also
    --------
    evaluate : With shuffled folds.

    Examples
    --------
    >>> import consonant as cn
    >>> import pandas as pd
    >>> from sklearn.neighbors import KNeighborsRegressor
    >>> X = pd.DataFrame({"week": range(200)})
    >>> model = cn.InductiveRegressor(KNeighborsRegressor(), random_state=0)
    >>> evaluate_in_time_order(model, X, X["week"], time="week").accuracy() < 0.2
    True
    """
    if time is None and not isinstance(predictor, DatedPredictor):
        raise TypeError("name the column of times with time=, or pass a dated predictor")
    X = indexable(X)
    outcomes = predictor.outcome_space.check(y, count_rows(X))
    column = predictor.time if time is None else time
    dated = with_time_column(X, column)
    times = Clock.of(dated, column).read(dated).values
    experiment = Experiment(
        X,
        outcomes,
        groups=group_codes(groups, len(outcomes)),
        by=check_categories(by, len(outcomes)),
        weights=None,
        levels=levels_to_measure(alpha),
        delta=None,
        consonance=consonance,
        fit_params={},
    )
    folds = _forward_folds(times)
    if not folds:
        raise TooFewTimes(
            f"measuring in time order needs {_FEWEST_TIMES + 1} different times, with"
            f" {_FEWEST_ROWS} rows before the last"
        )
    return evaluate_on_folds(predictor, experiment, folds, n_jobs=None)


class TooFewTimes(ValueError):
    """A table has too few different times to be measured in time order."""


def _forward_folds(times: Array) -> list[Fold]:
    times = np.where(are_far_off(times), np.nan, times)
    dates = np.unique(times[~np.isnan(times)])
    n_ahead = max(round(_SHARE_AHEAD * len(dates)), 1)
    folds = []
    for n_known in range(len(dates) - _N_ORIGINS * n_ahead, len(dates), n_ahead):
        if n_known < _FEWEST_TIMES:
            continue
        is_known = times <= dates[n_known - 1]
        is_next = ~is_known & (times <= dates[n_known + n_ahead - 1])
        if is_known.sum() >= _FEWEST_ROWS:
            folds.append(Fold(np.flatnonzero(is_next), len(times), np.flatnonzero(is_known)))
    return folds
