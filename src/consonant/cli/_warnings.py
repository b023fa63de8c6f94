"""The library's warnings, as notes."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from .._common.messages import ConformalWarning, UnlikeRowsWarning
from ..tables import Notes


@contextmanager
def noting_warnings() -> Iterator[Notes]:
    """New notes, which also get each `ConformalWarning`. Other libraries' warnings are dropped."""
    notes = Notes()

    def note(message: Warning | str, *_where: object, **_how: object) -> None:
        # Warnings of one kind differ only in the counts after their colon.
        notes.add(f"warning: {message}", topic=str(message).partition(":")[0])

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", ConformalWarning)
        warnings.simplefilter("ignore", UnlikeRowsWarning)  # `predict` counts over all the pieces
        warnings.showwarning = note
        yield notes
