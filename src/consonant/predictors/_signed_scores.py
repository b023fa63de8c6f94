"""The calibration rows' signed scores, on their way to a `SignedRanking`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._common.arrays import Array, chunks
from .._common.pairs import first_key
from .._common.sides import Side
from ..nonconformity import OneSided, Signed
from ..ranking import Ranking, SignedRanking, Strata, Weights, overruled, spread_over_lumps
from ._held_out import HeldOut

_ARRAYS_IN_USE = 16  # about so many values for each row, which should all stay in cache


@dataclass(frozen=True)
class SignedScores:
    """For each row, the least score whose upper bound holds it, and the same for its lower."""

    upper: HeldOut
    lower: HeldOut

    @classmethod
    def of(cls, signed: Signed, unsigned: HeldOut) -> Self:
        share_of_noise = _share_of_noise(unsigned)

        def on(side: Side, rows: slice) -> HeldOut:
            summary = OneSided(signed.take(np.arange(rows.start, rows.stop)), side)
            scores = summary.covering_score(unsigned.y[rows])
            magnitudes = summary.magnitude(scores)
            own_noise = share_of_noise[rows] * np.nan_to_num(magnitudes)
            return HeldOut(scores, magnitudes, own_noise, unsigned.y[rows])

        parts = chunks(len(unsigned.y), _ARRAYS_IN_USE)
        return cls.joined([cls(on("upper", rows), on("lower", rows)) for rows in parts])

    @classmethod
    def recorded(
        cls, scores: Sequence[Array], magnitudes: Sequence[Array], unsigned: HeldOut
    ) -> Self:
        """From the upper side's scores and magnitudes, and the lower side's."""
        share_of_noise = _share_of_noise(unsigned)
        upper, lower = (
            HeldOut(of_side, sizes, share_of_noise * np.nan_to_num(sizes), unsigned.y)
            for of_side, sizes in zip(scores, magnitudes, strict=True)
        )
        return cls(upper, lower)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        upper = HeldOut.joined([part.upper for part in parts])
        return cls(upper, HeldOut.joined([part.lower for part in parts]))

    def latest(self, n_rows: int) -> Self:
        return type(self)(self.upper.latest(n_rows), self.lower.latest(n_rows))

    def by_side(self, is_stray: Array) -> dict[Side, Array]:
        """The scores as they are compared, but unsorted."""
        return {
            "upper": overruled(self.upper.for_ranking(), is_stray, np.inf),
            "lower": overruled(self.lower.for_ranking(), is_stray, np.inf),
        }

    def ranked(self, is_stray: Array, strata: Strata, weights: Weights) -> SignedRanking:
        least = self.upper.scores.copy()
        greatest = -self.lower.scores
        in_lump = np.flatnonzero(least < greatest)
        if len(in_lump):
            least[in_lump] = greatest[in_lump] = spread_over_lumps(
                least[in_lump], greatest[in_lump], strata.take(in_lump), weights.take(in_lump)
            )

        def ranking(rows: HeldOut, scores: Array) -> Ranking:
            keys = replace(rows, scores=scores).for_ranking()
            return Ranking.build(overruled(keys, is_stray, np.inf), strata, weights)

        return SignedRanking(ranking(self.upper, least), ranking(self.lower, -greatest))


def _share_of_noise(unsigned: HeldOut) -> Array:
    """The model's noise is as large a share of signed scores as it was of the unsigned ones."""
    noise = first_key(unsigned.noise)
    sizes = first_key(unsigned.magnitudes)
    return np.asarray(np.divide(noise, sizes, out=np.zeros(len(noise)), where=sizes > 0))
