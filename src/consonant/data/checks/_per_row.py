"""Arguments that hold one value for each row, such as groups and weights."""

from __future__ import annotations

import numpy as np

from ..._common.arrays import Array
from ..._common.messages import warn
from ..._common.protocols import VectorLike
from ..values._gaps import missing
from ..values._labels import as_labels, label_codes

# With n rows, the coverage of a 90% region varies by about √(0.09 / n): over 4 points below this.
_FEW_EFFECTIVE_ROWS = 50


def one_per_row(values: object, n_samples: int, name: str) -> Array:
    """A vector of this length, from a vector, a column or a lone value. `name` is for errors."""
    array = as_labels(values)
    if array.ndim == 0 and n_samples == 1:
        return array.reshape(1)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.shape != (n_samples,):
        raise ValueError(
            f"{name} needs one value for each of {n_samples} rows, not shape {array.shape}"
        )
    return array


def check_groups(groups: VectorLike | None, n_samples: int) -> Array | None:
    """Each row's group, with no gaps."""
    if groups is None:
        return None
    checked = one_per_row(groups, n_samples, "groups")
    n_missing = np.count_nonzero(missing(checked))
    if n_missing:
        raise ValueError(f"groups is missing in {n_missing} of {n_samples} rows")
    return checked


def group_codes(groups: VectorLike | None, n_samples: int) -> Array | None:
    """Each row's group as a number, counting from 0."""
    checked = check_groups(groups, n_samples)
    return None if checked is None else label_codes(checked)


def check_weights(weights: VectorLike, n_samples: int) -> Array:
    """Each row's weight, from one for each row or one for all."""
    values = np.asarray(weights, dtype=float)
    if values.ndim:
        values = one_per_row(values, n_samples, "weights")
    else:
        values = np.full(n_samples, values)
    is_valid = np.isfinite(values) & (values >= 0)
    n_invalid = np.count_nonzero(~is_valid)
    if n_invalid:
        raise ValueError(f"weights must be finite and not negative, and {n_invalid} are not")
    return values


def warn_if_few_count(weights: Array) -> None:
    """Warn if a few calibration rows have most of the weight."""
    if not weights.any():
        raise ValueError("every calibration weight is 0")
    # A weighted mean has variance σ² Σ share², as does a plain mean of 1 / Σ share² rows.
    shares = weights / weights.sum()
    effective_rows = 1 / (shares @ shares)
    if effective_rows < min(_FEW_EFFECTIVE_ROWS, len(weights) / 2):
        warn(
            f"the weights leave about {effective_rows:.0f} effective rows of {len(weights)}, "
            "so regions will be large and unsteady"
        )
