"""Regions: the outcomes that a contour keeps at one level."""

from __future__ import annotations

import json
from abc import abstractmethod
from collections.abc import Hashable, Iterator
from itertools import compress
from typing import TYPE_CHECKING, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..._common.arrays import Array, Integers, Numbers, frozen
from ..._common.intervals import Intervals
from ..._common.plottable import draw
from ..._common.protocols import VectorLike
from ...data import (
    Json,
    as_labels,
    as_numbers,
    frame,
    json_end,
    json_value,
    known_positions,
    listed,
    positions,
)
from .._batch import Batch, Booleans, shaped
from ._by_label import are_numbers
from ._events import Event

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

# One outcome, or an array of them.
Outcomes: TypeAlias = Hashable | VectorLike
Interval: TypeAlias = tuple[float, float]

UNSEEN = "(other)"  # how a set names the labels that were never seen

_SHOWN_LABELS = 20
_MOST_COUNTED = np.iinfo(int).max  # a larger size does not fit an integer


class Region(Batch, Event):
    """A set of outcomes for each row: the prediction set or interval at one level.

    A batch answers with arrays, and a single row, ``region[i]``, with scalars. A region is also an
    `Event`, so it can be rated, and combined with ``|``, ``&`` and ``~``.

    Parameters
    ----------
    single : bool
        Whether this is a single row.
    """

    @property
    @abstractmethod
    def size(self) -> Numbers:
        """How large the region is: a number, or an array of shape (n_samples,) for a batch."""

    @property
    @abstractmethod
    def is_empty(self) -> Booleans:
        """Whether no outcome is left: a bool, or an array of shape (n_samples,) for a batch."""

    @abstractmethod
    def contains(self, y: Outcomes) -> Booleans:
        """Tell whether outcomes lie in the region.

        On a batch, the mean of ``region.contains(y)`` is the coverage. A single row also takes
        ``y in region``.

        Parameters
        ----------
        y : outcome or array-like
            For a batch: one outcome for all rows; one for each, of shape (n_samples,); or several
            to try on each, of shape (1, n_outcomes) or (n_samples, n_outcomes). For a single row:
            any shape. A label that was never seen lies in the regions that `includes_unseen`.

        Returns
        -------
        bool or bool array
            For a batch, of shape (n_samples,) or (n_samples, n_outcomes). For a single row, of the
            shape of y, and a bool for one outcome.
        """

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """Write the region as a table.

        Returns
        -------
        pandas.DataFrame
            One line for each row, under its `index`.
        """

    def to_dicts(self) -> list[dict[str, Json]]:
        """Write each row's region in the types that JSON has, for a web framework to send.

        No number is infinite or NaN: an end that does not exist is None. Dates are ISO text.

        Returns
        -------
        list of dict
            One for each row. Each has ``empty``, and ``index`` if the rows have one. Numbers have
            ``low``, ``high``, ``intervals``, ``integer`` and ``approximate``. Labels have
            ``labels`` and ``includes_unseen``. Several targets have ``targets``, ``low``, ``high``
            and ``ellipsoid``.

        See Also
        --------
        to_json : The same as text.

        Examples
        --------
        >>> import consonant as cn
        >>> model = cn.InductiveRegressor("precomputed").calibrate([0] * 9, range(1, 10))
        >>> model.predict_region([10], alpha=0.2, side="upper").to_dicts()
        [{'low': None, 'high': 18.0, 'intervals': [[None, 18.0]], 'integer': False,
          'approximate': False, 'empty': False}]
        """
        are_empty = np.atleast_1d(self.is_empty).tolist()
        rows = [
            fields | {"empty": is_empty}
            for fields, is_empty in zip(self._json_fields(), are_empty, strict=True)
        ]
        if self.index is None:
            return rows
        named = zip(map(json_value, self.index), rows, strict=True)
        return [{"index": name} | row for name, row in named]

    def to_json(self) -> str:
        """Write `to_dicts` as strict JSON, which any language can read.

        Returns
        -------
        str
            An array with an object for each row; for a single row, ``region[i]``, its object.

        Examples
        --------
        >>> import consonant as cn
        >>> cn.LabelContour([0.05, 1.0], ["cat", "dog"]).region(0.1).to_json()
        '{"labels": ["dog"], "includes_unseen": false, "empty": false}'
        """
        rows = self.to_dicts()
        return json.dumps(rows[0] if self.is_single else rows, allow_nan=False)

    @abstractmethod
    def _json_fields(self) -> Iterator[dict[str, Json]]:
        """For each row, what this kind of region adds to `to_dicts`."""

    def __contains__(self, y: Hashable) -> bool:
        if not self.is_single:
            raise TypeError("`in` asks about one row: use region.contains(y) or y in region[i]")
        return bool(self.contains(y))


