"""What contours, regions and credal sets share: they hold a batch of rows or a single one."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Self, TypeAlias, TypeVar

import numpy as np

from .._common.arrays import Array
from ..data import as_index

if TYPE_CHECKING:
    import pandas as pd

# One answer for a single row, or an array of them for a batch.
Booleans: TypeAlias = bool | Array
Shape: TypeAlias = tuple[int, ...]
Scalar = TypeVar("Scalar", bool, int, float)

_SHOWN_ROWS = 6


class Batch(ABC):
    """A batch of rows, which answers with arrays, or a single row, which answers with scalars.

    ``batch[i]`` is a single row. A slice, a mask or a list of positions gives a smaller batch.
    Inside, a single row is stored as a batch of one, and loses its row axis only on the way out.
    """

    _index: pd.Index | None = None

    def __init__(self, single: bool) -> None:
        self._single = single

    @property
    def is_single(self) -> bool:
        """Whether this is a single row, such as ``batch[i]``, and not a batch."""
        return self._single

    @property
    @abstractmethod
    def n_samples(self) -> int:
        """The number of rows. For a single row, which has no ``len``, it is 1."""

    @property
    def index(self) -> pd.Index | None:
        """The index of the pandas rows that were asked about; None for any other rows."""
        return self._index

    def with_index(self, index: Collection[Hashable] | None) -> Self:
        """Name the rows, for `to_frame`. They are still selected by position.

        Parameters
        ----------
        index : pandas.Index, sequence or None
            A name for each row, such as its key in a database. None takes the names away.

        Returns
        -------
        same type
            The same rows under those names.
        """
        if index is self._index:
            return self
        if index is not None and len(index) != self.n_samples:
            raise ValueError(f"index has {len(index)} names, but there are {self.n_samples} rows")
        named = copy.copy(self)
        named._index = None if index is None else as_index(index)  # noqa: SLF001
        return named

    @abstractmethod
    def describe(self) -> str:
        """Put a single row in words, as ``repr`` shows it.

        Returns
        -------
        str
            One line. For a batch, that of its first row.
        """

    @abstractmethod
    def _take(self, rows: Array, single: bool) -> Self: ...

    def __len__(self) -> int:
        if self.is_single:
            raise TypeError(f"a single {type(self).__name__} has no rows to count or select")
        return self.n_samples

    def __bool__(self) -> bool:
        return self.n_samples > 0

    def __getitem__(self, key: int | np.integer | slice | Sequence[int] | Array) -> Self:
        n_samples = len(self)
        if not isinstance(key, int | np.integer):
            return self._select(np.arange(n_samples)[key], single=False)
        if not -n_samples <= key < n_samples:
            raise IndexError(f"no row {key} among {n_samples} rows")
        return self._select(np.array([key % n_samples]), single=True)

    def __iter__(self) -> Iterator[Self]:
        return (self[row] for row in range(len(self)))

    def __repr__(self) -> str:
        name = type(self).__name__
        if self.is_single:
            return f"{name}({self.describe()})"
        lines = [f"{name} of {len(self):,} rows"]
        lines += [f"  {row}: {self[row].describe()}" for row in range(min(len(self), _SHOWN_ROWS))]
        if len(self) > _SHOWN_ROWS:
            lines.append("  ...")
        return "\n".join(lines)

    def _select(self, rows: Array, single: bool) -> Self:
        index = None if self._index is None else self._index[rows]
        return self._take(rows, single).with_index(index)

    def _drops_row_axis(self, answers: Array) -> bool:
        """A single row that was asked several questions at once keeps the axis for those."""
        return self.is_single and len(answers) == 1

    def _answer(self, answers: Array, kind: type[Scalar]) -> Scalar | Array:
        """One value for each row, as users get it."""
        return kind(answers[0]) if self._drops_row_axis(answers) else answers

    def _table(self, answers: Array) -> Array:
        """Rows × columns, as users get it."""
        return np.asarray(answers[0]) if self._drops_row_axis(answers) else answers

    def _lay_out(self, y: Array) -> tuple[Array, Shape]:
        """Outcomes as rows × any number, with the shape that the answer should take.

        A single row takes any array. A batch takes one value for all rows, one for each,
        or a table with one line for each row or for all.
        """
        n_samples = self.n_samples
        if self.is_single or (n_samples == 1 and y.ndim == 1):
            return y.reshape(1, -1), y.shape
        if y.ndim > 2 or (y.ndim > 0 and len(y) not in (1, n_samples)):
            raise ValueError(
                f"expected one outcome, or one for each of {n_samples} rows, but got shape "
                f"{y.shape}; to try several outcomes on every row, pass [outcomes]"
            )
        table = y if y.ndim == 2 else y.reshape(-1, 1)
        table = np.broadcast_to(table, (n_samples, table.shape[1]))
        return table, (n_samples, *y.shape[1:])


def shaped(answers: Array, shape: Shape, kind: type[Scalar]) -> Scalar | Array:
    """The answers for a table from `Batch._lay_out`, in the shape that it gave."""
    return answers.reshape(shape) if shape else kind(answers.item())
