"""One trained score and one calibration set: what is kept of its rows, and the contours."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from .._common.arrays import Array
from .._common.protocols import TableLike
from ..data import Covariates, RowHashes, count_rows
from ..imprecise import Consonance, LabelContour, NumericContour
from ..nonconformity import AdaptedLabelScore, AdaptedNumberScore
from ..ranking import Nested, RankedLabels, Ranks
from ..selection import Profiles
from ._held_out import HeldOut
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
    log_odds: Array | None = None  # for labels: rows × labels, for their probabilities
    profiles: tuple[Profiles, ...] = ()  # for selection: one for each partition
    covariates: Covariates | None = None

    @classmethod
    def of(cls, held_out: HeldOut, examples: Examples) -> Self:
        columns = (examples.categories, examples.groups, examples.weights)
        return cls(held_out, *columns, covariates=examples.covariates)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        hashes = [part.hashes for part in parts if part.hashes is not None]
        signed = [part.signed for part in parts if part.signed is not None]
        covariates = [part.covariates for part in parts if part.covariates is not None]
        return cls(
            HeldOut.joined([part.held_out for part in parts]),
            _joined([part.categories for part in parts]),
            _joined([part.groups for part in parts]),
            _joined([part.weights for part in parts]),
            RowHashes.joined(hashes) if hashes else None,
            SignedScores.joined(signed) if signed else None,
            _joined([part.log_odds for part in parts]),
            tuple(profiles for part in parts for profiles in part.profiles),
            Covariates.joined(covariates) if covariates else None,
        )

    def __len__(self) -> int:
        return len(self.held_out.y)


def _joined(columns: list[Array | None]) -> Array | None:
    given = [column for column in columns if column is not None]
    return np.concatenate(given) if given else None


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