class LabelRegion(Region):
    """A prediction set: the labels that are not ruled out, for one row or a batch.

    A classifier's `predict_region` and `LabelContour.region` make these. A batch answers with
    arrays, and a single row, ``region[i]``, with scalars. A region is also an event, so it can be
    rated, and combined with ``|``, ``&`` and ``~``.

    Parameters
    ----------
    mask : bool array of shape (n_samples, n_labels)
        Whether each label is in each row's set.
    labels : array of shape (n_labels,)
        The label of each column.
    single : bool, default=False
        Whether the one row of `mask` is a single row, and not a batch of one.
    includes_unseen : bool array of shape (n_samples,), optional
        Whether each row's set also holds every label that was never seen. By default none does.

    Examples
    --------
    >>> import consonant as cn
    >>> region = cn.LabelContour([[0.05, 1.0], [1.0, 0.3]], ["cat", "dog"]).region(0.1)
    >>> region
    LabelRegion of 2 rows
      0: {'dog'}
      1: {'cat', 'dog'}
    >>> region.size, region.contains(["cat", "cat"])
    (array([1, 2]), array([False,  True]))
    >>> region[0].sets, "dog" in region[0]
    ({'dog'}, True)
    """

    def __init__(
        self, mask: Array, labels: Array, single: bool = False, includes_unseen: Array | None = None
    ) -> None:
        super().__init__(single)
        self._mask = frozen(mask)
        self._labels = frozen(labels)
        if includes_unseen is None:
            includes_unseen = np.zeros(len(mask), dtype=bool)
        self._includes_unseen = frozen(includes_unseen)

    @property
    def n_samples(self) -> int:
        return len(self._mask)

    @property
    def labels(self) -> Array:
        """Every label, kept or not, in the order of the columns of `mask`."""
        return self._labels

    @property
    def mask(self) -> Array:
        """Whether each label is kept: of shape (n_labels,), or (n_samples, n_labels) for a batch.

        It is read-only.
        """
        return self._table(self._mask)

    @property
    def includes_unseen(self) -> Booleans:
        """Whether a label never seen is kept too: a bool, or an array for a batch.

        It is printed as ``(other)``. `contains` honours it, but `mask`, `sets` and `size` are about
        the labels that have a name.
        """
        return self._answer(self._includes_unseen, bool)

    @property
    def sets(self) -> set[Hashable] | list[set[Hashable]]:
        """The labels that are kept: a set, or a list of sets for a batch."""
        sets = [set(self._labels[kept].tolist()) for kept in self._mask]
        return sets[0] if self.is_single else sets

    @property
    def size(self) -> Integers:
        """The number of labels kept: an int, or an array of shape (n_samples,) for a batch."""
        return self._answer(self._mask.sum(axis=1), int)

    @property
    def is_empty(self) -> Booleans:
        return self._answer((self._mask.sum(axis=1) == 0) & ~self._includes_unseen, bool)

    def contains(self, y: Outcomes) -> Booleans:
        columns, shape = self._lay_out(positions(self._labels, as_labels(y)))
        is_known = columns >= 0
        is_kept = np.take_along_axis(self._mask, columns, axis=1)
        return shaped(np.where(is_known, is_kept, self._includes_unseen[:, None]), shape, bool)

    def to_frame(self) -> pd.DataFrame:
        """Write `mask` as a table.

        Returns
        -------
        pandas.DataFrame
            One line for each row, and one column of booleans for each label.
        """
        return frame(self._mask.copy(), index=self.index, columns=self._labels)

    def describe(self) -> str:
        named = listed(self._labels[self._mask[0]], most=_SHOWN_LABELS)
        parts = [named, UNSEEN if self._includes_unseen[0] else ""]
        return "{" + ", ".join(filter(None, parts)) + "}"

    def on_labels(self, labels: Array) -> Array:
        # A label that no row keeps need not be among `labels`.
        is_used = self._mask.any(axis=0)
        mask = self._includes_unseen[:, None] & (positions(self._labels, labels) < 0)
        mask[:, known_positions(labels, self._labels[is_used])] = self._mask[:, is_used]
        return np.asarray(mask)

    def on_unseen(self) -> Array:
        return self._includes_unseen.astype(float)

    def on_line(self) -> Intervals:
        if not are_numbers(self._labels):
            raise TypeError("a region of labels is not an event about numbers")
        points = np.where(self._mask, self._labels, np.nan)
        return Intervals.merged(points, points)

    def _json_fields(self) -> Iterator[dict[str, Json]]:
        labels = list(map(json_value, self._labels))
        for kept, includes_unseen in zip(self._mask, self._includes_unseen.tolist(), strict=True):
            yield {"labels": list(compress(labels, kept)), "includes_unseen": includes_unseen}

    def _take(self, rows: Array, single: bool) -> Self:
        return type(self)(self._mask[rows], self._labels, single, self._includes_unseen[rows])


