"""What the command line works out for the page of a table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from .._common.arrays import Array
from ..evaluation import Reliability, Slice, Verdict
from ._rows import RowList, Rows

Source: TypeAlias = Literal["new", "held out", "time order"]

_WHICH_ROWS = {
    "new": "the rows whose outcome is known",
    "held out": "a trial on past rows",
    "time order": "a trial on the latest past rows",
}


@dataclass(frozen=True)
class Check:
    """How the answers did on rows whose outcomes are known.

    Parameters
    ----------
    source : {"new", "held out", "time order"}
        Whether those are the new rows, or training rows that were held out at random or by date.
    verdict : Verdict
        On all of them.
    sample : Rows
        Some of them, in a random order.
    confusion : mapping of (label, label) to int
        For labels: how many of them had each outcome and prediction.
    reliability : Reliability, optional
        That of the probabilities, if there are any.
    worst_slice : Slice, optional
        The part of the table that was covered worst.
    """

    source: Source
    verdict: Verdict
    sample: Rows
    confusion: Mapping[tuple[object, object], int]
    reliability: Reliability | None = None
    worst_slice: Slice | None = None

    @property
    def which_rows(self) -> str:
        """What to call them in a sentence."""
        return _WHICH_ROWS[self.source]


@dataclass(frozen=True)
class Sizes:
    """How large the regions are, at the first level.

    Parameters
    ----------
    mean : float
        The mean of the finite sizes, or NaN if there are none. For one side, that of the bounds.
    without_columns : float or None
        The same for a region that knows only the outcomes. None if too few of those are known.
    n_unbounded : int
        How many regions are infinite.
    sample : array of shape (n_sampled,)
        The sizes of rows from all over the table.
    """

    mean: float
    without_columns: float | None
    n_unbounded: int
    sample: Array


@dataclass(frozen=True)
class Effects:
    """What shuffling each of the user's columns does.

    Parameters
    ----------
    by_column : dict of str to float
        The largest first, and 0 where it may be chance. Of a very wide table, only the likeliest.
    measure : {"error", "movement"}
        "error" is the rise in the predictions' error, as a share of it. "movement", which needs no
        outcomes, is how far the predictions move, as a share of how far all columns move them.
    n_columns : int
        How many columns the model uses.
    n_rows : int
        How many rows were shuffled.
    are_new_rows : bool
        Whether those were new rows, and not training rows held out of a second model.
    """

    by_column: dict[str, float]
    measure: Literal["error", "movement"]
    n_columns: int
    n_rows: int
    are_new_rows: bool


@dataclass(frozen=True)
class Pick:
    """The rows that were selected, or flagged.

    Parameters
    ----------
    name : {"selected", "flagged"}
        Which.
    n_rows : int
        How many.
    promise : str
        What is promised of them.
    n_known, n_right : int
        How many of them came with their outcome, and how many of those had the event.
    n_left_out : int
        How many other rows had it.
    """

    name: str
    n_rows: int
    promise: str
    n_known: int
    n_right: int
    n_left_out: int


@dataclass(frozen=True)
class Findings:
    """All that is known of a table's answers. A page leaves out whatever is not.

    Parameters
    ----------
    n_rows : int
        How many rows were answered.
    sizes : Sizes, optional
        Of their regions.
    sample : Rows, optional
        Some of them, in a random order.
    check : Check, optional
        On those rows' own outcomes. It decides the verdict.
    trial : Check, optional
        On training rows, for when `check` is lacking or has too few rows.
    effects : Effects, optional
        Which columns matter.
    lists : sequence of RowList, default=()
        The rows that matter.
    picks : sequence of Pick, default=()
        What was selected or flagged.
    other_columns : sequence of str, default=()
        The user's columns that the model does not use. The first may name the rows.
    unlike_columns : sequence of str, default=()
        Those in which the rows are unlike the training rows.
    are_learnt : bool, default=False
        Whether they include the training table, so that their outcomes cannot judge the model.
    """

    n_rows: int
    sizes: Sizes | None = None
    sample: Rows | None = None
    check: Check | None = None
    trial: Check | None = None
    effects: Effects | None = None
    lists: Sequence[RowList] = ()
    picks: Sequence[Pick] = ()
    other_columns: Sequence[str] = ()
    unlike_columns: Sequence[str] = ()
    are_learnt: bool = False
