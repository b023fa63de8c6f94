"""Tables and bars for a person at a terminal."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from .._common.arrays import Array
from .._common.status_line import status_hidden
from ..imprecise import UNSEEN, Contour, LabelContour, NumberSpace, apart_from_unseen, percent
from ..tables import Digits, Notes, Piece, displayed, printable, shown_cells
from ._verdicts import what_a_verdict_means, with_verdicts

_SHOWN_ROWS = 200
_WIDEST_COLUMN = 40  # characters; longer cells can be folded
_COLUMN_GAP = 2
_FULL_BAR = 40  # characters
_SHOWN_NUMBERS = 18  # with the mean and the answers, about one screen
_BULK = (0.01, 0.99)  # the quantiles between which bars are drawn, so that outliers get none
_PLAUSIBILITIES = Digits(place=-3)
_NUMBER = re.compile(r"-?[\d,]+(?P<decimals>(?:\.\d+)?)")


def on_terminal(out: Path | None) -> bool:
    return out is None and sys.stdout.isatty()


def print_table(pieces: Iterable[Piece], levels: list[float], notes: Notes) -> None:
    """The first rows. If the table is too wide, the user's own columns after the first give way."""
    header: list[str] = []
    rows: list[list[str]] = []
    n_inputs = 0
    n_rows = 0
    for piece in pieces:
        shown_piece = with_verdicts(piece.head(_SHOWN_ROWS - len(rows)), levels)
        header = _headings(shown_piece)
        n_inputs = piece.n_inputs
        n_rows += len(piece)
        rows += shown_cells(shown_piece)
    _line_up_points(rows, range(n_inputs, len(header)))
    width = Console().width
    widths = list(map(_column_width, zip(header, *rows, strict=True)))
    shown = _columns_that_fit(widths, n_inputs, width)
    by_level = _columns_by_level(header, n_inputs, levels)
    tables = [
        table
        for of_target in _split_by_target(shown, header, widths, width)
        for table in _split_by_level(of_target, by_level, widths, width)
    ]
    for number, positions in enumerate(tables):
        if number:
            print_sentences([""])
        cells = [[row[at] for at in positions] for row in rows]
        print_grid([header[at] for at in positions], cells)
    if any(heading.startswith("verdict_") for heading in header[n_inputs:]):
        notes.add(what_a_verdict_means(levels[0]))
    if len(rows) < n_rows or len(shown) < len(header):
        notes.add(
            f"shown: {len(rows):,} of {n_rows:,} rows and {len(shown)} of {len(header)} columns;"
            " --out or a pipe gets them all"
        )


def print_grid(header: list[str], rows: list[list[str]]) -> None:
    """Each column is set to the right, and any spaces at the end of a cell are kept."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in header:
        table.add_column(Text(heading), justify="right", overflow="fold")
    for row in rows:
        table.add_row(*map(_as_cell, row))
    with status_hidden():
        Console().print(table)


def print_sentences(sentences: Iterable[str]) -> None:
    """Each starts a line, and is wrapped between words."""
    with status_hidden():
        for sentence in sentences:
            Console().print(Text(printable(sentence)))


def print_bars(contour: Contour, y: Array, alpha: float) -> None:
    """A single contour's plausibility, for each label or at values across the range of y."""
    bars = (
        _label_bars(contour, alpha)
        if isinstance(contour, LabelContour)
        else _number_bars(contour, y)
    )
    table = Table(box=None, show_header=False, pad_edge=False)
    table.add_column(justify="right")
    for name, plausibility in bars:
        bar = "█" * round(_FULL_BAR * plausibility)
        table.add_row(Text(name), _PLAUSIBILITIES.high(float(plausibility)), bar)
    with status_hidden():
        Console().print(table, "")


def _label_bars(contour: LabelContour, alpha: float) -> list[tuple[str, float]]:
    shown = np.sort(np.argsort(-contour.values, kind="stable")[:_SHOWN_ROWS])
    texts = map(displayed, contour.labels[shown].tolist())
    names = [apart_from_unseen(text) for text in texts]
    bars = list(zip(names, contour.values[shown], strict=True))
    if contour.outcome_space.has_strays or contour.region(alpha).includes_unseen:
        bars.append((UNSEEN, contour.unseen))
    return bars