class NumericRegion(Region):
    """A prediction interval: the values that are not ruled out, for one row or a batch.

    A regressor's `predict_region` and `NumericContour.region` make these. A row's region is most
    often one closed interval, from `low` to `high`. But it may be several (see `intervals`), or
    empty, or unbounded when there are too few rows for the level.

    A batch answers with arrays, and a single row, ``region[i]``, with scalars. A region is also an
    event, so it can be rated, and combined with ``|``, ``&`` and ``~``.

    Parameters
    ----------
    pieces : Intervals
        The closed intervals of each row.
    single : bool, default=False
        Whether the one row of `pieces` is a single row, and not a batch of one.
    approximate : bool, default=False
        Whether the ends come from a search on a grid.

    Examples
    --------
    >>> import consonant as cn
    >>> model = cn.InductiveRegressor("precomputed").calibrate([0] * 9, range(1, 10))
    >>> region = model.predict_region([10, 20], alpha=0.2)
    >>> region
    NumericRegion of 2 rows
      0: [2, 18]
      1: [12, 28]
    >>> region.low, region.contains([5, 5])
    (array([ 2., 12.]), array([ True, False]))
    >>> region[0].intervals, region[0].size
    ([(2.0, 18.0)], 16.0)
    """

    def __init__(self, pieces: Intervals, single: bool = False, approximate: bool = False) -> None:
        super().__init__(single)
        self._pieces = pieces
        self._approximate = approximate

    @property
    def n_samples(self) -> int:
        return len(self._pieces)

    @property
    def approximate(self) -> bool:
        """Whether the region comes from a search on a grid."""
        return self._approximate

    @property
    def intervals(self) -> list[Interval] | list[list[Interval]]:
        """The pieces, left to right: a list of ``(low, high)``, or a list of such for a batch."""
        if self.is_single:
            return self._first_row()
        return list(map(_without_padding, self._pieces.low.tolist(), self._pieces.high.tolist()))

    @property
    def low(self) -> Numbers:
        """The lowest point: a float, or an array of shape (n_samples,) for a batch.

        It is NaN for an empty region, and may be minus infinity.
        """
        return self._answer(self._pieces.low[:, 0], float)

    @property
    def high(self) -> Numbers:
        """The highest point: a float, or an array of shape (n_samples,) for a batch.

        It is NaN for an empty region, and may be infinity.
        """
        return self._answer(frozen(np.fmax.reduce(self._pieces.high, axis=1)), float)

    @property
    def size(self) -> Numbers:
        """The total length: a float, or an array of shape (n_samples,) for a batch.

        Gaps between pieces do not count, so it may be less than ``high - low``.
        """
        return self._answer(np.nansum(self._pieces.high - self._pieces.low, axis=1), float)

    @property
    def is_empty(self) -> Booleans:
        return self._answer(self._pieces.is_empty, bool)

    def contains(self, y: Outcomes) -> Booleans:
        table, shape = self._lay_out(as_numbers(y))
        return shaped(self._pieces.contains(table), shape, bool)

    def to_frame(self) -> pd.DataFrame:
        """Write the outer ends and the size as a table.

        Returns
        -------
        pandas.DataFrame
            One line for each row, with the columns ``low``, ``high`` and ``size``. For the gaps
            between pieces, see `intervals`.
        """
        columns = {"low": self.low, "high": self.high, "size": self.size}
        table = {name: np.array(values, ndmin=1) for name, values in columns.items()}
        return frame(table, index=self.index)

    def plot(self, ax: Axes | None = None, *, y: ArrayLike | None = None) -> Axes:
        """Draw each row's intervals, ordered by their middle. This needs the ``plot`` extra.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.
        y : array-like of shape (n_samples,), optional
            The true outcomes, to mark.

        Returns
        -------
        matplotlib.axes.Axes
            The axes drawn on.
        """
        return draw(self, ax, y=y)

    def describe(self) -> str:
        text = " | ".join(_interval_text(*piece) for piece in self._first_row()) or "empty"
        return f"{text}, approximate" if self._approximate else text

    def on_line(self) -> Intervals:
        return self._pieces

    def _json_fields(self) -> Iterator[dict[str, Json]]:
        rows = map(_without_padding, self._pieces.low.tolist(), self._pieces.high.tolist())
        for pieces, is_whole in zip(rows, self._are_whole().tolist(), strict=True):
            yield {
                "low": json_end(pieces[0][0], is_whole) if pieces else None,
                "high": json_end(pieces[-1][1], is_whole) if pieces else None,
                "intervals": [[json_end(end, is_whole) for end in piece] for piece in pieces],
                "integer": is_whole,
                "approximate": bool(self._approximate),
            }

    def _are_whole(self) -> Array:
        """For each row, whether its region holds whole numbers only."""
        return np.zeros(self.n_samples, dtype=bool)

    def _first_row(self) -> list[Interval]:
        return _without_padding(self._pieces.low[0].tolist(), self._pieces.high[0].tolist())

    def _take(self, rows: Array, single: bool) -> Self:
        return type(self)(self._pieces.take(rows), single, self._approximate)


