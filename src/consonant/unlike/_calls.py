"""Warning once for each of the user's calls, however many calls it makes in turn."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import ParamSpec, TypeAlias, TypeVar

from .._common.messages import UnlikeRowsWarning, warn
from .._common.protocols import TableLike
from ._findings import Findings
from ._summary import ColumnSummary
from ._tally import compare

P = ParamSpec("P")
T = TypeVar("T")
_Offered: TypeAlias = list[tuple[ColumnSummary | None, TableLike]]

_MOST_TOLD = 5  # findings in one warning

# Within a checked call, the first rows that were offered to it; None outside any.
_offered: ContextVar[_Offered | None] = ContextVar("offered", default=None)


def checks_columns(method: Callable[P, T]) -> Callable[P, T]:
    """Make a method warn if its rows are unlike the old, unless another such method called it.

    The method hands its rows to `offer_rows` once they are in order, so nothing is read twice. They
    are checked after it has answered, so faulty rows get the method's own error.

    Parameters
    ----------
    method : callable
        One that answers new rows. If it is given ``weights=``, every column may shift.

    Returns
    -------
    callable
        The same method, which then gives at most one `UnlikeRowsWarning`.
    """

    @functools.wraps(method)
    def checked(*args: P.args, **kwargs: P.kwargs) -> T:
        if _offered.get() is not None:
            return method(*args, **kwargs)
        offered: _Offered = []
        token = _offered.set(offered)
        try:
            answer = method(*args, **kwargs)
        finally:
            _offered.reset(token)
        for summary, X in offered:
            if summary is not None and kwargs.get("weights") is not None:
                summary = summary.expecting_shifts(summary.names)
            if summary is not None and (findings := compare(summary, X)):
                warn(_message(findings), UnlikeRowsWarning)
        return answer

    return checked


def offer_rows(summary: ColumnSummary | None, X: TableLike) -> None:
    """Give the running call its rows. Only the first count: any others are an inner model's.

    Parameters
    ----------
    summary : ColumnSummary or None
        What to compare them with. With None, nothing is checked.
    X : array, frame or list of shape (n_samples, n_features)
        The rows, with the summary's columns in their order.
    """
    offered = _offered.get()
    if offered is not None and not offered:
        offered.append((summary, X))


@contextmanager
def unchecked() -> Iterator[None]:
    """Skip the check in the library's own calls, on rows that the user did not bring as new.

    Yields
    ------
    None
        No method warns of its columns until the block ends.
    """
    token = _offered.set([])
    try:
        yield
    finally:
        _offered.reset(token)


def _message(findings: Findings) -> str:
    lines = [f"- {finding}" for finding in findings[:_MOST_TOLD]]
    if len(findings) > _MOST_TOLD:
        lines.append(f"- and {len(findings) - _MOST_TOLD:,} more, which check_columns(X) lists")
    opening = "the new rows are unlike the training rows, so the promise may not hold for them:"
    return "\n".join([opening, *lines])
