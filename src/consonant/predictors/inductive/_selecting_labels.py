"""Selection, where the outcomes are labels."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..._common.arrays import Array
from ..._common.protocols import TableLike
from ...data import positions
from ...imprecise import Event
from ...nonconformity import AdaptedLabelScore, label_magnitudes
from ...selection import MOST_LABELS_KEPT, Evidence, KeptRows, LabelProfiles
from .._calibration import CalibrationRows
from .._held_out import HeldOut
from ..base import Classifier, Examples, NewRows
from ._selecting import Selecting


class SelectingLabels(Classifier, Selecting[LabelProfiles]):
    _adapted: AdaptedLabelScore

    def _scored_with_profiles(self, examples: Examples) -> CalibrationRows:
        score = self._adapted
        if not self._can_tally(score):
            # Each row's own score then stands in for its least, which can only raise a p-value.
            held_out = HeldOut.of(score, examples.X, examples.y)
            profiles = LabelProfiles.whole(np.empty((len(examples), 0), held_out.scores.dtype))
            return replace(CalibrationRows.of(held_out, examples), profiles=(profiles,))
        scored = None
        table = None
        if not score.scores_labels_in_turn:  # so that the model runs once for both
            table = score.label_scores(examples.X, self.classes_)
            own = table[np.arange(len(table)), positions(self.classes_, examples.y)]
            scored = own, label_magnitudes(own)
        held_out = HeldOut.of(score, examples.X, examples.y, scored)
        profiles = self._profiles(examples.X) if table is None else LabelProfiles.best_of(table)
        return replace(CalibrationRows.of(held_out, examples), profiles=(profiles,))

    def _keep_labels(self, rows: CalibrationRows, codes: Array) -> None:
        n_labels = len(self.classes_)
        is_whole = n_labels <= MOST_LABELS_KEPT and self._can_tally(self._adapted)
        own_scores = None if is_whole else rows.held_out.scores
        self._keep_rows(rows, codes.astype(np.min_scalar_type(n_labels)), own_scores=own_scores)

    def _is_shared(self, event: Event) -> bool:
        return len(event.on_labels(self.classes_)) == 1

    def _clipped(self, kept: KeptRows[LabelProfiles], rows: NewRows, null: Event) -> Evidence:
        is_null = null.on_labels(self.classes_)[0]
        keys = kept.keys([profiles.least(is_null) for profiles in kept.profiles])
        table = self._adapted.label_scores(rows.X, self.classes_)
        least = LabelProfiles.whole(table).least(is_null)
        strata = rows.strata.codes
        if not self._calibrates_by_label or self.pool_rare or not is_null.any():
            return self._evidence(kept.ranks(keys, is_null[kept.y], strata), least)
        # The promise is to hold whichever null label a row has, so the least favourable decides.
        p_values = np.zeros(len(rows))
        n_calibration = np.full(len(rows), np.inf)
        for label in np.flatnonzero(is_null):
            evidence = self._evidence(kept.ranks_within(keys, int(label), strata), least)
            p_values = np.maximum(p_values, evidence.p_values)
            n_calibration = np.minimum(n_calibration, evidence.n_calibration)
        return Evidence(p_values, n_calibration, self.guarantee.within)

    def _floors(self, floors: float | Array, null: Event) -> float | Array:
        is_null = null.on_labels(self.classes_)
        return np.asarray(np.where(is_null, floors, 0.0).max(axis=1))

    def _profiles(self, X: TableLike) -> LabelProfiles:
        return LabelProfiles.best_of(self._adapted.label_scores(X, self.classes_))

    def _leaning(
        self, kept: KeptRows[LabelProfiles], profiles: LabelProfiles, event: Event
    ) -> Array:
        if not self._can_tally(self._adapted):
            raise ValueError(
                "a threshold needs the score of every label: give the score a label_scores method"
            )
        inside = event.on_labels(self.classes_)[0]
        return profiles.leaning(inside, ~inside)

    def _happened(self, kept: KeptRows[LabelProfiles], event: Event) -> Array:
        return np.asarray(event.on_labels(self.classes_)[0][kept.y])
