"""The one protocol through which predictors use a score.

A user's score need define only `nonconformity`, where a built-in one has shortcuts that do the
work of many such calls at once. A subclass that redefines `nonconformity` must not be answered by
a shortcut that it inherited, which would skip its formula. `adapt` settles that when a predictor
is fitted, and checks what the score gives back.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache, partial
from typing import Generic, Self, TypeVar, cast

import numpy as np
from scipy.special import softmax
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from .._common.arrays import LARGEST_FLOAT, Array
from .._common.pairs import first_key, is_paired, paired, second_key
from .._common.protocols import FitParams, TableLike, VectorLike
from ..data import count_rows
from ._checks import check_scores, for_labels
from .base import ClassModelNC, ClassNC, RegrNC, Score
from .summaries import Band, Summary

ScoreT = TypeVar("ScoreT", bound=Score, covariant=True)
AdaptedScoreT = TypeVar("AdaptedScoreT", bound="AdaptedScore[Score]")

_SHORTCUTS = ("fit_nonconformity", "label_scores", "predict_labels", "summarise")


def adapt(score: Score) -> AdaptedLabelScore | AdaptedNumberScore:
    """Put a score behind the protocol of its kind, as predictors do.

    Parameters
    ----------
    score : ClassNC or RegrNC
        It is not copied.

    Returns
    -------
    AdaptedLabelScore or AdaptedNumberScore
        By whether the score is for labels.

    Examples
    --------
    >>> from consonant.nonconformity import MeanDistance
    >>> adapt(MeanDistance()).fit([[0], [0]], [1.0, 3.0]).predict([[0]])
    array([2.])
    """
    if isinstance(score, ClassNC) and for_labels(score):
        return AdaptedLabelScore(score)
    # The adapter needs only `nonconformity` and `predict`, so a direct subclass of Score will do.
    return AdaptedNumberScore(cast("RegrNC", score))


@cache
def _sound_shortcuts(kind: type) -> frozenset[str]:
    """Those that are defined no further up the class's ancestry than `nonconformity` is."""
    sound: set[str] = set()
    for ancestor in kind.__mro__:
        sound.update(name for name in _SHORTCUTS if name in vars(ancestor))
        if "nonconformity" in vars(ancestor):
            break
    return frozenset(sound)


