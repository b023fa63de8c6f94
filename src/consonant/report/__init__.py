"""One HTML page that gives a verdict, and needs no other file. It is given all that it shows."""

from ._findings import Check, Effects, Findings, Pick, Sizes
from ._forecast_page import forecast_page
from ._next_page import next_value_page
from ._rows import ALL_LISTED_UP_TO, LISTED_ROWS, ListKind, RowList, Rows
from ._subject import Subject
from ._table_pages import evaluation_page, prediction_page

__all__ = [
    "ALL_LISTED_UP_TO",
    "LISTED_ROWS",
    "Check",
    "Effects",
    "Findings",
    "ListKind",
    "Pick",
    "RowList",
    "Rows",
    "Sizes",
    "Subject",
    "evaluation_page",
    "forecast_page",
    "next_value_page",
    "prediction_page",
]
