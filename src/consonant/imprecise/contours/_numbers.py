"""Contours on the real line."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from ..._common.arrays import Array, Numbers
from ..._common.intervals import Intervals
from ..._common.messages import check_choice
from ..._common.plottable import draw
from ..._common.sides import Side
from ...data import as_numbers
from ...ranking import Floor, Levels, OneEnd, Transducer, check_alpha, exceeds
from .._batch import shaped
from ..decisions._actions import Action
from ..decisions._number_losses import LossFunctions, NumberLosses
from ..decisions._results import BoundedDecision
from ..decisions._worst_on_numbers import decide_on_numbers
from ..outcomes._events import Event
from ..outcomes._number_space import LINE, NumberSpace
from ..outcomes._regions import IntegerRegion, NumericRegion, Outcomes
from ._base import Contour
from ._consonance import (
    REPAIRS_ON_THE_LINE,
    Consonance,
    check_consonance,
    require_consonant,
    without_anchor,
)
from ._limited import Limited

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..credal._numbers import NumericCredalSet

_DESCRIBED_LEVELS = (0.5, 0.1)
_BROKEN_LIMITS = "limits are being learnt, and some outcomes break the limits that the others keep"


class NumericContour(Contour):
    """The plausibility π(y) of every real outcome y, for one row or a batch.

    A regressor's `predict_contour` makes these, and so does `transduce`. π(y) is a conformal
    p-value: 1 where y fits best, and falling in steps towards 0 where y would make the row stranger
    than all the data. It is not a density. One contour gives the prediction interval at every
    level, and the lower and upper probability of every event. These are exact, with no grid,
    unless `approximate` says otherwise.

    A batch answers with arrays, and a single row, ``contour[i]``, with scalars. Only the author of
    a new predictor needs the parameters.

    Parameters
    ----------
    raw : Transducer
        The raw p-values.
    best : array of shape (n_samples,), or function that returns one
        Each row's best-scoring outcome. A function is called when that is first needed.
    floor : Floor
        The smallest p-value that the data allows.
    consonance : {"lift", "scale", "anchor", None}
        How a row is made to reach 1: by raising its most plausible outcomes to 1, by dividing by
        its maximum, by raising `best` to 1, or not at all.
    single : bool, default=False
        Whether the one row of `raw` is a single row, and not a batch of one.
    space : NumberSpace, optional
        The space that `raw` and `best` already keep to; see `limited`. By default, the line.

    Examples
    --------
    >>> import consonant as cn
    >>> contour = cn.transduce([1, 2, 4, 7, 11], cn.nonconformity.MeanDistance())
    >>> contour.best, contour.region(0.5)
    (5.0, NumericRegion([2, 9.5]))
    >>> contour(9.5), contour.upper_probability(cn.above(9.5))
    (0.666..., 0.5)
    """

    def __init__(
        self,
        raw: Transducer,
        best: Array | Callable[[], Array],
        floor: Floor,
        consonance: Consonance,
        single: bool = False,
        space: NumberSpace | None = None,
    ) -> None:
        check_consonance(consonance)
        super().__init__(single)
        self._consonance = consonance
        self._space = space or LINE
        self._repaired = REPAIRS_ON_THE_LINE[consonance](raw, best, floor)

    @property
    def outcome_space(self) -> NumberSpace:
        return self._space

    @property
    def floor(self) -> Floor:
        return self._repaired.floor

    @property
    def transducer(self) -> Transducer:
        return self._repaired.raw

    @property
    def best(self) -> Numbers:
        """The point prediction: a float, or a read-only array of shape (n_samples,) for a batch."""
        return self._answer(self._repaired.best, float)

    @property
    def approximate(self) -> bool:
        """Whether regions and event probabilities come from a search on a grid."""
        return self.transducer.approximate

    def limited(self, space: NumberSpace, beyond: Numbers = 0.0) -> Self:
        """Confine the contour to an outcome space, as a regressor's ``bounds`` and ``integer`` do.

        Parameters
        ----------
        space : NumberSpace
            An outcome past its given limits gets the plausibility 0.
        beyond : float or array of shape (n_samples,), default=0.0
            The plausibility of an outcome past its learnt limits, which no raw p-value is below.

        Returns
        -------
        NumericContour
            With the same repair, now made within the space, and `best` moved into it.

        Examples
        --------
        >>> import consonant as cn
        >>> contour = cn.transduce([0, 0, 1, 1, 5], cn.nonconformity.MeanDistance())
        >>> contour.region(0.2), contour.limited(NumberSpace(low=0, is_whole=True)).region(0.2)
        (NumericRegion([-4, 5]), IntegerRegion(0..5))
        """
        floor = self.floor
        if np.count_nonzero(beyond > floor.value):
            floor = floor.raised_to(beyond, _BROKEN_LIMITS)
        raw = self.transducer
        best = self._repaired.best_source
        if not space.is_unlimited:
            raw = Limited(raw, space, beyond, self._repaired.best)
            best = space.nearest(self._repaired.best)
        limited = type(self)(raw, best, floor, self._consonance, self.is_single, space)
        return limited.with_index(self.index)

    def one_end(self, side: Side, share: float = 1.0) -> Self:
        """Keep only one end of each region, as a bound.

        An inductive regressor's ``side=`` gives a tighter bound, with the same promise.

        Parameters
        ----------
        side : {"upper", "lower"}
            The end to keep.
        share : float, default=1.0
            The part of a region's misses that is taken to fall on that side. Only 1 keeps the
            promise. With 0.5, the 90% bound is the end of the 80% region.

        Returns
        -------
        NumericContour
            Its regions are half lines, within the outcome's limits.

        Examples
        --------
        >>> import consonant as cn
        >>> contour = cn.transduce([1, 2, 4, 7, 11], cn.nonconformity.MeanDistance())
        >>> contour.one_end("upper").region(0.5)
        NumericRegion((-inf, 9.5])
        """
        check_choice("side", side, get_args(Side))
        if not 0 < share <= 1:
            raise ValueError(f"share must be above 0 and at most 1, not {share!r}")
        least = np.where(np.less(self.floor.value, 1), share * self.floor.value, 1.0)
        half_lines = type(self)(
            OneEnd(self.transducer, side, share),
            self._repaired.best_source,
            replace(self.floor, value=least),
            without_anchor(self._consonance),
            self.is_single,
        ).with_index(self.index)
        return half_lines.limited(self._space, beyond=least if self._space.is_learnt else 0.0)

    def __call__(self, y: Outcomes) -> Numbers:
        table, shape = self._lay_out(as_numbers(y))
        return shaped(self._repaired.at(table), shape, float)

    def region(self, alpha: float = 0.1) -> NumericRegion:
        """Give the prediction interval: the values with π(y) > alpha.

        Parameters
        ----------
        alpha : float, default=0.1
            The miss rate, between 0 and 1: 0.1 asks for a region that holds the true outcome in
            90% of rows. A smaller alpha gives a larger region.

        Returns
        -------
        NumericRegion
            A single row or a batch, as the contour is. A row's region is most often one interval,
            but may be several, or empty, or unbounded.

        Warns
        -----
        ConformalWarning
            If there were too few calibration rows to rule anything out at this level.

        Examples
        --------
        >>> import consonant as cn
        >>> model = cn.InductiveRegressor("precomputed").calibrate([0] * 9, range(1, 10))
        >>> contour = model.predict_contour([10])[0]
        >>> contour.region(0.5), contour.region(0.1)
        (NumericRegion([5, 15]), NumericRegion([1, 19]))
        """
        alpha = check_alpha(alpha)
        self._repaired.floor.warn_if_above(alpha)
        return self._region_above(alpha)

    def cut(self, alpha: float) -> NumericRegion:
        """Give `region`, without its warning about too few rows.

        This is for code that picks levels of its own, and expects some regions to be unbounded.

        Parameters
        ----------
        alpha : float
            The level, between 0 and 1.

        Returns
        -------
        NumericRegion
            The values with π(y) > alpha.
        """
        return self._region_above(check_alpha(alpha))

    def decide(
        self,
        losses: LossFunctions[Action],
        alpha: float = 0.1,
        *,
        actions: Iterable[Action] | None = None,
    ) -> BoundedDecision:
        """Take the action whose worst loss over the region is least.

        The real loss then exceeds that worst loss only if the region misses, which is at most
        alpha of the time. That is a share of all rows. It says nothing of one row or one action,
        nor of how large the loss is when it does exceed the bound.

        Parameters
        ----------
        losses : dict or function
            For each action, a function that gives its loss at an array of outcomes, or a number if
            the loss is constant. Or one function ``loss(action, y)``, with `actions`. A function
            written for one outcome at a time works too, but more slowly.
        alpha : float, default=0.1
            How often the bound may be exceeded, between 0 and 1.
        actions : iterable, optional
            The actions to try, if `losses` is one function.

        Returns
        -------
        BoundedDecision
            The ``best`` action, its ``loss_bound``, and each action's worst loss.

        Raises
        ------
        ValueError
            If a loss is not defined somewhere in a region.

        Warns
        -----
        ConformalWarning
            If there were too few calibration rows for this level, or every action's worst loss is
            infinite in some row.

        Notes
        -----
        The worst loss is exact if the loss is monotone, convex, or otherwise never rises and then
        falls. It is exact for any loss on a run of up to 2,000 whole numbers. Otherwise it is the
        worst at 501 points across each piece of the region, and as many in an unbounded tail, so a
        narrow spike may be missed.

        A tie goes to the least loss at the point prediction, then to the least mean loss at those
        points, and then to an action that no other matches everywhere and beats somewhere. An
        empty region is read as the point prediction.

        Examples
        --------
        >>> import consonant as cn
        >>> model = cn.InductiveRegressor("precomputed").calibrate([0] * 9, range(1, 10))
        >>> contour = model.predict_contour([10, 20])
        >>> contour.decide({"insure": 25, "risk it": lambda y: y}, alpha=0.1).to_frame()
              best  loss_bound
        0  risk it        19.0
        1   insure        25.0
        >>> contour.decide(lambda guess, y: abs(y - guess), actions=range(30)).best
        array([10, 20])
        """
        functions = NumberLosses.of(losses, actions)
        return decide_on_numbers(self.region(alpha), self._repaired.best, self._space, functions)

    def credal_set(self) -> NumericCredalSet:
        """Give the distributions that rate no event above its upper probability.

        Returns
        -------
        NumericCredalSet
            A single row or a batch, as the contour is. It gives bounds on the distribution
            function, on quantiles and on expectations.

        Raises
        ------
        ValueError
            If a row does not reach 1, which takes ``consonance=None``.

        Examples
        --------
        >>> import consonant as cn
        >>> contour = cn.transduce([1, 2, 4, 7, 11], cn.nonconformity.MeanDistance())
        >>> contour.credal_set().quantile_bounds(0.5)
        (1.0, 9.5)
        """
        from ..credal._numbers import NumericCredalSet  # which imports this module

        if self._consonance is None:
            require_consonant(self._repaired.peak)
        return NumericCredalSet(self)

    def cloud(self, y: ArrayLike) -> tuple[Numbers, Numbers]:
        """Evaluate the contour as a cloud: a lower function γ = min(π, 1 − π), and π above it.

        The cloud has the same credal set as π alone.

        Parameters
        ----------
        y : float or array-like
            The outcomes, as for ``contour(y)``.

        Returns
        -------
        gamma : float or array
            The lower function at y, shaped as ``contour(y)`` is.
        pi : float or array
            The upper function at y, which is ``contour(y)``.
        """
        values = self(y)
        return np.minimum(values, 1 - values), values

    def steps(self) -> tuple[Array, Array, Array]:
        """Write a single row out in full, as a step function.

        Returns
        -------
        low, high : array of shape (n_steps,)
            The closed ends of each step, left to right. Together they cover the possible outcomes:
            each step starts one float after the last one ends, or for whole outcomes, one whole
            number after.
        values : array of shape (n_steps,)
            The plausibility on each step.

        Raises
        ------
        TypeError
            For a batch.

        Examples
        --------
        >>> import consonant as cn
        >>> model = cn.InductiveRegressor("precomputed").calibrate([0], [2])
        >>> model.predict_contour([10])[0].steps()
        (array([-inf,   8.,  12.]), array([ 8., 12., inf]), array([0.5, 1. , 0.5]))
        """
        self._require_single("steps")
        low, high, values = self._repaired.steps()
        possible = replace(self._space.possible, is_whole=self._space.is_whole)
        first, last = possible.inward(low, high)
        has_outcomes = first <= last
        return first[has_outcomes], last[has_outcomes], values[has_outcomes]

    def plot(
        self, ax: Axes | None = None, *, alpha: Levels | None = None, y: ArrayLike | None = None
    ) -> Axes:
        """Draw one row as a curve, or a batch as nested intervals. This needs the ``plot`` extra.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.
        alpha : float or sequence of float, optional
            The miss rates of the regions to shade: by default 0.1 for one row, and
            (0.1, 0.25, 0.5) for a batch. One row shows only the smallest.
        y : float or array-like of shape (n_samples,), optional
            The true outcomes, to mark.

        Returns
        -------
        matplotlib.axes.Axes
            The axes drawn on.
        """
        return draw(self, ax, alpha=alpha, y=y)

    def describe(self) -> str:
        best = f"best {self._repaired.best[0]:.6g}"
        if self.approximate:
            return f"{best}, approximate"  # a region would cost a search
        regions = [f"{1 - alpha:.0%} {self.cut(alpha).describe()}" for alpha in _DESCRIBED_LEVELS]
        return ", ".join([best, *regions])

    def _region_above(self, alpha: float) -> NumericRegion:
        pieces = self._repaired.cut(alpha)
        if self._space.is_whole:
            return self._whole_region(pieces, alpha).with_index(self.index)
        return NumericRegion(pieces, self.is_single, self.approximate).with_index(self.index)

    def _whole_region(self, pieces: Intervals, alpha: float) -> IntegerRegion:
        # A region that holds a fraction holds every outcome, so few rows need be asked.
        first, last = self._space.inward(-np.inf, np.inf)
        holds_fractions = (pieces.low[:, 0] <= first) & (last <= pieces.high[:, 0])
        asked = np.flatnonzero(holds_fractions)
        # An anchor may stand next to a run, and must join it.
        runs = NumberSpace(is_whole=True).within(pieces)
        if len(asked):
            fractions = np.full((len(asked), 1), self._space.some_fraction())
            holds_fractions[asked] = exceeds(self._repaired.take(asked).at(fractions)[:, 0], alpha)
            everything = (holds_fractions, pieces.take(holds_fractions))
            runs = Intervals.assembled(len(runs), [(slice(None), runs), everything])
        return IntegerRegion(runs, self.is_single, self.approximate, holds_fractions)

    def _supremum(self, event: Event) -> Array:
        pieces = event.on_line()
        if self.is_single and len(pieces) != 1:
            # One copy of the row for each of the event's bounds.
            copies = self._repaired.take(np.zeros(len(pieces), dtype=np.intp))
            return copies.supremum(pieces)
        return self._repaired.supremum(pieces.broadcast(self.n_samples))

    def _take(self, rows: Array, single: bool) -> Self:
        part = self._repaired.take(rows)
        return type(self)(
            part.raw, part.best_source, part.floor, self._consonance, single, self._space
        )
