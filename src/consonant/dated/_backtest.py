"""Rolling origins: standing at past dates, and predicting the rows that came after each."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np

from .._common.arrays import Array
from .._common.messages import progress, warn
from ..data import Fold
from ..ranking import Weights
from ._rows import DatedRows, Past, spread

# A backtest's learners see no more rows than this, so that it costs a large table about one more
# fit. They then do a little worse than the final learner, which errs on the wide side.
MOST_TRAINING_ROWS = 20_000
_MOST_TESTED_ROWS = 4000  # at one origin
_FEWEST_TRAINING_ROWS = 3
_LEAST_TRAINING_SHARE = 0.1
_ROWS_WANTED = 19  # tested in each stratum, which a 95% region needs
_GROUP_FOLDS = 3
# Origins crowd towards the end, where the past is most like the future.
_CROWDING = 1.5


@dataclass(frozen=True)
class Backtest:
    """One entry for each row that was predicted from each origin."""

    rows: Array  # positions in the table
    leads: Array  # in periods after the origin
    origins: Array  # numbered from 0
    outputs: Array  # entries × whatever the model gave

    @classmethod
    def run(
        cls,
        past: Past,
        predict: Callable[[Past, Past], Array],
        n_origins: int,
        period: float,
    ) -> Self | None:
        """None if the table is too short. `predict` learns from one part and answers another."""
        times = past.rows.times
        folds = _folds(past, n_origins)
        results: list[tuple[Array, Array, Array, Array]] = []
        for origin, fold in progress(folds, len(folds), "Backtesting"):
            # A learner may refuse so few rows, as one that needs k neighbours does. Any other
            # fault has shown already, when it was trained on all of them.
            with suppress(ValueError):
                outputs = predict(past.take(fold.train), past.take(fold.held))
                leads = (times[fold.held] - origin) / period
                results.append((fold.held, leads, np.full(len(leads), len(results)), outputs))
        if not results:
            return None
        return cls(*(np.concatenate(parts) for parts in zip(*results, strict=True)))

    def take(self, entries: Array) -> Self:
        return type(self)(*(values[entries] for values in vars(self).values()))

    def margin(self, with_one_origin: float) -> float:
        """The factor by which regions are widened, which nears 1 as origins are added.

        Errors from one origin rise and fall together, so a backtest knows less than its count of
        rows suggests. It has also met only some of the turns that the future may take.
        """
        return 1 + with_one_origin / math.sqrt(self.origins.max() + 1)

    @property
    def octaves(self) -> Array:
        """0 for a lead of 1, then 1 for leads of 2 and 3, 2 for 4 to 7, and so on."""
        return np.log2(np.maximum(np.round(self.leads), 1)).astype(np.intp)

    def shares(self) -> Array:
        """How much each entry counts; they sum to 1.

        Most entries are at long leads from the oldest origins. Those of one origin and octave are
        much alike, so n of them count as √n.
        """
        cells = self.origins * (self.octaves.max() + 1) + self.octaves
        shares = 1 / np.sqrt(np.bincount(cells)[cells])
        return np.asarray(shares / shares.sum())

    def weights(self, groups: Array | None) -> Weights:
        """A new row weighs as much as one tested row, or one group, over all of its origins."""
        units = self.rows if groups is None else groups[self.rows]
        return Weights(self.shares(), 1 / len(np.unique(units)), "weights")


def leads_of(rows: DatedRows, last_time: float, period: float) -> Array:
    """In periods. A row that is not after the last time has the lead 0."""
    return np.asarray(np.maximum(rows.times - last_time, 0) / period)


def warn_if_untested(leads: Array, longest: float) -> None:
    if np.any(np.round(leads) > np.round(longest)):
        warn(
            f"some rows lie further ahead than could be backtested: the longest lead was"
            f" {longest:,.0f} of the table's steps, and beyond it regions are widened by a guess"
        )


def period_of(rows: DatedRows) -> float:
    """The usual step between the table's times, which is the unit of a lead."""
    return float(np.median(np.diff(np.unique(rows.times))))


def _folds(past: Past, n_origins: int) -> list[tuple[float, Fold]]:
    """Each origin, with the rows up to it and some of those after it."""
    times = past.rows.times
    groups = past.groups
    origins = _origins(times, n_origins, _ROWS_WANTED * len(np.unique(past.strata.codes)))
    if groups is not None and 0 < len(origins) < _GROUP_FOLDS:
        origins = np.resize(origins, _GROUP_FOLDS)  # so that every group has its turn
    folds = []
    for number, origin in enumerate(origins.tolist()):
        is_training = times <= origin
        is_tested = ~is_training
        if groups is not None:
            is_held = groups % _GROUP_FOLDS == number % _GROUP_FOLDS
            is_training &= ~is_held
            is_tested &= is_held
        if is_training.sum() >= _FEWEST_TRAINING_ROWS and is_tested.any():
            tested = spread(np.flatnonzero(is_tested), _MOST_TESTED_ROWS)
            folds.append((origin, Fold(tested, len(times), np.flatnonzero(is_training))))
    return folds


def _origins(times: Array, n_origins: int, rows_wanted: int) -> Array:
    """They go back half way, or further if that would leave few rows to test."""
    dates, counts = np.unique(times, return_counts=True)
    rows_so_far = np.cumsum(counts)
    last = len(dates) - 1
    leaves_enough = np.searchsorted(rows_so_far, len(times) - rows_wanted, "right") - 1
    fewest = max(_FEWEST_TRAINING_ROWS, _LEAST_TRAINING_SHARE * len(times))
    trains_enough = np.searchsorted(rows_so_far, fewest)
    wanted = min(last - len(dates) // 2, int(leaves_enough))
    earliest = min(max(wanted, int(trains_enough)), last - 1)
    shares = (np.arange(1, n_origins + 1) / n_origins) ** _CROWDING
    steps_back = np.unique(np.ceil(shares * (last - earliest)).astype(np.intp))
    return np.asarray(dates[last - steps_back])
