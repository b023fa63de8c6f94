"""Whether a model went wrong along a table, and is still wrong at its end.

In a log that grows, a year of sound rows would hide the week in which the model stopped working.
"""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, replace

from .._common.arrays import Array, per_row
from ..evaluation import ALARM, POSITION, ChangeTest, CoverageLine, CoverageTally
from ..imprecise import Contour
from ..tables import Notes, Table
from ._answering import Answerer, Answers, rows_with_outcomes

_N_LAST = 100  # enough for coverage of 75% in place of 90% to show more often than not


@dataclass(frozen=True)
class _Judged:
    """Rows with their answers and their outcomes."""

    contour: Contour
    y: Array
    categories: Array | None
    groups: Array | None

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Array | slice) -> _Judged:
        categories = per_row(self.categories, rows)
        return _Judged(self.contour[rows], self.y[rows], categories, per_row(self.groups, rows))


class ChangeWatch:
    """A monitor's test, until its first alarm; and the last rows that have an outcome."""

    def __init__(self, answerer: Answerer, notes: Notes) -> None:
        self._answerer = answerer
        self._notes = notes
        self._test = ChangeTest.of(answerer.predictor, ALARM)
        self._last: deque[_Judged] = deque()

    def observe(self, table: Table, answers: Answers) -> None:
        assert answers.y is not None
        known = rows_with_outcomes(answers.y)
        if not len(known):
            return
        groups = self._answerer.reader.groups(table)
        rows = _Judged(answers.contour, answers.y, answers.categories, groups).take(known)
        self._keep_last(rows)
        if not self._test.alarms:
            self._look_for_a_change(rows, answers.row_numbers[known])

    def last_shortfall(self) -> CoverageLine | None:
        """The last rows' line, if they fall short after an alarm while the whole table does not.

        A table may be merely sorted, so those rows have no promise of their own.
        """
        # The test sees only each subject's first row, and so misses a change in those who return.
        may_have_changed = self._test.alarms or self._test.subjects
        if not may_have_changed or self._answerer.totals.coverage.verdict().is_broken:
            return None
        alpha = self._answerer.levels[0]
        tally = CoverageTally()
        for part in self._last:
            regions = {alpha: part.contour.region(alpha)}
            tally.observe(
                part.contour, regions, part.y, categories=part.categories, groups=part.groups
            )
        line = tally.verdict().overall()
        if not line.falls_short:
            return None
        return replace(line, scope=POSITION, name=f"the last {line.rows:,}", is_promised=False)

    def _keep_last(self, rows: _Judged) -> None:
        self._last.append(rows)
        while (n_extra := sum(map(len, self._last)) - _N_LAST) > 0:
            oldest = self._last.popleft()
            if len(oldest) > n_extra:
                self._last.appendleft(oldest.take(slice(n_extra, None)))

    def _look_for_a_change(self, rows: _Judged, row_numbers: Array) -> None:
        test = self._test
        n_earlier = test.n_rows
        test.observe(self._answerer.predictor, rows.contour, rows.y, rows.categories, rows.groups)
        if not test.alarms:
            return
        row = row_numbers[test.alarms[0] - n_earlier]
        subject = f" for {test.alarm_strata[0]}" if test.alarm_strata[0] else ""
        self._notes.add(
            f"warning: by row {row:,} the errors{subject} have grown beyond those before. If the"
            " file is in time order, the model went wrong a little before that row: judge the rows"
            " since then by themselves. If it is merely sorted, this means nothing"
        )
