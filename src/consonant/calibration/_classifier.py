"""A scikit-learn classifier whose probabilities are calibrated by Venn–Abers."""

from __future__ import annotations

import copy
from typing import ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags
from sklearn.utils.metadata_routing import MetadataRouter

from .._common.arrays import Array
from .._common.messages import warn
from .._common.protocols import FitParams, Folds, Learner, Seed, TableLike, VectorLike
from .._common.saved import Saved
from ..data import RANK_VARIANCE, count_rows, indexable, listed, one_per_row, take_params, take_rows
from ..learners import router_to
from ..nonconformity import Score
from ..predictors import CrossClassifier, Guarantee, InductiveClassifier, MonitorMixin
from ..unlike import Findings, checks_columns
from ._conformal import ExactCross, ExactInductive
from ._decision_values import DecisionValues
from ._guarantee import CalibrationGuarantee

_CLEARLY_BACKWARDS = 5  # standard errors


class VennAbersClassifier(MonitorMixin, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Probabilities that can be believed, around any classifier.

    A classifier's own 0.3 may come true far more or less often than 3 times in 10. This replaces it
    with the share that did come true among held-out rows with a like score, by isotonic regression.
    The new row joins that fit twice, without the label and with it, which gives a pair p0 ≤ p1.
    The pair is narrow where there are many such rows.

    Whichever of the two the true label picks is perfectly calibrated. That is the whole promise:
    the pair is not a bound on the row's true chance, and `predict_proba` merges it into one
    estimate, p1 / (1 − p0 + p1).

    Parameters
    ----------
    estimator : classifier or "precomputed"
        With ``predict_proba`` or ``decision_function``. With "precomputed", X is a model's
        probabilities; for two labels, the second one's will do.
    calibration_size : float or int, default=0.25
        The share, or the number, of rows or groups that `fit` holds out.
    cv : int or splitter, optional
        With it, `fit` trains a model for each fold, and every row calibrates. That takes longer,
        and gives better and finer probabilities, most of all on a small table.
    n_jobs : int, optional
        How many folds are fitted at once.
    random_state : int, optional
        Seeds the split, or the folds.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        Every label seen in training or calibration.
    conformal_ : InductiveClassifier or CrossClassifier
        It holds the trained models and the calibration rows, and gives sets of labels from them.

    References
    ----------
    Vovk, Petej and Fedorova (2015). Large-scale probabilistic predictors with and without
    guarantees of validity.

    Examples
    --------
    >>> scores = [0.1, 0.2, 0.2, 0.4, 0.6, 0.6, 0.8]
    >>> model = VennAbersClassifier("precomputed").calibrate(scores, [0, 0, 1, 0, 1, 1, 1])
    >>> p0, p1 = model.predict_bounds([0.3, 0.9])
    >>> p0[:, 1], p1[:, 1]
    (array([0.25, 0.75]), array([0.5, 1. ]))
    >>> model.predict_proba([0.3, 0.9])
    array([[0.6, 0.4],
           [0.2, 0.8]])
    """

    saved = Saved(fitted=("conformal_",))
    # Under scikit-learn's metadata routing: the promise needs the groups, whatever the learner.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    conformal_: ExactInductive | ExactCross

    def __init__(
        self,
        estimator: Learner,
        *,
        calibration_size: float = 0.25,
        cv: Folds | None = None,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.calibration_size = calibration_size
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self,
        X: TableLike,
        y: VectorLike,
        groups: VectorLike | None = None,
        *,
        classes: VectorLike | None = None,
        **fit_params: object,
    ) -> Self:
        """Train a copy of the classifier on some of the rows, and calibrate on the others.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The rows, in any form that the classifier takes. With "precomputed" they are its
            output, and every row calibrates.
        y : array-like of shape (n_samples,)
            Their labels, with no gaps.
        groups : array-like of shape (n_samples,), optional
            Repeated subjects. Each stays on one side of every split, and they all count equally.
        classes : sequence, optional
            The label of each precomputed column, or labels that may occur but have not yet.
        **fit_params : dict
            Passed to the classifier's `fit`, such as ``sample_weight``. That does not weigh the
            calibration rows, whose shares are the ones to match; but a row of weight 0 is left out.

        Returns
        -------
        self
            The fitted classifier.
        """
        if unsupported := sorted({"by", "weights"} & set(fit_params)):
            raise TypeError(f"VennAbersClassifier takes no {unsupported[0]}=")
        X, y, groups, fit_params = _without_weightless(X, y, groups, fit_params)
        conformal = self.unfitted_conformal()
        conformal.fit(X, y, groups, classes=classes, **fit_params)  # type: ignore[arg-type]
        return self._keep(conformal)

    def calibrate(
        self,
        X: TableLike,
        y: VectorLike,
        groups: VectorLike | None = None,
        *,
        classes: VectorLike | None = None,
    ) -> Self:
        """Calibrate a trained model on rows that it has not seen, replacing any earlier rows.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The rows; with "precomputed", the model's output for them.
        y : array-like of shape (n_samples,)
            Their labels, with no gaps.
        groups : array-like of shape (n_samples,), optional
            Repeated subjects, which then all count equally.
        classes : sequence, optional
            As in `fit`.

        Returns
        -------
        self
            The calibrated classifier.
        """
        conformal = self.unfitted_conformal()
        if self.__sklearn_is_fitted__() and getattr(self.conformal_, "trained_", False):
            conformal = copy.copy(self.conformal_)
        if not isinstance(conformal, InductiveClassifier):
            raise TypeError("cv= trains a model for each fold, so call fit; or leave cv out")
        return self._keep(conformal.calibrate(X, y, groups, classes=classes))

    def add_calibration(
        self,
        X: TableLike,
        y: VectorLike,
        groups: VectorLike | None = None,
        *,
        window: int | None = None,
    ) -> Self:
        """Add rows to those that calibrate the model, and drop the oldest if there is a window.

        Nothing is trained again. With over 10 labels no row can be dropped, and no subject return.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows from the oldest to the latest, as in `InductiveClassifier.add_calibration`.
        y : array-like of shape (n_samples,)
            Their labels, with no gaps.
        groups : array-like of shape (n_samples,), optional
            Each row's subject, if the earlier rows had one.
        window : int, optional
            Keep only so many of the latest rows. By default all rows stay.

        Returns
        -------
        self
            The classifier, calibrated on the earlier rows and these.
        """
        conformal = copy.copy(self._fitted)
        if not isinstance(conformal, InductiveClassifier):
            raise TypeError("cv= trains a model for each fold, so call fit; or leave cv out")
        return self._keep(conformal.add_calibration(X, y, groups, window=window))

    def predict_proba(self, X: TableLike) -> Array:
        """Estimate the probability of each label.

        With more than two labels, each is rated against the rest, and goes the same share of the
        way from its p0 to its p1, so that they add up to 1. With `cv`, each fold's model is rated
        among all the held-out rows, and the folds are merged by their geometric mean.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series. Columns are matched by name.

        Returns
        -------
        array of shape (n_samples, n_classes)
            One column for each of ``classes_``. With several labels, none is ever 0 or 1.
        """
        return self._fitted.label_probabilities(X)

    @checks_columns
    def predict_bounds(self, X: TableLike) -> tuple[Array, Array]:
        """Give the pair that carries the promise, for each label against the rest.

        Its width shows how little calibration data there is near the row's score. It says nothing
        of what the classifier has missed, so the true chance is often outside it. With `cv`, it
        spans the pairs of all the folds.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series. Columns are matched by name.

        Returns
        -------
        p0 : array of shape (n_samples, n_classes)
            The isotonic fit at the row, if it joins the calibration rows without the label.
        p1 : array of shape (n_samples, n_classes)
            If it joins them with the label.
        """
        return self._fitted.pairs(X)

    def predict(self, X: TableLike) -> Array:
        """Give the label with the highest calibrated probability.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series.

        Returns
        -------
        array of shape (n_samples,)
            It may differ from the classifier's own prediction.
        """
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def check_columns(self, X: TableLike) -> Findings:
        """Name the columns in which new rows are plainly unlike those that it learnt from.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series. Columns are matched by name.

        Returns
        -------
        Findings
            As from `Predictor.check_columns`.
        """
        return self._fitted.check_columns(X)

    @property
    def guarantee(self) -> Guarantee:
        """What is promised, and what that assumes; print it to read both."""
        conformal = self.conformal_ if self.__sklearn_is_fitted__() else self.unfitted_conformal()
        of_sets = conformal.guarantee
        return CalibrationGuarantee(
            kind="calibrated",
            grouped=of_sets.grouped,
            conditions=of_sets.conditions,
            has_folds=isinstance(conformal, CrossClassifier),
        )

    @property
    def classes_(self) -> Array:
        """Every label, in the order of the columns of `predict_proba`."""
        return self._fitted.classes_

    @property
    def n_features_in_(self) -> int:
        """The number of columns in `fit`."""
        return self._fitted.n_features_in_

    @property
    def feature_names_in_(self) -> Array:
        """Their names, if they had any."""
        return self._fitted.feature_names_in_

    def unfitted_conformal(self) -> ExactInductive | ExactCross:
        """Make the conformal classifier that does the training and keeps the held-out rows.

        Returns
        -------
        InductiveClassifier or CrossClassifier
            What ``conformal_`` is before it is fitted.
        """
        estimator = self.estimator
        score: Score | Learner = estimator
        if hasattr(estimator, "decision_function") and not hasattr(estimator, "predict_proba"):
            score = DecisionValues(estimator)
        seed = self.random_state
        if self.cv is None:
            size = self.calibration_size
            return ExactInductive(score, calibration_size=size, random_state=seed)
        return ExactCross(score, self.cv, n_jobs=self.n_jobs, random_state=seed)

    def get_metadata_routing(self) -> MetadataRouter:
        """Tell scikit-learn's metadata routing that `fit` passes on what the classifier asks for.

        Returns
        -------
        MetadataRouter
            The routing.
        """
        return router_to([self.estimator], type(self).__name__).add_self_request(self)

    def __sklearn_is_fitted__(self) -> bool:
        return "conformal_" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = self.unfitted_conformal().__sklearn_tags__().input_tags
        return tags

    def _keep(self, conformal: ExactInductive | ExactCross) -> Self:
        tallies = conformal.tallies_
        if tallies is not None and tallies.n_labels == 2 and _runs_backwards(*tallies.table[1:]):
            warn(
                f"rows are less often {listed(conformal.classes_[1:])} where the model rates that"
                " higher, so all get about the same probability: is it the other label's column?"
            )
        self.conformal_ = conformal
        return self

    @property
    def _monitored(self) -> ExactInductive | ExactCross:
        return self._fitted

    @property
    def _fitted(self) -> ExactInductive | ExactCross:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(
                "this VennAbersClassifier is not fitted: call fit(X, y), or calibrate(X, y) with a"
                " trained model, first"
            )
        return self.conformal_


def _runs_backwards(sizes: Array, hits: Array) -> bool:
    """Whether, over pools in rising order, the hits rank lower than chance explains."""
    shares = sizes / sizes.sum()
    ranks = np.cumsum(shares) - shares / 2
    rate = hits.sum() / sizes.sum()
    # The pools stand in for the rows, whose number weights hide. There are no more of them.
    standard_error = np.sqrt(rate * (1 - rate) * RANK_VARIANCE / len(sizes))
    covariance = (ranks - 1 / 2) @ hits / sizes.sum()  # of a row's rank and its being a hit
    return bool(covariance < -_CLEARLY_BACKWARDS * standard_error)


def _without_weightless(
    X: TableLike, y: VectorLike, groups: VectorLike | None, fit_params: FitParams
) -> tuple[TableLike, VectorLike, VectorLike | None, FitParams]:
    """In scikit-learn, a row of weight 0 is as good as absent."""
    weights = np.asarray(fit_params.get("sample_weight", 1.0))
    if weights.ndim != 1 or weights.all():
        return X, y, groups, fit_params
    X = indexable(X)
    n_samples = count_rows(X)
    rows = np.flatnonzero(one_per_row(weights, n_samples, "sample_weight"))
    if groups is not None:
        groups = one_per_row(groups, n_samples, "groups")[rows]
    labels = one_per_row(y, n_samples, "y")[rows]
    return take_rows(X, rows), labels, groups, take_params(fit_params, rows, n_samples)
