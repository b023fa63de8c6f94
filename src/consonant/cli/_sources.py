"""Rows of cells from text and Excel files."""

import csv
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, TextIO

import charset_normalizer
import clevercsv

from .._common.labels import listed
from .._common.messages import require
from . import _limits
from ._cells import key
from ._notes import notes
from ._options import Reading

_ENCODING_SAMPLE = 1 << 22
_DIALECT_SAMPLE = 1 << 15


def text_rows(path: Path, name: str, options: Reading) -> tuple[Iterator[list[str]], str]:
    """The rows, and the delimiter."""
    encoding = options.encoding or _encoding(path, name)
    try:
        with path.open(encoding=encoding, errors="replace") as file:
            sample = file.read(_DIALECT_SAMPLE)
    except LookupError:
        raise ValueError(f"--encoding {encoding} is not a known text encoding") from None
    if "\0" in sample:
        raise ValueError(
            f"{name} is not a text, Excel or Parquet table; if it is text, give --encoding"
        )
    delimiter = {"tab": "\t", "\\t": "\t", None: ""}.get(options.delimiter, options.delimiter or "")
    if options.delimiter is None:
        sample = sample if len(sample) < _DIALECT_SAMPLE else sample.rpartition("\n")[0] or sample
        dialect = clevercsv.Detector().detect(
            sample.lstrip("\ufeff") or "\n", delimiters=[",", ";", "\t"]
        )
        if dialect is None:
            raise ValueError(f"what separates the cells of {name} is not clear: give --delimiter")
        delimiter = dialect.delimiter or "\0"  # one column
    if len(delimiter) != 1:
        raise ValueError('--delimiter is one character, or "tab"')
    return _parsed(path, name, encoding, delimiter), delimiter


def _encoding(path: Path, name: str) -> str:
    with path.open("rb") as file:
        sample = file.read(_ENCODING_SAMPLE)
    if len(sample) == _ENCODING_SAMPLE:
        # End on a whole character: a line's end is one in each of these encodings.
        sample = sample[: re.match(rb"(?s).*[\n\r]|", sample).end()]  # type: ignore[union-attr]
        sample += b"\0" * (len(sample) % 2 if b"\0" in sample else 0)
    found = charset_normalizer.from_bytes(
        sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10
    ).best()
    if found is None:
        raise ValueError(f"{name} is not a table in UTF-8, UTF-16 or Windows-1252: give --encoding")
    if found.encoding == "cp1252" and not sample.isascii():
        notes.add(f"{name} is read as Windows-1252; --encoding overrides this")
    return "utf_8" if sample.isascii() and b"\0" not in sample else found.encoding


def _parsed(path: Path, name: str, encoding: str, delimiter: str) -> Iterator[list[str]]:
    csv.field_size_limit(_limits.CELL_CHARACTERS)
    with path.open(encoding=encoding, newline="") as file:
        reader = csv.reader(_lines(file, name), delimiter=delimiter, strict=True)
        try:
            yield from reader
        except UnicodeError:
            raise ValueError(
                f"{name} is not all {encoding}, after line {reader.line_num:,}: give --encoding"
            ) from None
        except csv.Error as error:
            cause = f"a cell is over the limit of {_limits.CELL_CHARACTERS:,} characters, or " * (
                "limit" in str(error)
            )
            raise ValueError(
                f'{name}, line {reader.line_num:,}: {cause}a quote (") is not closed where a cell'
                " ends"
            ) from None


def _lines(file: TextIO, name: str) -> Iterator[str]:
    for line in iter(partial(file.readline, _limits.LINE_CHARACTERS), ""):
        if len(line) == _limits.LINE_CHARACTERS:
            raise ValueError(
                f"{name} has a line over the limit of {_limits.LINE_CHARACTERS:,} characters"
            )
        yield line.removeprefix("\ufeff")


def excel_rows(path: Path, name: str, options: Reading) -> Iterator[list[Any]]:
    calamine = require("python_calamine", "excel")
    try:
        if zipfile.is_zipfile(path):
            _check_unpacked(path, name)
        with path.open("rb") as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
        shown = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
        ]
        chosen = [title for title in book.sheet_names if key(title) == key(options.sheet or "")]
        if len(book.sheet_names) == 1 and options.sheet and not chosen:
            notes.add(
                f"{name} has no sheet {options.sheet!r}; its only sheet, {book.sheet_names[0]!r},"
                " is read"
            )
        elif not chosen:
            shown = [title for title in shown if book.get_sheet_by_name(title).height] or shown[:1]
            if options.sheet or len(shown) != 1:
                raise ValueError(f"{name} has the sheets {listed(shown)}: choose one with --sheet")
        rows: list[list[Any]] = book.get_sheet_by_name((chosen or shown)[0]).to_python(
            skip_empty_area=False
        )
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"{name} is not a readable Excel file ({error})") from None
    longest = max((len(cell) for row in rows for cell in row if isinstance(cell, str)), default=0)
    _limits.check(longest, _limits.CELL_CHARACTERS, "characters in one cell", name)
    return (
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for row in rows
    )


def _check_unpacked(path: Path, name: str) -> None:
    """A sheet is held as a full rectangle, so one far-off cell can cost gigabytes."""
    with zipfile.ZipFile(path) as archive:
        _limits.check(
            sum(member.file_size for member in archive.infolist()),
            _limits.BYTES,
            "bytes unpacked",
            name,
        )
        for member in (
            title for title in archive.namelist() if re.search(r"worksheets/[^/]*\.xml$", title)
        ):
            last_row = last_column = 0
            with archive.open(member) as sheet:
                for block in iter(partial(sheet.read, 1 << 22), b""):
                    # Cells that are only formatted close at once, and take no room.
                    cells = re.findall(rb'c r="([A-Z]+)(\d+)"[^>/]*>', block)
                    last_row = max([last_row, *(int(row) for _, row in cells)])
                    last_column = max(
                        [last_column, *map(_column_number, {letters for letters, _ in cells})]
                    )
                    _limits.check(
                        last_row * last_column,
                        _limits.SHEET_CELLS,
                        f"cells in the used range of {Path(member).stem}",
                        name,
                    )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
