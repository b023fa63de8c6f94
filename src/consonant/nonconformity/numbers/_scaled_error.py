"""The level at which an outcome enters its row's learnt distribution. The parts are in `scaled`."""

from __future__ import annotations

from typing import Self

import numpy as np

from ..._common.arrays import Array, chunks
from ..._common.protocols import Learner, TableLike, VectorLike
from ..._common.saved import Saved
from ...data import N_FINGERPRINTS, fingerprints, listed
from ...learners import (
    Neighbours,
    is_precomputed,
    is_surely_untrained,
    is_trained_for_good,
    pinball_weights,
)
from ..base import require_fitted
from ..summaries import Band, Ladder, Summary
from .scaled._atoms import Atoms
from .scaled._centre import Centred, LearnsCentre
from .scaled._forests import (
    LEVELS,
    MEDIAN,
    beyond_training,
    chances_of_extremes,
    error_shapes,
    grown_forests,
    neighbours_in,
    quantile_estimates,
)
from .scaled._one_pair import centre_and_scales
from .scaled._rows import Shuffled, shuffled
from .scaled._rungs import RUNGS, ladder_edges, scores_within_atoms
from .scaled._stretch import fitted_stretch, stretched

_LEAST_SCALE_OF_ERROR = 1e-2  # as a share of the mean error
_LEAST_SCALE = 1e-6  # where even that is 0


