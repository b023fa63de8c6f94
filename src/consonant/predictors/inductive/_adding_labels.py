"""Adding calibration rows, where the outcomes are labels.

Sets of labels need only each row's own score. Probabilities need the tallies of all its labels' log
odds, and a row cannot be taken out of those, or weighed anew, unless its log odds are known. They
are recorded where the labels are few. With many they would be most of the file, and could be solved
for the rows' features; the tallies can then be added to, and no more.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..._common.arrays import Array
from ..._common.messages import warn
from ..._common.pairs import first_key
from ..._common.parts import parts_of
from ..._common.protocols import VectorLike
from ...data import as_labels, distinct, group_codes, listed, positions
from ...nonconformity import Score, label_magnitudes
from ...ranking import Weights
from ...selection import LabelProfiles
from .._calibration import CalibrationRows
from .._held_out import HeldOut
from ..base import Examples, LabelTallies
from ._record import CalibrationRecord
from ._selecting_labels import SelectingLabels
from ._summed_tallies import summed_tallies

_MOST_LABELS_RECORDED = 10
_ROUNDING_OF_A_RATIO = 1e-9
_WHY_TALLIES_ARE_LOST = (
    f"with over {_MOST_LABELS_RECORDED} labels, no row's probabilities are kept, so add_calibration"
    " cannot drop a row from them or weigh it anew; and a score that reads no probabilities cannot"
    " rate the earlier rows for another list of labels"
)


class AddingLabels(SelectingLabels):
    """New rows may bring new labels, and a label may leave with the rows that a window drops."""

    @property
    def _why_no_probabilities(self) -> str:
        if self.record_ is None or not self._can_tally(self._adapted):
            return super()._why_no_probabilities
        return f"{_WHY_TALLIES_ARE_LOST}. Call calibrate with all the rows that should count"

    def _extend(self, earlier: CalibrationRows, examples: Examples | None) -> CalibrationRows:
        assert self.record_ is not None
        record, tallies, labels = self.record_, self.tallies_, self.classes_
        y = [earlier.held_out.y]
        if examples is not None:
            _refuse_another_type(labels, examples.y)
            y.append(examples.y)
        self.classes_ = self._labels_with(distinct(*y))
        moves = positions(self.classes_, labels)
        is_relabelled = not np.array_equal(moves, np.arange(len(self.classes_)))
        if is_relabelled:
            earlier = self._relabelled(earlier, labels)
        rows = super()._extend(earlier, examples)

        if tallies is not None and self.tallies_ is None:
            if len(earlier) == len(record.y) and (self._rates_apart or not is_relabelled):
                self.tallies_ = self._tallies_with(tallies, record, rows, moves)
            if self.tallies_ is None:
                self._lose_probabilities()
        return rows

    @property
    def _rates_apart(self) -> bool:
        """Whether a label that the model lacks has the probability 0, and changes no other's."""
        return self._adapted.reads_probabilities

    def _lose_probabilities(self) -> None:
        warn(
            "the model now gives no probabilities, though its sets of labels are exact:"
            f" {self._why_no_probabilities}"
        )

    def _labels_with(self, in_rows: Array) -> Array:
        """``classes_``, once the calibration rows have just these labels."""
        assert self.record_ is not None
        stays = positions(in_rows, self.classes_) >= 0
        stays[np.bincount(self.record_.y, minlength=len(stays)) == 0] = True  # it needed no row
        if not stays.all():
            stays |= positions(self._labels_known_beforehand(), self.classes_) >= 0
        is_new = positions(self.classes_, in_rows) < 0
        if stays.all() and not is_new.any():
            return self.classes_
        return distinct(self.classes_[stays], in_rows[is_new])

    def _labels_known_beforehand(self) -> Array:
        assert self.record_ is not None
        scores = (part for part in parts_of(self.nonconformity_) if isinstance(part, Score))
        known = [getattr(score, "classes_", None) for score in scores]
        known += [self.trained_labels_, self.record_.listed]
        return distinct([], *(labels for labels in known if labels is not None))

    def _relabelled(self, rows: CalibrationRows, labels: Array) -> CalibrationRows:
        """Rows that were scored for these labels, as if for ``classes_``."""
        moves = positions(self.classes_, labels)
        profiles = tuple(
            part.relabelled(moves, len(self.classes_))
            for part in rows.profiles
            if isinstance(part, LabelProfiles)
        )
        log_odds = None
        if rows.log_odds is not None and self._rates_apart:
            # A new label is at position −1, where the log odds of a probability of 0 go.
            padded = np.pad(rows.log_odds, [(0, 0), (0, 1)], constant_values=-np.inf)
            log_odds = padded[:, positions(labels, self.classes_)]
        return replace(rows, profiles=profiles, log_odds=log_odds)

    def _tallies_with(
        self, tallies: LabelTallies, before: CalibrationRecord, rows: CalibrationRows, moves: Array
    ) -> LabelTallies | None:
        """Add the rows that follow those `before`. None if those now count in other proportions."""
        assert self.record_ is not None
        n_earlier = len(before.y)
        if n_earlier == len(rows):
            return tallies
        if rows.log_odds is None:
            return None
        weights = Weights.of(group_codes(rows.groups, len(rows)), rows.weights)
        growth = _common_growth(before.groups, rows.groups)
        if growth is None:
            return None
        added = np.arange(n_earlier, len(rows))
        more = self._tallied(rows.log_odds, self.record_.y[added], weights.take(added))
        return summed_tallies(tallies, growth, moves, more, weights)

    def _record(self, rows: CalibrationRows, classes: VectorLike | None) -> CalibrationRecord:
        record = super()._record(rows, classes)
        n_labels = len(self.classes_)
        codes = positions(self.classes_, rows.held_out.y).astype(np.min_scalar_type(n_labels))
        is_recorded = rows.log_odds is not None and n_labels <= _MOST_LABELS_RECORDED
        is_derived = self.kept_rows_ is not None and rows.follow_from_profiles
        return replace(
            record,
            y=codes,
            scores=() if is_derived else record.scores,
            magnitudes=(),
            log_odds=_narrowed(np.asarray(rows.log_odds)) if is_recorded else None,
            listed=None if classes is None else as_labels(classes).copy(),
        )

    def _recorded_scores(self, record: CalibrationRecord) -> HeldOut:
        if record.scores:
            (scores,) = record.scores
        else:
            assert self.kept_rows_ is not None
            scores = np.concatenate([part.own_scores() for part in self.kept_rows_.profiles])
        return HeldOut(scores, label_magnitudes(scores), record.noise, self.classes_[record.y])

    def _recorded_rows(self, record: CalibrationRecord) -> CalibrationRows:
        rows = super()._recorded_rows(record)
        return replace(rows, log_odds=record.log_odds, follow_from_profiles=not record.scores)

    def _rank_and_record(self, rows: CalibrationRows, classes: VectorLike | None) -> None:
        """The magnitude of a label's score depends on the other rows' scores."""
        held_out = replace(rows.held_out, magnitudes=label_magnitudes(rows.held_out.scores))
        super()._rank_and_record(replace(rows, held_out=held_out), classes)

    def _marks(self, rows: CalibrationRows) -> tuple[Array, Array]:
        scores = rows.held_out.scores
        if rows.profiles:
            (profiles,) = rows.profiles
            assert isinstance(profiles, LabelProfiles)
            scores = profiles.least(np.ones(len(self.classes_), dtype=bool))
        return first_key(scores), positions(self.classes_, rows.held_out.y)


def _common_growth(before: Array | None, after: Array | None) -> float | None:
    """The factor by which new groups multiply all the earlier rows' weights, if there is one."""
    if before is None or after is None:
        return 1.0
    old = Weights.of(group_codes(before, len(before))).of_rows
    new = Weights.of(group_codes(after, len(after))).of_rows
    assert old is not None and new is not None
    factors = new[: len(old)] / old
    return float(factors[0]) if np.ptp(factors) <= _ROUNDING_OF_A_RATIO * factors[0] else None


def _narrowed(log_odds: Array) -> Array:
    """In single precision, if they are so coarse that nothing is lost."""
    single = log_odds.astype(np.float32)
    return single if np.array_equal(single, log_odds) else log_odds


def _refuse_another_type(labels: Array, y: Array) -> None:
    """Text for numbers, or numbers for text, is a slip in reading, and no new label."""
    known_types = {isinstance(label, str) for label in labels.tolist()}
    added = distinct(y)
    if known_types.isdisjoint(isinstance(label, str) for label in added.tolist()):
        raise ValueError(
            f"the model's labels are {listed(labels)}, but y has {listed(added)}: give them in the"
            " same type"
        )
