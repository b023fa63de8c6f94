"""What a column says. A cell that could be read two ways is settled by the rest of its file."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._common.arrays import Array
from ._cells import LABEL_WORDS, MISSING, date_readings, key, number_readings, tidy
from ._notes import notes
from ._options import Reading
from ._tables import Table

_READERS = {"number": number_readings, "date": date_readings}
_WAYS = {"number": ("point", "comma"), "date": ("dmy", "mdy")}
_OPTIONS = {"number": "--decimal", "date": "--dates"}
_NOT_PLAIN = re.compile(r"[^0-9.eE+\-\n]")
_THOUSANDS_OR_NOT = re.compile(r"(?:[+-]?(?:\d*|[1-9]\d{0,2}\.\d{3})\n)*+")


@dataclass
class Cells:
    """One column. Each distinct cell is looked at once."""

    table: Table
    name: str
    options: Reading
    as_labels: bool = False
    _readings: dict[str, dict[str, Array]] = field(default_factory=dict)

    @cached_property
    def _distinct(self) -> tuple[Array, Array]:
        try:
            codes, cells = pd.factorize(self.table.column(self.name))
        except NotImplementedError:
            raise ValueError(
                f"{self.table.name}, column {self.name!r} holds lists or records: use --drop"
                f" {self.name!r}"
            ) from None
        return codes, np.fromiter([*cells.tolist(), ""], dtype=object)  # the code -1 is a typed gap

    @cached_property
    def _plain(self) -> Array | None:
        """The values at once, if every cell is a number as programs write them."""
        cells = self._distinct[1]
        kinds = set(map(type, cells[:-1]))
        if self.options.missing or not (kinds <= {str} or kinds <= {int, float}):
            return None
        gaps = (cells == "") | (cells == "NA")
        if str in kinds and _NOT_PLAIN.search("\n".join(cells[~gaps])):
            return None
        try:
            values = np.where(gaps, np.nan, cells).astype(float)
        except ValueError:
            return None
        return None if np.isinf(values).any() else values

    @cached_property
    def _gaps(self) -> Array:
        if self._plain is not None:
            return np.asarray(np.isnan(self._plain))
        spellings = (MISSING - LABEL_WORDS if self.as_labels else MISSING) | set(
            map(key, self.options.missing)
        )
        keys = [key(cell) for cell in self._distinct[1]]
        if "+" in keys:
            spellings -= {"-"}
        return np.array([text in spellings for text in keys])

    @property
    def gaps(self) -> Array:
        return np.asarray(self._gaps[self._distinct[0]])

    def readings(self, kind: str) -> dict[str, Array]:
        """Each distinct cell's value under each convention; NaN where it has none."""
        if kind not in self._readings:
            self._readings[kind] = self._read(kind)
        return self._readings[kind]

    def _read(self, kind: str) -> dict[str, Array]:
        cells = self._distinct[1]
        if kind == "number" and self._plain is not None:
            texts = [cell for cell in cells[~self._gaps] if isinstance(cell, str)]
            if not any("." in text for text in texts):
                return {"point": self._plain, "comma": self._plain}
            if not _THOUSANDS_OR_NOT.fullmatch("\n".join(texts) + "\n"):
                return {"point": self._plain, "comma": np.full(len(cells), np.nan)}
        found = [
            {} if gap else _READERS[kind](cell) for cell, gap in zip(cells, self._gaps, strict=True)
        ]
        return {way: np.array([cell.get(way, np.nan) for cell in found]) for way in _WAYS[kind]}

    def fitting_ways(self, kind: str) -> list[str]:
        """The conventions under which every cell is of this kind."""
        return [
            way
            for way, values in self.readings(kind).items()
            if (~np.isnan(values) | self._gaps).all()
        ]

    def in_doubt(self, kind: str) -> Array:
        """The distinct cells that have two different values."""
        first, second = self.readings(kind).values()
        return np.asarray(np.abs(first - second) > 0)

    def kind(self) -> str:
        """A column is of numbers or dates if most of its cells are, and of text otherwise."""
        if key(self.name) in map(key, self.options.text):
            return "text"
        codes, cells = self._distinct
        known = codes[~self.gaps]
        if not len(known):
            return "number"
        for kind in ("number", "date"):
            share = np.mean(~np.isnan(np.fmax(*self.readings(kind).values()))[known])
            if share > 0.5:
                padded = kind == "number" and all(
                    re.fullmatch(r"\d+", tidy(cell)) for cell in cells[~self._gaps]
                )
                return (
                    "text"
                    if padded and any(re.match(r"0\d", tidy(cell)) for cell in cells)
                    else kind
                )
            if share > 0.1:
                notes.add(
                    f"{self.name!r} is read as text, though {share:.0%} of it looks like {kind}s"
                )
        return "text"

    def values(self, kind: str, conventions: "Conventions") -> Array:
        """Floats, with NaN for gaps."""
        readings, ways, (codes, cells) = (
            self.readings(kind),
            self.fitting_ways(kind),
            self._distinct,
        )
        chosen: str | None = self.options.decimal if kind == "number" else self.options.dates
        if chosen is None and len(ways) == 2 and (differ := self.in_doubt(kind)).any():
            pointed = kind == "number" and not any("," in str(cell) for cell in cells[differ])
            chosen = conventions.settle(self, kind) or (
                "point" if pointed and self.table.delimiter != ";" else None
            )
            if chosen is None:
                options = " or ".join(f"{_OPTIONS[kind]} {way}" for way in ways)
                raise ValueError(f"{self._first(differ)} could be read in two ways: give {options}")
        conventions.observe(self, kind)
        # An option settles a doubt; it does not overrule a column that has none.
        if chosen not in ways and ways:
            chosen = ways[0]
        chosen = chosen or min(readings, key=lambda way: np.isnan(readings[way])[codes].sum())
        if (stray := np.isnan(readings[chosen]) & ~self._gaps).any():
            word = tidy(cells[codes[stray[codes].argmax()]])[:40]
            raise ValueError(
                f"{self._first(stray)} is not a {kind} like the rest: correct it, or give "
                f"--missing {word!r} to make it a gap, or --text {self.name!r} in training"
            )
        return np.asarray(readings[chosen][codes])

    def has_percents(self) -> bool:
        return self._plain is None and any("%" in str(cell) for cell in self._distinct[1])

    def spellings(self) -> list[str]:
        """The commonest spelling of each category."""
        codes, cells = self._distinct
        counts: Counter[str] = Counter()
        for code, count in zip(*np.unique(codes[~self.gaps], return_counts=True), strict=True):
            counts[tidy(cells[code])] += count
        rarest_first = sorted(counts, key=lambda text: (counts[text], text.istitle(), text))
        return sorted({key(text): text for text in rarest_first}.values())

    def merged_spellings(self) -> list[str]:
        """Spellings that differ from their category's commonest only in letter case."""
        usual = {key(text): text for text in self.spellings()}
        found = {tidy(cell) for cell in self._distinct[1][~self._gaps]}
        return sorted(
            text
            for text in found
            if text != usual[key(text)] and text.casefold() == usual[key(text)].casefold()
        )

    def categories(self, known: dict[str, Any]) -> tuple[Array, int]:
        """Each cell as `known` spells it, or None for a gap; and how many are not known."""
        codes, cells = self._distinct
        keys = [key(cell) for cell in cells]
        unseen = np.array([text not in known for text in keys]) & ~self._gaps
        spelled = np.fromiter((known.get(text, text) for text in keys), dtype=object)
        return np.where(self._gaps, np.array(None), spelled)[codes], int(unseen[codes].sum())

    def _first(self, marked: Array) -> str:
        codes, cells = self._distinct
        at = marked[codes].argmax()
        return (
            f"{self.table.name}, row {self.table.rows[at]:,}, column {self.name!r}:"
            f" {str(cells[codes[at]])[:40]!r}"
        )


