"""One column as the detector sees it: its gaps, and what is usual among its values."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from ..._common.arrays import Array
from ...data import as_floats, kind_of, label_codes, missing, tidy
from ._frequencies import NEVER_SEEN
from ._values import LARGEST, Related, Usual, UsualCategories


def as_numbers_or_gaps(cells: Array) -> Array:
    return np.asarray(np.clip(as_floats(cells), -LARGEST, LARGEST))


def as_text_or_gaps(cells: Array) -> Array:
    """A code is one text whether it comes as 7 or as 7.0. Blank text is a gap."""
    is_filled = ~missing(cells)
    spellings = np.fromiter(map(_spelling, cells[is_filled].tolist()), dtype=object)
    codes = label_codes(spellings)
    _, first_rows = np.unique(codes, return_index=True)
    tidied = np.array([tidy(text) or None for text in spellings[first_rows]], dtype=object)
    texts = np.full(len(cells), None)
    texts[is_filled] = tidied[codes]
    return texts


def _spelling(cell: object) -> str:
    return cell if isinstance(cell, str) else tidy(float(cell) if isinstance(cell, bool) else cell)


@dataclass(frozen=True, eq=False)
class JudgedColumn:
    """`usual` is None where only gaps are judged, as for free text and identifiers."""

    name: Hashable
    n_samples: int
    n_gaps: int
    usual: Usual | None

    def read(self, cells: Array) -> Array:
        """One of a table's `columns`, in the form that the other methods take."""
        if self.usual is None:
            return as_text_or_gaps(cells) if cells.dtype == object else cells
        if isinstance(self.usual, UsualCategories):
            return as_text_or_gaps(cells)
        if kind_of(cells) == "text":
            raise ValueError(
                f"column {self.name!r} of X holds text, but held numbers or dates in fit: convert"
                " it, as pandas.to_numeric and pandas.to_datetime do"
            )
        return as_numbers_or_gaps(cells)

    def surprise(self, cells: Array) -> Array:
        is_filled = ~missing(cells)
        counts = np.where(is_filled, self.n_samples - self.n_gaps, self.n_gaps)
        surprise = np.log((self.n_samples + NEVER_SEEN) / (counts + NEVER_SEEN))
        if self.usual is not None:
            surprise[is_filled] += self.usual.surprise(cells[is_filled])
        return np.asarray(surprise)

    @property
    def n_features(self) -> int:
        """Those of its values, and one for a gap if it had any. With none, it has no relations."""
        if not isinstance(self.usual, Related) or not self.usual.n_features:
            return 0
        return self.usual.n_features + bool(self.n_gaps)

    def features(self, cells: Array) -> Array:
        assert isinstance(self.usual, Related)
        is_gap = missing(cells)
        features = np.zeros((len(cells), self.n_features))
        features[~is_gap, : self.usual.n_features] = self.usual.features(cells[~is_gap])
        if self.n_gaps:
            features[:, -1] = is_gap
        return features

    def misfit(self, cells: Array, residuals: Array) -> Array:
        """How badly each cell goes with the rest of its row; NaN for a gap or a rare category."""
        assert isinstance(self.usual, Related)
        is_filled = ~missing(cells)
        misfit = np.full(len(cells), np.nan)
        misfit[is_filled] = self.usual.misfit(cells[is_filled], residuals[is_filled])
        return misfit
