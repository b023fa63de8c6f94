"""Columns of categories. The common ones are kept as checksums, and the rest only as a count."""

from __future__ import annotations

import math
import zlib
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from .._common.arrays import Array
from ._chance import PLAIN_SHIFT, Sizes

_MOST_CATEGORIES = 200
_MOST_EXAMPLES = 3


@dataclass(frozen=True)
class CategorySummary:
    """`counts` has an entry for each of `checksums`, and a last for all the other values."""

    checksums: list[int]
    counts: list[int]

    @classmethod
    def of(cls, known: Array, n_shared: int) -> Self:
        """From a sample with no gaps. `n_shared` rows make a value common."""
        counts = Counter(map(_checksum, known.tolist()))
        ranked = sorted(counts, key=lambda checksum: (-counts[checksum], checksum))
        kept = [each for each in ranked[:_MOST_CATEGORIES] if counts[each] >= n_shared]
        common = [counts[checksum] for checksum in kept]
        return cls(kept, [*common, len(known) - sum(common)])

    def position(self, value: object) -> int:
        return self._positions.get(_checksum(value), len(self.checksums))

    @cached_property
    def _positions(self) -> dict[int, int]:
        return {checksum: at for at, checksum in enumerate(self.checksums)}

    @cached_property
    def shares(self) -> Array:
        return np.asarray(np.array(self.counts) / max(sum(self.counts), 1))

    @cached_property
    def luck(self) -> float:
        """A share by which the other values may have been undercounted.

        Where many categories are about as common as the least that is kept, those that are kept
        owe it to luck, and have some standard error fewer rows to come.
        """
        *common, n_others = self.counts
        return min(sum(map(math.sqrt, common)), n_others) / max(sum(self.counts), 1)


@dataclass(frozen=True)
class GainedCategories:
    """Values that have gained rows. `are_unseen` if they were all rare or absent in training."""

    examples: list[object]
    has_more: bool
    are_unseen: bool
    n_rows: int
    old_share: float


@dataclass
class CategoryCounts:
    """The new rows of one column, by position in its summary."""

    counts: Counter[int] = field(default_factory=Counter)
    examples: dict[int, list[object]] = field(default_factory=dict)

    def add(self, known: Array, summary: CategorySummary) -> None:
        for value, count in Counter(known.tolist()).most_common():
            at = summary.position(value)
            self.counts[at] += count
            self._show(at, value)

    def include(self, other: CategoryCounts) -> None:
        self.counts.update(other.counts)
        for at, values in other.examples.items():
            for value in values:
                self._show(at, value)

    def _show(self, at: int, value: object) -> None:
        shown = self.examples.setdefault(at, [])
        if len(shown) <= _MOST_EXAMPLES and value not in shown:  # one more tells that more exist
            shown.append(value)

    def gained(
        self, summary: CategorySummary, sizes: Sizes, level: float
    ) -> GainedCategories | None:
        """Try the unseen values, the category that has gained most, and all that have gained."""
        n_kept = len(summary.checksums)
        counts = np.array([self.counts[at] for at in range(n_kept + 1)])
        old_shares = summary.shares.copy()
        old_shares[-1] += summary.luck
        gains = counts / sizes.n_new - old_shares
        by_gain = np.argsort(-gains, kind="stable")
        # Each set goes with the log of the number of sets that it was picked from.
        candidates = [
            (np.array([n_kept]), math.log(2)),
            (by_gain[:1], math.log(4 * n_kept)),
            (by_gain[gains[by_gain] > 0], (n_kept + 3) * math.log(2)),
        ]
        for chosen, log_choices in candidates:
            if gains[chosen].sum() < self._least_gain(chosen, summary):
                continue
            n_rows = int(counts[chosen].sum())
            old_share = min(old_shares[chosen].sum(), 1)
            if sizes.log_chance(old_share, n_rows / sizes.n_new) < level - log_choices:
                examples = [value for at in chosen for value in self.examples[at]]
                return GainedCategories(
                    examples[:_MOST_EXAMPLES],
                    has_more=len(examples) > _MOST_EXAMPLES,
                    are_unseen=chosen.tolist() == [n_kept],
                    n_rows=n_rows,
                    old_share=float(summary.shares[chosen].sum()),
                )
        return None

    @staticmethod
    def _least_gain(chosen: Array, summary: CategorySummary) -> float:
        """A model knows nothing of unseen values, so fewer of them matter where there were none."""
        is_novel = chosen.tolist() == [len(summary.checksums)] and not summary.counts[-1]
        return PLAIN_SHIFT / 4 if is_novel else PLAIN_SHIFT


def _checksum(value: object) -> int:
    """The same for 1, 1.0 and True, which a gap or another library may turn into each other."""
    if isinstance(value, bool | np.bool_) or (isinstance(value, float) and value.is_integer()):
        value = int(value)
    return zlib.crc32(str(value).encode(errors="backslashreplace"))
