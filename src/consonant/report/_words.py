"""Counts, shares and users' text, as they stand in a sentence or a cell."""

from __future__ import annotations

from collections.abc import Sequence

from ..data import is_missing
from ..tables import as_text, printable, shown_share

_LONGEST_TEXT = 120  # characters
_MOST_JOINED = 6


def shortened(value: object) -> str:
    """A user's cell or name. A whole document in one cell would bury the page."""
    text = printable(as_text(value))
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 1]}…"


def named(value: object) -> str:
    """A label or a category."""
    return "(missing)" if is_missing(value) else shortened(value)


def quoted(value: object) -> str:
    return f"“{named(value)}”"


def joined(texts: Sequence[str], last: str = "and") -> str:
    if len(texts) > _MOST_JOINED:
        n_named = _MOST_JOINED - 1
        texts = [*texts[:n_named], f"{len(texts) - n_named:,} more"]
    if len(texts) < 2:
        return "".join(texts)
    return f"{', '.join(texts[:-1])} {last} {texts[-1]}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def share(value: float) -> str:
    """All and none need no decimal."""
    return f"{value:.0%}" if value in (0, 1) else shown_share(value)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def passed(word: str) -> str:
    return f"✓\N{NO-BREAK SPACE}{word}"


def failed(word: str) -> str:
    """A failure is told by a sign and a word, and never by colour alone."""
    return f"✕\N{NO-BREAK SPACE}{word}"
