"""Giving rows in Python the spellings that the command line gave its training table.

It keeps categories as text, where pandas reads True as a boolean and 01234 as a number. A learner
would take those for categories that it has never seen.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property

import narwhals as nw

from ..._common.protocols import TableLike, VectorLike
from ...data import GAP_WORDS, as_frame, as_labels, is_missing
from ..cells._text import key, tidy
from ..columns._spellings import Spellings
from ._schema import Schema


@dataclass(frozen=True)
class Respelling:
    """Reads typed values by the schema of a model file. What is like no category stays new.

    Parameters
    ----------
    stored : mapping
        The schema, as the file has it.
    """

    stored: Mapping[str, object]

    def respelt_rows(self, X: TableLike) -> TableLike:
        """Spell the columns of text as in training.

        Parameters
        ----------
        X : frame
            New rows. Anything else passes as it is.

        Returns
        -------
        frame
            X itself if nothing needs to change.
        """
        frame = as_frame(X) if self._features else None
        if frame is None:
            return X
        changed = []
        for name in self._features.keys() & frame.columns:
            column = frame.get_column(name)
            spelt = {value: self._category(name, value) for value in column.unique().to_list()}
            if any(not is_missing(old) and new != old for old, new in spelt.items()):
                texts = [spelt.get(value) for value in column.to_list()]
                changed.append(nw.new_series(name, texts, backend=frame.implementation))
        return frame.with_columns(changed).to_native() if changed else X

    def respelt_outcomes(self, y: VectorLike) -> VectorLike:
        """Spell labels as in training.

        Parameters
        ----------
        y : array-like
            Outcomes. Numbers to predict pass as they are.

        Returns
        -------
        array-like
            The same object if nothing needs to change.
        """
        if self._schema.labels is None:
            return y
        spellings = Spellings(self._schema.labels)
        labels = as_labels(y).ravel().tolist()
        found = {
            label: spellings.find(tidy(label)) for label in set(labels) if not is_missing(label)
        }
        respelt = {old: new for old, new in found.items() if new not in (None, old)}
        return [respelt.get(label, label) for label in labels] if respelt else y

    @cached_property
    def _schema(self) -> Schema:
        return Schema.from_data(self.stored)

    @cached_property
    def _features(self) -> dict[str, Spellings]:
        texts = (column for column in self._schema.features if column.kind == "text")
        return {column.name: Spellings(column.categories or []) for column in texts}

    def _category(self, name: str, value: Hashable) -> str | None:
        """None for a gap."""
        if is_missing(value):
            return None
        text = tidy(value)
        if (known := self._features[name].find(text)) is not None:
            return str(known)
        is_verbatim = key(name) in map(key, self._schema.text)
        gap_words = {""} if is_verbatim else GAP_WORDS
        is_gap = key(text) in gap_words or key(text) in map(key, self._schema.missing)
        return None if is_gap else text
