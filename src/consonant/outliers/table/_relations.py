"""Each column predicted from all the others, by ridge regressions that share one inverse.

Let Z be the centred features of all the columns, and P = (ZᵀZ + λI)⁻¹. Let j be one column's
features, and r the rest. By the inverse of a block matrix, the ridge coefficients of j on r are
−P[r, j] P[j, j]⁻¹. So a row z has the residuals (zP)[j] P[j, j]⁻¹.

The same inverse gives that row's leverage in that regression: 1/n + zPzᵀ − (zP)[j] P[j, j]⁻¹
(zP)[j]ᵀ. A training row's residuals, over one minus its leverage, are those of a fit without it.
They show how large a new row's will be.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from ..._common.arrays import Array


@dataclass(frozen=True, eq=False)
class Relations:
    """`weights` turn centred features into residuals. Column k's start at ``starts[k]``."""

    means: Array
    weights: Array
    starts: Array

    @classmethod
    def fit(cls, blocks: Sequence[Array]) -> tuple[Self, list[Array]]:
        """From each column's features. Also gives each column's leave-one-out residuals."""
        features = np.hstack(blocks)
        n_samples, n_features = features.shape
        means = features.mean(axis=0)
        centred = features - means
        penalty = ridge_penalty(n_samples, n_features)
        inverse = np.linalg.inv(centred.T @ centred + penalty * np.eye(n_features))
        projected = centred @ inverse
        full_leverage = 1 / n_samples + np.einsum("ij,ij->i", projected, centred)

        starts = np.cumsum([0, *(block.shape[1] for block in blocks)])
        weights = np.empty_like(inverse)
        left_out = []
        for own in _slices(starts):
            own_inverse = np.linalg.inv(inverse[own, own])
            weights[:, own] = inverse[:, own] @ own_inverse
            residuals = projected[:, own] @ own_inverse
            leverage = full_leverage - np.einsum("ij,ij->i", residuals, projected[:, own])
            left_out.append(residuals / (1 - leverage[:, None]))
        return cls(means, weights, starts), left_out

    def residuals(self, blocks: Sequence[Array]) -> list[Array]:
        """For each column, its features less what the other columns predict of them."""
        residuals = (np.hstack(blocks) - self.means) @ self.weights
        return [residuals[:, own] for own in _slices(self.starts)]


def ridge_penalty(n_samples: int, n_features: int) -> float:
    """Next to none in a long table, and more as the features come to outnumber the rows."""
    return max(1.0, n_features**2 / n_samples) / 2


def _slices(starts: Array) -> Iterator[slice]:
    return (slice(start, stop) for start, stop in pairwise(starts))
