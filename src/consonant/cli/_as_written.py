"""A model's frame, turned back into the columns that the user knows."""

from __future__ import annotations

import pandas as pd

from ..data import SECONDS_A_DAY
from ..tables import Schema

_UNITS_OF_TIMES = {"date": "datetime64[s]", "duration": "timedelta64[s]"}


def as_written(schema: Schema, X: pd.DataFrame) -> pd.DataFrame:
    """The columns under their own names. A model gets dates and durations as numbers of days."""
    columns = {}
    for column in schema.features:
        values = X[column.name]
        if column.kind in _UNITS_OF_TIMES:
            seconds = (values * SECONDS_A_DAY).round()
            values = seconds.to_numpy().astype(_UNITS_OF_TIMES[column.kind])
        columns[column.name] = values
    if schema.time is not None:
        columns[schema.time.name] = X[schema.time_title]
    return pd.DataFrame(columns, index=X.index)
