"""What a fitted model keeps of its table's columns."""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np

from .._common.arrays import Array
from .._common.protocols import TableLike
from ..data import count_rows, is_sparse, missing, names_subject, take_rows
from ._categories import CategorySummary
from ._layout import IGNORED, Block, Layout
from ._movement import moving_columns
from ._numbers import NumberSummaries
from ._rounding import SHARED_BY

_SAMPLE_ROWS = 4096  # they fix a share to 0.008, which is little beside a plain shift
_MOST_CODES = 50  # a column named as a code lists shops or sites; with more, orders or people
_MOST_COLUMNS = 10_000  # a wider table holds pixels or words, which nobody reads by column


@dataclass(frozen=True)
class ColumnSummary:
    """A small summary of each column of a table, which holds no row's own value.

    Make one with `of`. A `ColumnTally` compares new rows with it.

    Parameters
    ----------
    names : list
        Each column's name, or its position in an array.
    kinds : list of str
        What each holds: "number", "date", "duration", "time", "text" or "ignored".
    n_rows : int
        How many rows the table had.
    n_gaps : array of shape (n_features,)
        How many of them had no value.
    numbers : NumberSummaries
        The rounded ranges and quantiles of the numbers and times.
    categories : list of CategorySummary
        The shares of the common values, for each column of text.
    moves : array of bool of shape (n_features,)
        Whether new rows are expected to differ in each column.
    rows_per_group : float
        The size of a typical row's group, or 1.
    """

    names: list[Hashable]
    kinds: list[str]
    n_rows: int
    n_gaps: Array
    numbers: NumberSummaries
    categories: list[CategorySummary]
    moves: Array
    rows_per_group: float

    @classmethod
    def of(cls, X: TableLike, groups: Array | None = None) -> Self | None:
        """Summarise a table.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The rows.
        groups : array of int of shape (n_samples,), optional
            Each row's group, numbered from 0.

        Returns
        -------
        ColumnSummary or None
            None if X has no columns to speak of, as a sparse matrix or a stack of images has not.
        """
        shape = getattr(X, "shape", ())
        if is_sparse(X) or len(shape) > 2 or math.prod(shape[1:]) > _MOST_COLUMNS:
            return None
        try:
            return cls._of_table(X, groups)
        except (TypeError, ValueError, LookupError, NotImplementedError):
            return None  # the learner takes these rows, however odd, so fitting must not fail here

    @classmethod
    def _of_table(cls, X: TableLike, groups: Array | None) -> Self | None:
        n_rows = count_rows(X)
        sample = sample_of(X, _SAMPLE_ROWS)
        layout = Layout.of(sample)
        if not n_rows or not (layout.measured or layout.textual):
            return None
        rows_per_group = 1.0 if groups is None else float(np.bincount(groups)[groups].mean())
        # With groups, a value must be in more rows than a few subjects have.
        n_shared = math.ceil(SHARED_BY * max(rows_per_group * count_rows(sample) / n_rows, 1))

        n_gaps, least, greatest = _gaps_and_ends(X, layout)
        block = layout.read(sample)
        summary = cls(
            layout.names,
            layout.kinds,
            n_rows,
            n_gaps,
            NumberSummaries.of(block.numbers, least, greatest, n_shared),
            [CategorySummary.of(cells[~missing(cells)], n_shared) for cells in block.texts],
            np.zeros(len(layout.kinds), dtype=bool),
            rows_per_group,
        )
        return summary.without(_identifiers(block, layout))

    @cached_property
    def layout(self) -> Layout:
        """How the table is read."""
        return Layout(self.names, self.kinds)

    def without(self, names: Collection[Hashable]) -> Self:
        """Forget the values of some columns, which are then checked only for gaps.

        Parameters
        ----------
        names : collection
            The columns.

        Returns
        -------
        ColumnSummary
            A copy.
        """
        is_dropped = self._mask(names)
        pairs = zip(self.categories, is_dropped[self.layout.textual], strict=True)
        return replace(
            self,
            numbers=self.numbers.without(is_dropped[self.layout.measured]),
            categories=[CategorySummary([], [0]) if drops else kept for kept, drops in pairs],
        )

    def ignoring(self, name: Hashable) -> Self:
        """Forget a column altogether.

        Parameters
        ----------
        name : str or int
            The column.

        Returns
        -------
        ColumnSummary
            A copy, for tables that still have that column.
        """
        is_kept = ~self._mask([name])
        return replace(
            self,
            kinds=np.where(is_kept, self.kinds, IGNORED).tolist(),
            n_gaps=np.where(is_kept, self.n_gaps, 0),
            numbers=self.numbers.take(is_kept[self.layout.measured]),
            categories=list(compress(self.categories, is_kept[self.layout.textual])),
        )

    def expecting_shifts(self, names: Collection[Hashable]) -> Self:
        """Let some columns shift, so that only gaps and very far values are named in them.

        Parameters
        ----------
        names : collection
            The columns.

        Returns
        -------
        ColumnSummary
            A copy.
        """
        return replace(self, moves=self.moves | self._mask(names))

    def along(self, X: TableLike, times: Array) -> Self:
        """Let the columns shift that have a trend or seasons.

        Parameters
        ----------
        X : frame of shape (n_samples, n_features)
            The rows that were summarised.
        times : array of shape (n_samples,)
            Their times as numbers, with NaN for gaps.

        Returns
        -------
        ColumnSummary
            A copy.
        """
        # Shuffled first, so that the order of one time's rows is not taken for a season.
        dated = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(times)))
        order = dated[np.argsort(times[dated], kind="stable")]
        # Rows from the whole period show a trend, and the last rows a short cycle.
        spread = order[:: math.ceil(len(order) / _SAMPLE_ROWS)]
        moves = self.moves.copy()
        for rows in [spread] if len(spread) == len(order) else [spread, order[-_SAMPLE_ROWS:]]:
            moves |= moving_columns(self.layout.read(take_rows(X, rows)), self.layout)
        return replace(self, moves=moves)

    def _mask(self, names: Collection[Hashable]) -> Array:
        wanted = set(names)
        return np.array([name in wanted for name in self.names])


