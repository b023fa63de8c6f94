"""Tables from files: finding the header, and handing out the rows a piece at a time."""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._common.arrays import Array
from .._common.labels import listed
from .._common.messages import require
from . import _limits
from ._cells import key
from ._layout import filled, find_header, without_footer
from ._notes import notes
from ._options import Reading
from ._sources import excel_rows, text_rows

_PIECE_CELLS = 400_000
_TITLE_ROWS = 50


@dataclass(frozen=True)
class Table:
    """Cells as the file has them: text from CSV, and typed values from Excel and Parquet."""

    name: str
    header: list[str]
    columns: list[Any]  # pandas series
    rows: Array  # as a spreadsheet numbers them
    delimiter: str = ""

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def places(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for place, title in enumerate(self.header):
            found[key(title)].append(place)
        return dict(found)

    def has(self, column: str) -> bool:
        return key(column) in self.places

    def position(self, column: str) -> int:
        """Letter case and stray spaces do not count."""
        found = self.places.get(key(column), [])
        if len(found) > 1:
            raise ValueError(
                f"{self.name} has {len(found)} columns named {column!r}: rename one, "
                f"or leave them out of training with --drop {column!r}"
            )
        if not found:
            hint = "; if that is several, give --delimiter" * (len(self.header) == 1)
            raise ValueError(
                f"{self.name} has no column {column!r}; it has {listed(self.header, 12)}{hint}"
            )
        return found[0]

    def column(self, name: str) -> Any:
        return self.columns[self.position(name)]

    def where(self, keep: Array) -> "Table":
        columns = [column[keep].reset_index(drop=True) for column in self.columns]
        return Table(self.name, self.header, columns, self.rows[keep], self.delimiter)


def read_table(path: Path, wanted: Iterable[str], options: Reading) -> Table:
    """The whole table. `wanted` are names that its header should hold."""
    pieces = list(read_pieces(path, wanted, options, whole=True))
    columns = [
        pd.concat(parts, ignore_index=True)
        for parts in zip(*(piece.columns for piece in pieces), strict=True)
    ]
    first = pieces[0]
    return Table(
        first.name,
        first.header,
        columns,
        np.concatenate([piece.rows for piece in pieces]),
        first.delimiter,
    )


def read_pieces(
    path: Path, wanted: Iterable[str], options: Reading, whole: bool = False
) -> Iterator[Table]:
    """At least one piece, which is empty if the table has only a header."""
    if str(path) != "-" and (path.is_file() or path.is_dir() or not path.exists()):
        yield from _file_pieces(path, str(path), wanted, options, whole)
        return
    # A pipe cannot be read twice, and both the format and the encoding need a look first.
    name = "standard input" if str(path) == "-" else str(path)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "table"
        with (
            sys.stdin.buffer if str(path) == "-" else path.open("rb") as source,
            copy.open("wb") as file,
        ):
            for block in iter(partial(source.read, 1 << 20), b""):
                file.write(block)
                _limits.check(whole * file.tell(), _limits.BYTES, "bytes or more", name)
        yield from _file_pieces(copy, name, wanted, options, whole)


def _file_pieces(
    path: Path, name: str, wanted: Iterable[str], options: Reading, whole: bool
) -> Iterator[Table]:
    with path.open("rb") as file:
        start = file.read(4)
    is_excel = start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
    _limits.check((whole or is_excel) * path.stat().st_size, _limits.BYTES, "bytes", name)
    if start == b"PAR1":
        return parquet_pieces(path, name, whole)
    rows, delimiter = (
        (excel_rows(path, name, options), "") if is_excel else text_rows(path, name, options)
    )
    return _pieces(rows, name, wanted, delimiter, whole)


def parquet_pieces(
    path: Path, name: str, whole: bool = False, groups: list[int] | None = None
) -> Iterator[Table]:
    arrow, parquet, compute = (
        require(f"pyarrow{part}", "parquet") for part in ("", ".parquet", ".compute")
    )
    try:
        file = parquet.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20)
        meta, header = (
            file.metadata,
            [title for title in file.schema_arrow.names if not title.startswith("__index_level_")],
        )
        _limits.check(len(header), _limits.COLUMNS, "columns", name)
        if whole:
            _limits.check(meta.num_rows * len(header), _limits.CELLS, "cells", name)
            unpacked = sum(meta.row_group(k).total_byte_size for k in range(meta.num_row_groups))
            _limits.check(unpacked, _limits.BYTES, "bytes unpacked", name)
        first = 1 + sum(meta.row_group(k).num_rows for k in range(groups[0] if groups else 0))
        batches = file.iter_batches(
            max(_PIECE_CELLS // max(len(header), 1), 1), groups, use_threads=False
        )
        for batch in batches if meta.num_rows else [file.read()]:
            cells = [
                column
                for title, column in zip(batch.schema.names, batch.columns, strict=True)
                if title in header
            ]
            cells = [
                c.cast(c.type.value_type) if arrow.types.is_dictionary(c.type) else c for c in cells
            ]
            for column in (
                c
                for c in cells
                if arrow.types.is_string(c.type) or arrow.types.is_large_string(c.type)
            ):
                longest = compute.max(compute.utf8_length(column)).as_py() or 0
                _limits.check(longest, _limits.CELL_CHARACTERS, "characters in one cell", name)
            columns = [pd.Series(pd.arrays.ArrowExtensionArray(column)) for column in cells]
            yield Table(name, header, columns, np.arange(first, first + len(batch)))
            first += len(batch)
    except (arrow.ArrowException, OSError) as error:
        raise ValueError(f"{name} is not a readable Parquet file ({error})") from None


def _pieces(
    rows: Iterator[list[Any]], name: str, wanted: Iterable[str], delimiter: str, whole: bool
) -> Iterator[Table]:
    top = []
    for row in islice(rows, _TITLE_ROWS):
        _limits.check(len(row), _limits.COLUMNS, "columns", name)
        top.append(row)
    at = find_header(top, set(map(key, wanted)), name)
    if skipped := sum(bool(filled(row)) for row in top[:at]):
        notes.add(f"{name}: the header is on row {at + 1}; title rows left out above it: {skipped}")
    titles, rows = top[at], chain(top[at + 1 :], rows)
    # A sheet is in memory already.
    size = max(_PIECE_CELLS // len(titles), _TITLE_ROWS) if delimiter else _limits.SHEET_CELLS
    first = at + 2
    piece, used = list(islice(rows, size)), None
    while True:
        following = list(islice(rows, size))
        if len(following) < _TITLE_ROWS:  # a footer must not straddle two pieces
            piece = without_footer(piece + following, len(filled(titles)), name, first)
            following = []
        kept = [
            k
            for k, row in enumerate(piece)
            if row and row != titles and (str(row[0]).strip() or filled(row))
        ]
        numbers = np.array(kept, dtype=int) + first
        cells = _transposed([piece[k] for k in kept], titles)
        if used is None:
            used = [k for k, title in enumerate(titles) if filled([title]) or filled(cells[k])]
        for k in (k for k in range(len(cells)) if k not in used and filled(cells[k])):
            row = numbers[next(i for i, cell in enumerate(cells[k]) if filled([cell]))]
            raise ValueError(
                f"{name}, row {row:,} has a cell under no column name; quote cells that hold the "
                "delimiter, or give --delimiter (';' for one column of decimal commas)"
            )
        _limits.check(whole * first * len(used), _limits.CELLS, "cells or more", name)
        columns = [pd.Series(np.fromiter(cells[k], object, len(kept)), dtype=object) for k in used]
        yield Table(name, [str(titles[k]) for k in used], columns, numbers, delimiter)
        if not following:
            return
        piece, first = following, first + len(piece)


def _transposed(rows: list[list[Any]], titles: list[Any]) -> list[Sequence[Any]]:
    """Rows may stop short, as some programs write them."""
    if max(map(len, rows), default=0) > _limits.COLUMNS:
        rows = [row[: _limits.COLUMNS + 1] for row in rows]
    return [column[1:] for column in zip_longest(titles, *rows, fillvalue="")]
