"""What calibration keeps for ``conditional=``: each row's score beside its covariates."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..._common.arrays import Array, Integers
from ..._common.messages import warn
from ..._common.pairs import first_key
from ..._common.sides import Side
from ...data import CovariateCoding, Covariates, distinct, listed, missing
from ...ranking import ConditionalRanking, ConditionalRanks
from ..base import NewRows


@dataclass(frozen=True, eq=False)
class Conditioning:
    """Each array has one entry for each calibration row.

    Only the first key of a paired score is kept, so its ties go to the candidate.
    """

    coding: CovariateCoding
    coded: Array
    strata: Array
    scores: Array
    signed: dict[Side, Array]  # for a bound on each side; empty if the score has no centre

    @classmethod
    def of(
        cls,
        covariates: Covariates,
        strata: Integers,
        scores: Array,
        signed: dict[Side, Array] | None = None,
    ) -> Self:
        coding = CovariateCoding.of(covariates)
        return cls(
            coding,
            coding.coded(covariates),
            np.full(len(scores), strata),
            first_key(scores).copy(),
            signed or {},
        )

    def covariates(self, n_rows: int) -> Covariates:
        """Those of the calibration rows. Any that count in a second stratum come after these."""
        columns = [
            coded if categories is None else categories.astype(object)[coded.astype(int)]
            for coded, categories in zip(self.coded[:n_rows].T, self.coding.categories, strict=True)
        ]
        return Covariates(self.coding.names, columns)

    def like_its_own(self, covariates: Covariates) -> Covariates:
        """More rows' columns in the same order and kinds, which a few rows alone may not show."""
        coded = self.coding.coded(covariates)
        columns = [
            numbers if categories is None else covariates.column(name).astype(object)
            for name, numbers, categories in zip(
                self.coding.names, coded.T, self.coding.categories, strict=True
            )
        ]
        return Covariates(self.coding.names, columns)

    def ranks(self, rows: NewRows, strata: Array) -> ConditionalRanks:
        """`strata` has the shape (n_samples,), or (n_samples, 1 or n_labels)."""
        assert rows.covariates is not None
        coded = self.coding.coded(rows.covariates)
        self._warn_of_unseen(rows.covariates, coded)
        ranking = self._ranking(rows.side)
        levels = ranking.levels
        if rows.highest_level is not None:
            levels = np.append(levels[levels < rows.highest_level], rows.highest_level)
        return ranking.ranks(self.coding.features(coded, self.coded), strata, levels)

    def scopes(self) -> tuple[str, ...]:
        """Where the promise holds, in the words of a `Guarantee`."""
        grouping: list[Hashable] = []
        numeric: list[Hashable] = []
        for place, name in enumerate(self.coding.names):
            values = self.coded[:, place]
            has_two_values = len(np.unique(values[~np.isnan(values)])) <= 2
            marks_groups = self.coding.categories[place] is not None or has_two_values
            (grouping if marks_groups else numeric).append(name)
        scopes = [f"within each group by {_named(grouping)}"] if grouping else []
        if numeric:
            scopes.append(f"under any linear shift in {_named(numeric)}")
        return tuple(scopes)

    def _ranking(self, side: Side | None) -> ConditionalRanking:
        if side not in self._rankings:
            scores = self.scores if side is None else self.signed[side]
            features = self.coding.features(self.coded, self.coded)
            self._rankings[side] = ConditionalRanking(features, scores, self.strata)
        return self._rankings[side]

    @cached_property
    def _rankings(self) -> dict[Side | None, ConditionalRanking]:
        return {}

    def _warn_of_unseen(self, covariates: Covariates, coded: Array) -> None:
        for place, name in enumerate(self.coding.names):
            if self.coding.categories[place] is not None:
                is_unseen = coded[:, place] < 0
            else:
                is_unseen = np.isnan(coded[:, place]) & ~np.isnan(self.coded[:, place]).any()
            if not is_unseen.any():
                continue
            values = covariates.column(name)[is_unseen]
            known = values[~missing(values)]
            what = listed(distinct(known)) if len(known) else "a gap"
            warn(
                f"no calibration row has {what} in the conditional column {name!r}, so the region"
                f" of {np.count_nonzero(is_unseen):,} of the new rows is the whole space"
            )


def _named(columns: list[Hashable]) -> str:
    if all(isinstance(name, str) for name in columns):
        return listed(columns)
    return f"column {listed(columns)}"
