"""Adding up the tallies of two sets of calibration rows, without the rows."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..._common.arrays import Array
from ..._common.pairs import first_key, paired, second_key
from ...ranking import Weights
from ..base import LabelTallies


def summed_tallies(
    earlier: LabelTallies, growth: float, moves: Array, added: LabelTallies, weights: Weights
) -> LabelTallies:
    """Both tally every label, as they do where there are more than two.

    The earlier rows' weights have grown by the factor `growth`, and `moves` gives the place of each
    of their labels among those of `added`. To any other label they gave the probability 0.
    `weights` are those of all the rows.
    """
    log_odds, sizes, hits = earlier.table
    new_labels = np.setdiff1d(np.arange(added.n_labels), moves)
    total = sizes[: earlier.starts[1]].sum()
    keys = [
        paired(moves[_labels_of_pools(earlier)], log_odds),
        paired(new_labels, -np.inf),
        paired(_labels_of_pools(added), added.table[0]),
    ]
    all_sizes = [growth * sizes, np.full(len(new_labels), growth * total), added.table[1]]
    all_hits = [growth * hits, np.zeros(len(new_labels)), added.table[2]]

    # Asking for the index makes the sort stable, which is quick on parts that are sorted already.
    distinct, _, pool = np.unique(np.concatenate(keys), return_index=True, return_inverse=True)
    sums = [np.bincount(pool, np.concatenate(parts)) for parts in (all_sizes, all_hits)]
    return replace(
        added,
        table=np.array([second_key(distinct), *sums]),
        starts=np.searchsorted(first_key(distinct), np.arange(added.n_labels + 1)),
        row_weight=1.0 if weights.of_rows is None else float(weights.of_rows.mean()),
    )


def _labels_of_pools(tallies: LabelTallies) -> Array:
    return np.repeat(np.arange(tallies.n_labels), np.diff(tallies.starts))
