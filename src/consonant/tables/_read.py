"""Tables from files of any format, whole or a piece at a time."""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from .._common.files import errors_naming
from .._common.messages import require
from .._common.status_line import status_hidden, working
from . import _limits
from ._notes import Notes
from ._options import ReadOptions
from ._table import Reopen, Table
from .formats._arff import arff_grid, is_arff
from .formats._excel import excel_rows
from .formats._grid import Grid, Row
from .formats._text import TextFile
from .layout._body import body_pieces
from .layout._expected import Expected
from .layout._footer import Footer
from .layout._header import TOP_ROWS, find_grid, top_rows

# Enough to spread the cost of a call to the model, and few enough to take tens of megabytes.
_PIECE_CELLS = 400_000
_COPY_BYTES = 1 << 20
# A format is known by its first bytes, whatever the file's name.
_SIGNATURE_BYTES = 4
_PARQUET_SIGNATURE = b"PAR1"
_EXCEL_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a zip archive, and the older .xls


def read_table(path: Path, wanted: list[str], options: ReadOptions, notes: Notes) -> Table:
    """Read a whole table.

    Parameters
    ----------
    path : Path
        A CSV, TSV, Excel, Parquet, Orange or ARFF file, or "-" for standard input.
    wanted : list of str
        Names that its header should hold, which help to find the header and the sheet.
    options : ReadOptions
        What the user has said of the file.
    notes : Notes
        Gets whatever is guessed, now and when the table's cells are read.

    Returns
    -------
    Table
        Its rows, without titles, totals or empty rows.

    Raises
    ------
    ValueError
        If the file is damaged, ambiguous or over a limit.
    """
    with working("Reading"), _on_disk(path, is_held_whole=True) as (readable, name):
        source = _Source(readable, name, lambda: Expected(wanted), options, is_held_whole=True)
        pieces = list(source.pieces(notes))
    by_column = zip(*(piece.columns for piece in pieces), strict=True)
    columns = [pd.concat(parts, ignore_index=True) for parts in by_column]
    rows = np.concatenate([piece.rows for piece in pieces])
    return replace(pieces[0], columns=columns, rows=rows, reopen=None)


def read_pieces(
    path: Path, expect: Callable[[], Expected], options: ReadOptions, notes: Notes
) -> Iterator[Table]:
    """Read a table of any length, in pieces of bounded size.

    Parameters
    ----------
    path : Path
        As for `read_table`.
    expect : callable
        Gives what is known of the table. It is called only once the file is within the limits,
        since it may have to load a model.
    options : ReadOptions
        What the user has said of the file.
    notes : Notes
        Gets whatever is guessed, now and when the pieces' cells are read.

    Yields
    ------
    Table
        At least one piece, which is empty if the table has only a header.
    """
    with _on_disk(path, is_held_whole=False) as (readable, name):
        yield from _Source(readable, name, expect, options, is_held_whole=False).pieces(notes)


def parquet_pieces(
    path: Path,
    name: str,
    notes: Notes,
    *,
    row_groups: list[int] | None = None,
    shows_index: bool = False,
    is_held_whole: bool = False,
) -> Iterator[Table]:
    """Read a Parquet file, or a part of it, in pieces of bounded size.

    Parameters
    ----------
    path : Path
        The file.
    name : str
        What messages call it.
    notes : Notes
        Gets whatever is guessed when the pieces' cells are read.
    row_groups : list of int, optional
        Consecutive row groups; by default all.
    shows_index : bool, default=False
        Whether a pandas index gets a column even if it only counts the rows from 0.
    is_held_whole : bool, default=False
        Whether the pieces will all be kept, so that the limits on a whole table apply.

    Yields
    ------
    Table
        At least one piece.
    """
    require("pyarrow", "parquet")
    from .formats._parquet import ParquetSource

    source = ParquetSource(path, name, shows_index)
    if is_held_whole:
        source.check_decoded_size()
    reopen = partial(parquet_pieces, path, name, shows_index=shows_index)
    for start, piece in source.pieces(_PIECE_CELLS, row_groups):
        yield Table(
            name,
            source.header,
            source.as_series(piece),
            rows=np.arange(len(piece)) + start + 1,
            notes=notes,
            declarations=source.declarations,
            reopen=reopen,
        )


