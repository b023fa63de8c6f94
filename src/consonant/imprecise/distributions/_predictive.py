"""The predictive distribution of a number, as users ask it questions."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from ..._common.arrays import Array, Numbers
from ..._common.plottable import draw
from ...data import as_numbers
from ...ranking import Ranks
from .._batch import Batch, shaped
from ..outcomes._events import EventLike, as_event
from ..outcomes._number_space import NumberSpace
from ._chances import chance_of
from ._p_box import PBox

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ...nonconformity import Signed

_DESCRIBED_QUANTILES = (0.1, 0.5, 0.9)


class PredictiveDistribution(Batch):
    """The chance that the outcome is at most y, for every y, for one row or a batch.

    An inductive regressor's `predict_distribution` makes these. Finitely many rows cannot fix that
    chance exactly, so it comes as a lower and an upper distribution function, 1 / (n + 1) apart.
    Such a pair is called a *p-box*. It is a credal set, though not that of any contour.

    Only `cdf_bounds` and `quantile_bounds` carry the promise, which is about thresholds: on
    average over rows, the outcome exceeds the upper bound of its q-quantile at most 1 − q of the
    time, and falls short of the lower bound at most q of the time. To rule any other event in or
    out, use a contour. The other methods give one estimate from between the bounds.

    A batch answers with arrays, and a single row, ``distribution[i]``, with scalars. Wherever a
    method takes values, a batch takes one for all rows, one for each, or a table of shape
    (1, n_values) or (n_samples, n_values); and a single row takes any array. Only the author of a
    new predictor needs the parameters.

    Parameters
    ----------
    signed : Signed
        Each row's outcome at each signed score.
    upper, lower : Ranks
        The calibration rows' signed scores, and their negatives.
    space : NumberSpace
        The outcome's limits.
    n_samples : int
        The number of rows.
    single : bool, default=False
        Whether the one row is a single row, and not a batch of one.

    Examples
    --------
    >>> import consonant as cn
    >>> model = cn.InductiveRegressor("precomputed").calibrate([0] * 5, [-3, -1, 0, 2, 6])
    >>> demand = model.predict_distribution([10])[0]
    >>> demand.cdf_bounds(10), demand.quantile_bounds(0.6)
    ((0.5, 0.666...), (10.0, 12.0))
    >>> demand.probability(cn.above(12)), round(demand.crps(11), 2)
    (0.25, 0.92)
    """

    def __init__(
        self,
        signed: Signed,
        upper: Ranks,
        lower: Ranks,
        space: NumberSpace,
        n_samples: int,
        single: bool = False,
    ) -> None:
        super().__init__(single)
        self._box = PBox(signed, upper, lower, space, n_samples)

    @property
    def n_samples(self) -> int:
        return self._box.n_samples

    @property
    def outcome_space(self) -> NumberSpace:
        """The values that the outcome may take."""
        return self._box.space

    def cdf_bounds(self, y: ArrayLike) -> tuple[Numbers, Numbers]:
        """Bound the distribution function, P(Y ≤ y).

        Parameters
        ----------
        y : float or array-like
            The thresholds.

        Returns
        -------
        lower : float or array
            The share of the n + 1 gaps between calibration points that lie wholly at or below y.
        upper : float or array
            The share that reach down to y. A value drawn at random between the two, at the true
            outcome, is uniform from 0 to 1 if there are no ties.
        """
        thresholds = as_numbers(y)
        return self._each(PBox.lower_cdf, thresholds), self._each(PBox.upper_cdf, thresholds)

    def quantile_bounds(self, q: ArrayLike) -> tuple[Numbers, Numbers]:
        """Bound a quantile: the first y with P(Y ≤ y) ≥ q.

        Parameters
        ----------
        q : float or array-like
            Strictly between 0 and 1. The median is 0.5.

        Returns
        -------
        lower : float or array
            The outcome is below it at most q of the time. It is minus infinity, or the limit that
            was given, if q is too near 0 for the number of calibration rows.
        upper : float or array
            The outcome is above it at most 1 − q of the time.
        """
        levels = _checked_levels(q)
        return self._each(PBox.lower_quantile, levels), self._each(PBox.upper_quantile, levels)

    def quantile(self, q: ArrayLike) -> Numbers:
        """Estimate a quantile, from the distribution with an equal mass on each calibration point.

        Parameters
        ----------
        q : float or array-like
            Strictly between 0 and 1.

        Returns
        -------
        float or array
            Within `quantile_bounds`, and always finite; but NaN for a row whose category has no
            calibration rows.
        """
        return self._each(PBox.quantile, _checked_levels(q))

    def probability(self, event: EventLike) -> Numbers:
        """Estimate the chance of an event, from the middle of `cdf_bounds`.

        Parameters
        ----------
        event : event
            Such as ``cn.above(100)``. Its bounds may differ by row.

        Returns
        -------
        float or array of shape (n_samples,)
            NaN for a row whose category has no calibration rows. A single row gives a float, unless
            the event has several bounds.
        """
        asked = as_event(event)
        pieces = asked.on_line()
        box = self._box.take(np.zeros(len(pieces), dtype=np.intp)) if self.is_single else self._box
        cdf = partial(box.middle_cdf, named=asked.named_numbers())
        chances = chance_of(pieces.broadcast(box.n_samples), cdf)
        return self._answer(np.where(box.upper.total > 0, chances, np.nan), float)

    def best_order(self, shortage: ArrayLike, surplus: ArrayLike) -> Numbers:
        """Find the quantity to stock that has the least expected cost, if the outcome is demand.

        One more unit pays while the chance of needing it, times `shortage`, exceeds the chance of
        not, times `surplus`. So this is the `quantile` at q = shortage / (shortage + surplus). Any
        order within ``quantile_bounds(q)`` is the best for some distribution between the bounds.

        Parameters
        ----------
        shortage : float or array-like
            The cost of each unit of demand that is not met.
        surplus : float or array-like
            The cost of each unit that is left over.

        Returns
        -------
        float or array
            A whole number, if outcomes are.

        Examples
        --------
        >>> import consonant as cn
        >>> model = cn.InductiveRegressor("precomputed").calibrate([0] * 5, [-3, -1, 0, 2, 6])
        >>> model.predict_distribution([10, 20]).best_order(shortage=3, surplus=1)
        array([12., 22.])
        """
        costs = np.array(np.broadcast_arrays(shortage, surplus), dtype=float)
        if not (np.isfinite(costs) & (costs > 0)).all():
            raise ValueError("shortage and surplus are costs for each unit, and must be above 0")
        return self.quantile(costs[0] / costs.sum(axis=0))

    def crps(self, y: ArrayLike) -> Numbers:
        """Score the distribution against outcomes, by the continuous ranked probability score.

        It is the absolute error of a whole distribution: in the units of y, and smaller is better.
        What is scored is the distribution of `quantile`. A row takes time in proportion to the log
        of the number of calibration rows, or for whole numbers and `Transformed`, to their number.

        Parameters
        ----------
        y : float or array-like
            The true outcomes.

        Returns
        -------
        float or array
            One score for each.
        """
        outcomes = as_numbers(y)
        if np.isinf(outcomes).any():
            raise ValueError("the outcomes to score against must be finite")
        return self._each(PBox.crps, outcomes)

    def plot(self, ax: Axes | None = None, *, y: float | None = None) -> Axes:
        """Draw one row's lower and upper distribution function. This needs the ``plot`` extra.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.
        y : float, optional
            The true outcome, to mark.

        Returns
        -------
        matplotlib.axes.Axes
            The axes drawn on.

        Raises
        ------
        TypeError
            If there are several rows.
        """
        return draw(self, ax, y=y)

    def describe(self) -> str:
        first = self._take(np.zeros(1, dtype=np.intp), single=True)
        return ", ".join(f"{q:.0%} {first.quantile(q):.6g}" for q in _DESCRIBED_QUANTILES)

    def _take(self, rows: Array, single: bool) -> Self:
        box = self._box.take(rows)
        return type(self)(box.signed, box.upper, box.lower, box.space, box.n_samples, single)

    def _each(self, method: Callable[[PBox, Array], Array], values: Array) -> Numbers:
        """Apply a method that takes one value for each row to values in any shape users give."""
        table, shape = self._lay_out(values)
        n_values = table.shape[1]
        box = self._box
        if n_values != 1:
            box = box.take(np.arange(self.n_samples).repeat(n_values))
        return shaped(method(box, table.ravel()), shape, float)


def _checked_levels(q: ArrayLike) -> Array:
    levels = np.asarray(q, dtype=float)
    is_level = (levels > 0) & (levels < 1)
    if not is_level.all():
        raise ValueError(f"q must lie strictly between 0 and 1, not {levels[~is_level][0]:g}")
    return levels
