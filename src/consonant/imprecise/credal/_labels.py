"""The credal set of a contour on labels, in closed form.

Everything here works on the labels sorted by plausibility, π_1 ≤ ... ≤ π_K = 1. An event whose most
plausible label is k lies within {1..k}, and has the same upper probability. So of the 2**K
constraints on a member p, only K matter: p_1 + ... + p_k ≤ π_k.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
from scipy.special import entr, rel_entr

from ..._common.arrays import Array, Numbers, chunks
from ..._common.plottable import draw
from ...data import listed
from .._batch import Booleans
from ..contours._labels import LabelContour
from ..decisions._actions import Action
from ..decisions._criteria import Criterion, DecisionRule
from ..decisions._label_losses import LossesByLabel, for_each_row, read_label_losses
from ..decisions._loss_table import LossTable
from ..decisions._results import Decision
from ..outcomes._by_label import ByLabel, by_label, sums_to_one
from ..outcomes._regions import LabelRegion
from ._base import ContourCredalSet
from ._centroids import CENTROIDS, Centroid, focal_masses, focal_sizes, max_entropy
from ._nested_sets import choquet_sum
from ._projection import kl_projection
from ._vertices import check_vertex_count, count_vertices, vertices

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A probability found by subtraction may fall this far below 0, and is then read as 0.
_NEGATIVE_ROUNDING = 1e-12


class LabelCredalSet(ContourCredalSet[LabelContour]):
    """The distributions on labels that a contour allows, for one row or a batch.

    `LabelContour.credal_set` makes these. A pmf, which is a probability for each label, is a
    *member* if it gives no set of labels more than that set's upper probability. The set is small
    where the contour is sharp, and holds every pmf where the contour is 1 throughout. It need not
    hold the true distribution.

    A pmf, or any other value for each label, may be an array in the order of `labels`, one such
    row for each row of a batch, a dict or pandas object keyed by label, or a function of a label.
    A batch answers with arrays, and a single row, ``credal[i]``, with scalars. All answers are in
    closed form, so a thousand labels are no trouble.

    Parameters
    ----------
    contour : LabelContour
        A contour that reaches 1 in every row.

    Examples
    --------
    >>> credal = LabelContour([0.2, 0.5, 1.0], ["A", "B", "C"]).credal_set()
    >>> credal.contains([0.2, 0.3, 0.5]), credal.upper_expectation({"A": 10, "B": -5, "C": 0})
    (True, 2.0)
    >>> credal.decide({"treat": [0, 1, 4], "wait": [5, 2, 0]}).best
    'wait'
    """

    @property
    def labels(self) -> Array:
        """The labels, in the order of every pmf."""
        return self._contour.labels

    def ihdr(self, alpha: float = 0.1) -> LabelRegion:
        return self._contour.region(alpha)

    def contains(self, pmf: ByLabel, atol: float = 1e-12) -> Booleans:
        """Tell whether a pmf is a member.

        Parameters
        ----------
        pmf : array-like of shape (n_labels,) or (n_samples, n_labels), dict, series or frame
            A probability for each label: for all rows, or for each.
        atol : float, default=1e-12
            By how much it may exceed an event's upper probability, to allow for rounding.

        Returns
        -------
        bool or bool array of shape (n_samples,)
            A bool for a single row.

        Raises
        ------
        ValueError
            If the pmf has a negative value, or does not sum to 1.

        Examples
        --------
        >>> credal = LabelContour([0.2, 1.0], ["rain", "sun"]).credal_set()
        >>> credal.contains([0.1, 0.9]), credal.contains({"rain": 0.5, "sun": 0.5})
        (True, False)
        """
        return self._answer(self._excess(self._checked_pmf(pmf)) <= atol, bool)

    def upper_expectation(self, f: ByLabel) -> Numbers:
        """Give the largest mean of f among the members.

        Parameters
        ----------
        f : array-like of shape (n_labels,) or (n_samples, n_labels), dict, series or function
            A payoff or a cost for each label.

        Returns
        -------
        float or array of shape (n_samples,)
            A float for a single row.

        Examples
        --------
        >>> credal = LabelContour([0.25, 1.0], ["rain", "sun"]).credal_set()
        >>> credal.upper_expectation({"rain": 100, "sun": 20})
        40.0
        """
        return self._answer(self._choquet(by_label(f, self.labels, "f")), float)

    def lower_expectation(self, f: ByLabel) -> Numbers:
        """Give the smallest mean of f among the members.

        Parameters
        ----------
        f : array-like of shape (n_labels,) or (n_samples, n_labels), dict, series or function
            A payoff or a cost for each label.

        Returns
        -------
        float or array of shape (n_samples,)
            A float for a single row.

        Examples
        --------
        >>> credal = LabelContour([0.25, 1.0], ["rain", "sun"]).credal_set()
        >>> credal.lower_expectation({"rain": 100, "sun": 20})
        20.0
        """
        upper_of_negated = self._choquet(-by_label(f, self.labels, "f"))
        return self._answer(0.0 - upper_of_negated, float)  # 0.0 − x is never −0.0

    def decide(
        self,
        losses: LossesByLabel[Action],
        criterion: Criterion = "gamma_maximin",
        *,
        optimism: float | None = None,
    ) -> Decision:
        """Choose among actions by their expected losses under the members.

        An action is dominated if another has a smaller expected loss under every member. The
        criterion picks one of the rest. The set need not hold the true distribution, so
        ``upper_loss`` **is no bound on the real loss**, even on average. `LabelContour.decide`
        gives one that is.

        Parameters
        ----------
        losses : dict, frame or array-like of shape (n_actions, n_labels)
            Each action's loss under each label. A dict's keys or a frame's index name the actions.
            Otherwise they are numbered from 0. They may differ by row, as in `LabelContour.decide`.
            A loss under the key ``"(other)"`` is ignored, as no member gives it any mass.
        criterion : {"gamma_maximin", "gamma_maximax", "hurwicz", "minimax_regret", \
"e_admissibility"}, default="gamma_maximin"
            What the best action makes least:

            - "gamma_maximin": its greatest expected loss.
            - "gamma_maximax": its least expected loss.
            - "hurwicz": a weighted mean of those two.
            - "minimax_regret": the most, over the members, by which its expected loss exceeds that
              of the best action for the member.
            - "e_admissibility": its greatest expected loss, among the actions that are best under
              some member. The result marks all of those.

            A tie goes to the least ``upper_loss``, and then to the first action.
        optimism : float, optional
            For "hurwicz", the weight on the least expected loss, from 0 to 1. By default, 0.5.

        Returns
        -------
        Decision
            The best action, the undominated ones, and the bounds on each one's expected loss.

        Examples
        --------
        >>> contour = LabelContour([[0.25, 1.0], [0.05, 1.0]], ["rain", "sun"])
        >>> contour.credal_set().decide({"umbrella": [1, 1], "none": [8, 0]}).to_frame()
               best  upper_loss       undominated
        0  umbrella         1.0  [umbrella, none]
        1      none         0.4            [none]
        """
        rule = DecisionRule(criterion, optimism)
        actions, table = read_label_losses(losses, self.labels, may_end_in_unseen=False)
        named = for_each_row(table[:, :, :-1], self.n_samples, self.is_single)
        return rule.decide(self._loss_tables(named), actions, self)

    def count_extreme_points(self) -> int | list[int]:
        """Count the vertices of the set, without listing them.

        Returns
        -------
        int or list of int
            An int for a single row. It is at most ``2 ** (n_labels - 1)``.
        """
        counts = [count_vertices(row) for row in self._values]
        return counts[0] if self.is_single else counts

    def extreme_points(self) -> Array | list[Array]:
        """List the vertices: the members of which all the others are mixtures.

        Returns
        -------
        array of shape (n_vertices, n_labels), or list of such arrays
            One array for a single row, with a pmf in each line.

        Raises
        ------
        ValueError
            If they are more than 1,000,000 in all, or would take more than 200,000,000 numbers.

        Examples
        --------
        >>> LabelContour([0.2, 0.5, 1.0], ["A", "B", "C"]).credal_set().extreme_points()
        array([[0.2, 0.3, 0.5],
               [0. , 0.5, 0.5],
               [0.2, 0. , 0.8],
               [0. , 0. , 1. ]])
        """
        check_vertex_count(sum(map(count_vertices, self._values)), len(self.labels))
        points = [vertices(row) for row in self._values]
        return points[0] if self.is_single else points

    def upper_entropy(self) -> Numbers:
        """Give the largest Shannon entropy of a member, a measure of total uncertainty.

        Returns
        -------
        float or array of shape (n_samples,)
            In bits, from 0 to ``log2(n_labels)``. A float for a single row.
        """
        nats = entr(max_entropy(self._levels)).sum(axis=1)
        return self._answer(nats / np.log(2), float)

    def lower_entropy(self) -> Numbers:
        """Give the smallest Shannon entropy of a member.

        Returns
        -------
        float or array of shape (n_samples,)
            Always 0, since the pmf with all its mass on a most plausible label is a member.
        """
        return self._answer(np.zeros(self.n_samples), float)

    def nonspecificity(self) -> Numbers:
        """Measure how imprecise the set is, by the generalised Hartley measure.

        That is the mean of log2 of the region's size, over all levels from 0 to 1.

        Returns
        -------
        float or array of shape (n_samples,)
            In bits: 0 if one label is certain, and ``log2(n_labels)`` if all are fully plausible.
            A float for a single row.
        """
        return self._answer(self._masses @ np.log2(focal_sizes(self._levels)), float)

    def centroid(self, kind: Centroid = "shapley") -> Array:
        """Give a central member, for when one pmf must stand for the set.

        It is not a calibrated probability, and carries no conformal promise.

        Parameters
        ----------
        kind : {"shapley", "vertex_mean", "contraction", "max_entropy", "gravity"}, \
