"""Counting how new rows differ from a summary, over any number of pieces."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import TypeAlias

import numpy as np

from .._common.arrays import Array, Numbers
from .._common.protocols import TableLike
from ..data import count_rows, is_missing, missing
from ._categories import CategoryCounts
from ._chance import PLAIN_SHIFT, Sizes, log_level
from ._far_values import FarValues
from ._findings import Finding, Findings
from ._layout import Block
from ._shifts import counts_up_to, greatest_gain, shifted_stretches
from ._summary import ColumnSummary, sample_of
from ._wording import Shown, Wording

WordingOf: TypeAlias = Callable[[int], Wording]

# So many rows measure a gain to 0.022. A plain shift then passes for less than `_SUSPECT_GAIN`
# about once in 10,000 times if it is barely plain, and no shift for more hardly ever.
_SCREENED_ROWS = 512
_SUSPECT_GAIN = 0.6 * PLAIN_SHIFT
# Where there were gaps, far more of them means this much more of the rows, and thrice the odds.
_MORE_GAPS = 0.05
_ODDS_OF_MORE_GAPS = 3


class ColumnTally:
    """Compares new rows with a `ColumnSummary`, however many pieces they come in.

    The findings are those of all the rows together, and its memory does not grow with them.

    Parameters
    ----------
    summary : ColumnSummary or None, default=None
        A fitted model's ``column_summary_``. With None, nothing is ever found.
    shown : mapping of column to Shown, optional
        The columns to speak of, and how. By default all, as the summary has them.

    Examples
    --------
    >>> summary = ColumnSummary.of(np.arange(500.0) % 50)
    >>> tally = ColumnTally(summary)
    >>> for piece in ([3, 12, 9e6], [40, 25]):
    ...     tally.add(piece)
    >>> [(finding.kind, finding.n_rows) for finding in tally.findings()]
    [('range', 1)]
    """

    def __init__(
        self, summary: ColumnSummary | None = None, shown: Mapping[Hashable, Shown] | None = None
    ) -> None:
        self._counts = None if summary is None else _Counts(summary)
        self._shown = shown

    @property
    def has_summary(self) -> bool:
        """Whether there is anything to compare rows with."""
        return self._counts is not None

    def add(self, X: TableLike) -> None:
        """Count more rows.

        Parameters
        ----------
        X : array, frame or list of shape (n_samples, n_features)
            With the summary's columns, in their order.
        """
        if self._counts is not None:
            self._counts.add(X)

    def include(self, other: ColumnTally) -> None:
        """Take over the rows that another tally has counted.

        Parameters
        ----------
        other : ColumnTally
            One for the same summary.
        """
        if self._counts is not None and other._counts is not None:
            self._counts.include(other._counts)

    def findings(self) -> Findings:
        """Name the columns in which the rows so far are plainly unlike the old.

        Returns
        -------
        Findings
            A list, which is empty if there are none.
        """
        return Findings() if self._counts is None else self._counts.findings(self._shown)


def compare(summary: ColumnSummary, X: TableLike) -> Findings:
    """Name the columns in which one batch is plainly unlike a summary.

    It is quicker than a `ColumnTally`: in a large batch, a sample says where to count shifts.

    Parameters
    ----------
    summary : ColumnSummary
        That of the old rows.
    X : array, frame or list of shape (n_samples, n_features)
        New rows, with the summary's columns in their order.

    Returns
    -------
    Findings
        A list, which is empty if there are none.
    """
    n_rows = count_rows(X)
    if n_rows == 1 and _is_usual_row(summary, X):
        return Findings()
    counts = _Counts(summary)
    if n_rows > 2 * _SCREENED_ROWS and counts.is_binned.any():
        sample = summary.layout.read(sample_of(X, _SCREENED_ROWS)).numbers
        n_known = np.count_nonzero(np.isfinite(sample), axis=0)
        shares = counts_up_to(sample, summary.numbers.cuts) / np.maximum(n_known, 1)
        is_suspect = greatest_gain(summary.numbers.shares, shares) >= _SUSPECT_GAIN
        counts.is_binned &= is_suspect | (n_known < _SCREENED_ROWS / 2)
    counts.add(X)
    return counts.findings(None)


def _is_usual_row(summary: ColumnSummary, X: TableLike) -> bool:
    """One row shows no shift, so it is soon cleared, as a service that answers singly needs."""
    layout = summary.layout
    if layout.is_numeric and type(X) is np.ndarray and X.dtype.kind == "f":
        values = X.ravel()
    else:
        block = layout.read(X)
        if any(is_missing(cells[0]) for cells in block.texts):
            return False
        values = block.numbers[0]
    low, high = summary.numbers.fences
    return int(np.count_nonzero((low <= values) & (values <= high))) == len(values)


class _Counts:
    """`at` is a position among all the columns, and `column` one among the measured."""

    def __init__(self, summary: ColumnSummary) -> None:
        self.summary = summary
        self.n_rows = 0
        self.n_gaps = np.zeros(len(summary.kinds), dtype=np.int64)
        self.unread: set[int] = set()
        self.infinite: set[int] = set()  # the columns some of whose gaps are infinities
        self.far: dict[int, FarValues] = {}
        self.n_up_to = np.zeros(summary.numbers.edges.shape, dtype=np.int64)
        self.is_binned = (summary.numbers.n_sampled > 0) & ~summary.moves[summary.layout.measured]
        self.categories = [CategoryCounts() for _ in summary.categories]

    def add(self, X: TableLike) -> None:
        if count_rows(X):
            for block in self.summary.layout.blocks(X):
                self.n_rows += len(block.numbers)
                self.unread |= block.unread
                self._add_numbers(block.numbers)
                self._add_texts(block)

    def include(self, other: _Counts) -> None:
        self.n_rows += other.n_rows
        self.n_gaps += other.n_gaps
        self.unread |= other.unread
        self.infinite |= other.infinite
        self.n_up_to += other.n_up_to
        for column, far in other.far.items():
            self._add_far(column, far)
        for own, others in zip(self.categories, other.categories, strict=True):
            own.include(others)

    def findings(self, shown: Mapping[Hashable, Shown] | None) -> Findings:
        """A column gets a line for its gaps, and the one about the most rows for its values."""
        summary = self.summary
        if not self.n_rows:
            return Findings()

        def wording(at: int) -> Wording:
            own = Shown(summary.names[at], summary.kinds[at])
            return Wording((shown or {}).get(own.name, own), self.n_rows)

        of_values: dict[int, Finding] = {}
        for at, finding in self._of_values(wording):
            if at not in of_values or finding.n_rows > 2 * of_values[at].n_rows:
                of_values[at] = finding
        found = [
            finding
            for at, finding in (*self._of_gaps(wording), *of_values.items())
            if at not in self.unread and (shown is None or summary.names[at] in shown)
        ]
        return Findings(sorted(found, key=lambda finding: -finding.n_rows))

    def _add_numbers(self, values: Array) -> None:
        numbers = self.summary.numbers
        low, high = numbers.fences
        is_usual = (low <= values) & (values <= high)
        unusual = [] if is_usual.all() else np.flatnonzero(~is_usual.all(axis=0)).tolist()
        for column in unusual:
            odd = values[~is_usual[:, column], column]
            far = odd[np.isfinite(odd)]
            at = self.summary.layout.measured[column]
            self.n_gaps[at] += len(odd) - len(far)
            if np.isinf(odd).any():
                self.infinite.add(at)
            if len(far) and numbers.n_sampled[column]:
                self._add_far(
                    column, FarValues.of(far, numbers.centre[column], numbers.reach[column])
                )
        if self.is_binned.any():
            binned = self.is_binned
            self.n_up_to[:, binned] += counts_up_to(values[:, binned], numbers.cuts[:, binned])

    def _add_far(self, column: int, far: FarValues) -> None:
        self.far[column] = self.far[column].joined(far) if column in self.far else far

    def _add_texts(self, block: Block) -> None:
        summary = self.summary
        for at, cells, kept, counts in zip(
            summary.layout.textual, block.texts, summary.categories, self.categories, strict=True
        ):
            is_gap = missing(cells)
            self.n_gaps[at] += np.count_nonzero(is_gap)
            if kept.checksums and not summary.moves[at]:
                try:
                    counts.add(cells[~is_gap], kept)
                except TypeError:  # a cell holds a list, say
                    self.unread.add(at)

    def _of_gaps(self, wording: WordingOf) -> Iterator[tuple[int, Finding]]:
        summary = self.summary
        if not self.n_gaps.any():
            return
        old = summary.n_gaps / summary.n_rows
        new = self.n_gaps / self.n_rows
        has_higher_odds = new * (1 - old) >= _ODDS_OF_MORE_GAPS * old * (1 - new)
        is_large = np.where(old > 0, (new >= old + _MORE_GAPS) & has_higher_odds, new > 0)
        # The complete columns count as one test: were gaps rare in many of them, some of those
        # would have shown one in training.
        level = log_level(1 + int(np.count_nonzero(old)))
        sizes = Sizes(summary.n_rows, self.n_rows, summary.rows_per_group)
        for at in np.flatnonzero(is_large & (sizes.log_chance(old, new) < level)).tolist():
            yield at, wording(at).gaps(int(self.n_gaps[at]), old[at], at in self.infinite)

    def _of_values(self, wording: WordingOf) -> Iterator[tuple[int, Finding]]:
        summary = self.summary
        numbers = summary.numbers
        measured = summary.layout.measured
        level = log_level(len(summary.kinds))
        n_old = summary.n_rows - summary.n_gaps
        n_new = self.n_rows - self.n_gaps

        for column, far in self.far.items():
            at = measured[column]
            sizes = Sizes(n_old[at], n_new[at], summary.rows_per_group)
            if n_far := far.n_beyond_chance(numbers, column, sizes, level, summary.moves[at]):
                yield at, wording(at).far(n_far, far.farthest, numbers.edges[:, column])

        sizes = self._sampled(numbers.n_sampled, n_old[measured], n_new[measured])
        is_watched = self.is_binned & (n_new[measured] > 0)
        for stretch in shifted_stretches(numbers.shares, self.n_up_to, sizes, level, is_watched):
            at = measured[stretch.column]
            yield at, wording(at).shifted(stretch, numbers.edges[:, stretch.column])

        texts = zip(summary.layout.textual, summary.categories, self.categories, strict=True)
        for at, kept, counts in texts:
            if counts.counts.total() > 1:
                sizes = self._sampled(sum(kept.counts), n_old[at], n_new[at])
                if gained := counts.gained(kept, sizes, level):
                    yield at, wording(at).gained(gained)

    def _sampled(self, n_sampled: Numbers, n_old: Numbers, n_new: Numbers) -> Sizes:
        """A sample counts for its rows, or for all the groups if those are fewer."""
        per_group = self.summary.rows_per_group
        return Sizes(np.minimum(n_sampled * per_group, n_old), n_new, per_group)
