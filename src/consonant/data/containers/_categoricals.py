"""Keeping the codes of pandas' categorical columns alike from one frame to the next."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, TypeGuard

from ..._common.protocols import TableLike

if TYPE_CHECKING:
    import pandas as pd


def with_categories_of(template: TableLike | None, X: TableLike) -> TableLike:
    """A pandas frame whose categories have the codes that they have in the template.

    Some learners read the codes alone, and a small batch often declares fewer categories.
    """
    if not (_is_pandas_frame(template) and _is_pandas_frame(X)):
        return X
    import pandas as pd

    wanted = {}
    for name, dtype in _categorical_dtypes(template).items():
        given = X[name].dtype
        if isinstance(given, pd.CategoricalDtype) and given.categories.equals(dtype.categories):
            continue
        categories = extended_categories(dtype.categories, X[name])
        wanted[name] = pd.CategoricalDtype(categories, dtype.ordered)
    recoded: TableLike = _recoded(X, wanted)
    return recoded


def with_shared_categories(frames: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """pandas stacks columns whose categories differ as plain text, which a booster refuses."""
    import pandas as pd

    shared = {}
    for name, dtype in _categorical_dtypes(frames[0]).items():
        differing = [frame[name] for frame in frames if frame[name].dtype != dtype]
        if not differing:
            continue
        categories = extended_categories(dtype.categories, pd.concat(differing))
        # A sorted list stays sorted, so that a category's code does not tell which part it is in.
        was_sorted = dtype.categories.is_monotonic_increasing and not dtype.ordered
        if was_sorted and not categories.inferred_type.startswith("mixed"):
            categories = categories.sort_values()
        shared[name] = pd.CategoricalDtype(categories, dtype.ordered)
    return [_recoded(frame, shared) for frame in frames]


def extended_categories(categories: pd.Index, column: pd.Series) -> pd.Index:
    """The categories, and then the column's values that are not among them."""
    import pandas as pd

    values = pd.Index(column.dropna().unique().tolist())
    unseen = values[~values.isin(categories)]
    return categories.append(unseen) if len(unseen) else categories


def _is_pandas_frame(X: object) -> TypeGuard[pd.DataFrame]:
    return hasattr(X, "select_dtypes")


def _categorical_dtypes(frame: pd.DataFrame) -> dict[Hashable, pd.CategoricalDtype]:
    import pandas as pd

    dtypes = frame.dtypes.items()
    return {name: dtype for name, dtype in dtypes if isinstance(dtype, pd.CategoricalDtype)}


def _recoded(frame: pd.DataFrame, dtypes: dict[Hashable, pd.CategoricalDtype]) -> pd.DataFrame:
    if not dtypes:
        return frame
    # Through plain values: `astype` keeps the old codes if the categories differ only in order.
    return frame.astype(dict.fromkeys(dtypes, object)).astype(dtypes)
