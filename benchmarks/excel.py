"""Writing a workbook, beside XlsxWriter's own loop over the same cells with no formats."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import xlsxwriter
from common import peak_megabytes, report, timed_in_turn

from consonant.tables import Piece, writer_for

PIECE_ROWS = 5000
rng = np.random.default_rng(0)
prediction = rng.lognormal(8, 1, PIECE_ROWS)
table = pd.DataFrame(
    {
        "cut": rng.choice(["Ideal", "Premium", "Very Good"], PIECE_ROWS).astype(object),
        "rooms": rng.integers(1, 9, PIECE_ROWS),
        "area": rng.uniform(20, 200, PIECE_ROWS).round(1),
        "income": rng.lognormal(10, 1, PIECE_ROWS),
        "prediction": prediction,
        "low_90": 0.8 * prediction,
        "high_90": 1.3 * prediction,
    }
)
piece = Piece(list(table), Piece.of_frame(table).columns, n_inputs=4)


def ours(path, n_pieces):
    writer_for(path)([piece] * n_pieces)


def bare(path, n_pieces):
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for line, row in enumerate(table.to_numpy().tolist() * n_pieces):
            sheet.write_row(line, 0, row)


with tempfile.TemporaryDirectory() as folder:
    path = Path(folder) / "answers.xlsx"
    seconds, bare_seconds = timed_in_turn(lambda: ours(path, 6), lambda: bare(path, 6), repeats=2)
    detail = f"{seconds:.2f} s for 30,000 rows of 7 columns"
    report("time, over XlsxWriter's alone", seconds / bare_seconds, target="<= 1.3", detail=detail)
    growth = peak_megabytes(lambda: ours(path, 4)) / peak_megabytes(lambda: ours(path, 2))
    report("peak memory for twice the rows", growth, target="<= 1.3")
