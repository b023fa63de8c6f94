"""A score that works on another scale, such as the logarithm."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np
from sklearn.base import clone

from .._common.arrays import Array, Numbers
from .._common.messages import warn
from .._common.pairs import first_key
from .._common.protocols import Learner, TableLike, VectorLike
from .._common.saved import Saved
from ..data import one_per_row, take_params, take_rows
from ._adapted import AdaptedNumberScore
from ._checks import for_labels
from ._rising_scale import Elementwise, RisingScale
from .base import RegrNC, Score
from .numbers._abs_error import AbsError
from .summaries import Signed, Summary

_FEWEST_TO_TELL = 10  # calibration rows, to judge which scale the model predicts on
_NEARER = 4  # times, at which a model is surely on y's own scale


class Transformed(RegrNC):
    """Score ``func(y)`` in place of y, and answer in y's own units.

    On the logarithm, an interval is the prediction divided and multiplied by one factor, so dear
    things get wide intervals and cheap things narrow ones. The promise is unchanged, since y lies
    in an interval just when func(y) lies in its image.

    An outcome outside func's domain, such as a price of 0 under the logarithm, is the strangest of
    all. To train or calibrate on one is an error.

    Parameters
    ----------
    score : score, estimator or "precomputed"
        Any score for numbers; a bare regressor gets `AbsError`. It is trained on func(y). A model
        that is trained already, or precomputed predictions, must be on that scale too.
    func : function
        A rising function of an array, such as `numpy.log`, `numpy.log1p` or `numpy.sqrt`.
    inverse_func : function
        Its inverse, such as `numpy.exp`, `numpy.expm1` or `numpy.square`. A model file can hold
        NumPy's functions and those that can be imported by name, but no lambda.

    Attributes
    ----------
    score_ : score
        The copy of `score` that `fit` trained.

    Examples
    --------
    >>> import consonant as cn
    >>> score = Transformed("precomputed", np.log, np.exp)
    >>> model = cn.InductiveRegressor(score).calibrate(np.log([100] * 9), [50, 100, 200] * 3)
    >>> region = model.predict_region(np.log([10, 1000]), alpha=0.1)
    >>> region.low.round(), region.high.round()
    (array([  5., 500.]), array([  20., 2000.]))
    """

    saved = Saved(fitted=("score_",))

    def __init__(
        self, score: Score | Learner, func: Elementwise, inverse_func: Elementwise
    ) -> None:
        self.score = score
        self.func = func
        self.inverse_func = inverse_func

    @property
    def inner(self) -> RegrNC:
        """The score of func(y): the copy that `fit` trained, or else the one that was passed."""
        return self.score_ if "score_" in vars(self) else self._given()

    @property
    def learner(self) -> Learner:
        """The learner that predicts func(y), as it was passed, if the score has one."""
        given = self._given()
        learner: Learner = getattr(given, "regressor" if hasattr(given, "regressor") else "learner")
        return learner

    @property
    def needs_training(self) -> bool:
        return self.inner.needs_training

    @property
    def is_partly_trained(self) -> bool:
        return self.inner.is_partly_trained

    def fit(
        self, X: TableLike, y: VectorLike, groups: VectorLike | None = None, **fit_params: object
    ) -> Self:
        """Train a copy of the score on func(y).

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples,)
            Their outcomes, in their own units.
        groups : array-like of shape (n_samples,), optional
            Repeated subjects, if the score asks for them.
        **fit_params : dict
            Passed to the score's `fit`.

        Returns
        -------
        self
            The trained score.

        Raises
        ------
        ValueError
            If an outcome is outside func's domain, func falls, or inverse_func does not undo it.
        """
        z = self._scale().of_observed(np.asarray(y, dtype=float), "training rows")
        self.score_: RegrNC = clone(self._given())
        AdaptedNumberScore(self.score_).fit(X, z, groups, fit_params)
        return self

    def finish_training(
        self, X: TableLike, y: VectorLike, groups: VectorLike | None = None
    ) -> Self:
        z = self._scale().of_observed(np.asarray(y, dtype=float), "training rows")
        self.score_ = self.inner.finish_training(X, z, groups)
        return self

    def fit_nonconformity(
        self, X: TableLike, y: VectorLike, groups: VectorLike | None = None, **fit_params: object
    ) -> Array:
        # A transductive candidate may lie outside the domain. Any such row is left out of the
        # training and scores infinity, which is a rule that treats all rows alike.
        scale = self._scale()
        outcomes = np.asarray(y, dtype=float)
        inside = np.flatnonzero(~scale.is_outside(outcomes))
        self.score_ = clone(self._given())
        scores_inside = AdaptedNumberScore(self.score_).fit_and_score(
            take_rows(X, inside),
            scale.forward(outcomes[inside]),
            None if groups is None else one_per_row(groups, len(outcomes), "groups")[inside],
            take_params(fit_params, inside, len(outcomes)),
        )
        scores = np.full(len(outcomes), np.inf, dtype=scores_inside.dtype)
        scores[inside] = scores_inside
        return scores

    def summarise(self, X: TableLike) -> Summary:
        return self.in_own_units(AdaptedNumberScore(self.inner).summarise(X))

    def on_scale(self, y: Array) -> Array:
        """Apply func to outcomes that were observed.

        Parameters
        ----------
        y : ndarray of shape (n_samples,)
            In their own units.

        Returns
        -------
        ndarray of shape (n_samples,)
            Their values on the scale.

        Raises
        ------
        ValueError
            If some are outside func's domain. It counts them.
        """
        return self._scale().of_observed(y, "rows")

    def in_own_units(self, summary: Summary) -> Summary:
        """Turn a summary of func(y) into one of y.

        Parameters
        ----------
        summary : Summary
            On the scale.

        Returns
        -------
        Summary
            It gives each outcome the same score.
        """
        return Rescaled(summary, self._scale())

    def _scale(self) -> RisingScale:
        return RisingScale.of(self.func, self.inverse_func)

    def _given(self) -> RegrNC:
        if isinstance(self.score, type):
            raise TypeError(f"pass an instance, such as {self.score.__name__}(...), not the class")
        if for_labels(self.score):
            raise TypeError(f"{type(self.score).__name__} is for labels, which have no scale")
        return cast(RegrNC, self.score) if isinstance(self.score, Score) else AbsError(self.score)


@dataclass(frozen=True)
class Rescaled(Summary):
    """A summary of func(y), as one of y. Its ends hold just the outcomes that the inner ones do."""

    inner: Summary
    scale: RisingScale

    def score(self, y: Array) -> Array:
        is_outside = self.scale.is_outside(y)
        # The edge of the domain may be so far out that its score would overflow.
        z = np.where(is_outside, self.inner.best(), self.scale.forward(y))
        return np.where(is_outside, np.inf, self.inner.score(z))

    def covering_score(self, y: Array) -> Array:
        return self.inner.covering_score(self.scale.of_observed(y, "calibration rows"))

    def calibration_score(self, y: Array) -> Array:
        z = self.scale.of_observed(y, "calibration rows")
        if len(y) >= _FEWEST_TO_TELL:
            _warn_if_on_one_scale(self.inner.best(), y, z)
        return self.inner.calibration_score(z)

    def ends(self, nc: Numbers) -> tuple[Array, Array]:
        low, high = self.inner.ends(nc)
        is_empty = ~(low <= high)
        low = self.scale.least_from(np.where(is_empty, np.nan, low))
        high = self.scale.greatest_up_to(np.where(is_empty, np.nan, high))
        is_whole_line = first_key(nc) == np.inf
        return np.where(is_whole_line, -np.inf, low), np.where(is_whole_line, np.inf, high)

    def best(self) -> Array:
        return self.scale.backward(np.asarray(self.inner.best(), dtype=float))

    def anchor(self) -> Array:
        return self.scale.backward(np.asarray(self.inner.anchor(), dtype=float))

    def signed(self) -> Signed | None:
        inner = self.inner.signed()
        return None if inner is None else _SignedInOwnUnits(inner, self.scale)

    def magnitude(self, scores: Array) -> Array:
        return self.inner.magnitude(scores)

    def take(self, rows: Array) -> Self:
        return replace(self, inner=self.inner.take(rows))


@dataclass(frozen=True)
class _SignedInOwnUnits(Signed):
    """Any rising function will do, so the way back need not be right to the last bit."""

    inner: Signed
    scale: RisingScale

    def outcomes(self, scores: Numbers) -> Array:
        outcomes = self.scale.inverse(self.inner.outcomes(scores))
        return np.where(np.isinf(scores), scores, outcomes)

    def scores(self, y: Array) -> tuple[Array, Array]:
        return self.inner.scores(self.scale.forward(y))

    def magnitude(self, scores: Array) -> Array:
        return self.inner.magnitude(scores)

    def take(self, rows: Array) -> Self:
        return replace(self, inner=self.inner.take(rows))


def _warn_if_on_one_scale(predictions: Array, y: Array, z: Array) -> None:
    """The predictions should lie near z, which is func(y)."""
    if _NEARER * np.median(np.abs(predictions - y)) < np.median(np.abs(predictions - z)):
        warn(
            "the predictions are much nearer to y than to func(y): Transformed takes a model that"
            " predicts func(y), and y in its own units"
        )
