"""Dask frames: workers run the model on their own partitions."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeAlias, TypeVar

import numpy as np

from ..._common.arrays import Array
from ..._common.protocols import TableLike
from ...data import distinct, stack_rows
from ...imprecise import LabelSpace, OutcomeSpace
from ...unlike import unchecked

if TYPE_CHECKING:
    import dask.dataframe as dd
    import pandas as pd
    from dask.dataframe.dask_expr import Expr
    from dask.delayed import Delayed

    from ._predictor import Predictor

T = TypeVar("T")
# One partition of X, and the same rows of the columns that go with it, such as y and `by`.
Partition: TypeAlias = "tuple[pd.DataFrame, dict[str, pd.Series]]"

# About this many rows come to the client, which learns the columns from them.
_SAMPLE_ROWS = 1000


def is_dask(X: object) -> bool:
    """Tell a Dask frame without importing Dask.

    Parameters
    ----------
    X : object
        Rows, in any form.

    Returns
    -------
    bool
        Whether they come in partitions.
    """
    return hasattr(X, "map_partitions")


def partitions_together(X: dd.DataFrame, **columns: dd.Series | None) -> list[Delayed]:
    """One task for each `Partition`.

    Dask's optimiser would plan X and y apart, each with its own merge, sort or grouping of
    files, and their rows would no longer line up. The plans as written share those steps.
    """
    import dask

    given = {name: column for name, column in columns.items() if column is not None}
    for name, column in given.items():
        if not is_dask(column):
            raise ValueError(f"with a Dask frame, {name} must be a Dask series of the same rows")
    features = X.to_delayed(optimize_graph=False)
    parts = {name: column.to_delayed(optimize_graph=False) for name, column in given.items()}
    for name, column in parts.items():
        if len(column) != len(features):
            raise ValueError(f"with a Dask frame, {name} must be partitioned as X is")
    apart = [name for name, column in given.items() if _may_be_ordered_apart(X, column)]
    return [
        dask.delayed(_lined_up)(part, {name: column[k] for name, column in parts.items()}, apart, k)
        for k, part in enumerate(features)
    ]


def _may_be_ordered_apart(X: dd.DataFrame, column: dd.Series) -> bool:
    """Whether the two have plans of their own, in one of which rows may have been shuffled."""
    from dask.dataframe.api import are_co_aligned

    def is_in_order_of_reading(plan: Expr) -> bool:
        sources = [step for step in plan.walk() if not step.dependencies()]
        # What `persist` gives has forgotten how it was made.
        is_persisted = any(type(source).__name__ == "FromGraph" for source in sources)
        return not is_persisted and are_co_aligned(plan, *sources)

    if are_co_aligned(X.expr, column.expr):
        return False
    return not (is_in_order_of_reading(X.expr) and is_in_order_of_reading(column.expr))


def _lined_up(
    X: pd.DataFrame, columns: dict[str, pd.Series], apart: list[str], number: int
) -> Partition:
    """Only the index can show that the columns named in `apart` are in the order of X."""
    for name, column in columns.items():
        if len(column) != len(X) or not X.index.equals(column.index):
            raise ValueError(
                f"a partition of X and of {name} hold different rows: take both from one Dask frame"
            )
    if apart and not _names_rows(X.index, number):
        raise ValueError(
            f"X and {apart[0]} were persisted or shuffled apart, and their index does not show that"
            " their rows still line up: persist one Dask frame, and take both from it"
        )
    return X, columns


def _names_rows(index: pd.Index, number: int) -> bool:
    """A merge numbers the rows of each partition afresh, whatever their order."""
    is_afresh = number > 0 and len(index) > 1 and np.array_equal(index, np.arange(len(index)))
    return index.is_unique and not is_afresh


def first_rows(
    partitions: list[Delayed], space: OutcomeSpace
) -> tuple[TableLike, pd.Series, Array | None]:
    """X and y for the first rows of each partition, and every label that occurs anywhere."""
    import dask

    count = math.ceil(_SAMPLE_ROWS / len(partitions))
    summarise = dask.delayed(_head)
    found = dask.compute(*(summarise(part, count, _shared(space)) for part in partitions))
    with_rows = [(head, y, labels) for head, y, labels in found if len(head)]
    heads, outcomes, labels = zip(*(with_rows or found), strict=True)
    every_label = None if labels[0] is None else distinct(*labels)
    return stack_rows(*heads), stack_rows(*outcomes), every_label


def _head(
    partition: Partition, count: int, space: OutcomeSpace
) -> tuple[pd.DataFrame, pd.Series, Array | None]:
    X, columns = partition
    y = columns["y"]
    labels = distinct(space.check(y, len(X))) if isinstance(space, LabelSpace) else None
    return X.iloc[:count], y.iloc[:count], labels


def on_each_partition(work: Callable[..., T], model: object, partitions: list[Delayed]) -> list[T]:
    """``work(model, X, **columns)`` for each partition that has rows."""
    import dask

    shared = _shared(model)
    results = dask.compute(*(dask.delayed(_run)(work, shared, part) for part in partitions))
    return [result for result in results if result is not None]


def _run(work: Callable[..., T], model: object, partition: Partition) -> T | None:
    X, columns = partition
    return work(model, X, **columns) if len(X) else None


def lazy_answers(
    predictor: Predictor, X: dd.DataFrame, settings: Mapping[str, object], **per_row: object
) -> dd.DataFrame:
    """`predict_frame` with these settings. Each of `per_row` is a Dask series, or one value."""
    import dask
    import dask.dataframe as dd
    from dask.dataframe.utils import make_meta

    columns = {name: value for name, value in per_row.items() if is_dask(value)}
    settings = {name: value for name, value in per_row.items() if name not in columns} | {
        **settings
    }
    no_rows = make_meta(X), {name: make_meta(column) for name, column in columns.items()}
    empty = _answers(no_rows, predictor, settings)
    shared = _shared(predictor), _shared(settings)
    if not columns:
        # Told which columns are needed, Dask plans one merge for the answers and the frame's other
        # columns. Otherwise it plans two, and `assign` would pair rows that do not belong together.
        X = X[predictor.columns_] if predictor.columns_ and X.ndim == 2 else X
        return X.map_partitions(_answers_to_frame, *shared, meta=empty)
    tasks = [dask.delayed(_answers)(part, *shared) for part in partitions_together(X, **columns)]
    divisions = X.divisions if X.known_divisions else None
    return dd.from_delayed(tasks, meta=empty, divisions=divisions)


def _answers_to_frame(
    X: pd.DataFrame, predictor: Predictor, settings: Mapping[str, object]
) -> pd.DataFrame:
    return _answers((X, {}), predictor, settings)


def _answers(
    partition: Partition, predictor: Predictor, settings: Mapping[str, object]
) -> pd.DataFrame:
    X, columns = partition
    with unchecked():  # a partition is often a sorted slice, and so unlike the whole
        table = predictor.predict_frame(X, **settings, **columns)  # type: ignore[arg-type]
    space = predictor.outcome_space
    if not isinstance(space, LabelSpace):
        return table
    # Parquet needs a type for each column, and an empty column of objects shows none.
    types: dict[str, object] = {name: "string" for name in table.columns if name.startswith("set_")}
    types["prediction"] = _type_of_labels(space.labels)
    return table.astype(types)


def _type_of_labels(labels: Array) -> object:
    import pandas as pd

    dtype = pd.Series(labels.tolist()).dtype
    return "string" if pd.api.types.is_string_dtype(dtype) else dtype


def _shared(value: object) -> Delayed:
    """One node of the graph, so that the model goes to each worker once."""
    import dask

    return dask.delayed(value, traverse=False)
