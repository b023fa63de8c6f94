"""Excel workbooks. A value that a cell cannot hold whole is written as text."""

from __future__ import annotations

import datetime
import io
import math
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import chain
from pathlib import Path

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from ..shown._roles import AnswerRoles
from ._excel_formats import GENERAL, TIME_FORMATS, ColumnLook, column_looks, text_width
from ._piece import Piece
from ._typed import TypedRows, typed_rows
from ._values import as_text

# What a sheet can hold.
_ROWS = 1_048_576
_CHARACTERS = 32_767
_EXACT_INTEGERS = 10**15
_FIRST_SOUND_YEAR = 1901  # Excel takes 1900 for a leap year

_COLUMN_MARGIN = 2  # characters
_WIDEST_COLUMN = 60
_BOLD_WIDTH = 1.1  # as a multiple of the usual


class _Sheet(Worksheet):  # type: ignore[misc]
    """XlsxWriter's own writes 16 digits of a number, and a float may need 17."""

    def _xml_number_element(
        self, number: float, attributes: Iterable[tuple[str, object]] = ()
    ) -> None:
        # They are the cell's address and the number of its format, so nothing needs escaping.
        written = "".join([f' {name}="{value}"' for name, value in attributes])
        self.fh.write(f"<c{written}><v>{str(number).removesuffix('.0')}</v></c>")


def to_excel(path: Path, pieces: Iterable[Piece]) -> None:
    pieces = _within_rows(pieces)
    first = next(pieces)
    looks_of = partial(column_looks, roles=AnswerRoles.of(first), limits=first.limits)
    table = typed_rows(chain([first], pieces), path.parent)
    # Zipped in memory: XlsxWriter leaves open a file that fails midway, and complains at exit.
    packed = io.BytesIO()
    book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": path.parent})
    # A fixed date, so that the same command gives the same bytes.
    book.set_properties({"created": datetime.datetime(2000, 1, 1)})
    sheet = book.add_worksheet(worksheet_class=_Sheet)
    _write_header(book, sheet, table)
    widths = _write_rows(book, sheet, table, looks_of)
    for position, width in enumerate(widths):
        sheet.set_column(position, position, min(width + _COLUMN_MARGIN, _WIDEST_COLUMN))
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError that it wraps
    path.write_bytes(packed.getbuffer())


def _write_header(book: xlsxwriter.Workbook, sheet: Worksheet, table: TypedRows) -> None:
    """It stays in view on the screen, and is repeated on each printed page."""
    over_text = book.add_format({"bold": True, "bottom": 1})
    over_numbers = book.add_format({"bold": True, "bottom": 1, "align": "right"})
    for position, (name, column) in enumerate(zip(table.header, table.types, strict=True)):
        _write_text(sheet, 0, position, name, over_numbers if column.has_numbers else over_text)
    sheet.freeze_panes(1, 0)
    sheet.repeat_rows(0)


def _write_rows(
    book: xlsxwriter.Workbook,
    sheet: Worksheet,
    table: TypedRows,
    looks_of: Callable[[list[list[object]]], list[ColumnLook]],
) -> list[int]:
    """Gives the width that each column needs."""

    @cache
    def format_of(shape: str) -> Format | None:
        return None if shape == GENERAL else book.add_format({"num_format": shape})

    among_numbers = book.add_format({"align": "right"})
    widths = [math.ceil(_BOLD_WIDTH * text_width(name)) for name in table.header]
    line = 0
    for columns in table.pieces:
        looks = looks_of(columns)
        widths = [max(width, look.width) for width, look in zip(widths, looks, strict=True)]
        for row, cells in enumerate(zip(*columns, strict=True)):
            line += 1
            for position, cell in enumerate(cells):
                if cell is None:
                    continue
                if isinstance(cell, bool):
                    sheet.write_boolean(line, position, cell)
                elif _fits_as_number(cell):
                    number_format = format_of(looks[position].formats[row])
                    sheet.write_number(line, position, cell, number_format)
                elif kind := _fitting_time(cell):
                    sheet.write_datetime(line, position, cell, format_of(TIME_FORMATS[kind]))
                else:
                    text_format = among_numbers if isinstance(cell, int | float) else None
                    _write_text(sheet, line, position, as_text(cell), text_format)
    return widths


def _within_rows(pieces: Iterable[Piece]) -> Iterator[Piece]:
    rows = 1  # the header
    for piece in pieces:
        rows += len(piece)
        if rows > _ROWS:
            raise ValueError(f"Excel holds {_ROWS:,} rows; write .csv or .parquet")
        yield piece


def _fits_as_number(cell: object) -> bool:
    if isinstance(cell, float):
        return math.isfinite(cell)
    return isinstance(cell, int) and abs(cell) < _EXACT_INTEGERS


def _fitting_time(cell: object) -> type | None:
    """The cell's type, if it is a time that Excel can hold: with no zone, to the millisecond."""
    if isinstance(cell, datetime.date) and cell.year < _FIRST_SOUND_YEAR:
        return None
    if isinstance(cell, datetime.datetime | datetime.time):
        if cell.tzinfo or cell.microsecond % 1000 or getattr(cell, "nanosecond", 0):
            return None
        return datetime.time if isinstance(cell, datetime.time) else datetime.datetime
    if isinstance(cell, datetime.timedelta):
        if cell.days < 0 or cell.microseconds % 1000 or getattr(cell, "nanoseconds", 0):
            return None
        return datetime.timedelta
    return datetime.date if isinstance(cell, datetime.date) else None


def _write_text(sheet: Worksheet, line: int, position: int, text: str, look: Format | None) -> None:
    if len(text) > _CHARACTERS:
        raise ValueError(f"Excel holds {_CHARACTERS:,} characters a cell; write .csv or .parquet")
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and copy it into the sheet unescaped.
        sheet.write_rich_string(line, position, text[0], text[1], text[2:], *filter(None, [look]))
    else:
        sheet.write_string(line, position, text, look)
