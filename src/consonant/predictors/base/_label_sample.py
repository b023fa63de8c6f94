"""Held-out rows from which any set of labels gets a calibrated probability, by Venn–Abers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import logit

from ..._common.arrays import Array, per_row
from ...ranking import VennAbers, Weights

# Rows × labels that a conformal classifier keeps, so that a model grows by at most 16 MB.
MOST_SAMPLED_CELLS = 2_000_000
# A model's last digits differ from batch to batch, and must not break a tie.
_LOG_ODDS_DECIMALS = 12


def sampled_rows(n_samples: int, n_labels: int, most_cells: int | None) -> Array:
    """All the rows, or as many as fit, drawn at random."""
    if most_cells is None or n_samples * n_labels <= most_cells:
        return np.arange(n_samples)
    n_kept = max(most_cells // n_labels, 1)
    return np.sort(np.random.default_rng(0).choice(n_samples, n_kept, replace=False))


@dataclass(frozen=True)
class LabelSample:
    """What a model said of some held-out rows, and the labels that they had.

    Parameters
    ----------
    support : array of shape (n_samples, n_labels)
        The model's probabilities, or numbers like them.
    codes : array of shape (n_samples,)
        The column of each row's label.
    weights : array of shape (n_samples,) or None
        All above 0; None where each row weighs 1.
    group_weight : float
        What all the rows of a new group weigh together.
    """

    support: Array
    codes: Array
    weights: Array | None
    group_weight: float

    @classmethod
    def of(cls, support: Array, codes: Array, weights: Weights) -> Self:
        """Keep rows in an order of their own, so that no label can be traced to its row.

        Parameters
        ----------
        support : array of shape (n_samples, n_labels)
            As above.
        codes : array of shape (n_samples,)
            As above.
        weights : Weights
            Rows of weight 0 are left out.

        Returns
        -------
        LabelSample
            By label, and then by the support for the last label.
        """
        order = np.argsort(support[:, -1])
        order = order[np.argsort(codes[order], kind="stable")]
        if weights.of_rows is not None:
            order = order[weights.of_rows[order] > 0]
        return cls(
            support[order], codes[order], per_row(weights.of_rows, order), weights.of_new_row
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Pool the rows of several folds.

        Parameters
        ----------
        parts : sequence of LabelSample
            All with weights, or none.

        Returns
        -------
        LabelSample
            With all their rows.
        """
        weights = [part.weights for part in parts if part.weights is not None]
        return cls(
            np.concatenate([part.support for part in parts]),
            np.concatenate([part.codes for part in parts]),
            np.concatenate(weights) if weights else None,
            parts[0].group_weight,
        )

    def pair(self, support: Array, is_in: Array, whole_group: bool = False) -> tuple[Array, Array]:
        """Give p0 and p1 for the event that a new row's label is in a set.

        Parameters
        ----------
        support : array of shape (n_new, n_labels)
            What the same model says of the new rows.
        is_in : bool array of shape (n_labels,)
            The set.
        whole_group : bool, default=False
            Whether the new row stands for all of its group. The rest of that group can move the
            fit no further than this does, so it is what keeps the promise for a new group.

        Returns
        -------
        p0 : array of shape (n_new,)
            The calibrated probability, if the event does not happen.
        p1 : array of shape (n_new,)
            If it does.
        """
        # An event and its opposite share one fit, so that their probabilities add up to 1.
        n_in = np.count_nonzero(is_in)
        n_out = len(is_in) - n_in
        if n_in > n_out or (n_in == n_out and is_in[0]):
            p0, p1 = self.pair(support, ~is_in, whole_group)
            return 1 - p1, 1 - p0
        own_weight = self.group_weight if whole_group else self._row_weight
        key = is_in.tobytes(), own_weight
        if key not in self._fits:
            scores = _log_odds(self.support, is_in)
            self._fits[key] = VennAbers.build(scores, is_in[self.codes], self.weights, own_weight)
        return self._fits[key].pair(_log_odds(support, is_in))

    @cached_property
    def _fits(self) -> dict[tuple[bytes, float], VennAbers]:
        return {}

    @cached_property
    def _row_weight(self) -> float:
        return 1.0 if self.weights is None or not len(self.weights) else float(self.weights.mean())


def _log_odds(support: Array, is_in: Array) -> Array:
    total = support[:, is_in].sum(axis=1).clip(0, 1)
    return np.asarray(np.round(logit(total), _LOG_ODDS_DECIMALS))
