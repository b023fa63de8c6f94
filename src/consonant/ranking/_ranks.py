"""Calibration scores, sorted once, and the p-values that they give."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from .._common.arrays import (
    Array,
    Integers,
    Numbers,
    frozen,
    has_axes,
    just_below,
    per_row,
    positions_by_code,
    positions_in,
)
from .._common.pairs import first_key, is_paired, paired
from .._common.remembered import remembered
from ._beta_band import beta_band
from ._levels import Counts, Floor
from ._masses import Masses
from ._p_values import p_value, rank_needed
from ._strata import Strata
from ._ties import snapped
from ._weights import Weights

_MOST_LEVELS_KEPT = 32
_MOST_BANDS_KEPT = 2  # each is as large as the ranking's weights


@dataclass(frozen=True)
class Ranking:
    """The distinct calibration scores of each stratum, from the largest down.

    For stratum s, ``scores[start[s] + k]`` is the k-th largest and ``tail[start[s] + k]`` the
    weight of the k largest. k runs from 0, a slot with an infinite score, to ``size[s]``.

    Parameters
    ----------
    scores, tail : array of shape (n_distinct + n_strata,)
        The strata's scores and weights, laid end to end.
    start, size : array of shape (n_strata,)
        Where each stratum starts, and how many distinct scores it has.
    own_weight : float
        What a new row weighs.
    counts : {"rows", "groups", "weights"}
        What the weights stand for.
    """

    scores: Array
    tail: Array
    start: Array
    size: Array
    own_weight: float
    counts: Counts

    @classmethod
    def build(
        cls, scores: Array, strata: Strata | None = None, weights: Weights | None = None
    ) -> Self:
        """Sort calibration scores.

        Parameters
        ----------
        scores : array of shape (n_samples,)
            One for each calibration row.
        strata : Strata, optional
            By default all rows are ranked together.
        weights : Weights, optional
            By default each row weighs 1.

        Returns
        -------
        Ranking
            The sorted scores.
        """
        strata = strata or Strata()
        weights = weights or Weights()
        members: dict[int, Array | slice] = {0: slice(None)}
        if np.ndim(strata.codes):
            members = dict(positions_by_code(np.asarray(strata.codes)))
        all_scores, all_tails = [], []
        for stratum in range(strata.count):
            rows = members.get(stratum, slice(0))
            distinct, mass = _distinct_with_weights(scores[rows], per_row(weights.of_rows, rows))
            all_scores.append(np.append(np.inf, distinct[::-1]))
            all_tails.append(np.append(0.0, np.cumsum(mass[::-1], dtype=float)))
        slots = np.array([len(part) for part in all_scores])
        return cls(
            scores=np.concatenate(all_scores),
            tail=np.concatenate(all_tails),
            start=np.cumsum(slots) - slots,
            size=slots - 1,
            own_weight=weights.of_new_row,
            counts=weights.counts,
        )

    def aligned(self, scores: Array) -> Array:
        """Make new rows' scores ready to be compared with these.

        Parameters
        ----------
        scores : array
            Plain scores, or those of a `TieBreak`.

        Returns
        -------
        array
            The same scores, except that a pair whose first key ties with one here has that key.
        """
        return snapped(scores, self._first_keys) if is_paired(scores) else scores

    def masses(self, stratum: int) -> Masses:
        """Read one stratum's finite scores as a distribution.

        Parameters
        ----------
        stratum : int
            Its number.

        Returns
        -------
        Masses
            It has no scores if none has any weight.
        """
        if stratum not in self._masses:
            slots = slice(self.start[stratum], self.start[stratum] + self.size[stratum] + 1)
            scores = self.scores[slots][:0:-1]
            weights = np.diff(self.tail[slots])[::-1]
            is_kept = np.isfinite(scores) & (weights > 0)
            self._masses[stratum] = Masses(
                scores[is_kept], weights[is_kept] / weights[is_kept].sum()
            )
        return self._masses[stratum]

    def needed(self, level: float, own_weight: float) -> Array:
        """Do what `Ranks.needed` does, for every stratum. The last few answers are remembered.

        Parameters
        ----------
        level : float
            The level, alpha.
        own_weight : float
            What a new row weighs.

        Returns
        -------
        array of int of shape (n_strata,)
            It is read-only.
        """

        def search() -> Array:
            n_strata = len(self.size)
            ranks = Ranks(self, np.arange(n_strata) if n_strata > 1 else 0, own_weight)
            return frozen(rank_needed(ranks.p_value, level, ranks.size).reshape(n_strata))

        return remembered(self._needed, (level, own_weight), search, _MOST_LEVELS_KEPT)

    def banded(self, delta: float) -> Ranking:
        """Widen the p-values so that they hold for this one calibration set.

        Parameters
        ----------
        delta : float
            The chance that they fail to, which the strata share equally.

        Returns
        -------
        Ranking
            Its weights are the band's p-values themselves, so a new row adds nothing to them.
        """
        if self.counts != "rows":
            raise ValueError(
                "delta= needs independent rows, so it cannot go with groups or weights"
            )
        return remembered(self._bands, delta, partial(self._band, delta), _MOST_BANDS_KEPT)

    def _band(self, delta: float) -> Ranking:
        tail = self.tail.copy()
        has_rows = self.size > 0
        for start, size in zip(self.start[has_rows], self.size[has_rows], strict=True):
            slots = slice(start, start + size + 1)
            counts = self.tail[slots].astype(np.intp)
            band = beta_band(int(counts[-1]), delta / np.count_nonzero(has_rows))
            tail[slots] = band[counts]
        tail[self.start[~has_rows]] = 1.0
        return replace(self, tail=tail, own_weight=0.0, counts="weights")

    @cached_property
    def _masses(self) -> dict[int, Masses]:
        return {}

    @cached_property
    def _needed(self) -> dict[tuple[float, float], Array]:
        return {}

    @cached_property
    def _bands(self) -> dict[float, Ranking]:
        return {}

    @cached_property
    def _first_keys(self) -> Array:
        return np.unique(first_key(self.scores))


def _distinct_with_weights(scores: Array, weights: Array | None) -> tuple[Array, Array]:
    """The distinct scores in increasing order, and the weight of each."""
    if weights is None:
        return np.unique(scores, return_counts=True)
    distinct, inverse = np.unique(scores, return_inverse=True)
    return distinct, np.bincount(inverse, weights)


@dataclass(frozen=True)
class Ranks:
    """A ranking as a batch of new rows sees it.

    A rank k means that an outcome scores no more than the k largest distinct calibration scores.
    Each method takes one value for all the rows, or one for each.

    Parameters
    ----------
    ranking : Ranking
        The calibration scores.
    stratum : int or array of int, default=0
        The stratum of all the new rows, or of each.
    own_weight : float or array, default=1.0
        Their weight.

    Examples
    --------
    >>> ranks = Ranks(Ranking.build(np.arange(1.0, 20.0)))
    >>> float(ranks.p_value(ranks.count(np.array(18.5))))
    0.1
    >>> float(ranks.score(ranks.needed(0.1)))
    18.0
    """

    ranking: Ranking
    stratum: Integers = 0
    own_weight: Numbers = 1.0

    @property
    def size(self) -> Integers:
        """The highest rank: how many distinct calibration scores the stratum has."""
        return self.ranking.size[self.stratum]

    @property
    def total(self) -> Numbers:
        """The weight of all the stratum's calibration rows."""
        return self.tail(self.size)

    def tail(self, k: Integers) -> Numbers:
        """Weigh the calibration rows that have the k largest scores.

        Parameters
        ----------
        k : int or array of int
            The rank.

        Returns
        -------
        float or array
            Their number, if each weighs 1.
        """
        return self._slot(self.ranking.tail, k)

    def score(self, k: Integers) -> Numbers:
        """Look up the k-th largest calibration score.

        Parameters
        ----------
        k : int or array of int
            The rank.

        Returns
        -------
        float or array
            Infinite for k = 0.
        """
        return self._slot(self.ranking.scores, k)

    def p_value(self, k: Integers) -> Array:
        """Turn a rank into a p-value.

        Parameters
        ----------
        k : int or array of int
            The rank.

        Returns
        -------
        array
            The p-value of an outcome of that rank.
        """
        return p_value(self.tail(k), self.total, self.own_weight)

    def needed(self, level: Numbers) -> Array:
        """Find the least rank that is in the region at a level.

        Parameters
        ----------
        level : float or array
            The level, alpha.

        Returns
        -------
        array of int
            `size` + 1 where no rank is.
        """
        if has_axes(level) or has_axes(self.own_weight):
            return rank_needed(self.p_value, level, self.size)
        by_stratum = self.ranking.needed(float(level), float(self.own_weight))
        needed: Array = by_stratum[self.stratum]
        return needed

    def weighing(self, share: Numbers) -> Array:
        """Find the least rank at which the calibration rows make up a share of their weight.

        Parameters
        ----------
        share : float or array
            From 0 to 1.

        Returns
        -------
        array of int
            At most `size`.
        """
        weight = share * self.total
        if has_axes(self.stratum):
            return rank_needed(self.tail, just_below(weight), self.size - 1)
        start = self.ranking.start[self.stratum]
        return np.asarray(self.ranking.tail[start : start + self.size].searchsorted(weight))

    def count(self, scores: Array) -> Array:
        """Rank the scores of new rows.

        Parameters
        ----------
        scores : array
            Of any shape over which `stratum` broadcasts.

        Returns
        -------
        array of int
            How many distinct calibration scores are at least each of them.
        """
        flat = self.ranking.aligned(scores).ravel()
        if not has_axes(self.stratum):
            return self._count_in(int(self.stratum), flat).reshape(scores.shape)
        counts = np.empty(len(flat), dtype=np.intp)
        strata = np.broadcast_to(self.stratum, scores.shape).ravel()
        for stratum, cells in positions_by_code(strata):
            counts[cells] = self._count_in(stratum, flat[cells])
        return counts.reshape(scores.shape)

    def strangest(self) -> Array:
        """Rank an outcome that is as strange as any can be.

        Returns
        -------
        array of int
            1 where some calibration row is as strange, and else 0.
        """
        strangest = paired(np.inf, np.inf) if is_paired(self.ranking.scores) else np.inf
        first_rank = np.minimum(self.size, 1)  # 0 in a stratum with no rows
        return np.where(self.score(first_rank) == strangest, first_rank, 0)

    def floor(self) -> Floor:
        """Find the smallest p-value that these ranks can give.

        Returns
        -------
        Floor
            Under that level, a region is the whole space.
        """
        return Floor(self.p_value(0), self.ranking.counts, "calibration {counts}")

    def take(self, rows: Array) -> Self:
        """Select some of the new rows.

        Parameters
        ----------
        rows : array of int
            Their positions.

        Returns
        -------
        Ranks
            The same ranking, as those rows see it.
        """
        return type(self)(self.ranking, per_row(self.stratum, rows), per_row(self.own_weight, rows))

    def _slot(self, values: Array, k: Integers) -> Numbers:
        slot: Integers = self.ranking.start[self.stratum] + k
        return values[slot]

    def _count_in(self, stratum: int, scores: Array) -> Array:
        start = self.ranking.start[stratum]
        size = self.ranking.size[stratum]
        increasing = self.ranking.scores[start + size : start : -1]
        return np.asarray(size - positions_in(increasing, scores))


@dataclass(frozen=True)
class PooledRanks:
    """The ranks of several folds, each under its own model, which count as one bag."""

    folds: Sequence[Ranks]

    @property
    def own_weight(self) -> Numbers:
        return self.folds[0].own_weight

    @cached_property
    def total(self) -> Numbers:
        return sum(fold.total for fold in self.folds)

    def tail(self, ranks: Iterable[Integers]) -> Numbers:
        """The weight of the rows that are as strange as an outcome with these ranks by fold."""
        return sum(fold.tail(k) for fold, k in zip(self.folds, ranks, strict=True))

    def p_value(self, ranks: Iterable[Integers]) -> Array:
        return p_value(self.tail(ranks), self.total, self.own_weight)

    def floor(self) -> Floor:
        least = p_value(0.0, self.total, self.own_weight)
        return Floor(least, self.folds[0].ranking.counts)