default="shapley"
            Which centre:

            - "shapley": the Shapley value, or pignistic pmf. It picks a level at random, and then
              a label at random from that level's region.
            - "vertex_mean": the mean of the extreme points.
            - "contraction": what is left when the set shrinks evenly from all sides. It is a
              centre of a ball of radius `inradius` within the set.
            - "max_entropy": the member of largest entropy.
            - "gravity": the mean of all the members, for up to 30 labels.

        Returns
        -------
        array of shape (n_labels,) or (n_samples, n_labels)
            A pmf for each row, in the order of `labels`. A single row has no row axis.

        Examples
        --------
        >>> LabelContour([0.3, 0.5, 1.0], ["A", "B", "C"]).credal_set().centroid()
        array([0.1, 0.2, 0.7])
        """
        if kind not in CENTROIDS:
            raise ValueError(f"kind must be one of {listed(CENTROIDS)}, not {kind!r}")
        return self._table(self._unsorted(CENTROIDS[kind](self._levels)))

    def inradius(self) -> Numbers:
        """Give the radius of the largest total-variation ball inside the set.

        Labels of plausibility 0 are left out, since the set has no width in their direction.

        Returns
        -------
        float or array of shape (n_samples,)
            0 if only one label is possible. A float for a single row.
        """
        # This is the first round of `contraction`: k labels and a margin must fit in π_k.
        below_top = self._levels[:, :-1]
        is_possible = below_top > 0
        radii = below_top / (is_possible.cumsum(axis=1) + 1)
        least = radii.min(axis=1, where=is_possible, initial=1)
        return self._answer(np.where(is_possible.any(axis=1), least, 0.0), float)

    def distance(
        self,
        pmf: ByLabel,
        metric: Literal["total_variation", "kl", "reverse_kl"] = "total_variation",
    ) -> Numbers:
        """Give the distance from a pmf q to the nearest member p.

        Parameters
        ----------
        pmf : array-like of shape (n_labels,) or (n_samples, n_labels), dict, series or frame
            The pmf q, such as a classifier's ``predict_proba``.
        metric : {"total_variation", "kl", "reverse_kl"}, default="total_variation"
            The largest difference on any event; KL(q ‖ p); or KL(p ‖ q). The last two are in nats.

        Returns
        -------
        float or array of shape (n_samples,)
            0 for a member. A divergence may be infinite. A float for a single row.

        Examples
        --------
        >>> LabelContour([0.25, 1.0], ["rain", "sun"]).credal_set().distance([0.5, 0.5])
        0.25
        """
        q = self._checked_pmf(pmf)
        if metric == "total_variation":
            # At least the excess must leave the event that has it. Moving that much from the least
            # plausible labels to the top one mends every event at once.
            return self._answer(np.maximum(self._excess(q), 0), float)
        if metric not in ("kl", "reverse_kl"):
            raise ValueError(
                f'metric must be "total_variation", "kl" or "reverse_kl", not {metric!r}'
            )
        p = self._projection(q)
        terms = rel_entr(q, p) if metric == "kl" else rel_entr(p, q)
        return self._answer(np.maximum(terms.sum(axis=1), 0), float)

    def projection(self, pmf: ByLabel) -> Array:
        """Give the member nearest to a pmf in Kullback–Leibler divergence.

        The same member is nearest in both directions of the divergence.

        Parameters
        ----------
        pmf : array-like of shape (n_labels,) or (n_samples, n_labels), dict, series or frame
            A probability for each label: for all rows, or for each.

        Returns
        -------
        array of shape (n_labels,) or (n_samples, n_labels)
            A pmf for each row, in the order of `labels`. A single row has no row axis.

        Examples
        --------
        >>> LabelContour([0.2, 1.0, 1.0], ["A", "B", "C"]).credal_set().projection([0.6, 0.1, 0.3])
        array([0.2, 0.2, 0.6])
        """
        return self._table(self._projection(self._checked_pmf(pmf)))

    def plot(self, ax: Axes | None = None, *, pmf: ByLabel | None = None) -> Axes:
        """Draw one row's set within the triangle of all pmfs on three labels.

        This needs the ``plot`` extra.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Axes with ``projection="ternary"``. By default, a new figure.
        pmf : array-like of shape (3,), dict or series, optional
            A pmf to mark. After `transduce`, the labels' frequencies by default.

        Returns
        -------
        matplotlib.axes.Axes
            The axes drawn on.

        Raises
        ------
        TypeError
            If there are several rows.
        ValueError
            Unless there are three labels.
        """
        return draw(self, ax, pmf=pmf)

    @property
    def _values(self) -> Array:
        """Rows × labels: the contour."""
        return np.atleast_2d(self._contour.values)

    @cached_property
    def _order(self) -> Array:
        return np.argsort(self._values, axis=1)

    @cached_property
    def _levels(self) -> Array:
        return np.sort(self._values, axis=1)

    @cached_property
    def _masses(self) -> Array:
        return focal_masses(self._levels)

    def _sorted(self, table: Array) -> Array:
        """From the order of `labels` to each row's order of plausibility."""
        if table.ndim == 1:
            return np.asarray(table[self._order])
        if not self.is_single and len(table) not in (1, self.n_samples):
            raise ValueError(f"got values for {len(table)} rows, but there are {self.n_samples}")
        return np.take_along_axis(table, self._order, axis=1)

    def _unsorted(self, table: Array) -> Array:
        """The way back from `_sorted`."""
        result = np.empty_like(table)
        np.put_along_axis(result, self._order, table, axis=1)
        return result

    def _choquet(self, f: Array) -> Array:
        """Each row's upper expectation."""
        return choquet_sum(self._masses, self._sorted(f))

    def _loss_tables(self, losses: Array) -> Iterator[LossTable]:
        """Rows × actions × labels, a few rows at a time, in each row's order of plausibility."""
        n_rows, n_actions, n_labels = losses.shape
        order = np.broadcast_to(self._order, (n_rows, n_labels))
        masses = np.broadcast_to(self._masses, (n_rows, n_labels))
        for rows in chunks(n_rows, n_actions * n_labels):
            table = np.take_along_axis(losses[rows], order[rows, None], axis=2)
            yield LossTable(masses[rows], table, table.min(axis=(1, 2)), table.max(axis=(1, 2)))

    def _excess(self, pmf: Array) -> Array:
        """The most by which the pmf exceeds an event's upper probability."""
        partial_sums = self._sorted(pmf).cumsum(axis=1)
        return np.asarray((partial_sums - self._levels).max(axis=1))

    def _checked_pmf(self, pmf: ByLabel) -> Array:
        table = by_label(pmf, self.labels, "the pmf")
        if (table < -_NEGATIVE_ROUNDING).any() or not sums_to_one(table):
            raise ValueError("a pmf has no negative values and sums to 1")
        return np.maximum(table, 0)

    def _projection(self, pmf: Array) -> Array:
        targets, levels = np.broadcast_arrays(self._sorted(pmf), self._levels)
        nearest = np.empty(targets.shape)
        for row, target in enumerate(targets):
            nearest[row] = kl_projection(target, levels[row])
        return self._unsorted(nearest)
