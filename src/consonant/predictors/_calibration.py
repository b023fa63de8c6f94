"""One trained score and one calibration set: what is kept of its rows, and the contours."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._common.arrays import Array, per_row
from .._common.protocols import TableLike
from ..data import Covariates, RowHashes, count_rows
from ..imprecise import Consonance, LabelContour, NumericContour
from ..nonconformity import AdaptedLabelScore, AdaptedNumberScore
from ..ranking import Nested, RankedLabels, Ranks
from ..selection import Profiles
from ._held_out import HeldOut, concatenated
from ._signed_scores import SignedScores
from .base import Examples


@dataclass(frozen=True)
class CalibrationRows:
    """All that ranking needs of each row. It lacks the features, so it is cheap to send."""

    held_out: HeldOut
    categories: Array | None
    groups: Array | None
    weights: Array | None
    hashes: RowHashes | None = None
    signed: SignedScores | None = None  # for numbers, if the score has a centre
    # For labels' probabilities: rows × labels. If it has fewer rows, those are the latest.
    log_odds: Array | None = None
    profiles: tuple[Profiles, ...] = ()  # for selection: one for each partition
    covariates: Covariates | None = None
    follow_from_profiles: bool = False  # whether those give all the scores back

    @classmethod
    def of(cls, held_out: HeldOut, examples: Examples) -> Self:
        columns = (examples.categories, examples.groups, examples.weights)
        return cls(held_out, *columns, covariates=examples.covariates)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        hashes = [part.hashes for part in parts if part.hashes is not None]
        signed = [part.signed for part in parts if part.signed is not None]
        has_profiles = all(part.profiles for part in parts)
        covariates = [part.covariates for part in parts if part.covariates is not None]
        return cls(
            HeldOut.joined([part.held_out for part in parts]),
            _joined([part.categories for part in parts]),
            _joined([part.groups for part in parts]),
            _joined([part.weights for part in parts]),
            RowHashes.joined(hashes) if hashes else None,
            SignedScores.joined(signed) if signed else None,
            _joined([part.log_odds for part in parts]),
            tuple(profiles for part in parts for profiles in part.profiles if has_profiles),
            Covariates.joined(covariates) if covariates else None,
            all(part.follow_from_profiles for part in parts),
        )

    def compact(self) -> Self:
        """With the profiles in one partition."""
        if not self.profiles:
            return self
        kind = type(self.profiles[0])
        return replace(self, profiles=(kind.joined(self.profiles),))  # type: ignore[arg-type]

    def latest(self, n_rows: int) -> Self:
        """The last of some rows that are `compact`, and have no hashes."""
        if n_rows == len(self):
            return self
        rows = np.arange(len(self) - n_rows, len(self))
        log_odds = self.log_odds
        if log_odds is not None:
            log_odds = log_odds[max(len(log_odds) - n_rows, 0) :]
        return replace(
            self,
            held_out=self.held_out.latest(n_rows),
            categories=per_row(self.categories, rows),
            groups=per_row(self.groups, rows),
            weights=per_row(self.weights, rows),
            signed=None if self.signed is None else self.signed.latest(n_rows),
            log_odds=log_odds,
            profiles=tuple(profiles.take(rows) for profiles in self.profiles),
            covariates=None if self.covariates is None else self.covariates.take(rows),
        )

    def __len__(self) -> int:
        return len(self.held_out.y)


def _joined(columns: list[Array | None]) -> Array | None:
    given = [column for column in columns if column is not None]
    return concatenated(given) if given else None


def label_contour(
    score: AdaptedLabelScore, X: TableLike, ranks: Ranks, labels: Array, consonance: Consonance
) -> LabelContour:
    transducer = RankedLabels(score.label_scores(X, labels), ranks)
    return LabelContour(transducer, labels, consonance=consonance, floor=ranks.floor())


def numeric_contour(
    score: AdaptedNumberScore, X: TableLike, ranks: Ranks, consonance: Consonance
) -> NumericContour:
    summary = score.summarise(X)
    transducer = Nested(summary, ranks, count_rows(X))
    return NumericContour(transducer, summary.best, ranks.floor(), consonance)
