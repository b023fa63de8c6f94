"""The matrix I + E of `_ridge_follower`, for a batch of new rows, without writing it out."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ....._common.arrays import Array
from ....._common.rounding import EPSILON


@dataclass(frozen=True)
class WhitenedGram:
    """What E is made of, whatever the new row."""

    whitener: Array  # W, q × q
    filled: Array  # the rows of W whose columns have gaps
    gap_products: Array  # P, g × q
    gap_gram: Array  # Γ, g × g

    @cached_property
    def row_lengths(self) -> Array:
        return np.asarray(np.linalg.norm(self.whitener, axis=1))

    def changed_by(self, penalties: Array, refills: Array) -> GramChange:
        """From new rows × q of λ / d² − λ, and new rows × g of δ √gaps."""
        refill_norm = np.abs(refills) @ self.row_lengths[self.filled]
        norm = np.abs(penalties) @ self.row_lengths**2 + refill_norm * (2 + refill_norm)
        return GramChange(self, penalties, refills, refill_norm, norm)


@dataclass(frozen=True)
class GramChange:
    """E and V for each new row. Its methods take and give one vector for each."""

    gram: WhitenedGram
    penalties: Array
    refills: Array
    refill_norm: Array  # v
    norm: Array  # at least ‖E‖

    def take(self, rows: Array) -> Self:
        return type(self)(
            self.gram,
            self.penalties[rows],
            self.refills[rows],
            self.refill_norm[rows],
            self.norm[rows],
        )

    def to_gaps(self, vectors: Array) -> Array:
        """V x."""
        return np.asarray(self.refills * (vectors @ self.gram.whitener[self.gram.filled].T))

    def from_gaps(self, vectors: Array) -> Array:
        """Vᵀ x."""
        return np.asarray((self.refills * vectors) @ self.gram.whitener[self.gram.filled])

    def times(self, vectors: Array) -> Array:
        """E x."""
        gram = self.gram
        product: Array = (self.penalties * (vectors @ gram.whitener.T)) @ gram.whitener
        if len(gram.filled):
            moved = self.to_gaps(vectors)
            product += moved @ gram.gap_products
            product += self.from_gaps(vectors @ gram.gap_products.T + moved @ gram.gap_gram)
        return product

    def solve(self, vectors: Array) -> Array:
        """(I + E)⁻¹ x, as x − E x + E² x − …, until each row's terms are lost in rounding."""
        solved = vectors.copy()
        rows = np.arange(len(vectors))
        change = self
        term = vectors
        n_terms = 1
        while len(rows):
            term = -change.times(term)
            solved[rows] += term
            n_terms += 1
            going_on = np.flatnonzero(change.norm**n_terms > EPSILON)
            if len(going_on) < len(rows):
                rows = rows[going_on]
                change = change.take(going_on)
                term = term[going_on]
        return solved

    @cached_property
    def most_leverage_change(self) -> Array:
        """For each new row: an old row's leverage moves by at most this times |(ρ, γ)|².

        It was |ρ|², and becomes r (I + E)⁻¹ r with r = ρ + Vᵀ γ. The inverse is within
        ‖E‖ / (1 − ‖E‖) of I, and r within v |γ| of ρ.
        """
        growth = (1 + self.refill_norm) ** 2
        return np.asarray(growth / (1 - self.norm) - 1)

    def leverage_changes(self, old_rows: Array) -> Array:
        """New × old rows, from the old rows' (ρ, γ). It rounds alike in every batch."""
        n_moving = len(self.gram.whitener)
        changes = np.empty((len(self.norm), len(old_rows)))
        for row in range(len(self.norm)):
            to_moved = np.vstack([np.eye(n_moving), self._refill_matrix(row)])
            form = to_moved @ np.linalg.solve(self._moved_gram(row), to_moved.T)
            form[:n_moving, :n_moving] -= np.eye(n_moving)
            changes[row] = np.einsum("ia,ia->i", np.einsum("ab,ib->ia", form, old_rows), old_rows)
        return changes

    def _refill_matrix(self, row: int) -> Array:
        """V."""
        return np.asarray(self.refills[row, :, None] * self.gram.whitener[self.gram.filled])

    def _moved_gram(self, row: int) -> Array:
        """I + E."""
        gram = self.gram
        refill = self._refill_matrix(row)
        mixed = refill.T @ gram.gap_products
        from_penalties = (gram.whitener.T * self.penalties[row]) @ gram.whitener
        from_refills = mixed + mixed.T + refill.T @ gram.gap_gram @ refill
        return np.asarray(np.eye(len(mixed)) + from_penalties + from_refills)
