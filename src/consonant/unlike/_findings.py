"""What the check of new rows gives back."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import astuple, dataclass, fields
from typing import TYPE_CHECKING, Literal, TypeAlias

from ..data import frame

if TYPE_CHECKING:
    import pandas as pd

FindingKind: TypeAlias = Literal["range", "gaps", "shift", "unseen"]


@dataclass(frozen=True)
class Finding:
    """One way in which a column of new rows is unlike the old.

    Parameters
    ----------
    column : str or int
        Its name, or its position in an array.
    kind : {"range", "gaps", "shift", "unseen"}
        Values far outside the training range, more gaps, a shift, or new categories.
    n_rows : int
        How many of the new rows it is about.
    sentence : str
        All that, in plain words.
    """

    column: Hashable
    kind: FindingKind
    n_rows: int
    sentence: str

    def __str__(self) -> str:
        return self.sentence


class Findings(list[Finding]):
    """A list of `Finding`, with those about the most rows first. It prints a line for each.

    Parameters
    ----------
    findings : iterable of Finding, default=()
        In their order.
    """

    def __init__(self, findings: Iterable[Finding] = ()) -> None:
        super().__init__(findings)

    def to_frame(self) -> pd.DataFrame:
        """Give the findings as a table.

        Returns
        -------
        pandas.DataFrame
            A row for each, with its ``column``, ``kind``, ``n_rows`` and ``sentence``.
        """
        return frame(list(map(astuple, self)), columns=[field.name for field in fields(Finding)])

    def __repr__(self) -> str:
        return "\n".join(map(str, self)) or "No column is plainly unlike the training rows."
