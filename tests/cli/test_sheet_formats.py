"""A sheet keeps every digit, and shows those that mean something."""

import math
import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consonant.tables import Piece, writer_for
from tests.cli.tables import PREDICT, write


def sheet_of(*pieces):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "o.xlsx"
        writer_for(path)(pieces)
        return openpyxl.load_workbook(path).active


def answers(rows):
    return Piece.of_frame(pd.DataFrame(rows, columns=["prediction", "low_90", "high_90"]))


def as_excel_shows(cell):
    """For the formats that answers get."""
    shape = cell.number_format.partition("_")[0]
    decimals = len(shape.partition(".")[2].removesuffix("E+00"))
    return format(cell.value, f".{decimals}E" if "E" in shape else f",.{decimals}f")


def width_of(sheet, cell):
    columns = sheet.column_dimensions.values()
    return next(each.width for each in columns if each.min <= cell.column <= each.max)


@settings(max_examples=30, deadline=None)
@given(st.lists(st.tuples(st.floats(-1e4, 1e4), st.floats(1e-3, 1e4), st.integers(-30, 30))))
def test_cells_hold_every_digit_and_show_them_to_a_400th_of_the_width(cases):
    rows = [
        [10.0**power * value for value in (low + width / 3, low, low + width)]
        for low, width, power in cases
    ]
    sheet = sheet_of(answers(rows))
    for row, cells in zip(rows, sheet.iter_rows(min_row=2), strict=True):
        assert [float(cell.value) for cell in cells] == row
        for cell in cells:
            text = as_excel_shows(cell)
            assert abs(float(text.replace(",", "")) - cell.value) <= (row[2] - row[1]) / 399
            assert len(text) < width_of(sheet, cell)


def test_each_row_shows_its_own_digits():
    rows = [
        [545740.2989786069, 481203.7, 610276.9],
        [5.4574, 4.812, 6.1028],
        [2.5, -math.inf, 7.77],
    ]
    cells = list(sheet_of(answers(rows)).iter_rows(min_row=2))
    assert list(map(as_excel_shows, cells[0])) == ["545,740", "481,204", "610,277"]
    assert list(map(as_excel_shows, cells[1])) == ["5.457", "4.812", "6.103"]
    assert [as_excel_shows(cells[2][0]), cells[2][1].value] == ["2.50", "-inf"]


def test_formats_stay_far_fewer_than_excel_allows():
    scales = 10.0 ** np.arange(-40, 40)
    pieces = [answers([[1, 1, 1 + 1 / scale], [0, -scale, scale]]) for scale in scales]
    formats = {cell.number_format for row in sheet_of(*pieces).iter_rows() for cell in row}
    assert 10 < len(formats) < 100


def test_only_a_certainty_reads_as_one():
    piece = Piece.of_answers({"probability": np.array([0, 0.00002, 1 / 3, 0.999996, 1])})
    texts = [as_excel_shows(cell) for cell in sheet_of(piece)["A"][1:]]
    assert texts == ["0.0000", "0.00002", "0.3333", "0.999996", "1.0000"]


def test_the_header_is_frozen_and_columns_fit_all_the_pieces():
    def piece(name):
        own = {"x": [1], "name": [name], "code": [123456789012], "note": ["long " * 99]}
        return Piece.of_frame(pd.DataFrame(own))

    sheet = sheet_of(piece("a"), piece("b" * 30), piece("c"))
    widths = [width_of(sheet, cell) for cell in sheet[1]]
    assert sheet.freeze_panes == "A2" and sheet["A1"].font.bold
    assert widths[0] < 6 and 30 < widths[1] < 35 and 12 < widths[2] < 17 and widths[3] < 62
    assert sheet["C2"].number_format == "0"


@pytest.mark.parametrize(
    ("text", "is_number"),
    [
        ("729.526495207286", True),
        ("1102.4349820989632", True),
        ("1.5e-05", True),
        ("1e-07", True),
        ("1e5", False),
        ("1234567890123456", False),
        ("0.12345678901234567890123", False),
    ],
)
def test_long_decimals_from_a_text_file_become_numbers_if_no_digit_is_lost(
    run, line, text, is_number
):
    write("new.csv", x=[1, 2], balance=["0", text])
    assert run(f"{PREDICT} --out o.xlsx").code == 0
    value = openpyxl.load_workbook("o.xlsx").active["B3"].value
    assert value == (float(text) if is_number else text)


def test_years_have_no_commas():
    sheet = sheet_of(answers([[1981, 1974, 1987]]))
    assert [cell.number_format for cell in sheet[2]] == ["0"] * 3
