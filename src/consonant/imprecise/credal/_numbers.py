"""The credal set of a contour on the real line."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..._common.arrays import Array, Numbers, just_below
from ..._common.plottable import draw
from ..._common.rounding import complement
from .._probes import Function
from ..contours._numbers import NumericContour
from ..decisions._actions import Action
from ..decisions._criteria import Criterion, DecisionRule
from ..decisions._number_losses import LossFunctions, NumberLosses
from ..decisions._results import Decision
from ..outcomes._events import above
from ..outcomes._regions import NumericRegion
from ._base import ContourCredalSet
from ._choquet import loss_table, upper_expectation

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Bounds: TypeAlias = tuple[float, float]


class NumericCredalSet(ContourCredalSet[NumericContour]):
    """The distributions on the line that a contour allows, for one row or a batch.

    `NumericContour.credal_set` makes these. A distribution is a *member* if it gives no event more
    than that event's upper probability. Each question about a distribution thus gets two answers,
    the least and the greatest among the members. The set need not hold the true distribution.

    A batch answers with arrays, and a single row, ``credal[i]``, with scalars.

    Parameters
    ----------
    contour : NumericContour
        A contour that reaches 1 in every row.

    Examples
    --------
    >>> import consonant as cn
    >>> model = cn.InductiveRegressor("precomputed").calibrate([0, 0, 0, 0], [1, 2, 3, 4])
    >>> credal = model.predict_contour([0])[0].credal_set()
    >>> credal.cdf_bounds(2), credal.quantile_bounds(0.5)
    ((0.4, 1.0), (-3.0, 3.0))
    >>> credal.upper_expectation(), credal.upper_expectation(bounds=(-10, 10))
    (inf, 4.0)
    """

    def ihdr(self, alpha: float = 0.1) -> NumericRegion:
        return self._contour.region(alpha)

    def cdf_bounds(self, y: ArrayLike) -> tuple[Numbers, Numbers]:
        """Bound the distribution function, P(Y ≤ y).

        Parameters
        ----------
        y : float or array-like of shape (n_samples,)
            One value for all rows, or one for each. A single row takes any number of values.

        Returns
        -------
        lower : float or array of shape (n_samples,)
            The least among the members. A float for a single row and one value.
        upper : float or array of shape (n_samples,)
            The greatest.
        """
        at_most_y = ~above(y)
        return self.lower_probability(at_most_y), self.upper_probability(at_most_y)

    def quantile_bounds(self, q: float) -> tuple[Numbers, Numbers]:
        """Bound a quantile: the first y with P(Y ≤ y) ≥ q.

        Parameters
        ----------
        q : float
            Strictly between 0 and 1. The median is 0.5.

        Returns
        -------
        lower : float or array of shape (n_samples,)
            The least among the members. A float for a single row. It is minus infinity if q is too
            near 0 for the number of calibration rows.
        upper : float or array of shape (n_samples,)
            The greatest, which is infinity if q is too near 1.
        """
        if not 0 < q < 1:
            raise ValueError(f"q must lie strictly between 0 and 1, not {q}")
        # Some member has P(Y ≤ y) ≥ q as soon as π has reached q, at y or before it.
        lower = self._contour.cut(float(just_below(float(q)))).low
        # Every member has, as soon as π stays at or below 1 − q beyond y.
        upper = self._contour.cut(float(complement(q))).high
        return lower, upper

    def upper_expectation(self, f: Function | None = None, bounds: Bounds | None = None) -> Numbers:
        """Give the largest mean of f(Y) among the members.

        A conformal contour is positive on every possible outcome, so a member may put some mass as
        far out as it likes. The answer is therefore infinite unless f is bounded above, or limits
        were given, here or to the regressor. Limits that it only learnt do not bound it.

        Parameters
        ----------
        f : function of an array, optional
            By default, Y itself. The answer is exact if f is monotone or convex. Any other f is
            also sampled at 2,001 points across the contour, and far into its tails.
        bounds : (float, float), optional
            Limits on the outcome that are known beforehand. The range of the data is not such a
            limit.

        Returns
        -------
        float or array of shape (n_samples,)
            A float for a single row.

        Raises
        ------
        ValueError
            If no member lies within the bounds, or f is NaN within them.

        Examples
        --------
        >>> import consonant as cn
        >>> model = cn.InductiveRegressor("precomputed").calibrate([0, 0, 0], [1, 2, 3])
        >>> credal = model.predict_contour([10, 20]).credal_set()
        >>> credal.upper_expectation(lambda y: np.minimum(y, 14))
        array([12.5, 14. ])
        """
        low, high = _checked_bounds(bounds)
        means = [upper_expectation(row, f, low, high) for row in self._rows]
        return self._answer(np.array(means), float)

    def lower_expectation(self, f: Function | None = None, bounds: Bounds | None = None) -> Numbers:
        """Give the smallest mean of f(Y) among the members.

        It is minus infinity unless f is bounded below, or the outcomes are known to lie within
        `bounds`; see `upper_expectation`.

        Parameters
        ----------
        f : function of an array, optional
            By default, Y itself. The answer is exact if f is monotone or concave. Any other f is
            also sampled at 2,001 points across the contour, and far into its tails.
        bounds : (float, float), optional
            Limits on the outcome that are known beforehand.

        Returns
        -------
        float or array of shape (n_samples,)
            A float for a single row.

        Raises
        ------
        ValueError
            If no member lies within the bounds, or f is NaN within them.
        """

        def negated(y: Array) -> Array:
            return -np.asarray(y if f is None else f(y), dtype=float)

        return 0.0 - self.upper_expectation(negated, bounds)  # 0.0 − x is never −0.0

    def decide(
        self,
        losses: LossFunctions[Action],
        criterion: Criterion = "gamma_maximin",
        *,
        optimism: float | None = None,
        actions: Iterable[Action] | None = None,
        bounds: Bounds | None = None,
    ) -> Decision:
        """Choose among actions by their expected losses under the members.

        An action is dominated if another has a smaller expected loss under every member. The
        criterion picks one of the rest. The set need not hold the true distribution, so
        ``upper_loss`` **is no bound on the real loss**, even on average. `NumericContour.decide`
        gives one that is.

        Parameters
        ----------
        losses : dict or function
            For each action, a function that gives its loss at an array of outcomes, or a number if
            the loss is constant. Or one function ``loss(action, y)``, with `actions`. A function
            written for one outcome at a time works too, but more slowly.
        criterion : {"gamma_maximin", "gamma_maximax", "hurwicz", "minimax_regret", \
"e_admissibility"}, default="gamma_maximin"
            As in `LabelCredalSet.decide`.
        optimism : float, optional
            For "hurwicz", the weight on the least expected loss, from 0 to 1. By default, 0.5.
        actions : iterable, optional
            The actions to try, if `losses` is one function.
        bounds : (float, float), optional
            Limits on the outcome that are known beforehand. Without any, here or in the regressor,
            a loss that grows without end has an infinite ``upper_loss``.

        Returns
        -------
        Decision
            The best action, the undominated ones, and the bounds on each one's expected loss.

        Raises
        ------
        ValueError
            If the criterion cannot rank the actions because their expected losses are infinite, if
            no member lies within the bounds, or if a loss is not defined within them.

        Notes
        -----
        The losses are tried where `upper_expectation` tries its function, one row at a time. Of two
        actions whose losses are infinite at the same end, neither dominates the other.

        Examples
        --------
        >>> import consonant as cn
        >>> model = cn.InductiveRegressor("precomputed").calibrate([0, 0, 0], [1, 2, 3])
        >>> credal = model.predict_contour([4, 12]).credal_set()
        >>> credal.decide({"insure": 10, "risk it": lambda y: y}, bounds=(0, 20)).to_frame()
              best  upper_loss        undominated
        0  risk it         9.5          [risk it]
        1   insure        10.0  [insure, risk it]
        """
        rule = DecisionRule(criterion, optimism)
        functions = NumberLosses.of(losses, actions)
        low, high = _checked_bounds(bounds)
        tables = (loss_table(row, functions, low, high) for row in self._rows)
        return rule.decide(tables, functions.actions, self)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the band in which one row's distribution functions lie.

        This needs the ``plot`` extra.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes drawn on.

        Raises
        ------
        TypeError
            If there are several rows.
        """
        return draw(self, ax)

    @property
    def _rows(self) -> Iterable[NumericContour]:
        return [self._contour] if self.is_single else self._contour


def _checked_bounds(bounds: Bounds | None) -> Bounds:
    low, high = (-np.inf, np.inf) if bounds is None else bounds
    if not low <= high:
        raise ValueError(f"bounds must be (low, high), not {bounds}")
    return low, high
