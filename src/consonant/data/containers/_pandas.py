"""pandas is slow to import, so it loads only when a frame is first asked for."""

from __future__ import annotations

import sys
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, TypeGuard

if TYPE_CHECKING:
    import pandas as pd


def is_pandas(X: object) -> TypeGuard[pd.DataFrame]:
    """Whether X is a pandas frame or series."""
    return hasattr(X, "iloc")


def is_true_pandas_frame(X: object) -> TypeGuard[pd.DataFrame]:
    """Whether X is pandas' own frame, and not one that imitates it, as Dask's does."""
    pandas = sys.modules.get("pandas")
    return isinstance(X, getattr(pandas, "DataFrame", ()))


def frame(data: object = None, *, index: object = None, columns: object = None) -> pd.DataFrame:
    """``pandas.DataFrame``."""
    import pandas as pd

    return pd.DataFrame(data, index=index, columns=columns)


def as_index(names: Collection[Hashable]) -> pd.Index:
    """``pandas.Index``, which would flatten an index of several levels."""
    import pandas as pd

    return names if isinstance(names, pd.Index) else pd.Index(names)


def stacked(
    frames: Iterable[pd.DataFrame] | Mapping[Hashable, pd.DataFrame], **options: object
) -> pd.DataFrame:
    """``pandas.concat``."""
    import pandas as pd

    return pd.concat(frames, **options)
