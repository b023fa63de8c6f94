"""Contours on a finite set of labels."""

from __future__ import annotations

import copy
from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from ..._common.arrays import Array, Numbers, frozen, per_row
from ..._common.plottable import draw
from ..._common.protocols import VectorLike
from ...data import as_labels, check_labels, distinct, frame, known_positions, missing, positions
from ...ranking import Floor, LabelTransducer, PValues, check_alpha, exceeds
from .._batch import shaped
from ..credal._capacity import Capacity
from ..decisions._actions import Action
from ..decisions._label_losses import LossesByLabel, read_label_losses
from ..decisions._results import BoundedDecision
from ..decisions._worst_on_labels import decide_on_labels
from ..outcomes._events import Event
from ..outcomes._label_levels import AlphaByLabel, read_label_levels
from ..outcomes._regions import LabelRegion, Outcomes
from ..outcomes._spaces import LabelSpace
from ._base import Contour
from ._consonance import Consonance, check_consonance, repaired_table, require_consonant

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from ..credal._labels import LabelCredalSet

_SHOWN_LABELS = 10


class LabelContour(Contour):
    """The plausibility π of each label, for one row or a batch.

    A classifier's `predict_contour` makes these, and so does `transduce`. π is a conformal p-value:
    1 for the label that fits best, and near 0 for one that would make the row stranger than all
    the data. The values are not probabilities, and do not sum to 1. One contour gives the
    prediction set at every level, and the lower and upper probability of every set of labels.

    A batch answers with arrays, and a single row, ``contour[i]``, with scalars.

    Parameters
    ----------
    values : array-like of shape (n_labels,) or (n_samples, n_labels), or LabelTransducer
        Raw p-values, between 0 and 1. With one dimension, they make a single row.
    labels : array-like of shape (n_labels,)
        One distinct label for each column.
    consonance : {None, "lift", "scale", "anchor"}, default=None
        How a row is made to reach 1: not at all, by raising its most plausible labels to 1, by
        dividing by its maximum, or by raising its `prediction` to 1.
    unseen : float or array of shape (n_samples,), optional
        The raw p-value of any label that is not in `labels`. By default the list is closed.
    has_strays : bool, default=True
        Whether some label occurred only once. If none did, `labels` stand for every outcome in an
        event, as in the paper, so that together they have the lower probability 1.
    prediction : array-like of shape (n_samples,), optional
        Each row's predicted label, for "anchor". By default, the first of its most plausible.
    floor : Floor, optional
        The smallest p-value that the data allows. With it, `region` warns of too few rows.
    frequencies : array of shape (n_labels,), optional
        Each label's share of the data, for the credal set's picture to mark.
    pooled_labels : array-like, optional
        Given only if the labels were calibrated apart, which lets `region` take a level for each:
        the rare ones that share a promise all the same, or an empty list.
    single : bool, default=False
        Whether the one row of a table or a transducer is a single row, and not a batch of one.

    Examples
    --------
    >>> contour = LabelContour([0.05, 0.4, 1.0], ["A", "B", "C"])
    >>> contour.region(0.1)
    LabelRegion({'B', 'C'})
    >>> contour.lower_probability({"C"}), contour.upper_probability({"A", "B"})
    (0.6, 0.4)
    """

    def __init__(
        self,
        values: ArrayLike | LabelTransducer,
        labels: VectorLike,
        *,
        consonance: Consonance = None,
        unseen: Numbers | None = None,
        has_strays: bool = True,
        prediction: VectorLike | None = None,
        floor: Floor | None = None,
        frequencies: Array | None = None,
        pooled_labels: VectorLike | None = None,
        single: bool = False,
    ) -> None:
        check_consonance(consonance)
        self._labels = check_labels(labels)
        if not isinstance(values, LabelTransducer):
            single = single or np.ndim(values) == 1
            values = _checked_p_values(values, self._labels)
        if single and len(values) != 1:
            raise ValueError(f"single=True is for one row, but there are {len(values)}")
        super().__init__(single)
        self._transducer = values
        self._consonance = consonance
        self._is_closed = unseen is None
        self._has_strays = has_strays and not self._is_closed
        self._raw_unseen = _checked_unseen(0.0 if unseen is None else unseen, len(values))
        self._anchors = None
        if prediction is not None:
            columns = known_positions(self._labels, prediction)
            self._anchors = np.broadcast_to(columns, len(values))
        self._floor = floor or Floor()
        self._frequencies = None if frequencies is None else frozen(frequencies)
        self._pooled_labels = None if pooled_labels is None else frozen(as_labels(pooled_labels))

    @property
    def outcome_space(self) -> LabelSpace:
        return LabelSpace(self._labels, self._is_closed, self._has_strays)

    @property
    def floor(self) -> Floor:
        return self._floor

    @property
    def transducer(self) -> LabelTransducer:
        return self._transducer

    @property
    def labels(self) -> Array:
        """The labels, in the order of the columns of `values`."""
        return self._labels

    @property
    def values(self) -> Array:
        """Each label's plausibility: of shape (n_labels,), or (n_samples, n_labels) for a batch.

        These are `p_values` after any repair. They are read-only.
        """
        return self._table(self._values)

    @property
    def p_values(self) -> Array:
        """Each label's raw p-value: of shape (n_labels,), or (n_samples, n_labels) for a batch.

        No repair has touched them, so a row may stay below 1. They are read-only.
        """
        return self._table(self._p_values)

    @property
    def unseen(self) -> Numbers:
        """The plausibility of a label that is not in `labels`: a float, or an array for a batch.

        It is about the share of rows whose label occurs only once, and 0 if the list is closed.
        """
        return self._answer(self._unseen, float)

    @property
    def prediction(self) -> Array | None:
        """The labels that the rows are anchored at, of shape (n_samples,), if they were given."""
        return None if self._anchors is None else np.asarray(self._labels[self._anchors])

    @property
    def frequencies(self) -> Array | None:
        """Each label's share of the data, of shape (n_labels,), after `transduce`; else None."""
        return self._frequencies

    @property
    def pooled_labels(self) -> Array | None:
        """The labels with no promise of their own, where the rest have one. None if none has."""
        return self._pooled_labels

    @property
    def credibility(self) -> Numbers:
        """The largest raw p-value: a float, or an array of shape (n_samples,) for a batch.

        It is small when no label fits, as for a row unlike any that was seen.
        """
        return self._answer(self._p_values.max(axis=1), float)

    @property
    def confidence(self) -> Numbers:
        """1 minus the second largest raw p-value: a float, or an array for a batch.

        It says how firmly all labels but one are ruled out.
        """
        all_but_largest = np.sort(self._p_values, axis=1)[:, :-1]
        return self._answer(1 - all_but_largest.max(axis=1, initial=0), float)

    def __call__(self, y: Outcomes) -> Numbers:
        labels = as_labels(y)
        if self._is_closed or missing(labels.ravel()).any():
            found = known_positions(self._labels, labels)  # refuses any other label, and a gap
        else:
            found = positions(self._labels, labels)
        columns, shape = self._lay_out(found)
        values = np.take_along_axis(self._values, columns, axis=1)
        return shaped(np.where(columns < 0, self._unseen[:, None], values), shape, float)

    def anchored(self, prediction: VectorLike) -> Self:
        """Raise each row's predicted label to 1, in place of any other repair.

        A set then reads: the prediction, and what cannot be ruled out.

        Parameters
        ----------
        prediction : array-like of shape (n_samples,)
            One of `labels` for each row.

        Returns
        -------
        LabelContour
            What ``consonance="anchor"`` gives.

        Examples
        --------
        >>> LabelContour([0.05, 0.4], ["A", "B"]).anchored(["A"])
        LabelContour('A': 1, 'B': 0.4)
        """
        return type(self)(
            self._transducer,
            self._labels,
            consonance="anchor",
            unseen=None if self._is_closed else self._raw_unseen,
            has_strays=self._has_strays,
            prediction=prediction,
            floor=self._floor,
            frequencies=self._frequencies,
            pooled_labels=self._pooled_labels,
            single=self.is_single,
        ).with_index(self.index)

    def calibrated_apart(self, pooled_labels: VectorLike) -> Self:
        """Declare that each label was ranked on its own rows, so that it may have its own level.

        A classifier with ``mondrian=True`` does this itself.

        Parameters
        ----------
        pooled_labels : array-like
            The labels that share a promise all the same. They join any `pooled_labels` so far.

        Returns
        -------
        LabelContour
            A copy with the same values, whose `region` takes a dict.

        Examples
        --------
        >>> contour = LabelContour([0.05, 1.0], ["sick", "well"]).calibrated_apart([])
        >>> contour.region({"sick": 0.01, "well": 0.2})
        LabelRegion({'sick', 'well'})
        """
        so_far: VectorLike = [] if self._pooled_labels is None else self._pooled_labels
        declared = copy.copy(self)
        declared._pooled_labels = frozen(distinct(pooled_labels, so_far))  # noqa: SLF001
        return declared

    def region(self, alpha: float | AlphaByLabel = 0.1) -> LabelRegion:
        """Give the prediction set: the labels with π > alpha.

        Parameters
        ----------
        alpha : float or dict, default=0.1
            The miss rate, between 0 and 1: 0.1 asks for a set that holds the true label in 90% of
            rows. A smaller alpha gives a larger set.

            After ``mondrian=True``, a dict gives each label its own. The key ``"(other)"`` stands
            for all that it does not name, and for a label never seen, which otherwise gets the
            smallest level.

        Returns
        -------
        LabelRegion
            A single row or a batch, as the contour is.

        Raises
        ------
        ValueError
            For a dict, if the labels were not calibrated apart, or if it leaves a label without a
            level, or names one that is unknown or among the `pooled_labels`.

        Warns
        -----
        ConformalWarning
            If there were too few calibration rows to rule anything out at this level.

        Examples
        --------
        >>> contour = LabelContour([0.05, 0.4, 1.0], ["A", "B", "C"])
        >>> contour.region(0.5), contour.region(0.01)
        (LabelRegion({'C'}), LabelRegion({'A', 'B', 'C'}))
        """
        if isinstance(alpha, Mapping):
            return self._region_by_label(alpha)
        alpha = check_alpha(alpha)
        self._floor.warn_if_above(alpha, self._labels)
        includes_unseen = exceeds(self._unseen, alpha)
        return self._region_of(self._mask_above(alpha), includes_unseen)

    def decide(
        self, losses: LossesByLabel[Action], alpha: float | AlphaByLabel = 0.1
    ) -> BoundedDecision:
        """Take the action whose worst loss over the region is least.

        The real loss then exceeds that worst loss only if the region misses, which is at most
        alpha of the time. That is a share of all rows. It says nothing of one row or one action,
        nor of how large the loss is when it does exceed the bound.

        Parameters
        ----------
        losses : dict, frame or array-like of shape (n_actions, n_labels)
            Each action's loss under each label. A dict's keys or a frame's index name the actions.
            Otherwise they are numbered from 0. In a dict, an action's loss is a list in the order
            of `labels`, a dict keyed by label, a function of a label, or one number for all.

            Losses may differ by row. Give a label an array of shape (n_samples,), an action one of
            shape (n_samples, n_labels), or pass one of shape (n_samples, n_actions, n_labels).

            The loss under a label never seen goes under the key ``"(other)"``, or in one more
            column at the end.
        alpha : float or dict, default=0.1
            How often the bound may be exceeded, between 0 and 1; or that for the rows of each
            label, as in `region`.

        Returns
        -------
        BoundedDecision
            The ``best`` action, its ``loss_bound``, and each action's worst loss.

        Warns
        -----
        ConformalWarning
            If there were too few calibration rows for this level. Also if a set includes a label
            never seen, and some action has no loss for it. Its worst loss is then infinite. If all
            are, the action is chosen on the labels that have a name.

        Notes
        -----
        A tie goes to the least loss weighted by plausibility, first within the set and then over
        all labels. An action is never chosen if another is nowhere worse and somewhere better. An
        empty set is read as its most plausible labels.

        Examples
        --------
        >>> contour = LabelContour([[0.25, 1.0], [0.05, 1.0]], ["rain", "sun"])
        >>> contour.decide({"umbrella": 1, "none": {"rain": 8, "sun": 0}}, alpha=0.1).to_frame()
               best  loss_bound
        0  umbrella         1.0
        1      none         0.0
        """
        is_open = not self._is_closed
        actions, table = read_label_losses(losses, self._labels, may_end_in_unseen=is_open)
        return decide_on_labels(self.region(alpha), self._values, self._unseen, actions, table)

    def credal_set(self) -> LabelCredalSet:
        """Give the distributions that rate no set of labels above its upper probability.

        Returns
        -------
        LabelCredalSet
            A single row or a batch, as the contour is. It gives bounds on expectations, and
            decisions. Its members are distributions on `labels`, with no mass on an unseen one.

        Raises
        ------
        ValueError
            If a row does not reach 1, which takes ``consonance=None``.

        Examples
        --------
        >>> LabelContour([0.2, 1.0], ["rain", "sun"]).credal_set().extreme_points()
        array([[0.2, 0.8],
               [0. , 1. ]])
        """
        from ..credal._labels import LabelCredalSet  # which imports this module

        require_consonant(self._values.max(axis=1))
        return LabelCredalSet(self)

    def to_frame(self) -> pd.DataFrame:
        """Write `values` as a table.

        Returns
        -------
        pandas.DataFrame
            One line for each row, and one column for each label.
        """
        return frame(self._values.copy(), index=self.index, columns=self._labels)

    def capacity(self) -> Capacity:
        """Tabulate a single row's upper probability of every set of labels.

        Returns
        -------
        Capacity
            The upper probability. Its ``dual()`` is the lower one.

        Raises
        ------
        TypeError
            For a batch.
        ValueError
            If the contour does not reach 1, or has more than 20 labels.
        """
        return Capacity.from_possibility(self._consonant_row("capacity"), self._labels)

    def focal_sets(self) -> dict[frozenset[Hashable], float]:
        """Give a single row's distinct regions, each with the share of levels that yield it.

        These are the focal sets and masses of belief function theory. An event's lower probability
        is the total mass of the focal sets within it.

        Returns
        -------
        dict of frozenset to float
            Nested sets, the smallest first, with masses that sum to 1.

        Raises
        ------
        TypeError
            For a batch.
        ValueError
            If the contour does not reach 1.

        Examples
        --------
        >>> LabelContour([0.25, 1.0], [0, 1]).focal_sets()
        {frozenset({1}): 0.75, frozenset({0, 1}): 0.25}
        """
        values = self._consonant_row("focal_sets")
        levels = np.unique(values[values > 0])
        masses = np.diff(levels, prepend=0.0)
        return {
            frozenset(self._labels[values >= level].tolist()): float(mass)
            for level, mass in zip(levels[::-1], masses[::-1], strict=True)
        }

    def cloud(self) -> tuple[Array, Array]:
        """Give the contour as a cloud: a lower function γ = min(π, 1 − π), and π above it.

        The cloud has the same credal set as π alone. γ only asks that no member exceed the contour
        1 − γ, and that lies above π.

        Returns
        -------
        gamma : array of shape (n_labels,) or (n_samples, n_labels)
            The lower function. A single row has no row axis.
        pi : array of shape (n_labels,) or (n_samples, n_labels)
            The upper function, which is `values`.
        """
        values = self.values
        return np.minimum(values, 1 - values), values

    def event_table(self) -> pd.DataFrame:
        """List a single row's lower and upper probability of every set of labels.

        Returns
        -------
        pandas.DataFrame
            The columns ``lower`` and ``upper``, with a line for each set but the empty and the
            full one, small sets first.

        Raises
        ------
        TypeError
            For a batch.
        ValueError
            If the contour does not reach 1, or has more than 20 labels.

        Examples
        --------
        >>> LabelContour([0.25, 1.0], ["A", "B"]).event_table()
               lower  upper
        event
        {A}     0.00   0.25
        {B}     0.75   1.00
        """
        upper = self.capacity()
        table = upper.to_frame().rename(columns={"value": "upper"})
        table.insert(0, "lower", upper.dual().to_frame()["value"])
        return table.iloc[1:-1]

    def plot(self, ax: Axes | None = None, *, alpha: float = 0.1) -> Axes:
        """Draw one row as bars, or a batch as a heat map. This needs the ``plot`` extra.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.
        alpha : float, default=0.1
            For one row, the miss rate of the region whose bars are coloured.

        Returns
        -------
        matplotlib.axes.Axes
            The axes drawn on. They show at most the 30 most plausible labels.
        """
        return draw(self, ax, alpha=alpha)

    def describe(self) -> str:
        values = self._values[0]
        labels = self._labels.tolist()
        most_plausible = np.argsort(-values, kind="stable")[:_SHOWN_LABELS]
        parts = [f"{labels[k]!r}: {values[k]:.4g}" for k in np.sort(most_plausible)]
        if len(labels) > _SHOWN_LABELS:
            parts.append("...")
        return ", ".join(parts)

    @cached_property
    def _p_values(self) -> Array:
        return frozen(self._transducer.p_values())

    @cached_property
    def _values(self) -> Array:
        return frozen(repaired_table(self._p_values, self._consonance, self._anchors))

    @cached_property
    def _unseen(self) -> Array:
        """Only a named label is raised to 1, so that every set names one."""
        if self._consonance != "scale" or self._is_closed:
            return self._raw_unseen
        peak = np.maximum(self._p_values.max(axis=1), self._raw_unseen)
        return frozen(np.divide(self._raw_unseen, peak, out=np.ones_like(peak), where=peak > 0))

    def _region_by_label(self, alpha: AlphaByLabel) -> LabelRegion:
        levels = read_label_levels(alpha, self._labels, self._pooled_labels)
        mask = np.zeros((self.n_samples, len(self._labels)), dtype=bool)
        for level in np.unique(levels.of_labels).tolist():
            has_level = levels.of_labels == level
            least = np.where(has_level, self._floor.value, 0.0)
            replace(self._floor, value=np.atleast_2d(least)).warn_if_above(level, self._labels)
            mask |= has_level & self._mask_above(level)
        includes_unseen = exceeds(self._unseen, levels.of_unseen)
        return self._region_of(mask, includes_unseen)

    def _region_of(self, mask: Array, includes_unseen: Array) -> LabelRegion:
        region = LabelRegion(mask, self._labels, self.is_single, includes_unseen)
        return region.with_index(self.index)

    def _mask_above(self, alpha: float) -> Array:
        """Rows × labels: whether π > alpha. A transducer can tell without finding p-values."""
        needs_p_values = self._consonance == "anchor" and self._anchors is None
        if self._consonance == "scale" or needs_p_values:
            return exceeds(self._values, alpha)
        mask = self._transducer.cut(alpha)
        if self._consonance == "anchor":
            mask[np.arange(len(mask)), self._anchors] = exceeds(1.0, alpha)
        if self._consonance == "lift":
            # Lifting changes only the rows that would be empty, so only they need p-values.
            has_label = np.einsum("ij->i", mask)  # ``any(axis=1)``, but quicker on short rows
            empty = np.flatnonzero(~has_label)
            if len(empty):
                lifted = repaired_table(self._transducer.take(empty).p_values(), "lift")
                mask[empty] = exceeds(lifted, alpha)
        return mask

    def _consonant_row(self, method: str) -> Array:
        self._require_single(method)
        require_consonant(self._values.max(axis=1))
        return self.values

    def _supremum(self, event: Event) -> Array:
        mask = event.on_labels(self._labels)
        if not self.is_single and len(mask) not in (1, self.n_samples):
            raise ValueError(f"the event has {len(mask)} rows, but there are {self.n_samples}")
        among_named = np.where(mask, self._values, 0.0).max(axis=1)
        if not self._has_strays:
            return np.asarray(among_named)
        among_unseen = np.where(event.on_unseen() > 0, self._unseen, 0.0)
        return np.asarray(np.maximum(among_named, among_unseen))

    def _take(self, rows: Array, single: bool) -> Self:
        return type(self)(
            self._transducer.take(rows),
            self._labels,
            consonance=self._consonance,
            unseen=None if self._is_closed else self._raw_unseen[rows],
            has_strays=self._has_strays,
            prediction=per_row(self.prediction, rows),
            floor=self._floor.take(rows),
            pooled_labels=self._pooled_labels,
            single=single,
        )


def _checked_unseen(unseen: Numbers, n_samples: int) -> Array:
    values = np.broadcast_to(np.asarray(unseen, dtype=float), n_samples)
    if not ((values >= 0) & (values <= 1)).all():
        raise ValueError("unseen must lie between 0 and 1")
    return values


def _checked_p_values(values: ArrayLike, labels: Array) -> PValues:
    table = np.array(values, dtype=float, ndmin=2)
    if table.ndim != 2 or table.shape[1] != len(labels):
        raise ValueError(f"values has shape {np.shape(values)}, but there are {len(labels)} labels")
    if not ((table >= 0) & (table <= 1)).all():
        raise ValueError("a contour's values must lie between 0 and 1")
    return PValues(table)
