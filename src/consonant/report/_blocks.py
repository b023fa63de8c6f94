"""The parts of a page, as the template takes them."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple, TypeAlias

from .. import __version__
from .._common.messages import require
from ..tables import printable
from ._subject import Subject

Tone: TypeAlias = Literal["good", "bad", "doubt", "plain"]

# In characters. A longer word is broken, and a longer cell wraps.
_LONGEST_WHOLE_WORD = 15
_LONGEST_LINE = 32
_CELL_PADDING = 2
# How many characters a table may need, and yet fit each of the style sheet's widths.
_ROOM = {"phone": 46, "tablet": 78, "desk": 108}
_NUMBER = re.compile(r"[-+<>]?\d|-?inf$|$")


class Headline(NamedTuple):
    tone: Tone
    text: str


@dataclass(frozen=True)
class Opening:
    """The verdict: a headline, the answers to a few questions, and what to beware of."""

    headline: Headline
    answers: dict[str, str]
    cautions: Sequence[str]


@dataclass(frozen=True)
class Grid:
    """A table. Where it has no room, each row is laid out as a card, so nothing is cut off."""

    kind: ClassVar[str] = "grid"
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    failures: Collection[int] = ()  # the positions of the rows to mark, which say so in words too

    @property
    def fits(self) -> str:
        """The narrowest page on which it is a table."""
        needed = sum(self._least_widths)
        return next((page for page, room in _ROOM.items() if needed <= room), "none")

    @property
    def full_width(self) -> int:
        """In characters, with room for the cells to stay on one line."""
        return sum(self._full_widths)

    @property
    def card_width(self) -> int:
        """In characters, that of each cell of a card."""
        return max(self._least_widths)

    @property
    def shares(self) -> list[dict[str, float]]:
        """For each column, its percentage of the table's width on each page."""
        by_page = [self._shares_of(room) for room in _ROOM.values()]
        return [dict(zip(_ROOM, column, strict=True)) for column in zip(*by_page, strict=True)]

    def _shares_of(self, room: int) -> list[float]:
        """Each column gets its least width, and then the same part of what more it could use."""
        spare = max(room - sum(self._least_widths), 0)
        wanted = self.full_width - sum(self._least_widths)
        granted = min(spare / wanted, 1) if wanted else 0
        pairs = zip(self._least_widths, self._full_widths, strict=True)
        widths = [least + granted * (full - least) for least, full in pairs]
        return [round(100 * width / sum(widths), 1) for width in widths]

    @cached_property
    def are_numbers(self) -> list[bool]:
        return [all(map(_NUMBER.match, cells)) for _, *cells in self._columns]

    @cached_property
    def _columns(self) -> list[tuple[str, ...]]:
        return list(zip(self.header, *self.rows, strict=True))

    @cached_property
    def _least_widths(self) -> list[int]:
        return list(map(_least_width, self._columns))

    @cached_property
    def _full_widths(self) -> list[int]:
        lines = (min(max(map(len, cells)), _LONGEST_LINE) for cells in self._columns)
        return [line + _CELL_PADDING for line in lines]


def _least_width(cells: Sequence[str]) -> int:
    """Room for the longest word; and for a long text, so that it does not run a word to a line."""
    longest_word = max((len(word) for cell in cells for word in cell.split(" ")), default=1)
    is_long = any(len(cell) > _LONGEST_LINE for cell in cells)
    return (
        _LONGEST_WHOLE_WORD if is_long else min(longest_word, _LONGEST_WHOLE_WORD)
    ) + _CELL_PADDING


class Bar(NamedTuple):
    name: str
    length: float
    text: str
    is_muted: bool = False


@dataclass(frozen=True)
class Bars:
    """Bars in the page's own text, whose names wrap and can be read at any width."""

    kind: ClassVar[str] = "bars"
    bars: Sequence[Bar]

    def percentage(self, bar: Bar) -> float:
        longest = max(each.length for each in self.bars)
        return round(100 * max(bar.length, 0) / longest, 1) if longest > 0 else 0


class Picture(NamedTuple):
    caption: str
    source: str


@dataclass(frozen=True)
class Pictures:
    """With what explains them, which stands beside a lone picture if there is room."""

    kind: ClassVar[str] = "pictures"
    lead: Sequence[Block]
    pictures: Sequence[Picture]


@dataclass(frozen=True)
class Heading:
    kind: ClassVar[str] = "heading"
    text: str


Block: TypeAlias = str | Heading | Grid | Bars | Pictures


class Section(NamedTuple):
    """One with no blocks is left out."""

    title: str
    blocks: Sequence[Block]


def rendered(
    title: str,
    subject: Subject,
    opening: Opening,
    sections: Sequence[Section],
    technical: Sequence[Block] = (),
) -> str:
    """The whole page. All text in it is escaped."""
    jinja2 = require("jinja2", "plot")
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    promise = subject.guarantee.at(subject.alpha)
    html: str = environment.get_template("page.html").render(
        title=title,
        subject=subject,
        promise=promise,
        opening=opening,
        sections=[section for section in sections if section.blocks],
        technical=technical,
        notes=[printable(note) for note in subject.notes if note != promise],
        version=__version__,
    )
    return html
