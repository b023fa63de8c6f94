"""Adding rows to a calibration, and keeping only the latest.

Much of a calibration depends on all its rows at once: limits, rare labels, the weight of a group,
the margin for ties. So no ranking is patched. The earlier rows are brought back as they were
scored, the new ones are put after them, and all are ranked by the steps that `calibrate` takes.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Self

import numpy as np

from ..._common.arrays import Array
from ..._common.pairs import first_key
from ..._common.protocols import TableLike, VectorLike
from ..._common.saved import Saved
from ...data import RowHashes, TrainedOn, count_rows, group_digests, indexable, take_rows
from .._calibration import CalibrationRows
from .._held_out import HeldOut
from ..base import Examples, all_or_nothing, is_dask
from ._base import Inductive
from ._record import CalibrationRecord
from ._repeats import ROWS_IN_A_RUN, are_added_again


class Adding(Inductive):
    """An inductive predictor that keeps a record of its calibration rows, and can extend it."""

    saved = Saved(fitted=("record_",))

    record_: CalibrationRecord | None  # a file older than format 8 has none
    # The rows of the last addition, which spare the next one from working them out again.
    _rows_at_hand: CalibrationRows | None = None
    _latest_hashes: RowHashes | None = None

    def add_calibration(
        self,
        X: TableLike,
        y: VectorLike,
        groups: VectorLike | None = None,
        *,
        by: VectorLike | None = None,
        weights: VectorLike | None = None,
        window: int | None = None,
    ) -> Self:
        """Add rows to those that calibrate the model, and drop the oldest if there is a window.

        Nothing is trained again. The predictor then answers as if its trained score had been
        calibrated on all the rows that remain. If the call fails, it changes nothing. Rows that
        `fit` trained on are refused, and so are rows that are in the calibration already.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows from the oldest to the latest, or one row as a dict or a series; with
            "precomputed", the model's output. Give all of them or a random sample, and never just
            those that were missed.
        y : array-like of shape (n_samples,)
            Their outcomes, with no gaps. One row's may come bare, as may its group and category.
        groups : array-like of shape (n_samples,), optional
            Each row's subject, if the earlier rows had one. A subject may return.
        by : array-like of shape (n_samples,), optional
            Each row's category, if the earlier rows had ``by=``. It may be a new one.
        weights : array-like of shape (n_samples,), optional
            How much each row counts, if the earlier rows had weights. Those keep theirs.
        window : int, optional
            Keep only so many of the latest rows, counted over all categories and groups. It holds
            for this call alone. By default all rows stay.

        Returns
        -------
        self
            The predictor, calibrated on the earlier rows and these.

        See Also
        --------
        calibrate : Replaces all the earlier rows.

        Notes
        -----
        A classifier may lose its probabilities, with a warning, where they cannot be kept exact:
        with over 10 labels, when rows are dropped or a subject returns; and under a score that
        reads no probabilities, when the list of labels changes. Its sets are not affected.

        Examples
        --------
        >>> import consonant as cn
        >>> model = cn.InductiveRegressor("precomputed").calibrate([0] * 9, range(1, 10))
        >>> model.add_calibration([0] * 10, range(10, 20)).predict_region([100], 0.5).intervals
        [[(90.0, 110.0)]]
        >>> model.add_calibration([0], [20], window=9).predict_region([100], 0.5).intervals
        [[(84.0, 116.0)]]
        """
        window = _checked_window(window)
        record = self._record_to_extend(X)
        with all_or_nothing(self):
            examples = self._examples_like_record(X, y, groups, by, weights)
            if examples is not None:
                examples = self._fresh_and_latest(examples, window)
            n_added = 0 if examples is None else len(examples)
            n_earlier = len(record.y)
            if window is not None:
                n_earlier = min(n_earlier, window - n_added)
            earlier = self._rows_at_hand or self._recorded_rows(record)
            rows = self._extend(earlier.latest(n_earlier), examples)
            assert self.record_ is not None
            self._rows_at_hand = replace(rows, log_odds=self.record_.log_odds)
            if examples is not None and n_added >= n_earlier:  # the promise now rests on these
                self._summarise_latest(X, examples)
        return self

    def _summarise_latest(self, X: TableLike, examples: Examples) -> None:
        """`examples` are the last rows of X."""
        table = self._aligned(indexable(self._as_table(X)))
        latest = take_rows(table, np.arange(count_rows(table))[-len(examples) :])
        self._summarise(latest, examples.groups, is_weighted=examples.weights is not None)

    def _record_to_extend(self, X: TableLike) -> CalibrationRecord:
        if is_dask(X):
            raise TypeError(
                "add_calibration needs rows in memory: give it a sample, or give calibrate the Dask"
                " frame of all the rows"
            )
        self._require_ready_for(X)
        if self.record_ is None:
            raise ValueError(
                "this model is from a file older than version 0.9, which lacks the order of its"
                " calibration rows: call calibrate(X, y) once, on rows that it was not trained on,"
                " or fit it again; it then takes more"
            )
        return self.record_

    def _examples_like_record(
        self,
        X: TableLike,
        y: VectorLike,
        groups: VectorLike | None,
        by: VectorLike | None,
        weights: VectorLike | None,
    ) -> Examples | None:
        """None if there are no rows, as on a day when no outcome came."""
        assert self.record_ is not None
        X = indexable(self._as_table(X))
        if not count_rows(X) and not np.asarray(y).size:
            return None
        examples = self._added_examples(X, y, by, groups, weights)
        _require_both_or_neither("by", "categories", self.record_.categories, examples.categories)
        _require_both_or_neither("groups", "groups", self.record_.groups, examples.groups)
        _require_both_or_neither("weights", "weights", self.record_.weights, examples.weights)
        return examples

    def _extend(self, earlier: CalibrationRows, examples: Examples | None) -> CalibrationRows:
        """Calibrate on both, and give back all the rows."""
        assert self.record_ is not None
        parts = [earlier] if len(earlier) else []
        if examples is not None:
            added = self._scored(examples)
            groups = None if added.groups is None else group_digests(added.groups)
            parts.append(replace(added, groups=groups))
        rows = CalibrationRows.joined(parts).compact()
        if examples is not None:
            self._refuse_repeats(rows, len(examples))
        self._learn_categories(rows.categories)
        self._rank_and_record(rows, self.record_.listed)
        return rows

    def _fresh_and_latest(self, examples: Examples, window: int | None) -> Examples:
        """The rows that fit in the window. They are refused if `fit` trained on them."""
        latest = examples
        if window is not None and window < len(examples):
            latest = examples.take(np.arange(len(examples) - window, len(examples)))
        if self._trained_on is not None:
            hashes = RowHashes.of(latest.X, latest.y)
            self._refuse_training_rows(hashes, latest.groups)
            self._refuse_a_run_of_training_rows(hashes, self._trained_on)
        elif self.fit_checksum_ is not None:  # a file knows only the whole table
            self._refuse_training_rows(RowHashes.of(examples.X, examples.y), examples.groups)
        return latest

    def _refuse_a_run_of_training_rows(self, hashes: RowHashes, trained: TrainedOn) -> None:
        """One such row may be chance, so rows that come singly are judged with the last few."""
        if self._latest_hashes is not None:
            hashes = RowHashes.joined([self._latest_hashes, hashes])
        run = hashes.take(np.arange(len(hashes.whole))[-ROWS_IN_A_RUN:])
        self._latest_hashes = run
        is_full = len(run.whole) == ROWS_IN_A_RUN
        if is_full and all(row in trained.hashes for row in run.whole):
            self._refuse_training_rows(run, None)

    def _refuse_repeats(self, rows: CalibrationRows, n_added: int) -> None:
        if rows.groups is not None:  # a group weighs the same, however many rows it has
            return
        if are_added_again(*self._marks(rows), n_added):
            raise ValueError(
                "many of these rows are in the calibration already, and would count twice: add only"
                " the rows that have come since, or call calibrate to replace all the earlier ones"
            )

    def _rank(self, rows: CalibrationRows, classes: VectorLike | None) -> None:
        self._rows_at_hand = None
        self._latest_hashes = None
        if rows.groups is not None:
            rows = replace(rows, groups=group_digests(rows.groups))
        self._rank_and_record(rows, classes)

    def _rank_and_record(self, rows: CalibrationRows, classes: VectorLike | None) -> None:
        """The rows' groups are digests."""
        super()._rank(rows, classes)
        self.record_ = self._record(rows, classes)

    # What each kind of predictor adds to.

    def _record(self, rows: CalibrationRows, classes: VectorLike | None) -> CalibrationRecord:
        """For rows that have just been ranked. It copies whatever may be the caller's array."""
        held_out = rows.held_out
        categories = None
        if self.categories_ is not None:
            categories = np.asarray(self._mondrian.strata(rows.categories).codes)
        return CalibrationRecord(
            y=held_out.y.copy(),
            noise=held_out.noise,
            scores=(held_out.scores.copy(),),
            magnitudes=(held_out.magnitudes,),
            categories=categories,
            groups=rows.groups,
            weights=None if rows.weights is None else rows.weights.copy(),
        )

    def _recorded_rows(self, record: CalibrationRecord) -> CalibrationRows:
        """The rows that `_record` was given."""
        categories = None if self.categories_ is None else self.categories_[record.categories]
        return CalibrationRows(
            self._recorded_scores(record), categories, record.groups, record.weights
        )

    def _recorded_scores(self, record: CalibrationRecord) -> HeldOut:
        return HeldOut(record.scores[0], record.magnitudes[0], record.noise, record.y)

    def _marks(self, rows: CalibrationRows) -> tuple[Array, Array]:
        """Two numbers by which a row is known again: one from the model, and its outcome.

        The first should owe nothing to the outcome. It then tells a copy from a second trial.
        """
        return first_key(rows.held_out.scores), rows.held_out.y

    def _for_workers(self) -> Self:
        lighter = super()._for_workers()
        if self.__sklearn_is_fitted__():
            lighter.record_ = None
            lighter.__dict__.pop("_rows_at_hand", None)
        return lighter


def _checked_window(window: object) -> int | None:
    if window is None:
        return None
    if not isinstance(window, int | np.integer) or isinstance(window, bool) or window < 1:
        raise ValueError(f"window is a whole number of rows, at least 1, not {window!r}")
    return int(window)


def _require_both_or_neither(
    argument: str, what: str, earlier: Array | None, added: Array | None
) -> None:
    if earlier is not None and added is None:
        raise ValueError(f"the calibration rows have {what}, so pass {argument}= for these too")
    if earlier is None and added is not None:
        raise ValueError(
            f"the calibration rows have no {what}, so these cannot have any: to start using them,"
            " call calibrate, which replaces the earlier rows"
        )
