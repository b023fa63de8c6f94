"""Selection, where the outcomes are labels."""

from __future__ import annotations

import zlib
from dataclasses import replace

import numpy as np

from ..._common.arrays import Array, unroll
from ..._common.protocols import TableLike
from ...data import positions
from ...imprecise import Event
from ...nonconformity import AdaptedLabelScore, label_magnitudes
from ...selection import Evidence, KeptRows, LabelProfiles, least_among
from .._calibration import CalibrationRows
from .._held_out import HeldOut
from ..base import Classifier, Examples, LabelTallies, NewRows
from ._selecting import Selecting


class SelectingLabels(Classifier, Selecting[LabelProfiles]):
    _adapted: AdaptedLabelScore
    tallies_: LabelTallies | None

    def _scored_with_profiles(self, examples: Examples) -> CalibrationRows:
        score = self._adapted
        X, y = examples.X, examples.y
        codes = positions(self.classes_, y)
        if score.scores_labels_in_turn:
            held_out = HeldOut.of(score, X, y)
            profiles = LabelProfiles.without_rivals(held_out.scores, codes)
            if self._can_tally(score):
                profiles = LabelProfiles.of(score.label_scores(X, self.classes_), codes)
        else:  # the model runs once for both
            table = score.label_scores(X, self.classes_)
            own = table[np.arange(len(table)), codes]
            held_out = HeldOut.of(score, X, y, (own, label_magnitudes(own)))
            profiles = LabelProfiles.of(table, codes)
        return replace(
            CalibrationRows.of(held_out, examples),
            profiles=(profiles,),
            follow_from_profiles=np.array_equal(profiles.own_scores(), held_out.scores),
        )

    def _keep_labels(self, rows: CalibrationRows, codes: Array) -> None:
        self._keep_rows(rows, codes.astype(np.min_scalar_type(len(self.classes_))))

    def _is_shared(self, event: Event) -> bool:
        return len(event.on_labels(self.classes_)) == 1

    def _clipped(self, kept: KeptRows[LabelProfiles], rows: NewRows, null: Event) -> Evidence:
        is_null = null.on_labels(self.classes_)[0]
        keys = kept.keys([profiles.least(is_null) for profiles in kept.profiles])
        table = self._adapted.label_scores(rows.X, self.classes_)
        least = least_among(table, is_null)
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

    def _new_scores(self, kept: KeptRows[LabelProfiles], X: TableLike, event: Event) -> Array:
        inside = self._inside(event)
        if tallied := _tallied_column(inside):
            column, sign = tallied
            return sign * self._log_odds(self._adapted, X)[:, column]
        table = self._adapted.label_scores(X, self.classes_)
        return LabelProfiles.of(table, table.argmin(axis=1)).leaning(inside)

    def _old_scores(self, kept: KeptRows[LabelProfiles], event: Event) -> tuple[Array, Array]:
        inside = self._inside(event)
        tallied = _tallied_column(inside)
        if tallied is None:
            scores = np.concatenate([profiles.leaning(inside) for profiles in kept.profiles])
            return scores, inside[kept.y]
        assert self.tallies_ is not None
        column, sign = tallied
        start, stop = self.tallies_.starts[column : column + 2]
        log_odds, n_rows, n_hits = self.tallies_.table[:, start:stop]
        score_of_row, place = unroll(n_rows.astype(int))
        has_label = place < n_hits[score_of_row]
        happened = has_label if sign > 0 else ~has_label
        # Tallies are sorted by outcome, so a seeded split of them would not be blind to it. The
        # order in which the rows came is, and it seeds their shuffle.
        order = np.random.default_rng(zlib.crc32(kept.y.tobytes())).permutation(len(happened))
        return sign * log_odds[score_of_row[order]], happened[order]

    def _inside(self, event: Event) -> Array:
        if self.tallies_ is None:
            raise ValueError(f"a threshold needs probabilities: {self._why_no_probabilities}")
        return np.asarray(event.on_labels(self.classes_)[0])


def _tallied_column(inside: Array) -> tuple[int, int] | None:
    """Where an event is one label, or all but one, that label's log odds rate it best.

    Gives their column, and −1 if they speak against the event or else 1.
    """
    if len(inside) == 2 and inside.sum() == 1:  # only the second label is tallied
        return 0, 1 if inside[1] else -1
    if len(inside) > 2 and inside.sum() == 1:
        return int(inside.argmax()), 1
    if len(inside) > 2 and (~inside).sum() == 1:
        return int(inside.argmin()), -1
    return None
