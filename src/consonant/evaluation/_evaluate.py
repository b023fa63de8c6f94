"""Cross-validating whole predictors."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import TypeVar

from .._common.protocols import Folds, Seed, TableLike, VectorLike
from ..calibration import VennAbersClassifier
from ..data import check_categories, check_weights, count_rows, draw_folds, group_codes, indexable
from ..imprecise import Consonance, OutcomeSpace, check_consonance
from ..predictors import Predictor
from ..ranking import Levels, check_delta
from ._checks import levels_to_measure
from ._folds import Experiment, evaluate_on_folds
from ._results import Comparison, Evaluation

Name = TypeVar("Name", bound=Hashable)


def evaluate(
    predictor: Predictor | VennAbersClassifier,
    X: TableLike,
    y: VectorLike,
    cv: Folds = 5,
    alpha: Levels = 0.1,
    *,
    groups: VectorLike | None = None,
    by: VectorLike | None = None,
    weights: VectorLike | None = None,
    delta: float | None = None,
    consonance: Consonance = "lift",
    n_jobs: int | None = None,
    random_state: Seed = 0,
    **fit_params: object,
) -> Evaluation:
    """Cross-validate a predictor, for how often its regions cover and how large they are.

    For each fold, a copy is fitted and calibrated on the other rows, and measured on that fold.

    Parameters
    ----------
    predictor : predictor or VennAbersClassifier
        It need not be fitted, and is left as it is. A classifier's calibrated probabilities are
        measured too.
    X : array, frame, sparse matrix or list of shape (n_samples, n_features)
        The rows.
    y : array-like of shape (n_samples,)
        Their outcomes, with no gaps.
    cv : int, splitter or iterable, default=5
        A number of shuffled folds, any scikit-learn splitter, or (train, test) pairs of positions.
    alpha : float or sequence of float, default=0.1
        The miss rate, or several. All come from one set of fits.
    groups : array-like of shape (n_samples,), optional
        Repeated subjects. No subject is split, and each counts equally toward coverage.
    by : array-like of shape (n_samples,), optional
        Each row's Mondrian category, to keep the promise within each.
    weights : array-like of shape (n_samples,), optional
        Each row's weight, for `fit` and, when it is held out, for `predict_contour`. The measures
        are not weighted. For inductive predictors.
    delta : float, optional
        Widens the regions so that the promise holds for each calibration set, except with
        probability delta. For inductive predictors.
    consonance : {"lift", "scale", "anchor", None}, default="lift"
        How a contour that does not reach 1 is repaired; see `predict_contour`. Only with None can
        a region be empty.
    n_jobs : int, optional
        How many folds run at once.
    random_state : int, default=0
        Seeds the folds when `cv` is a number.
    **fit_params : dict
        Passed to the predictor's `fit`. Those with a value for each row are cut to its rows.

    Returns
    -------
    Evaluation
        It prints as a table.

    Raises
    ------
    TypeError
        If a cross or transductive predictor is given `weights` or `delta`.

    See Also
    --------
    compare : Several predictors on the same folds.
    measure : For a fitted predictor and a test set.

    Examples
    --------
    >>> import consonant as cn
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> X, y = load_diabetes(return_X_y=True)
    >>> result = evaluate(cn.TransductiveRegressor(Ridge()), X, y, alpha=[0.1, 0.5])
    >>> result.to_frame()["coverage"].round(1).tolist()
    [0.9, 0.5]
    """
    comparison = compare(
        [predictor],
        X,
        y,
        cv,
        alpha,
        groups=groups,
        by=by,
        weights=weights,
        delta=delta,
        consonance=consonance,
        n_jobs=n_jobs,
        random_state=random_state,
        **fit_params,
    )
    (evaluation,) = comparison.values()
    return evaluation


def compare(
    predictors: Mapping[Name, Predictor | VennAbersClassifier]
    | Iterable[Predictor | VennAbersClassifier],
    X: TableLike,
    y: VectorLike,
    cv: Folds = 5,
    alpha: Levels = 0.1,
    *,
    groups: VectorLike | None = None,
    by: VectorLike | None = None,
    weights: VectorLike | None = None,
    delta: float | None = None,
    consonance: Consonance = "lift",
    n_jobs: int | None = None,
    random_state: Seed = 0,
    **fit_params: object,
) -> Comparison:
    """Cross-validate several predictors on the same folds, as `evaluate` does one.

    Choosing a predictor by these rows, and then calibrating it on them, voids the exact promise.
    Calibrate the winner on fresh rows, or choose with `Best`.

    Parameters
    ----------
    predictors : dict or list of predictors
        All classifiers, or all regressors. In a list, they are named by position and class.
    X : array, frame, sparse matrix or list of shape (n_samples, n_features)
        The rows.
    y : array-like of shape (n_samples,)
        Their outcomes, with no gaps.
    cv : int, splitter or iterable, default=5
        The folds, which are drawn once.
    alpha : float or sequence of float, default=0.1
        The miss rate, or several.
    groups : array-like of shape (n_samples,), optional
        Repeated subjects; see `evaluate`.
    by : array-like of shape (n_samples,), optional
        Each row's Mondrian category.
    weights : array-like of shape (n_samples,), optional
        Each row's weight; see `evaluate`. Every predictor must then be inductive.
    delta : float, optional
        Widens the regions; see `evaluate`. Every predictor must then be inductive.
    consonance : {"lift", "scale", "anchor", None}, default="lift"
        How a contour that does not reach 1 is repaired; see `predict_contour`.
    n_jobs : int, optional
        How many folds run at once.
    random_state : int, default=0
        Seeds the folds when `cv` is a number.
    **fit_params : dict
        Passed to each predictor's `fit`.

    Returns
    -------
    Comparison
        Each predictor's `Evaluation`, by name. It prints as a table.

    Examples
    --------
    >>> import consonant as cn
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.dummy import DummyRegressor
    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = load_diabetes(return_X_y=True)
    >>> mean = cn.InductiveRegressor(DummyRegressor(), random_state=0)
    >>> line = cn.InductiveRegressor(LinearRegression(), random_state=0)
    >>> table = compare({"mean": mean, "line": line}, X, y).to_frame()
    >>> table["mean_size"].idxmin()[0]
    'line'
    """
    named = _by_name(predictors)
    space = _shared_outcome_space(named.values())
    for predictor in named.values():
        predictor.check_options(weights, delta)
    check_consonance(consonance)
    X = indexable(X)
    outcomes = space.check(y, count_rows(X))
    n_samples = len(outcomes)
    experiment = Experiment(
        X,
        outcomes,
        levels=levels_to_measure(alpha),
        groups=group_codes(groups, n_samples),
        by=check_categories(by, n_samples),
        weights=None if weights is None else check_weights(weights, n_samples),
        delta=None if delta is None else check_delta(delta),
        consonance=consonance,
        fit_params=fit_params,
    )
    # Not stratified: a held-out row must be exchangeable with those that calibrate.
    folds = draw_folds(
        cv, X, outcomes, experiment.groups, stratify=False, random_state=random_state
    )
    results = {
        name: evaluate_on_folds(predictor, experiment, folds, n_jobs)
        for name, predictor in named.items()
    }
    return Comparison(results)


def _by_name(
    predictors: Mapping[Name, Predictor | VennAbersClassifier]
    | Iterable[Predictor | VennAbersClassifier],
) -> dict[Hashable, Predictor]:
    named: dict[Hashable, Predictor | VennAbersClassifier]
    if isinstance(predictors, Mapping):
        named = dict(predictors.items())
    else:
        named = {f"{k}: {type(model).__name__}": model for k, model in enumerate(predictors)}
    return {
        name: model.unfitted_conformal() if isinstance(model, VennAbersClassifier) else model
        for name, model in named.items()
    }


def _shared_outcome_space(predictors: Collection[Predictor]) -> OutcomeSpace:
    if not predictors or not all(isinstance(predictor, Predictor) for predictor in predictors):
        raise TypeError("expected conformal predictors, such as InductiveRegressor(model)")
    spaces = [predictor.outcome_space for predictor in predictors]
    if len({space.name for space in spaces}) > 1:
        raise ValueError("classifiers, regressors and joint regressors cannot be compared")
    return spaces[0]