def _number_bars(contour: Contour, y: Array) -> list[tuple[str, float]]:
    space = contour.outcome_space
    assert isinstance(space, NumberSpace)
    margin = np.ptp(y) / 10 or 1.0
    low, high = np.quantile(y, _BULK)
    spread = np.linspace(
        max(low - margin, space.low), min(high + margin, space.high), _SHOWN_NUMBERS
    )
    digits = Digits.of([(spread[0], spread[-1])], limits=(space.low, space.high))
    # Each bar is for the very number beside it, but for the mean's, which shows the peak.
    round_numbers = spread if digits.place is None else spread.round(-digits.place)
    outcomes = space.nearest(np.append(round_numbers, np.mean(y))).tolist()
    by_name = {digits.nearest(int(each) if space.is_whole else each): each for each in outcomes}
    names = sorted(by_name, key=by_name.__getitem__)
    plausibilities = np.asarray(contour(np.array([by_name[name] for name in names])))
    return list(zip(names, plausibilities, strict=True))


def _line_up_points(rows: list[list[str]], positions: Iterable[int]) -> None:
    """Rows differ in their decimals, so those with fewer get spaces after them."""
    for at in positions:
        numbers = [(row, found) for row in rows if (found := _NUMBER.fullmatch(row[at]))]
        longest = max((len(found["decimals"]) for _, found in numbers), default=0)
        for row, found in numbers:
            row[at] += " " * (longest - len(found["decimals"]))


def _as_cell(text: str) -> Text | Padding:
    """Rich would drop the spaces at its end."""
    bare = text.rstrip(" ")
    return Text(text) if bare == text else Padding(Text(bare), (0, len(text) - len(bare), 0, 0))


def _headings(piece: Piece) -> list[str]:
    """Of several targets, each is named once, on a line above its prediction."""
    headings = list(map(printable, piece.header))
    target = None
    for position in range(piece.n_inputs, len(headings)):
        name, ending, rest = headings[position].rpartition("_prediction")
        if ending and not rest:
            target = name
            headings[position] = f"{target}\nprediction"
        elif target is not None:
            headings[position] = headings[position].removeprefix(f"{target}_")
    return headings


def _columns_that_fit(widths: list[int], n_inputs: int, width: int) -> list[int]:
    n_kept = n_inputs
    while n_kept > 1 and sum(widths[:n_kept]) + sum(widths[n_inputs:]) > width:
        n_kept -= 1
    return [*range(n_kept), *range(n_inputs, len(widths))]


def _split_by_target(
    shown: list[int], header: list[str], widths: list[int], width: int
) -> list[list[int]]:
    """Several targets that are too wide together get a table each, after the user's column."""
    starts = [at for at in shown if header[at].endswith("\nprediction")]
    if not starts or sum(widths[at] for at in shown) <= width:
        return [shown]
    inputs = [at for at in shown if at < starts[0]]
    return [[*inputs, *range(start, stop)] for start, stop in pairwise([*starts, len(header)])]


def _columns_by_level(header: list[str], n_inputs: int, levels: list[float]) -> list[set[int]]:
    names = [rf"(verdict|low|high|set)_{re.escape(percent(level))}(_\d+)?" for level in levels]
    answers = range(n_inputs, len(header))
    return [{at for at in answers if re.fullmatch(name, header[at])} for name in names]


def _split_by_level(
    shown: list[int], by_level: list[set[int]], widths: list[int], width: int
) -> list[list[int]]:
    """Levels that do not fit go on in another table, so that no number is folded."""
    common = set(shown).difference(*by_level)
    tables = [common]
    for of_level in by_level:
        columns = of_level.intersection(shown)
        needed = sum(widths[at] for at in tables[-1] | columns) - _COLUMN_GAP  # none after the last
        if needed > width and tables[-1] != common:
            tables.append(common)
        tables[-1] = tables[-1] | columns
    return list(map(sorted, tables))


def _column_width(cells: Iterable[str]) -> int:
    longest = max(cell_len(line) for cell in cells for line in cell.split("\n"))
    return min(longest, _WIDEST_COLUMN) + _COLUMN_GAP
