"""What a report keeps of a table while its pieces are answered."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..._common.arrays import Array
from ..._common.sides import Side
from ...report import LISTED_ROWS, ListKind, Rows
from ...tables import Notes, Schema, Table
from .._answering import Answerer, Answers
from .._warnings import noting_warnings
from ._answered import AnsweredPiece
from ._keys import distance_missed, reach
from ._leaders import Leaders
from ._no_columns import rare_label

SAMPLED_ROWS = 5000
_SAMPLED_CELLS = 1_000_000  # so that a very wide table has fewer rows kept
_FEWEST_SAMPLED = 200
_PICKS: tuple[ListKind, ...] = ("selected", "flagged")
_LISTED_PICKS = 12
_CANDIDATES = 500  # for the rare label's list, which their probabilities then put in order


@dataclass
class SizeTotals:
    """Over all the rows. For a bound on one side, `total` is that of the bounds themselves."""

    n_bounded: int = 0
    n_unbounded: int = 0
    total: float = 0.0
    least: float = math.inf

    def add(self, rows: Rows, side: Side | None) -> None:
        is_bounded = np.isfinite(rows.size)
        values = {None: rows.size, "upper": rows.high, "lower": rows.low}[side]
        assert values is not None
        self.n_bounded += int(is_bounded.sum())
        self.n_unbounded += int(np.isinf(rows.size).sum())
        self.total += float(values[is_bounded].sum())
        self.least = float(rows.size[is_bounded].min(initial=self.least))

    @property
    def mean(self) -> float:
        return self.total / self.n_bounded if self.n_bounded else math.nan


def confusion_of(y: Array, prediction: Array) -> Counter[tuple[object, object]]:
    pairs = pd.DataFrame({"y": y, "prediction": prediction}, dtype=object)
    return Counter(pairs.value_counts(sort=False).to_dict())


class Digest:
    """Totals, two even samples, and the leading rows of each list. None grows with the rows.

    `old_labels` are outcomes that the model has seen. If one of them is rare, and no event is asked
    about, its risk is listed.
    """

    def __init__(self, schema: Schema, old_labels: Array | None) -> None:
        self.rare_label = None if old_labels is None else rare_label(old_labels)
        self.n_rows = 0
        self.sizes = SizeTotals()
        self.confusion: Counter[tuple[object, object]] = Counter()
        n_columns = max(len(schema.header), len(schema.names), 1)
        n_sampled = int(np.clip(_SAMPLED_CELLS // n_columns, _FEWEST_SAMPLED, SAMPLED_ROWS))
        self.sample = Leaders(n_sampled)
        self.sample_with_outcomes = Leaders(n_sampled)
        self.lists: dict[ListKind, Leaders] = {}
        self._random = np.random.default_rng(0)
        self._template: Table | None = None

    def add(self, answerer: Answerer, table: Table, answers: Answers) -> None:
        if not len(table):
            return
        if self._template is None:
            self._template = table.where(np.zeros(len(table), dtype=bool))
        with noting_warnings():  # and dropping them, since answering has noted them
            piece = AnsweredPiece(answerer, answers)
            self._count(piece, answerer.side)
            lots = self._random.random(len(table))
            self.sample.offer(lots, piece.rows_at)
            self.sample_with_outcomes.offer(np.where(piece.is_known, lots, np.nan), piece.rows_at)
            for kind, keys in self._keys(piece, answerer.side).items():
                is_by_leaning = kind == "likeliest" and answerer.event is None
                count = _LISTED_PICKS if kind in _PICKS else LISTED_ROWS
                count = _CANDIDATES if is_by_leaning else count
                self.lists.setdefault(kind, Leaders(count)).offer(keys, piece.rows_at)

    def table_of(self, rows: Rows) -> Table:
        """Some kept rows, to be read again. What that reading notes has been noted."""
        assert self._template is not None
        return replace(self._template, columns=rows.cells.columns, rows=rows.numbers, notes=Notes())

    def _count(self, piece: AnsweredPiece, side: Side | None) -> None:
        rows = piece.rows
        self.n_rows += len(rows)
        self.sizes.add(rows, side)
        if rows.sets is not None and rows.y is not None:
            known = piece.is_known
            self.confusion.update(confusion_of(rows.y[known], rows.prediction[known]))

    def _keys(self, piece: AnsweredPiece, side: Side | None) -> dict[ListKind, Array]:
        """In the order of the page."""
        rows = piece.rows
        has_labels = rows.sets is not None
        keys: dict[ListKind, Array] = {}
        if (likelihood := piece.event_key()) is not None:
            for name in _PICKS:
                if name in rows.marks:
                    keys[name] = np.where(rows.marks[name], likelihood, np.nan)
            keys["likeliest"] = likelihood
        elif self.rare_label is not None:
            keys["likeliest"] = piece.leaning_to(self.rare_label)
        elif not has_labels and rows.prediction.ndim == 1:
            keys["furthest"] = reach(rows, side)
        keys["widest"] = piece.label_doubt() if has_labels else rows.size
        if rows.y is not None:
            keys["missed"] = (
                piece.label_surprise(self.rare_label) if has_labels else distance_missed(rows)
            )
        return keys