class AdaptedScore(ABC, Generic[ScoreT]):
    """A score as predictors use it, whichever of its methods its author defined.

    Only code that drives scores needs this, and `adapt` makes one. `fit`, `fit_and_score` and
    `learn_labels` change the score, and nothing else does.

    Parameters
    ----------
    score : Score
        It is not copied.
    """

    def __init__(self, score: ScoreT) -> None:
        self.score = score
        kind: type = type(score)
        self._shortcuts = _sound_shortcuts(kind)

    @property
    def needs_training(self) -> bool:
        """False where X is the model's output, so that every row can calibrate."""
        return self.score.needs_training

    def untrained(self) -> Self:
        """Make an untrained copy.

        Returns
        -------
        AdaptedScore
            Around a clone of the score.
        """
        return type(self)(clone(self.score))

    def fit(
        self,
        X: TableLike,
        y: VectorLike,
        groups: VectorLike | None = None,
        fit_params: FitParams | None = None,
    ) -> Self:
        """Train the score in place.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples,)
            Their outcomes.
        groups : array-like of shape (n_samples,), optional
            Repeated subjects. The score gets them only if its `fit` has such an argument.
        fit_params : dict, optional
            Passed to the score's `fit`.

        Returns
        -------
        self
            Around the trained score.
        """
        self.score.fit(X, y, **self._fit_arguments(groups, fit_params))
        return self

    def fit_and_score(
        self,
        X: TableLike,
        y: VectorLike,
        groups: VectorLike | None = None,
        fit_params: FitParams | None = None,
    ) -> Array:
        """Train the score in place, and score the training rows themselves.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples,)
            Their outcomes.
        groups : array-like of shape (n_samples,), optional
            Repeated subjects. The score gets them only if its `fit` has such an argument.
        fit_params : dict, optional
            Passed to the score's `fit`.

        Returns
        -------
        ndarray of shape (n_samples,)
            The score of each row's outcome.
        """
        method: Callable[..., Array] = self.score.fit_nonconformity
        if "fit_nonconformity" not in self._shortcuts:
            method = partial(Score.fit_nonconformity, self.score)
        return check_scores(method(X, y, **self._fit_arguments(groups, fit_params)))

    @abstractmethod
    def learn_labels(self, X: TableLike, y: Array, classes: VectorLike | None = None) -> Array:
        """Get ready to calibrate, and give the labels that the score knows of.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The calibration rows.
        y : ndarray of shape (n_samples,)
            Their outcomes.
        classes : array-like of shape (n_labels,), optional
            The label of each column of a model's probabilities. A score for numbers refuses it.

        Returns
        -------
        ndarray of shape (n_labels,)
            Empty for numbers.
        """

    @abstractmethod
    def score_outcomes(self, X: TableLike, y: Array) -> tuple[Array, Array]:
        """Score the outcomes of calibration rows.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The rows.
        y : ndarray of shape (n_samples,)
            Their outcomes.

        Returns
        -------
        scores : ndarray of shape (n_samples,)
            Larger is stranger.
        magnitudes : ndarray of shape (n_samples,)
            The size of the numbers that each was computed from, which its rounding follows.
        """

    @abstractmethod
    def outcome_size(self, y: Array) -> float:
        """Give the size of the outcomes, as far as they enter the score's arithmetic.

        Parameters
        ----------
        y : ndarray of shape (n_samples,)
            The outcomes.

        Returns
        -------
        float
            The largest size of a number; 0 for labels.
        """

    def _fit_arguments(self, groups: VectorLike | None, fit_params: FitParams | None) -> FitParams:
        """A score that splits its rows, or whose learner may, asks for `groups`."""
        if groups is not None and has_fit_parameter(self.score, "groups"):
            return {"groups": groups, **(fit_params or {})}
        return fit_params or {}


class AdaptedLabelScore(AdaptedScore[ClassNC]):
    """A score for labels, as predictors use it.

    Parameters
    ----------
    score : ClassNC
        It is not copied.
    """

    def label_scores(self, X: TableLike, labels: Array) -> Array:
        """Score every label for every row.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The rows, of which there may be none.
        labels : ndarray of shape (n_labels,)
            The labels that may occur.

        Returns
        -------
        ndarray of shape (n_samples, n_labels)
            The score that each row would have with each label.
        """
        if not count_rows(X):
            return np.empty((0, len(labels)))
        if "label_scores" in self._shortcuts:
            return check_scores(self.score.label_scores(X, labels))
        return check_scores(ClassNC.label_scores(self.score, X, labels))

    @property
    def scores_labels_in_turn(self) -> bool:
        """Whether `label_scores` has to ask the score about each label apart."""
        is_inherited = type(self.score).label_scores is ClassNC.label_scores
        return is_inherited or "label_scores" not in self._shortcuts

    @property
    def reads_probabilities(self) -> bool:
        """Whether all its scores come from one table of a classifier's probabilities."""
        reads_table = type(self.score).label_scores is ClassModelNC.label_scores
        return reads_table and "label_scores" in self._shortcuts

    def uncalibrated(self, X: TableLike, labels: Array) -> Array:
        """Give the numbers that Venn–Abers calibrates.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The rows, of which there may be none.
        labels : ndarray of shape (n_labels,)
            The labels that may occur.

        Returns
        -------
        ndarray of shape (n_samples, n_labels)
            The classifier's probabilities, if the score reads any. Otherwise shares that add up to
            1, and are larger for a label that scores better.
        """
        if self.reads_probabilities and count_rows(X):
            return cast(ClassModelNC, self.score).label_probabilities(X, labels)
        scores = first_key(self.label_scores(X, labels)).clip(-LARGEST_FLOAT, LARGEST_FLOAT)
        # In place of the scores themselves, whose units could round every share to 0 or 1.
        return np.asarray(softmax(-np.arcsinh(scores), axis=1))

    def predict(self, X: TableLike, labels: Array) -> Array:
        """Give the point prediction. Under a user's own formula, that is the best-scoring label.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The rows, of which there may be none.
        labels : ndarray of shape (n_labels,)
            The labels that may occur.

        Returns
        -------
        ndarray of shape (n_samples,)
            One label for each row.
        """
        if "predict_labels" in self._shortcuts and count_rows(X):
            return np.asarray(self.score.predict_labels(X, labels))
        return np.asarray(labels[self.label_scores(X, labels).argmin(axis=1)])

    def learn_labels(self, X: TableLike, y: Array, classes: VectorLike | None = None) -> Array:
        return np.asarray(self.score.known_labels(X, y, classes))

    def score_outcomes(self, X: TableLike, y: Array) -> tuple[Array, Array]:
        scores = check_scores(self.score.nonconformity(X, y))
        return scores, label_magnitudes(scores)

    def outcome_size(self, y: Array) -> float:
        return 0.0


