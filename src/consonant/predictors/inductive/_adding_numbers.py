"""Adding calibration rows, where the outcomes are numbers."""

from __future__ import annotations

from dataclasses import replace

from ..._common.arrays import Array
from ..._common.protocols import VectorLike
from ...nonconformity import Band
from ...selection import NumberProfiles
from .._calibration import CalibrationRows
from .._held_out import HeldOut
from .._signed_scores import SignedScores
from ._record import CalibrationRecord
from ._selecting_numbers import SelectingNumbers


class AddingNumbers(SelectingNumbers):
    """Most rows' scores follow from their profiles, and are not recorded."""

    def _record(self, rows: CalibrationRows, classes: VectorLike | None) -> CalibrationRecord:
        record = super()._record(rows, classes)
        if self.kept_rows_ is not None:
            record = replace(record, y=self.kept_rows_.y)
            if rows.follow_from_profiles:
                return replace(record, scores=(), magnitudes=())
        elif rows.follow_from_profiles:
            profiles = _profiles_of(rows)
            if isinstance(profiles.summary, Band):  # other kinds hold many numbers for each row
                return replace(record, scores=(), magnitudes=(), profiles=profiles)
        if rows.signed is None:
            return record
        upper, lower = rows.signed.upper, rows.signed.lower
        return replace(
            record,
            scores=(*record.scores, upper.scores, lower.scores),
            magnitudes=(*record.magnitudes, upper.magnitudes, lower.magnitudes),
        )

    def _recorded_scores(self, record: CalibrationRecord) -> HeldOut:
        if record.scores:
            return super()._recorded_scores(record)
        summary = self._recorded_profiles(record).summary
        scores = summary.covering_score(record.y)
        return HeldOut(scores, summary.magnitude(scores), record.noise, record.y)

    def _recorded_rows(self, record: CalibrationRecord) -> CalibrationRows:
        rows = super()._recorded_rows(record)
        if len(record.scores) == 1:  # the score has no centre
            return rows
        if record.scores:
            signed = SignedScores.recorded(record.scores[1:], record.magnitudes[1:], rows.held_out)
            return replace(rows, signed=signed)
        profiles = self._recorded_profiles(record)
        sides = profiles.summary.signed()
        return replace(
            rows,
            signed=None if sides is None else SignedScores.of(sides, rows.held_out),
            profiles=(profiles,),
            follow_from_profiles=True,
        )

    def _recorded_profiles(self, record: CalibrationRecord) -> NumberProfiles:
        if record.profiles is not None:
            return record.profiles
        assert self.kept_rows_ is not None
        return NumberProfiles.joined(self.kept_rows_.profiles)

    def _marks(self, rows: CalibrationRows) -> tuple[Array, Array]:
        if not rows.profiles:
            return super()._marks(rows)
        return _profiles_of(rows).summary.best(), rows.held_out.y


def _profiles_of(rows: CalibrationRows) -> NumberProfiles:
    parts = [part for part in rows.profiles if isinstance(part, NumberProfiles)]
    return parts[0] if len(parts) == 1 else NumberProfiles.joined(parts)