class ScaledError(LearnsCentre):
    """The error on a scale that is learnt for each row, on each side and at every level.

    Start with this one for numbers. Its intervals are narrow for easy rows, wide for hard ones,
    and lopsided where errors are. It takes any regressor, has nothing to tune, and does not depend
    on the target's units.

    It learns each row's whole distribution. An outcome scores by the narrowest central interval
    that holds it: 0 at the median, 1 at the ends of the 90% interval, 2 at those of the 99% one,
    and so on. `fit` has three steps:

    1. The regressor is trained on 3 folds, and so are extra trees and a ridge line. The centre is
       the blend of their fold means that has the least out-of-fold error.
    2. Two quantile forests, one grown on the out-of-fold errors and one on the outcomes, each
       offer three estimates of 23 quantiles.
    3. The estimates are weighed by their pinball loss on left-out rows, which also corrects
       their spread. The point prediction is the median that results, not the regressor's own.

    Around a model that is trained already, call a predictor's `calibrate` in place of `fit`. Half
    of those rows then serve for steps 2 and 3, and the point prediction stays the model's own.
    `fit` too skips step 1 for a ``FrozenEstimator``, a booster or "precomputed".

    Parameters
    ----------
    regressor : estimator or "precomputed"
        It gets X as it is. With "precomputed", X is the vector of predictions.
    random_state : int, default=0
        Seeds the folds and the forests.

    Attributes
    ----------
    models_ : list of estimators
        The regressor of each fold, or the one that came trained.
    companions_ : list of forests
        One forest of all the folds' extra trees; empty if they have no weight.
    lines_ : list of estimators
        The ridge line of each fold; empty if they have no weight.
    blend_ : ndarray of shape (3,)
        The weights of the regressor, the trees and the line in the centre.

    Notes
    -----
    Where many rows share the least or the greatest outcome, such as 0, regions end there and may
    be that one point. The other end still misses only about alpha / 2 of the outcomes, so such
    regions cover more than was asked for.

    Examples
    --------
    >>> from sklearn.linear_model import Ridge
    >>> X = np.linspace(0, 10, 400)[:, None]
    >>> y = X[:, 0] * np.random.default_rng(0).normal(size=400)  # noisier as x grows
    >>> score = ScaledError(Ridge()).fit(X, y)
    >>> low, high = score.predict([[1], [9]], 1.0)
    >>> bool(high[1] - low[1] > 4 * (high[0] - low[0]))
    True
    """

    saved = Saved(
        fitted=("forests_", "weights_", "least_scale_"),
        optional=("shapes_", "stretch_", "atoms_", "largest_lump_"),  # since format version 4
    )

    def __init__(self, regressor: Learner, *, random_state: int = 0) -> None:
        self.regressor = regressor
        self.random_state = random_state

    @property
    def learner(self) -> Learner:
        """The regressor as it was passed, which `fit` never changes."""
        return self.regressor

    @property
    def is_partly_trained(self) -> bool:
        return not hasattr(self, "forests_") and not is_surely_untrained(self.regressor)

    def fit(
        self, X: TableLike, y: VectorLike, groups: VectorLike | None = None, **fit_params: object
    ) -> Self:
        """Train the regressor on each fold, and learn the quantiles from its held-out errors.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples,)
            Their outcomes.
        groups : array-like of shape (n_samples,), optional
            Repeated subjects, each of which stays in one fold.
        **fit_params : dict
            Passed to the regressor's `fit`.

        Returns
        -------
        self
            The trained score.
        """
        if is_precomputed(self.regressor) or is_trained_for_good(self.regressor):
            if fit_params:
                raise TypeError(
                    f"the model is trained already, so it takes no {listed(fit_params)}"
                )
            return self.finish_training(X, y, groups)
        rows = shuffled(X, y, groups, fit_params, self.random_state)
        if len(rows.y) < 2:
            raise ValueError("ScaledError needs at least 2 training rows, not 1 sample")
        self._fit_quantiles(rows, self._fit_blended_centre(rows))
        return self

    def finish_training(
        self, X: TableLike, y: VectorLike, groups: VectorLike | None = None
    ) -> Self:
        rows = shuffled(X, y, groups, {}, self.random_state)
        self._fit_quantiles(rows, self._keep_own_centre(rows))
        return self

    def summarise(self, X: TableLike) -> Summary:
        require_fitted(self, "forests_")
        rows = self._centred(X)
        if not hasattr(self, "shapes_"):
            return self._band_of_one_pair(rows)
        n_samples = len(rows.centre)
        edges = np.empty((2, n_samples, len(RUNGS)))
        shares = np.empty((n_samples, 2))
        for part in chunks(n_samples, len(LEVELS)):
            edges[:, part], shares[part] = self._edges_and_shares(rows.take(part))
        return Ladder(RUNGS, edges, np.arange(n_samples), self._raised(rows, shares))

    @property
    def _atoms(self) -> Atoms:
        return Atoms(*self.atoms_)

    def _fit_quantiles(self, rows: Shuffled, sample: Centred) -> None:
        y = self._standardised(rows.y[rows.sampled])
        group_codes = rows.group_codes[rows.sampled]
        errors = y - sample.centre
        self.least_scale_ = max(_LEAST_SCALE_OF_ERROR * float(np.abs(errors).mean()), _LEAST_SCALE)
        self.atoms_ = np.array(Atoms.of(rows.y[rows.sampled], y))
        _, lump_sizes = np.unique(fingerprints(sample.features), return_counts=True)
        self.largest_lump_ = float(lump_sizes.max() / len(y))

        self.forests_ = grown_forests(sample, y, group_codes, self.random_state)
        found = neighbours_in(self.forests_, sample, group_codes)
        self.shapes_ = error_shapes(found, errors, self.least_scale_)
        estimates = self._estimates(found, sample)
        self.weights_ = pinball_weights(estimates, y, LEVELS)
        self.stretch_ = fitted_stretch(self._mixed(estimates), sample.centre, y, self.least_scale_)

    def _estimates(self, found: list[Neighbours], rows: Centred) -> Array:
        beyond = beyond_training(self.forests_, rows.centre)
        estimates = quantile_estimates(found, rows.centre, beyond, self.shapes_, self.least_scale_)
        return self._atoms.clipped(estimates)

    def _mixed(self, estimates: Array) -> Array:
        """Rows × levels. Each level has its own weights, so the quantiles have to be sorted."""
        return np.sort((estimates * self.weights_[:, None]).sum(axis=0), axis=1)

    def _edges_and_shares(self, rows: Centred) -> tuple[Array, Array]:
        """These rows' edges in a `Ladder`, and their chances of the least and greatest outcome."""
        found = neighbours_in(self.forests_, rows)
        shares = chances_of_extremes(found)
        mixed = stretched(self._mixed(self._estimates(found, rows)), rows.centre, self.stretch_)
        atoms = self._atoms.drawing(mixed, LEVELS, shares)
        is_atom = ~np.isnan(atoms)
        quantiles = np.where(is_atom, atoms, self._in_units(mixed))
        centre = quantiles[:, MEDIAN] if rows.own_prediction is None else rows.own_prediction
        least_scale = self.outcome_scale_ * self.least_scale_
        return ladder_edges(centre, quantiles, is_atom, self._atoms.extremes, least_scale), shares

    def _raised(self, rows: Centred, shares: Array) -> tuple[tuple[float, Array], ...]:
        """The floor and the ceiling, if any, with what a calibration row there scores at least."""
        extremes = self._atoms.extremes
        sides = np.flatnonzero(np.isfinite(extremes))
        if not len(sides):
            return ()
        uniform = fingerprints(rows.features, self.random_state) / N_FINGERPRINTS
        scores = scores_within_atoms(shares, uniform, self.largest_lump_)
        return tuple((float(extremes[side]), scores[:, side]) for side in sides)

    def _band_of_one_pair(self, rows: Centred) -> Band:
        centre, below, above = centre_and_scales(
            self.forests_, self.weights_, rows, self.least_scale_
        )
        prediction = self._in_units(centre)
        return Band(
            prediction, prediction, self.outcome_scale_ * below, self.outcome_scale_ * above
        )