def label_magnitudes(scores: Array) -> Array:
    """Give the size of the numbers that labels' scores were computed from.

    Parameters
    ----------
    scores : ndarray of shape (n_samples,)
        Plain or paired.

    Returns
    -------
    ndarray of shape (n_samples,)
        What their rounding follows.
    """
    if is_paired(scores):
        return paired(_sizes(first_key(scores)), _sizes(second_key(scores)))
    return _sizes(scores)


def _sizes(scores: Array) -> Array:
    """A score such as 1 − p is as inexact as 1 is, however small it comes out."""
    sizes = np.abs(scores)
    least_size = min(1.0, sizes.max(initial=0))
    return np.asarray(np.maximum(sizes, least_size))


class AdaptedNumberScore(AdaptedScore[RegrNC]):
    """A score for numbers, as predictors use it.

    Parameters
    ----------
    score : RegrNC
        It is not copied.
    """

    def summarise(self, X: TableLike) -> Summary:
        """Work out all that is needed to score any outcome of these rows.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The rows, of which there may be none.

        Returns
        -------
        Summary
            The score, as a function of the outcome alone.
        """
        if not count_rows(X):
            return Band.around(np.empty(0))
        if "summarise" in self._shortcuts:
            return self.score.summarise(X)
        return RegrNC.summarise(self.score, X)

    def predict(self, X: TableLike) -> Array:
        """Give the point prediction.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The rows, of which there may be none.

        Returns
        -------
        ndarray of shape (n_samples,)
            The outcome with the lowest score.
        """
        return self.summarise(X).best()

    def learn_labels(self, X: TableLike, y: Array, classes: VectorLike | None = None) -> Array:
        if classes is not None:
            raise TypeError("classes= is for classifiers")
        return np.empty(0)

    def score_outcomes(self, X: TableLike, y: Array) -> tuple[Array, Array]:
        return self.score_summary(self.summarise(X), y)

    def score_summary(self, summary: Summary, y: Array) -> tuple[Array, Array]:
        """Do what `score_outcomes` does, for rows that have been summarised already.

        Parameters
        ----------
        summary : Summary
            From `summarise`.
        y : ndarray of shape (n_samples,)
            The rows' outcomes.

        Returns
        -------
        scores : ndarray of shape (n_samples,)
            Larger is stranger.
        magnitudes : ndarray of shape (n_samples,)
            The size of the numbers that each was computed from.
        """
        scores = check_scores(summary.calibration_score(y))
        return scores, summary.magnitude(scores)

    def outcome_size(self, y: Array) -> float:
        return float(np.abs(y).max(initial=0))
