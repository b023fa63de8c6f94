"""The summary of a joint score: a centre and a scale for each row, and one shape for all."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..._common.arrays import Array, Numbers
from ..summaries import Band, Summary
from ._shapes import RegionShape


@dataclass(frozen=True)
class Distances(Summary):
    """An outcome is a vector here, and scores its distance from the centre, over the row's scale.

    Parameters
    ----------
    centre : ndarray of shape (n_samples, n_targets)
        The point predictions.
    scale : ndarray of shape (n_samples,)
        Larger for a harder row.
    shape : RegionShape
        It measures the distance.
    """

    centre: Array
    scale: Array
    shape: RegionShape

    def score(self, y: Array) -> Array:
        return np.asarray(self.shape.distance(y - self.centre) / self.scale)

    def covering_score(self, y: Array) -> Array:
        return self.score(y)  # a region is judged by this same score, and not by its ends

    def ends(self, nc: Numbers) -> tuple[Array, Array]:
        reach = (nc * self.scale)[:, None]
        return self.centre - reach * self.shape.below, self.centre + reach * self.shape.above

    def best(self) -> Array:
        return self.centre

    def magnitude(self, scores: Array) -> Array:
        return np.asarray(scores + self.shape.largest_distance(np.abs(self.centre)) / self.scale)

    def take(self, rows: Array) -> Self:
        return replace(self, centre=self.centre[rows], scale=self.scale[rows])

    def shadow(self, target: int) -> Band:
        """Give the least score that an outcome can have, by its value for one target.

        Parameters
        ----------
        target : int
            Its position.

        Returns
        -------
        Band
            Its intervals are the regions' shadows on that target.
        """
        centre = self.centre[:, target]
        below = self.scale * self.shape.below[target]
        return Band(centre, centre, below, self.scale * self.shape.above[target])
