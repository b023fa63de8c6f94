"""Which columns matter: what shuffling each does to a model's predictions of unseen rows.

All columns share one shuffle, so their effects differ by less luck than each has. Of a very wide
table, blocks of columns are shuffled first, and only the columns of the best blocks one by one.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Literal, TypeAlias

import narwhals as nw
import numpy as np

from ..._common.arrays import Array
from ..._common.protocols import TableLike
from ...data import as_frame, derived_names, positions
from ...imprecise import LabelSpace
from ...predictors import Classifier, Predictor
from ...report import Effects
from ...tables import Schema

Blocks: TypeAlias = Sequence[Sequence[str]]  # of columns that are shuffled together

FEWEST_SHUFFLED_ROWS = 30
_MOST_ROWS = 2000
_FEWEST_ROWS_TO_SAVE_TIME = 200
_PREDICTED_ROWS = 30_000  # over all the shuffles
_LABEL_CELLS = 200_000  # rows × labels, in one shuffle
_MOST_SHUFFLES = 40  # of single columns, and as many again of blocks
_CELLS_IN_A_CALL = 3_000_000
_STANDARD_ERRORS = 2  # that an effect must exceed
_LEAST_EFFECT = 0.01


def effects_of(
    predictor: Predictor,
    schema: Schema,
    features: TableLike,
    y: Array | None,
    are_new_rows: bool,
) -> Effects | None:
    """The rows must be in a random order. None if they, or the columns, are too few to tell."""
    trial = _Shuffler(predictor, schema, features, y)
    names = list(trial.columns)
    if len(names) < 2 or trial.n_rows < FEWEST_SHUFFLED_ROWS:
        return None
    (of_all,) = trial.changes([names])
    scale = of_all.mean() if y is None else trial.own_errors.mean()
    # A perfect model has no error for a rise to be a share of.
    if y is not None and scale < _LEAST_EFFECT * of_all.mean():
        return effects_of(predictor, schema, features, None, are_new_rows)
    candidates = _candidates(names, lambda blocks: [each.mean() for each in trial.changes(blocks)])
    effects = {}
    for name, changes in zip(
        candidates, trial.changes([[name] for name in candidates]), strict=True
    ):
        noise = _STANDARD_ERRORS * changes.std() / math.sqrt(len(changes))
        is_clear = scale > 0 and changes.mean() > max(noise, _LEAST_EFFECT * scale)
        effects[name] = float(changes.mean() / scale) if is_clear else 0.0
    ordered = dict(sorted(effects.items(), key=lambda pair: -pair[1]))
    measure: Literal["error", "movement"] = "movement" if y is None else "error"
    return Effects(ordered, measure, len(names), trial.n_rows, are_new_rows)


def _candidates(names: list[str], effects: Callable[[Blocks], list[float]]) -> list[str]:
    """Each round keeps the best quarter of the blocks, so the rounds are few."""
    while len(names) > _MOST_SHUFFLES:
        blocks = [names[at::_MOST_SHUFFLES] for at in range(_MOST_SHUFFLES)]
        order = np.argsort(np.negative(effects(blocks)), kind="stable")
        ranked = [name for at in order for name in blocks[at]]
        names = ranked[: max(len(names) // 4, _MOST_SHUFFLES)]
    return names


class _Shuffler:
    def __init__(
        self, predictor: Predictor, schema: Schema, features: TableLike, y: Array | None
    ) -> None:
        self._predictor = predictor
        frame = as_frame(features)
        assert frame is not None
        self.columns = _columns_of(schema, frame.columns)
        self.n_rows = min(len(frame), _affordable_rows(predictor, len(self.columns)))
        self._frame = frame[: self.n_rows]
        self._y = None if y is None else y[: self.n_rows]

    @cached_property
    def own_errors(self) -> Array:
        assert self._y is not None
        return self._distances(self._own, self._as_numbers(self._y))

    def changes(self, blocks: Blocks) -> Iterator[Array]:
        """For each block, the rows' rise in error; or with no outcomes, how far they move."""
        # A call to the model costs something for each column, which a wide table's blocks share.
        n_columns = len(self._frame.columns)
        n_together = 1
        if n_columns > _MOST_SHUFFLES:
            n_together = max(_CELLS_IN_A_CALL // (n_columns * self.n_rows), 1)
        for start in range(0, len(blocks), n_together):
            together = blocks[start : start + n_together]
            for predictions in np.split(self._predicted(self._shuffled(together)), len(together)):
                if self._y is None:
                    yield self._distances(predictions, self._own)
                else:
                    yield self._distances(predictions, self._as_numbers(self._y)) - self.own_errors

    def _shuffled(self, blocks: Blocks) -> TableLike:
        """The rows, once for each block. Their order is random, so each takes a neighbour's."""
        own = np.arange(self.n_rows)
        others = np.roll(own, 1)
        columns = []
        for at, block in enumerate(blocks):
            sources = np.concatenate([others if k == at else own for k in range(len(blocks))])
            columns += [
                self._frame[title][sources] for name in block for title in self.columns[name]
            ]
        stacked = self._frame[np.tile(own, len(blocks))]
        shuffled: TableLike = nw.maybe_reset_index(stacked).with_columns(*columns).to_native()
        return shuffled

    @cached_property
    def _own(self) -> Array:
        return self._predicted(self._frame.to_native())

    def _predicted(self, X: TableLike) -> Array:
        predictor = self._predictor
        if isinstance(predictor, Classifier) and predictor.has_probabilities:
            return predictor.label_probabilities(X)
        return self._as_numbers(predictor.predict(X))

    def _as_numbers(self, outcomes: Array) -> Array:
        """Rows × targets, or rows × labels with a 1 at each row's own."""
        space = self._predictor.outcome_space
        if isinstance(space, LabelSpace):
            is_own = positions(space.labels, outcomes)[:, None] == np.arange(len(space.labels))
            return np.asarray(is_own, dtype=float)
        return np.asarray(outcomes, dtype=float).reshape(len(outcomes), -1)

    def _distances(self, first: Array, second: Array) -> Array:
        """Absolute errors, with each target on its own scale; for labels, the Brier score."""
        gaps = np.abs(first - second)
        if isinstance(self._predictor.outcome_space, LabelSpace):
            return np.asarray((gaps if self._y is None else gaps**2).sum(axis=1))
        spread = self._own.std(axis=0)
        return np.asarray((gaps / np.where(spread > 0, spread, 1)).sum(axis=1))


def _columns_of(schema: Schema, titles: Sequence[str]) -> dict[str, list[str]]:
    """For each of the user's columns, the model's columns that are made of it."""
    own = set(schema.names)
    present = set(titles)
    columns = {}
    for name in schema.names:
        derived = [title for title in derived_names(name) if title not in own]
        if found := [title for title in (name, *derived) if title in present]:
            columns[name] = found
    return columns


def _affordable_rows(predictor: Predictor, n_columns: int) -> int:
    space = predictor.outcome_space
    n_labels = len(space.labels) if isinstance(space, LabelSpace) else 1
    n_rows = min(_PREDICTED_ROWS // max(n_columns, 1), _LABEL_CELLS // n_labels, _MOST_ROWS)
    return max(n_rows, _FEWEST_ROWS_TO_SAVE_TIME)