class IntegerRegion(NumericRegion):
    """The integers in a union of intervals.

    A regressor makes these for whole outcomes, and `CredalHull.ihdr` for discrete distributions. It
    reads as a `NumericRegion` does, except that `size` counts, and only integers are inside.

    Parameters
    ----------
    pieces : Intervals
        The first and the last integer of each run, for each row.
    single : bool, default=False
        Whether the one row of `pieces` is a single row, and not a batch of one.
    approximate : bool, default=False
        Whether the ends come from a search on a grid.
    holds_fractions : bool array of shape (n_samples,), optional
        The rows that rule out nothing, not even a fraction. There are such rows only where it was
        learnt that outcomes are whole, from too few rows for the level.

    Examples
    --------
    >>> import consonant as cn
    >>> from scipy import stats
    >>> region = cn.CredalHull([stats.poisson(3.5)]).ihdr(0.1)
    >>> region, region.size, 2.5 in region
    (IntegerRegion(1..6), 6, False)
    """

    def __init__(
        self,
        pieces: Intervals,
        single: bool = False,
        approximate: bool = False,
        holds_fractions: Array | None = None,
    ) -> None:
        super().__init__(pieces, single, approximate)
        if holds_fractions is None:
            holds_fractions = np.zeros(len(pieces), dtype=bool)
        self._holds_fractions = holds_fractions

    @property
    def size(self) -> Numbers:
        """The number of integers: an int, or an array of shape (n_samples,) for a batch.

        If a region is unbounded its size is infinity, and the sizes are floats.
        """
        first = np.ceil(self._pieces.low)
        last = np.floor(self._pieces.high)
        counts = np.nansum(last - first + 1, axis=1)
        if (counts < _MOST_COUNTED).all():
            return self._answer(counts.astype(int), int)
        return self._answer(counts, float)

    def contains(self, y: Outcomes) -> Booleans:
        table, shape = self._lay_out(as_numbers(y))
        is_allowed = (table == np.floor(table)) | self._holds_fractions[:, None]
        return shaped(self._pieces.contains(table) & is_allowed, shape, bool)

    def describe(self) -> str:
        if self._holds_fractions[0]:
            return super().describe()
        text = ", ".join(_run_text(*run) for run in self._first_row()) or "empty"
        return f"{text}, approximate" if self._approximate else text

    def _are_whole(self) -> Array:
        return ~self._holds_fractions

    def _take(self, rows: Array, single: bool) -> Self:
        pieces = self._pieces.take(rows)
        return type(self)(pieces, single, self._approximate, self._holds_fractions[rows])


def _without_padding(lows: list[float], highs: list[float]) -> list[Interval]:
    return [(low, high) for low, high in zip(lows, highs, strict=True) if low <= high]


def _interval_text(low: float, high: float) -> str:
    opening = "(" if low == -np.inf else "["
    closing = ")" if high == np.inf else "]"
    return f"{opening}{low:.6g}, {high:.6g}{closing}"


def _run_text(first: float, last: float) -> str:
    return f"{first:.0f}" if first == last else f"{first:.0f}..{last:.0f}"
