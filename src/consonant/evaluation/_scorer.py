"""The measures as scorers for scikit-learn's model selection."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from sklearn.pipeline import Pipeline

from .._common.protocols import TableLike, VectorLike
from ..data import listed
from ..imprecise import Contour
from ..predictors import Predictor
from ..ranking import check_alpha
from ..unlike import unchecked
from ._measures import coverage, false_p_value, interval_score, mean_size

MeasureName: TypeAlias = Literal["interval_score", "mean_size", "false_p_value", "coverage"]


@dataclass(frozen=True)
class Scorer:
    """What `scorer` returns. It is a class since a closure cannot be pickled."""

    measure: MeasureName
    alpha: float

    def __call__(self, estimator: object, X: TableLike, y: VectorLike) -> float:
        contour = _predict_contour(estimator, X)
        match self.measure:
            case "interval_score":
                return -interval_score(contour, y, self.alpha)
            case "mean_size":
                return -mean_size(contour, self.alpha)
            case "false_p_value":
                return -false_p_value(contour, y)
            case "coverage":
                return coverage(contour, y, self.alpha)

    def __repr__(self) -> str:
        return f"scorer({self.measure!r}, alpha={self.alpha})"


def scorer(measure: MeasureName, alpha: float = 0.1) -> Scorer:
    """Make a ``scoring=`` for `GridSearchCV` or `cross_validate` that judges the regions.

    Without it they judge only the point prediction.

    **Tuning on rows that then calibrate voids the exact promise.** A search refits its winner on
    the rows that chose it, and the choice favours a model whose errors on those rows happened to
    be small. Its regions may then cover less than 1 − alpha. To restore the promise, `calibrate`
    the winner on fresh rows, as below. Or choose with `Best`, which sees only the training rows.

    Parameters
    ----------
    measure : {"interval_score", "mean_size", "false_p_value", "coverage"}
        A function of `consonant.evaluation`. The first three are negated, since scikit-learn takes
        greater to be better. Use "coverage" to report and not to choose: it favours large regions.
    alpha : float, default=0.1
        The miss rate that the regions are made for; "false_p_value" ignores it.

    Returns
    -------
    callable
        ``scoring(estimator, X, y)``, which can be pickled. The estimator is a fitted predictor, a
        `Pipeline` that ends in one, or a search over either.

    See Also
    --------
    consonant.Best : Chooses among models without touching the calibration rows.
    evaluate : Cross-validates one predictor, with every measure.

    Notes
    -----
    A scorer gets only X and y, so give Mondrian categories as a column, and not as ``by=``.

    A pipeline fits its earlier steps on the calibration rows too. If one of them learns from y,
    that also voids the promise: put the pipeline inside the predictor instead.

    Examples
    --------
    >>> import consonant as cn
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> from sklearn.model_selection import GridSearchCV
    >>> X, y = load_diabetes(return_X_y=True)
    >>> model = cn.InductiveRegressor(Ridge(), random_state=0)
    >>> grid = {"nonconformity__alpha": [0.1, 100]}
    >>> search = GridSearchCV(model, grid, scoring=scorer("interval_score")).fit(X[:300], y[:300])
    >>> search.best_params_
    {'nonconformity__alpha': 0.1}
    >>> tuned = search.best_estimator_.calibrate(X[300:], y[300:])
    """
    names = get_args(MeasureName)
    if measure not in names:
        raise ValueError(f"measure must be one of {listed(names)}, not {measure!r}")
    return Scorer(measure, check_alpha(alpha))


@unchecked()
def _predict_contour(estimator: object, X: TableLike) -> Contour:
    if isinstance(estimator, Predictor):
        contour: Contour = estimator.predict_contour(X)
        return contour
    if isinstance(estimator, Pipeline):
        *earlier, last = (step for _, step in estimator.steps)
        for step in earlier:
            if hasattr(step, "transform"):  # "passthrough" has none
                X = step.transform(X)
        return _predict_contour(last, X)
    if hasattr(estimator, "best_estimator_"):
        return _predict_contour(estimator.best_estimator_, X)
    raise TypeError(
        "this scorer is for a conformal predictor, such as InductiveRegressor(model), or a "
        f"Pipeline that ends in one, not {type(estimator).__name__}"
    )