@dataclass
class Conventions:
    """The decimal mark and the date order that one file has shown so far."""

    inherited: dict[str, str | None] = field(default_factory=dict)  # the training table's
    shown: dict[str, set[str]] = field(default_factory=lambda: {kind: set() for kind in _WAYS})
    searched: Table | None = None

    def observe(self, cells: Cells, kind: str) -> None:
        if len(ways := cells.fitting_ways(kind)) == 1:
            self.shown[kind].update(ways)

    def way(self, kind: str) -> str | None:
        return min(self.shown[kind]) if len(self.shown[kind]) == 1 else None

    def settle(self, cells: Cells, kind: str) -> str | None:
        """For a column in doubt: what the rest of its table shows, or else the training table."""
        table = cells.table
        if not self.shown[kind] and self.searched is not table:
            self.searched = table
            for places in table.places.values():
                other = Cells(table, table.header[places[0]], cells.options)
                # A column that cannot be read shows nothing.
                with notes.apart(), suppress(ValueError):
                    if (found := other.kind()) != "text":
                        self.observe(other, found)
        if self.shown[kind]:
            return self.way(kind)
        # The delimiter tells of a file that was saved in another locale.
        foreign = {";": "point", ",": "comma"}.get(table.delimiter)
        return None if self.inherited.get(kind) == foreign else self.inherited.get(kind)
