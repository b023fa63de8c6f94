"""Clipped p-values, and what they need of the calibration rows (Jin and Candès 2023).

Call the outcomes outside the event *null*, and let T(x) be a row's least score over them. The
larger it is, the stranger every null outcome would be. (Any fixed function of the row would be
valid, and for numbers it gets a sign: see `NumberProfiles.leaning`.) The clipped p-value is

    p = (1 + the number of calibration rows i with a null outcome and T(xᵢ) ≥ T(x)) / (n + 1).

Give each row the key T(x) if its outcome is null, and −∞ if not. For a new row j that is null, p is
the conformal p-value of its key. Fix the bag of that key and the n others. The stranger j's key,
the milder the rest, so every other p-value falls, and the number R of rows that Benjamini–Hochberg
would select with pⱼ = 0 grows. Hence E[1{pⱼ ≤ qR / m} / R] ≤ q / m. The sum of that over the m new
rows is the false discovery rate, so it is at most q. The same holds within strata. It also holds if
a calibration row's key is raised by any rule that reads only that row.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from .._common.arrays import Array, Integers
from ..imprecise import NumberSpace
from ..ranking import Ranking, Ranks, Strata, calibration_keys, overruled
from ._profiles import LabelProfiles, NumberProfiles

ProfilesT = TypeVar("ProfilesT", LabelProfiles, NumberProfiles)


@dataclass(frozen=True)
class KeptRows(Generic[ProfilesT]):
    """The calibration rows' outcomes and profiles, from which any event can be ranked later.

    Parameters
    ----------
    profiles : tuple of LabelProfiles or of NumberProfiles
        One for each partition of the rows.
    y : array of shape (n_samples,)
        The outcomes; for labels, their positions among the classifier's.
    categories : int or array of shape (n_samples,)
        The Mondrian stratum of all the rows, or of each.
    n_categories : int
        The number of those strata.
    noise : array of shape (1,)
        The largest error of the model's that was measured in a score.
    space : NumberSpace, optional
        For numbers: the limits that were fixed before these rows were seen.
    """

    profiles: tuple[ProfilesT, ...]
    y: Array
    categories: Integers
    n_categories: int
    noise: Array
    space: NumberSpace | None = None

    def ranks(self, keys: Array, is_null: Array, strata: Integers) -> Ranks:
        """Rank the null rows among all the rows of their category.

        Parameters
        ----------
        keys : array of shape (n_samples,)
            From `keys`.
        is_null : bool array of shape (n_samples,)
            Whether each outcome is outside the event.
        strata : int or array of int
            The category of all the new rows, or of each.

        Returns
        -------
        Ranks
            As the new rows see them.
        """
        categories = Strata(self.categories, self.n_categories)
        return Ranks(Ranking.build(overruled(keys, ~is_null, -np.inf), categories), strata)

    def ranks_within(self, keys: Array, label: int, strata: Integers) -> Ranks:
        """Rank the rows of one null label apart, so that its share of the rows may change.

        Parameters
        ----------
        keys : array of shape (n_samples,)
            From `keys`.
        label : int
            Its position.
        strata : int or array of int
            The category of all the new rows, or of each.

        Returns
        -------
        Ranks
            As the new rows see them.
        """
        rows = np.flatnonzero(self.y == label)
        categories = Strata(self.categories, self.n_categories).take(rows)
        return Ranks(Ranking.build(keys[rows], categories), strata)

    def keys(self, least: list[Array]) -> Array:
        """Raise the rows' least scores by as much as rounding could have lowered them.

        Parameters
        ----------
        least : list of arrays
            For each of `profiles`, its least scores over the null outcomes.

        Returns
        -------
        array of shape (n_samples,)
            What new rows' least scores are compared with. Only the null rows' count.
        """
        parts = zip(self.profiles, least, strict=True)
        magnitudes = np.concatenate([profiles.magnitude(part) for profiles, part in parts])
        return calibration_keys(np.concatenate(least), magnitudes, self.noise, self.y)
