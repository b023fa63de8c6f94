"""Dask frames: workers run the model on their own partitions."""

from typing import Any

import numpy as np

from .._common.arrays import Array
from .._common.labels import distinct
from .._common.rows import count_rows
from ._held_out import held_out_scores
from ._inputs import categories_of, check_outcomes


def is_dask(X: Any) -> bool:
    return hasattr(X, "map_partitions")


def _shared(predictor: Any) -> Any:
    """One node of the graph, so that the model goes to each worker once."""
    import dask

    return dask.delayed(predictor, traverse=False)


def first_rows(X: Any, y: Any) -> tuple[Any, Any]:
    """The first row of each partition, which is enough to learn the columns from."""
    import dask

    heads = (part.map_partitions(lambda rows: rows.head(1)) for part in (X, _column(X, y, "y")))
    return tuple(dask.compute(*heads))


def labels_of(X: Any, y: Any) -> Array:
    return distinct(
        check_outcomes(_column(X, y, "y").dropna().unique().compute(), None, labels=True)
    )


def score_partitions(
    predictor: Any, X: Any, y: Any, groups: Any, by: Any, weights: Any
) -> list[Any]:
    """Every row's score, outcome, group, category and weight. No features travel."""
    import dask

    named = {"y": y, "groups": groups, "by": by, "weights": weights}
    columns = [
        [None] * X.npartitions if value is None else _column(X, value, name).to_delayed()
        for name, value in named.items()
    ]
    model = _shared(predictor)
    tasks = [
        dask.delayed(_score)(model, *parts) for parts in zip(X.to_delayed(), *columns, strict=True)
    ]
    results = [found for found in dask.compute(*tasks) if found is not None]
    return [
        None if parts[0] is None else np.concatenate(parts) for parts in zip(*results, strict=True)
    ]


def lazy_answers(predictor: Any, X: Any, alpha: Any, event: Any, options: dict[str, Any]) -> Any:
    names = [name for name in ("by", "weights") if is_dask(options.get(name))]
    columns = [_column(X, options.pop(name), name) for name in names]
    empty = _answers(
        X._meta, predictor, alpha, event, options, names, *(column._meta for column in columns)
    )
    return X.map_partitions(
        _answers,
        _shared(predictor),
        _shared(alpha),
        _shared(event),
        _shared(options),
        names,
        *columns,
        meta=empty,
    )


def _answers(
    X: Any,
    predictor: Any,
    alpha: Any,
    event: Any,
    options: dict[str, Any],
    names: list[str],
    *columns: Any,
) -> Any:
    return predictor.predict_frame(
        X, alpha, event, **options, **dict(zip(names, columns, strict=True))
    )


def _column(X: Any, value: Any, name: str) -> Any:
    if not is_dask(value) or value.npartitions != X.npartitions:
        raise ValueError(f"with a Dask frame, {name} must be a Dask series partitioned as X is")
    return value


def _score(predictor: Any, X: Any, y: Any, groups: Any, by: Any, weights: Any) -> Any:
    y = check_outcomes(y, count_rows(X), predictor._labels)
    if not len(y):
        return None
    X = predictor._aligned(X)
    categories = categories_of(predictor.mondrian, X, by, len(y))
    scores = held_out_scores(
        predictor.nonconformity_, predictor._model_input(X), y, predictor._labels
    )
    return (
        scores,
        y,
        *(None if part is None else np.asarray(part) for part in (groups, categories, weights)),
    )
