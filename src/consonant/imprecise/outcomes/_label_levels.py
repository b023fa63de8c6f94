"""A miss rate for each label, where labels are calibrated apart.

A label is kept if its plausibility exceeds its own level. A row with the label k is then missed
just when it would be if every label had k's level, so k's promise at that level carries over.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..._common.arrays import Array
from ...data import known_positions, listed, positions
from ...ranking import check_alpha
from ._regions import UNSEEN

# Keyed by label, whose type is the user's.
AlphaByLabel: TypeAlias = Mapping[Any, float]


class LabelLevels(NamedTuple):
    of_labels: Array
    of_unseen: float


def check_alpha_by_label(alpha: AlphaByLabel, is_by_label: bool) -> AlphaByLabel:
    """Check a miss rate for each label, as far as that needs no list of labels.

    Parameters
    ----------
    alpha : dict
        A level for each label.
    is_by_label : bool
        Whether the labels are calibrated apart.

    Returns
    -------
    dict
        The same, with each level a float.

    Raises
    ------
    ValueError
        If the labels are not calibrated apart, or a level is not between 0 and 1.
    """
    if not is_by_label:
        raise ValueError(
            "alpha may differ by label only for a classifier with mondrian=True: unless each label"
            " is calibrated on its own rows, no label has a miss rate of its own; else pass one"
            " number"
        )
    if not alpha:
        raise ValueError("alpha must hold at least one level")
    return {label: check_alpha(level) for label, level in alpha.items()}


def read_label_levels(alpha: AlphaByLabel, labels: Array, pooled: Array | None) -> LabelLevels:
    """`pooled` are the labels that share a promise; None if no label is ranked apart."""
    named = dict(check_alpha_by_label(alpha, is_by_label=pooled is not None))
    strictest = min(named.values())
    of_others = named.pop(UNSEEN, None)
    columns = known_positions(labels, list(named))
    is_named = np.isin(np.arange(len(labels)), columns)
    is_named_in_vain = is_named & (positions(pooled, labels) >= 0)
    if is_named_in_vain.any():
        raise ValueError(
            f"the label {listed(labels[is_named_in_vain])} has too few rows for an alpha of its"
            f" own, as pool_rare=True gives the rare labels one promise together: leave it to the"
            f" key {UNSEEN!r}, or fit with pool_rare=False"
        )
    if of_others is None and not is_named.all():
        raise ValueError(
            f"alpha has no level for the label {listed(labels[~is_named])}: name it, or give one"
            f" level for all the rest under the key {UNSEEN!r}"
        )
    of_unseen = strictest if of_others is None else of_others
    of_labels = np.full(len(labels), of_unseen)
    of_labels[columns] = list(named.values())
    return LabelLevels(of_labels, of_unseen)
