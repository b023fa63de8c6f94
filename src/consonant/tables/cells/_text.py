"""A cell as text, and the loose form in which names are compared."""

from __future__ import annotations

import re

from ...data import tidy as tidy

# As labels to predict, these are more often meant than missing.
LABEL_WORDS = frozenset(["none", "nil", "missing"])

_PADDED_INTEGER = re.compile(r"^(-?)0*(\d+)(\.0+)?$")


def key(cell: object) -> str:
    """What loose spellings of one name share. Spreadsheets turn 007 and 7.0 into 7."""
    return _PADDED_INTEGER.sub(r"\1\2", tidy(cell).casefold())
