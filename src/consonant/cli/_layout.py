"""Where a table starts and ends among titles, totals and notes."""

import re
from collections.abc import Sequence
from typing import Any

from ._cells import date_readings, key, number_readings
from ._notes import notes

_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|average|mean)( ?[:(].*)?")


def filled(row: Sequence[Any]) -> list[Any]:
    return [cell for cell in row if not isinstance(cell, str) or cell.strip()]


def find_header(top: list[list[Any]], wanted: set[str], name: str) -> int:
    """The first row with the most wanted names that does not look like a title."""
    fills = [len(filled(row)) for row in top]
    if not any(fills):
        raise ValueError(f"{name} is empty")
    merits = [
        (
            len(wanted & set(map(key, row))),
            2 * fill > max(fills),
            fill == max(fills) or following > 0,
        )
        for row, fill, following in zip(top, fills, [*fills[1:], 1], strict=True)
    ]
    return merits.index(max(merits))


def without_footer(rows: list[list[Any]], width: int, name: str, first: int) -> list[list[Any]]:
    """Drop closing rows of totals, and notes that follow them or an empty row.

    `first` is the number of the first row.
    """

    def is_summary(row: list[Any]) -> bool:
        return width > 1 and any(_SUMMARY.fullmatch(key(cell)) for cell in filled(row)[:1])

    def is_note(row: list[Any]) -> bool:
        cells = filled(row)
        return (
            len(cells) == 1
            and width > 1
            and not (number_readings(cells[0]) or date_readings(cells[0]))
        )

    start = len(rows)
    while start and (
        not filled(rows[start - 1]) or is_note(rows[start - 1]) or is_summary(rows[start - 1])
    ):
        start -= 1
    # Where earlier rows are called "Total" too, that is a category.
    totals = (
        any(map(is_summary, rows[start:])) and start > 0 and not any(map(is_summary, rows[:start]))
    )
    ends = (
        k
        for k in range(start, len(rows))
        if (totals and is_summary(rows[k]))
        or (width > 2 and start and not filled(rows[k]) and not any(map(is_summary, rows[k:])))
    )
    end = next(ends, len(rows))
    for k in (k for k in range(end, len(rows)) if filled(rows[k])):
        notes.add(
            f"{name}, row {first + k:,} is left out as a total or a note:"
            f" {str(filled(rows[k])[0])[:40]!r}"
        )
    return rows[:end]
