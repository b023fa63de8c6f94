"""What can be found out about the answers for a table."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..._common.arrays import Array
from ...evaluation import Reliability
from ...imprecise import LabelSpace, as_event
from ...predictors import Classifier
from ...report import (
    ALL_LISTED_UP_TO,
    LISTED_ROWS,
    Check,
    Effects,
    Findings,
    Pick,
    RowList,
    Rows,
    Sizes,
)
from ...tables import tidy
from .._answering import Answerer
from .._as_written import as_written
from .._picking import is_in_event
from . import _cautions
from ._checks import label_reliability, worst_slice
from ._digest import Digest
from ._keys import stand_out
from ._leaders import largest
from ._no_columns import kept_outcomes, plain_set_size, plain_size
from ._shuffling import FEWEST_SHUFFLED_ROWS, effects_of
from ._trial import Past

_ASIDE = re.compile(r"`| \(the threshold .*\)")  # in a promise, which the technical notes keep
_ENOUGH_OUTCOMES = 100  # among the new rows, for them to be preferred to the training rows


class Inquiry:
    """Each finding comes from the new rows if they can give it, and else from what is at hand."""

    def __init__(
        self, answerer: Answerer, digest: Digest, past: Past | None, are_own_rows: bool
    ) -> None:
        self._answerer = answerer
        self._predictor = answerer.predictor
        self._schema = answerer.reader.schema
        self._alpha = answerer.levels[0]
        self._digest = digest
        self._unlike = [str(each.column) for each in answerer.totals.columns.findings()]
        self._past = past
        self._are_own_rows = are_own_rows
        self._are_later = bool(set(answerer.totals.tally.routes) - {"within"})
        self.guarantee = answerer.totals.tally.guarantee(answerer.predictor)
        is_training_file = past is not None and past.is_answered
        self.are_learnt = is_training_file or answerer.totals.learnt.n_rows > 0
        self._known = None if self.are_learnt else digest.sample_with_outcomes.rows

    def findings(self) -> Findings:
        sample = self._digest.sample.rows
        if sample is None:
            return Findings(n_rows=0)
        check = self._check()
        used = {tidy(name).casefold() for name in (*self._schema.names, *self._schema.target_names)}
        return Findings(
            self._digest.n_rows,
            self._sizes(sample),
            sample,
            check,
            None if check is not None and check.verdict.is_conclusive else self._trial(),
            self._effects(sample),
            list(self._lists(sample)),
            list(self._picks()),
            [name for name in sample.cells.header if tidy(name).casefold() not in used],
            unlike_columns=self._unlike,
            are_learnt=self.are_learnt,
        )

    def _features(self, rows: Rows) -> pd.DataFrame:
        return self._answerer.reader.features(self._digest.table_of(rows))

    @cached_property
    def _known_features(self) -> pd.DataFrame:
        assert self._known is not None
        return self._features(self._known)

    def _check(self) -> Check | None:
        rows = self._known
        if rows is None:
            return None
        groups = self._answerer.reader.groups(self._digest.table_of(rows))
        columns = self._known_features
        if not self._schema.is_from_python:
            columns = as_written(self._schema, columns)
        return Check(
            "new",
            self._answerer.totals.verdict(),
            rows,
            self._digest.confusion,
            self._reliability(rows),
            worst_slice(rows, columns, groups, self._alpha),
        )

    def _reliability(self, rows: Rows) -> Reliability | None:
        assert rows.y is not None
        predictor = self._predictor
        if rows.probability is not None:
            happened = is_in_event(as_event(self._answerer.event), rows.y, predictor)
            return Reliability(rows.probability, happened)
        # No one model gave the answers for a table's own rows.
        if self._are_own_rows or not self._rates_labels:
            return None
        assert isinstance(predictor, Classifier)
        X = self._answerer.model_input(self._known_features)
        return label_reliability(predictor, X, rows.y, self._digest.rare_label)

    @property
    def _rates_labels(self) -> bool:
        return isinstance(self._predictor, Classifier) and self._predictor.has_probabilities

    def _trial(self) -> Check | None:
        """A trial is of two-sided regions, and a table's own rows are a trial already."""
        if self._past is None or self._answerer.side is not None or self._are_own_rows:
            return None
        return self._past.trial(self._answerer.levels, self._are_later)

    def _sizes(self, sample: Rows) -> Sizes:
        y = self._outcomes()
        space = self._predictor.outcome_space
        if isinstance(space, LabelSpace):
            rare = _cautions.rare_labels(self._answerer)
            is_by_label = "label" in self.guarantee.within
            promised = [
                label for label in space.labels.tolist() if is_by_label and label not in rare
            ]
            plain = plain_set_size(y, self._alpha, promised)
        else:
            plain = None if y is None else plain_size(y, self._alpha, self._answerer.side)
        totals = self._digest.sizes
        return Sizes(totals.mean, plain, totals.n_unbounded, sample.size)

    def _outcomes(self) -> Array | None:
        new = None if self._known is None else self._known.y
        if new is not None and len(new) >= _ENOUGH_OUTCOMES:
            return new
        old = kept_outcomes(self._predictor) if self._past is None else self._past.data.y
        return new if old is None else old

    def _effects(self, sample: Rows) -> Effects | None:
        estimates = self._schema.estimates
        if estimates is not None or set(self._answerer.totals.tally.routes) == {"forecast"}:
            return None  # the predictions are the user's own, or come from the history alone
        past, known = self._past, self._known
        if past is not None and (self._are_own_rows or self.are_learnt):
            return past.effects()
        n_known = 0 if known is None else len(known)
        # A model of shuffled training rows is not the one that answers later rows.
        is_own_model_needed = self._are_later and len(sample) >= FEWEST_SHUFFLED_ROWS
        are_new_rows_telling = n_known >= _ENOUGH_OUTCOMES and not self._unlike
        if past is not None and not are_new_rows_telling and not is_own_model_needed:
            return past.effects()
        if known is not None and n_known >= min(_ENOUGH_OUTCOMES, len(sample)):
            return effects_of(self._predictor, self._schema, self._known_features, known.y, True)
        return effects_of(self._predictor, self._schema, self._features(sample), None, True)

    def _lists(self, sample: Rows) -> Iterator[RowList]:
        if self._digest.n_rows <= ALL_LISTED_UP_TO:
            yield RowList("all", sample.take(np.argsort(sample.numbers)))
            return
        label = self._digest.rare_label
        shown: list[set[int]] = []
        for kind, leaders in self._digest.lists.items():
            rows = leaders.rows
            if rows is None or (kind == "widest" and not stand_out(rows, self._digest.sizes.least)):
                continue
            is_of_rare_label = kind == "likeliest" and self._answerer.event is None
            each = self._rare_list(rows) if is_of_rare_label else RowList(kind, rows, label)
            # The same few rows often head the selected, the flagged and the likeliest.
            is_repeated = any(numbers.issuperset(each.rows.numbers) for numbers in shown)
            if not (is_repeated and kind in ("likeliest", "flagged")):
                yield each
            shown.append(set(each.rows.numbers))

    def _rare_list(self, candidates: Rows) -> RowList:
        label = self._digest.rare_label
        if self._are_own_rows or not self._rates_labels:
            first = np.arange(min(LISTED_ROWS, len(candidates)))
            return RowList("likeliest", candidates.take(first), label)
        X = self._answerer.model_input(self._features(candidates))
        probability = self._predictor.event_probability(X, [label])
        rated = replace(candidates, probability=probability)
        return RowList("likeliest", rated.take(largest(probability, LISTED_ROWS)), label)

    def _picks(self) -> Iterator[Pick]:
        marks = self._answerer.marks
        for name, mask in marks.columns.items():
            promise = _ASIDE.sub("", marks.promises[name])
            if not self.guarantee.is_average_over_rows:
                promise = f"These rows are unlike the old ones, so this may fail: {promise}"
            n_right = int(np.sum(mask & marks.happened))
            n_known = int(np.sum(mask & marks.is_known))
            n_left_out = int(marks.happened.sum()) - n_right
            yield Pick(name, int(mask.sum()), promise, n_known, n_right, n_left_out)
