"""Two quantile forests, and the six estimates that they give of each quantile of a row.

One forest is grown on the errors of the centre, and one on the outcomes alone. From each come:

- the centre plus a quantile of the neighbours' errors, which is best where the centre is good;
- a quantile of the neighbours' outcomes, which is best where those bunch or are very skewed;
- the centre plus the neighbours' mean error times a *shape* that all rows share, which is the
  steadiest in small tables and far out in the tails.

Everything here is in standardised outcomes.
"""

from __future__ import annotations

import numpy as np
from scipy.stats import rankdata

from ...._common.arrays import Array
from ....data import Matrix, append_features, outcome_scale
from ....learners import Neighbours, QuantileForest
from ._centre import Centred

# The share of outcomes beyond each end of the central intervals that are learnt, from the 20% one
# to the 99% one. Saved models depend on these and on `_WINDOWS`.
TAILS = np.array([0.4, 0.325, 0.25, 0.175, 0.125, 0.08, 0.05, 0.03, 0.018, 0.01, 0.005])
LEVELS = np.concatenate([TAILS[::-1], [0.5], 1 - TAILS])
MEDIAN = len(TAILS)  # its position in LEVELS

# The mean of four quantiles around a level is steadier than the one at it. They lie closer
# together in the tails, where quantiles change faster.
_WIDEST_WINDOW = 0.15
_WINDOW_WIDTHS = np.minimum(np.minimum(LEVELS, 1 - LEVELS), _WIDEST_WINDOW)
_WINDOWS = LEVELS[:, None] + _WINDOW_WIDTHS[:, None] * np.array([-0.3, -0.1, 0.1, 0.3])

# These sizes are tuning, which benchmarks/tightness.py measures. None affects coverage.
_ERROR_TREES = 40  # which give a row 480 neighbours, with 24 in each 5% tail
_OUTCOME_TREES = 24
_GROUPS_PER_ERROR_LEAF = 3
_GROUPS_PER_OUTCOME_LEAF = 6
_MOST_LEAVES_IN_NOISE = 200  # in a tree, where the centre explains nothing
_SHARE_TRIED_FOR_ERRORS = 0.5  # of the columns, at a split. Errors are mostly noise.
_SHARE_TRIED_FOR_OUTCOMES = 1.0
# A node stays a leaf if every split tried is too lopsided, which among fewer columns is common.
_FEWEST_TRIED = 4
_FEATURES_PER_CENTRE = 8
_MOST_CENTRES = 100


def grown_forests(sample: Centred, y: Array, group_codes: Array, seed: int) -> list[QuantileForest]:
    """The forest of the errors, and that of the outcomes."""
    errors = y - sample.centre
    # A leaf must hold several groups, or a row would have only its own to learn from.
    group_size = len(group_codes) // len(np.unique(group_codes))
    # Where outcomes are mostly noise, small leaves would follow it.
    least_leaf = int(len(y) * _unexplained_share(errors, y) / _MOST_LEAVES_IN_NOISE)
    error_leaf = max(_GROUPS_PER_ERROR_LEAF * group_size, least_leaf)
    outcome_leaf = max(_GROUPS_PER_OUTCOME_LEAF * group_size, least_leaf)
    by_error = QuantileForest(error_leaf, seed, _ERROR_TREES)
    by_outcome = QuantileForest(outcome_leaf, seed + 1, _OUTCOME_TREES)
    # Roots and ranks keep a few wild rows from deciding every split.
    root_error_on_each_side = np.sqrt(np.maximum(np.column_stack([errors, -errors]), 0))
    ranks = rankdata(y)
    rank_and_size = np.column_stack([ranks / outcome_scale(ranks), y])
    features = with_centre(sample)
    share_tried = np.clip(_FEWEST_TRIED / features.shape[1], _SHARE_TRIED_FOR_ERRORS, 1)
    by_error.fit(features, root_error_on_each_side, errors, y, share_tried)
    by_outcome.fit(sample.features, rank_and_size, errors, y, _SHARE_TRIED_FOR_OUTCOMES)
    return [by_error, by_outcome]


def neighbours_in(
    forests: list[QuantileForest], rows: Centred, group_codes: Array | None = None
) -> list[Neighbours]:
    """What each forest knows of these rows. Training rows come with their `group_codes`."""
    by_error, by_outcome = forests
    return [
        by_error.neighbours(with_centre(rows), _WINDOWS, group_codes),
        by_outcome.neighbours(rows.features, _WINDOWS, group_codes),
    ]


def error_shapes(found: list[Neighbours], errors: Array, least_scale: float) -> Array:
    """Forests × levels: quantiles of the training rows' errors over their neighbours' mean one."""
    scaled = [errors / (neighbours.mean_error + least_scale) for neighbours in found]
    return np.asarray(np.quantile(scaled, LEVELS, axis=1).T)


def quantile_estimates(
    found: list[Neighbours], centre: Array, beyond: Array, shapes: Array, least_scale: float
) -> Array:
    """6 × rows × levels. `beyond` is from `beyond_training`."""
    estimates = []
    for neighbours, shape in zip(found, shapes, strict=True):
        scale = neighbours.mean_error + least_scale
        estimates.append(centre[:, None] + neighbours.error_quantiles)
        estimates.append(beyond[:, None] + neighbours.outcome_quantiles)
        estimates.append(centre[:, None] + scale[:, None] * shape)
    return np.array(estimates)


def beyond_training(forests: list[QuantileForest], centre: Array) -> Array:
    """How far each centre lies past every training row's, where no neighbour can follow it."""
    forest = forests[0]
    trained = forest.y_ - forest.errors_
    return np.asarray(centre - centre.clip(trained.min(), trained.max()))


def chances_of_extremes(found: list[Neighbours]) -> Array:
    """Rows × 2: the chance of the least outcome seen, and of the greatest.

    Unlike neighbours blur a chance that is near 0 or 1, so the more decided forest is believed.
    """
    shares = np.array([neighbours.share_at_extremes for neighbours in found])
    is_unlikely = shares.mean(axis=0) < 0.5
    return np.asarray(np.where(is_unlikely, shares.min(axis=0), shares.max(axis=0)))


def with_centre(rows: Centred) -> Matrix:
    """Repeated in wide tables, so that it is as likely to be tried at a split as in narrow ones."""
    features = rows.features
    n_copies = int(np.clip(features.shape[1] // _FEATURES_PER_CENTRE, 1, _MOST_CENTRES))
    copies = np.tile(rows.centre[:, None], n_copies)
    return append_features(features, copies)


def _unexplained_share(errors: Array, y: Array) -> float:
    """Like 1 − R², but from absolute errors, which a few wild rows sway less. y's median is 0."""
    of_centre = np.abs(errors).sum()
    of_median = np.abs(y).sum()
    return float(of_centre / of_median) ** 2 if of_centre < of_median else 1.0