def sample_of(X: TableLike, size: int) -> TableLike:
    """Drawn at random, since evenly spaced rows could fall in step with a cycle."""
    n_rows = count_rows(X)
    if n_rows <= size:
        return X
    rows = np.random.default_rng(0).choice(n_rows, size, replace=False, shuffle=False)
    return take_rows(X, np.sort(rows))


def _identifiers(block: Block, layout: Layout) -> Iterator[Hashable]:
    """The columns that are named as codes and have many, of which new rows rightly bring more."""
    for at, cells in zip(
        layout.measured + layout.textual, [*block.numbers.T, *block.texts], strict=True
    ):
        name = layout.names[at]
        if isinstance(name, str) and names_subject(name):
            known = cells[~missing(cells)].tolist()
            if len(set(known)) > min(_MOST_CODES, len(known) / 2):
                yield name


def _gaps_and_ends(X: TableLike, layout: Layout) -> tuple[Array, Array, Array]:
    """Of all the rows: each column's gaps, and each measured column's least and greatest value."""
    n_gaps = np.zeros(len(layout.kinds), dtype=np.int64)
    least = np.full(len(layout.measured), np.inf)
    greatest = -least
    for block in layout.blocks(X):
        low, high, n_not_finite = _ends(block)
        least = np.fmin(least, low)
        greatest = np.fmax(greatest, high)
        n_gaps[layout.measured] += n_not_finite
        for at, cells in zip(layout.textual, block.texts, strict=True):
            n_gaps[at] += np.count_nonzero(missing(cells))
    return n_gaps, least, greatest


def _ends(block: Block) -> tuple[Array, Array, Array]:
    low = block.numbers.min(axis=0)
    high = block.numbers.max(axis=0)
    n_gaps = np.zeros(len(low), dtype=np.int64)
    for column in np.flatnonzero(~(np.isfinite(low) & np.isfinite(high))):
        values = block.numbers[:, column]
        known = values[np.isfinite(values)]
        low[column] = known.min(initial=np.inf)
        high[column] = known.max(initial=-np.inf)
        n_gaps[column] = len(values) - len(known)
    return low, high, n_gaps
