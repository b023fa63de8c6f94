"""A cell as text."""

from __future__ import annotations

import unicodedata

_ZERO_WIDTH_SPACE = "\u200b"


def tidy(cell: object) -> str:
    """Give a cell as text, without stray spaces.

    Parameters
    ----------
    cell : object
        Text, or a typed value from a sheet or a Parquet file.

    Returns
    -------
    str
        The text, in which a whole float has no decimals.

    Examples
    --------
    >>> tidy(" New   York "), tidy(7.0)
    ('New York', '7')
    """
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    text = unicodedata.normalize("NFC", str(cell)).replace(_ZERO_WIDTH_SPACE, "")
    return " ".join(text.split())
