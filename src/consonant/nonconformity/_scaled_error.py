"""Residuals divided by a learnt scale on each side."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.stats import rankdata

from .._common.arrays import Array
from .._common.columns import content_order, fingerprints
from .._common.rows import indexable, take_params, take_rows
from ._base import RegrNC
from ._encoder import TableEncoder
from ._error_forest import ErrorForest, extra_trees
from ._learners import predictions, train, unit_of
from ._summaries import Band, Summary

_FOLDS = 5
# The forests learn from at most this many rows, which bounds their time and their size on disk.
_FOREST_ROWS = 10_000


class ScaledError(RegrNC):
    """The error over a learnt scale, with separate scales below and above the centre.

    It takes any regressor, has nothing to tune, and does not depend on the target's units.

    1. The regressor is trained on 5 folds, and so are extra trees. The centre is the blend of the
       two fold means that has the least out-of-fold error; often that is the regressor alone.
    2. Two quantile forests on the features and the centre, one grown on the out-of-fold errors
       and one on the outcomes, each offer three guesses at the 5% and 95% quantiles.
    3. The guesses are weighed by their pinball loss on left-out rows. Their distances from the
       centre are the scales.

    Parameters
    ----------
    regressor : estimator
    random_state : int
        Seeds the folds and the forests.

    Examples
    --------
    >>> from sklearn.linear_model import Ridge
    >>> x = np.linspace(0, 1, 400)[:, None]
    >>> score = ScaledError(Ridge()).fit(x, x[:, 0] * np.random.default_rng(0).normal(size=400))
    >>> low, high = score.predict([[0.1], [0.9]], 1.0)
    >>> bool(high[1] - low[1] > 4 * (high[0] - low[0]))
    True
    """

    def __init__(self, regressor: Any, *, random_state: int = 0) -> None:
        self.regressor = regressor
        self.random_state = random_state

    @property
    def learner(self) -> Any:
        return self.regressor

    def fit(self, X: Any, y: Any, **fit_params: Any) -> Self:
        """Train the regressor on each fold, and learn the scales from its errors."""
        X, y = indexable(X), np.asarray(y, dtype=float)
        if len(y) < 2:
            raise ValueError("ScaledError needs at least 2 training rows, not 1 sample")
        # Shuffled by content, so that the rows' own order plays no part.
        order = content_order(fingerprints(X), y)[
            np.random.default_rng(self.random_state).permutation(len(y))
        ]
        X, y, fit_params = take_rows(X, order), y[order], take_params(fit_params, order, len(y))
        self.origin_, self.unit_ = float(np.median(y)), unit_of(y)
        self.encoder_ = TableEncoder(ordinal=True).fit(X)
        sample = np.arange(min(len(y), _FOREST_ROWS))
        features, outcomes = (
            self.encoder_.transform(take_rows(X, sample)),
            self._standard(y[sample]),
        )
        self.models_, self.companions_ = [], []
        own, other = np.empty((2, len(sample)))
        for fold in range(min(_FOLDS, len(y))):
            rest, held = np.flatnonzero(np.arange(len(y)) % _FOLDS != fold), sample[fold::_FOLDS]
            self.models_.append(
                train(
                    self.regressor,
                    take_rows(X, rest),
                    y[rest],
                    **take_params(fit_params, rest, len(y)),
                )
            )
            own[held] = self._standard(predictions(self.models_[-1], take_rows(X, held)))
            rest = rest[rest < len(sample)]
            companion = extra_trees(features, 20, 1 + len(sample) // 3000, self.random_state + fold)
            self.companions_.append(companion.fit(features[rest], outcomes[rest]))
            other[held] = companion.predict(features[held])
        shares = np.linspace(0, 1, 11)
        self.blend_ = float(
            shares[np.abs(outcomes - own - shares[:, None] * (other - own)).mean(axis=1).argmin()]
        )
        self.companions_ = self.companions_ if self.blend_ else []
        self._learn_scales(features, own + self.blend_ * (other - own), outcomes)
        return self

    def summarise(self, X: Any) -> Summary:
        features = self.encoder_.transform(X)
        centre = self._standard(np.mean([predictions(model, X) for model in self.models_], axis=0))
        if self.blend_:
            other = np.mean(
                [np.ravel(trees.predict(features)) for trees in self.companions_], axis=0
            )
            centre += self.blend_ * (other - centre)
        features = _with_centre(features, centre)
        guesses = np.concatenate([forest.bounds(features, centre) for forest in self.forests_])
        low, high = (guesses * self.weights_[:, :, None]).sum(axis=0)
        # The centre stays well inside the band, so that neither scale collapses.
        margin = 0.15 * (high - low)
        centre = np.where(margin > 0, np.clip(centre, low + margin, high - margin), centre)
        below, above = self.unit_ * np.maximum([centre - low, high - centre], self.least_scale_)
        centre = self.origin_ + self.unit_ * centre
        return Band(centre, centre, below, above)

    def _standard(self, y: Array) -> Array:
        """Rounded, so that the last bits, which do follow the units, cannot sway a tree."""
        return np.round((y - self.origin_) / self.unit_, 9)

    def _learn_scales(self, features: Any, centre: Array, y: Array) -> None:
        errors, features = y - centre, _with_centre(features, centre)
        sides = np.sqrt(np.maximum(np.column_stack([errors, -errors]), 0))
        self.forests_ = [
            ErrorForest(3, self.random_state).fit(features, sides, errors, y),
            ErrorForest(10, self.random_state + 1).fit(features, rankdata(y), errors, y),
        ]
        guesses = np.concatenate(
            [forest.bounds(features, centre, training=True) for forest in self.forests_]
        )
        self.weights_ = np.column_stack(
            [_weigh(guesses[:, 0], y, 0.05), _weigh(guesses[:, 1], y, 0.95)]
        )
        self.least_scale_ = max(1e-2 * float(np.abs(errors).mean()), 1e-6)


def _with_centre(features: Any, centre: Array) -> Any:
    """Repeated in wide tables, so that it is as likely to be tried at a split as in narrow ones."""
    copies = np.tile(centre[:, None], int(np.clip(features.shape[1] // 8, 1, 100)))
    return (
        sparse.hstack([features, copies], format="csr")
        if sparse.issparse(features)
        else np.hstack([features, copies])
    )


def _weigh(guesses: Array, y: Array, quantile: float) -> Array:
    """A few steps down the pinball loss from equal weights. Going all the way would overfit."""
    weights = np.full(len(guesses), 1 / len(guesses))
    for _ in range(8):
        slope = guesses @ ((weights @ guesses > y) - quantile) / len(y)
        slope -= slope @ weights
        weights = weights * np.exp(-0.1 * slope / np.sqrt(weights @ slope**2 + 1e-24))
        weights /= weights.sum()
    return weights