@contextmanager
def _on_disk(path: Path, is_held_whole: bool) -> Iterator[tuple[Path, str]]:
    """A file that can be read more than once, and what messages call it.

    A pipe is copied, since both the format and the encoding need a look first.
    """
    is_standard_input = str(path) == "-"
    if not is_standard_input and (path.is_file() or path.is_dir() or not path.exists()):
        yield path, str(path)
        return
    name = "standard input" if is_standard_input else str(path)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "table"
        with (
            errors_naming(f"{name}, copied to {tempfile.gettempdir()} (TMPDIR)", Path(folder)),
            sys.stdin.buffer if is_standard_input else path.open("rb") as pipe,
            copy.open("wb") as file,
            status_hidden() if pipe.isatty() else nullcontext(),  # while the rows are typed
        ):
            while block := pipe.read(_COPY_BYTES):
                file.write(block)
                if is_held_whole:
                    _limits.check(file.tell(), _limits.BYTES, "bytes or more", name)
        yield copy, name


@dataclass(frozen=True)
class _Source:
    """A file, with all that is needed to read it from the start."""

    path: Path
    name: str
    expect: Callable[[], Expected]
    options: ReadOptions
    is_held_whole: bool

    def pieces(self, notes: Notes) -> Iterator[Table]:
        with self.path.open("rb") as file:
            signature = file.read(_SIGNATURE_BYTES)
        is_excel = signature in _EXCEL_SIGNATURES
        if self.is_held_whole or is_excel:
            _limits.check(self.path.stat().st_size, _limits.BYTES, "bytes", self.name)
        if signature == _PARQUET_SIGNATURE:
            return parquet_pieces(self.path, self.name, notes, is_held_whole=self.is_held_whole)
        return self._sheet_pieces(notes) if is_excel else self._text_pieces(notes)

    def _sheet_pieces(self, notes: Notes) -> Iterator[Table]:
        """A sheet is in memory already, so it comes as one piece."""
        sheet = self.options.sheet
        rows = excel_rows(self.path, self.name, sheet, lambda: self.expect().names, notes)
        grid, footer = self._laid_out(rows, notes)
        return self._tables(grid, footer, _limits.SHEET_CELLS, notes)

    def _text_pieces(self, notes: Notes) -> Iterator[Table]:
        text = TextFile.opened(self.path, self.name, self.options.encoding, notes)
        if is_arff(text):
            delimiter = ","
            grid = arff_grid(text, notes)
            footer = None
        else:
            delimiter = text.delimiter(self.options.delimiter)
            grid, footer = self._laid_out(text.rows(delimiter), notes)
        piece_rows = max(_PIECE_CELLS // len(grid.titles), TOP_ROWS)
        return self._tables(grid, footer, piece_rows, notes, delimiter, reopen=self.pieces)

    def _laid_out(self, rows: Iterator[Row], notes: Notes) -> tuple[Grid, Footer]:
        top = top_rows(rows, self.name)
        expected = self.expect()
        has_header = expected.has_header if self.options.header is None else self.options.header
        grid = find_grid(top, rows, self.name, expected, has_header, notes)
        return grid, Footer(grid.titles, self.name, expected, notes)

    def _tables(
        self,
        grid: Grid,
        footer: Footer | None,
        piece_rows: int,
        notes: Notes,
        delimiter: str = "",
        reopen: Reopen | None = None,
    ) -> Iterator[Table]:
        for piece in body_pieces(grid, footer, piece_rows, self.name, notes, self.is_held_whole):
            yield replace(piece, delimiter=delimiter, reopen=reopen)
