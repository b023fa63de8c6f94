"""Types for the columns of JSON lines and Excel, settled by all their rows."""

from __future__ import annotations

import math
import pickle
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from ._piece import Piece

_GAPS = ("", "NA")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e-\d\d+)?", re.ASCII)
_LONGEST_SAFE_NUMBER = 15  # characters; a float holds any number of so few digits
_THOUSANDS = 3  # digits after the point


@dataclass
class ColumnType:
    """What a column has held so far."""

    is_from_text: bool
    empty_is_gap: bool
    types: set[type] = field(default_factory=set)
    has_finite: bool = False
    _has_finite_float: bool = False
    _has_only_numbers: bool = True
    _decimal_places: set[int] = field(default_factory=set)

    @property
    def is_mixed(self) -> bool:
        return len(self.types) > 1 and self.types != {int, float}

    @property
    def has_numbers(self) -> bool:
        if self.is_from_text:
            return self._becomes_numbers
        return bool(self.types) and self.types <= {int, float}

    @property
    def _becomes_numbers(self) -> bool:
        # 1.234 may be over a thousand.
        could_be_thousands = self._decimal_places == {_THOUSANDS}
        return self._has_only_numbers and self.has_finite and not could_be_thousands

    def see(self, cells: list[object]) -> None:
        if self.is_from_text:
            if self._has_only_numbers:
                for text in set(map(str, cells)).difference(_GAPS):
                    self._see_text(text)
            return
        self.types |= {type(cell) for cell in cells if cell is not None and cell != ""}
        self._has_finite_float = self._has_finite_float or any(
            isinstance(cell, float) and math.isfinite(cell) for cell in cells
        )
        self.has_finite = self.has_finite or any(
            isinstance(cell, int | float) and math.isfinite(cell) for cell in cells
        )

    def typed(self, cells: list[object]) -> list[object]:
        if self.is_from_text and self._becomes_numbers:
            number = float if self._decimal_places else int
            return [None if cell in _GAPS else number(str(cell)) for cell in cells]
        # An infinite end alone leaves whole numbers as they are.
        if self.types == {int, float} and self._has_finite_float:
            cells = [float(cell) if isinstance(cell, int) else cell for cell in cells]
        if self.empty_is_gap:
            return [None if cell == "" else cell for cell in cells]
        return cells

    def _see_text(self, text: str) -> None:
        """Text becomes a number only if the number prints as that text: 1.10 is not 1.1."""
        decimals = text.partition(".")[2]
        has_spare_zero = len(decimals) > 1 and decimals.endswith("0") and "e" not in text
        if not _is_held_whole(text) or has_spare_zero or text == "-0":
            self._has_only_numbers = False
            return
        self.has_finite = True
        if "e" in text:
            self._decimal_places.add(-int(text.partition("e")[2]))
        elif decimals:
            self._decimal_places.add(len(decimals))


def _is_held_whole(text: str) -> bool:
    """A long integer is a code. A long decimal is a number if it is just how some float prints."""
    if not _PLAIN_NUMBER.fullmatch(text):
        return False
    if "e" in text:
        return repr(float(text)) == text
    if len(text) <= _LONGEST_SAFE_NUMBER:
        return True
    return "." in text and Decimal(repr(float(text))) == Decimal(text)


@dataclass(frozen=True)
class TypedRows:
    header: list[str]
    types: list[ColumnType]
    pieces: Iterator[list[list[object]]]  # the columns of each

    @property
    def rows(self) -> Iterator[tuple[object, ...]]:
        for columns in self.pieces:
            yield from zip(*columns, strict=True)


def typed_rows(pieces: Iterable[Piece], folder: Path) -> TypedRows:
    """The rows wait in a scratch file in `folder` until the last has been seen."""
    header: list[str] = []
    types: list[ColumnType] = []
    n_pieces = 0
    waiting = folder / "rows"
    with waiting.open("wb") as file:
        for piece in pieces:
            if not n_pieces:
                header = piece.header
                types = [_column_type(piece, position) for position in range(len(header))]
            columns = piece.cells()
            for column_type, cells in zip(types, columns, strict=True):
                column_type.see(cells)
            pickle.dump(columns, file)
            n_pieces += 1
    return TypedRows(header, types, _replayed(waiting, n_pieces, types))


def _column_type(piece: Piece, position: int) -> ColumnType:
    is_input = position < piece.n_inputs
    # Only text files and sheets, whose columns hold objects, write a gap as empty text.
    return ColumnType(
        is_from_text=is_input and piece.is_from_text,
        empty_is_gap=is_input and piece.columns[position].dtype == object,
    )


def _replayed(path: Path, n_pieces: int, types: list[ColumnType]) -> Iterator[list[list[object]]]:
    with path.open("rb") as file:
        for _ in range(n_pieces):
            yield list(map(ColumnType.typed, types, pickle.load(file)))
