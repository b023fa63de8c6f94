"""Turning dicts and series back into a frame like the one that a model was trained on."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np

from ..._common.protocols import TableLike
from ..values._labels import listed
from ._building import FrameBuilder
from ._column_types import column_type, column_type_of_kind
from ._derived import DerivedColumns
from ._frames import frame_columns, select_columns
from ._pandas import frame, is_pandas
from ._records import (
    Cells,
    are_records,
    cells_of_columns,
    cells_of_rows,
    is_series,
    is_vector,
    named_values,
    row_index,
)


class FrameLayout:
    """A training frame's library, and its columns' names, order, types and categories.

    `template` has rows like that frame's. Without it, the `kinds` of the columns must do. `learnt`
    has the categories that the model knows, of any column.
    """

    def __init__(
        self,
        names: Sequence[Hashable],
        kinds: Sequence[str],
        template: TableLike | None,
        learnt: Iterable[object] = (),
    ) -> None:
        self.names = names
        self.template = template
        if template is None:
            types = list(map(column_type_of_kind, kinds))
        else:
            texts = frozenset(value for value in learnt if isinstance(value, str))
            types = [column_type(mock, texts) for mock in frame_columns(template)]
        self._types = dict(zip(names, types, strict=True))
        dtypes = template.dtypes.items() if is_pandas(template) else ()
        self._gapless_truths = [name for name, dtype in dtypes if dtype == np.dtype(bool)]
        self._derived = DerivedColumns.among(names, kinds)
        self._keys = list(dict.fromkeys([*names, *self._derived.times]))
        self._builder = None if template is None else FrameBuilder(template)

    def restored(self, X: object) -> TableLike:
        """A frame of what `are_records`. A column that X lacks is left out, as from any frame."""
        cells = self._derived.added_to(self._cells(X))
        columns = {
            name: column.restored(name, cells[name])
            for name, column in self._types.items()
            if name in cells
        }
        if not columns:
            raise ValueError(f"X lacks the column {listed(self.names)}, which it had in fit")
        built = self._frame_of(columns)
        index = row_index(X, self.names)
        if index is not None and is_pandas(built):
            built.index = index
        return built

    def _cells(self, X: object) -> Cells:
        if isinstance(X, Mapping) and self._holds_columns(X):
            return cells_of_columns(X, self._keys)
        return cells_of_rows(X, self._keys)

    def _holds_columns(self, X: Mapping[Hashable, object]) -> bool:
        """Whether this is a dict of lists, and cannot be one row whose cells are lists."""
        given = named_values(X, self.names)
        if not all(map(is_vector, given.values())):
            return False
        return not all(self._types[name].may_hold_vectors for name in given)

    def _frame_of(self, columns: Cells) -> TableLike:
        if self.template is None or self._builder is None:
            plain: TableLike = frame(columns)
            return plain
        builder = self._builder
        if len(columns) < len(self.names):
            builder = FrameBuilder(select_columns(self.template, list(columns)))
        built = builder.frame(list(columns.values()))
        # NumPy's booleans become objects to hold a gap, which a booster refuses.
        with_gaps = [name for name in self._gapless_truths if None in columns.get(name, ())]
        if with_gaps and is_pandas(built):
            built = built.astype(dict.fromkeys(with_gaps, float))
        return built


def rows_without_columns(X: TableLike, template: TableLike | None, is_matrix: bool) -> TableLike:
    """X for a model that was not trained on a frame, so that its learner may read dicts itself.

    `template` has rows like its training rows, and `is_matrix` says that those had two axes.
    """
    if not are_records(X, names=[]):
        return X
    if is_series(template) and template.name is not None and template.notna().any():
        layout = FrameLayout([template.name], [], template.to_frame())
        column: TableLike = layout.restored(X)[template.name]
        return column
    # No rows are made up for dicts, or they are all gaps.
    were_lists = isinstance(template, list) and isinstance(template[0], list)
    if isinstance(X, Mapping) and (is_matrix or were_lists):
        raise ValueError(
            "X is a dict, but the model was fitted without column names: give a list of rows, with"
            " each row's values in their order, or fit on a frame"
        )
    return [X] if isinstance(X, Mapping) else X
