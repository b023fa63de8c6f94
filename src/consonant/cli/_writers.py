"""Writing a table a piece at a time, in the format that its name asks for."""

import csv
import datetime
import io
import json
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from .._common.files import written_whole
from .._common.messages import require
from ._cells import number_readings

_FORMULA = re.compile(r"(?m)^(?!-?[\d.]+$) *[=+\-@\t\r]")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?", re.ASCII)
_EXCEL_ROWS, _EXCEL_CHARACTERS = 1_048_576, 32_767


@dataclass(frozen=True)
class Piece:
    header: list[str]
    columns: list[Any]  # pandas series

    def cells(self) -> list[list[Any]]:
        """Each column as Python values, with None for gaps."""
        return [column.to_numpy(dtype=object, na_value=None).tolist() for column in self.columns]


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Before any work is done: no output may replace an input or another output."""
    taken = [path for path in inputs if path is not None]
    for path in filter(None, outputs):
        for other in taken:
            real = Path("/dev/stdin") if str(other) == "-" else other
            if path.resolve() == real.resolve() or (
                path.exists() and real.exists() and path.samefile(real)
            ):
                raise ValueError(
                    f"writing {path} would replace {other}, which this command uses; choose another"
                    " name"
                )
        if path.is_dir() or not path.resolve().parent.is_dir():
            raise ValueError(
                f"cannot write {path}: "
                + ("it is a folder" if path.is_dir() else "its folder does not exist")
            )
        taken.append(path)


def check_report(path: Path | None) -> None:
    if path is None:
        return
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"--report must end in .html, not {path.name!r}")
    for module in ("jinja2", "matplotlib"):
        require(module, "plot")


def writer_for(out: Path | None) -> Callable[[Iterable[Piece]], None]:
    """Fails at once on an unknown ending or a missing extra."""
    if out is None:
        return _to_standard_output
    if (ending := out.suffix.lower()) not in _FORMATS:
        raise ValueError(f"--out must end in {', '.join(_FORMATS)}, not {out.name!r}")
    if ending in _EXTRAS:
        require(*_EXTRAS[ending])

    def write(pieces: Iterable[Piece]) -> None:
        with written_whole(out) as draft:
            _FORMATS[ending](draft, pieces)

    return write


def distinct_names(names: Iterable[str]) -> list[str]:
    """A repeated name gets _2, _3 and so on."""
    found: dict[str, None] = {}
    for name in names:
        options = (name if count == 1 else f"{name}_{count}" for count in range(1, len(found) + 2))
        found[next(option for option in options if option not in found)] = None
    return list(found)


def guarded(cell: Any) -> Any:
    """Text that a spreadsheet would run gets an apostrophe. Numbers and lone dashes do not."""
    if not isinstance(cell, str) or not _FORMULA.match(cell):
        return cell
    return (
        cell
        if cell[0] not in "\t\r" and (number_readings(cell) or not cell.strip(" +-"))
        else f"'{cell}"
    )


def _delimited(file: TextIO, pieces: Iterable[Piece], delimiter: str) -> None:
    for number, piece in enumerate(pieces):
        columns = [
            (
                list(map(guarded, cells))
                if column.dtype.kind not in "iuf" and _FORMULA.search("\n".join(map(str, cells)))
                else cells
            )
            for column, cells in zip(piece.columns, piece.cells(), strict=True)
        ]
        rows = [[guarded(title) for title in piece.header]] * (number == 0) + list(
            zip(*columns, strict=True)
        )
        # The writer leaves a bare carriage return unquoted, so a piece with one quotes every cell.
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
            text = io.StringIO()
            csv.writer(text, delimiter=delimiter, lineterminator="\n", quoting=quoting).writerows(
                rows
            )
            if "\r" not in text.getvalue():
                break
        file.write(text.getvalue())


def _to_standard_output(pieces: Iterable[Piece]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    _delimited(sys.stdout, pieces, ",")


def _to_text(path: Path, pieces: Iterable[Piece]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        _delimited(file, pieces, "\t" if path.suffix.lower() == ".tsv" else ",")


def _typed(cells: list[Any]) -> list[Any]:
    """For formats with types. A column of text becomes numbers only if that loses nothing."""
    texts = [cell for cell in cells if isinstance(cell, str) and cell not in ("", "NA")]
    if texts and all(len(text) <= 15 and _PLAIN_NUMBER.fullmatch(text) for text in texts):
        decimals = {text.partition(".")[2] for text in texts} - {""}
        lengths = set(map(len, decimals))
        # 1.234 may be over a thousand, and version 1.10 is not 1.1.
        if lengths != {3} and (
            len(lengths) == 1 or not any(part[1:].endswith("0") for part in decimals)
        ):
            numbers: dict[Any, Any] = {
                text: float(text) if "." in text else int(text) for text in texts
            }
            cells = [numbers.get(cell) if isinstance(cell, str) else cell for cell in cells]
    endless = {math.inf: "inf", -math.inf: "-inf"}
    return [
        endless.get(cell, cell)
        if isinstance(cell, float)
        else None
        if isinstance(cell, str) and not cell
        else cell
        for cell in cells
    ]


def _typed_rows(piece: Piece) -> Iterator[tuple[Any, ...]]:
    return zip(*map(_typed, piece.cells()), strict=True)


def _to_json_lines(path: Path, pieces: Iterable[Piece]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for piece in pieces:
            names = distinct_names(piece.header)
            for row in _typed_rows(piece):
                print(
                    json.dumps(dict(zip(names, row, strict=True)), ensure_ascii=False, default=str),
                    file=file,
                )


def _to_excel(path: Path, pieces: Iterable[Piece]) -> None:
    options = {"constant_memory": True, "remove_timezone": True, "tmpdir": path.parent}
    with require(*_EXTRAS[".xlsx"]).Workbook(path, options) as book:
        # A fixed date, so that the same command gives the same bytes.
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})
        sheet, line = book.add_worksheet(), 0
        sheet.freeze_panes(1, 0)
        day, moment = (
            book.add_format({"num_format": shape})
            for shape in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss")
        )
        for piece in pieces:
            sheet.set_column(0, len(piece.header) - 1, 16)
            for row in chain([piece.header] * (line == 0), _typed_rows(piece)):
                if line == _EXCEL_ROWS or any(len(str(cell)) > _EXCEL_CHARACTERS for cell in row):
                    raise ValueError(
                        f"Excel holds {_EXCEL_ROWS:,} rows and {_EXCEL_CHARACTERS:,} characters a"
                        " cell; write .csv or .parquet"
                    )
                for place, cell in enumerate(row):
                    if isinstance(cell, datetime.date) and cell.year > 1900:
                        sheet.write_datetime(
                            line,
                            place,
                            cell,
                            moment if isinstance(cell, datetime.datetime) else day,
                        )
                    elif (
                        cell is None
                        or isinstance(cell, float)
                        or (isinstance(cell, int) and abs(cell) < 10**15)
                    ):
                        sheet.write(line, place, cell)
                    else:
                        sheet.write_string(line, place, str(cell))
                line += 1


def to_parquet(path: Path, pieces: Iterable[Piece]) -> None:
    arrow, parquet = require("pyarrow", "parquet"), require("pyarrow.parquet", "parquet")

    def typed(column: Any) -> Any:
        if column.dtype != object:
            return arrow.array(column)
        kinds = set(map(type, column[column != ""]))
        if str not in kinds and kinds:  # a spreadsheet's empty cells
            column = column.where(column != "", None)
        if kinds == {datetime.date, datetime.datetime}:
            column = pd.to_datetime(column)
        try:
            found = arrow.array(column)
        except arrow.ArrowException:  # a spreadsheet's column may mix numbers and text
            found = arrow.array([None if pd.isna(cell) else str(cell) for cell in column])
        return found.cast(arrow.string()) if arrow.types.is_null(found.type) else found

    tables = (
        arrow.table([typed(column) for column in piece.columns], distinct_names(piece.header))
        for piece in pieces
    )
    first = next(tables)
    with parquet.ParquetWriter(path, first.schema) as file:
        file.write_table(first)
        for table in tables:
            file.write_table(table.cast(first.schema))


_FORMATS = {
    ".csv": _to_text,
    ".tsv": _to_text,
    ".xlsx": _to_excel,
    ".parquet": to_parquet,
    ".jsonl": _to_json_lines,
    ".ndjson": _to_json_lines,
}
_EXTRAS = {".xlsx": ("xlsxwriter", "excel"), ".parquet": ("pyarrow", "parquet")}
