"""What a training column is: a measurement, a category, a time, or only a name for its row.

These are guesses from the training rows alone, so a wrong one cannot break the promise.
"""

from __future__ import annotations

import re
from collections.abc import Hashable

import numpy as np

from ..._common.arrays import Array
from ...data import (
    date_readings,
    kind_of,
    may_hold_times,
    missing,
    names_period,
    names_subject,
    names_time,
)
from ._column import JudgedColumn, as_numbers_or_gaps, as_text_or_gaps
from ._frequencies import Frequencies
from ._values import Usual, UsualCategories, UsualNumbers, UsualTimes

_NEARLY_ALL = 0.9
_MOST_CHANCE_OF_NEW = 0.5  # text that is new more often is free text, or names its row
_TEXTS_TRIED_AS_DATES = 20
_NAMES_A_KEY = re.compile(r"(?i)(?:^|[\W_])(?:no|nr|number|key|index|row|rownames)\.?$")
_MOST_CODES = 50  # a column named as a code lists shops or sites; with more, orders or people
# Serial numbers hardly repeat, where so many pairs of measurements would be equal by chance.
_TELLING_PAIRS = 10
_MOST_SHARE_OF_PAIRS = 0.1
_FEWEST_IN_ORDER = 20  # fewer distinct values may be in order by chance, or by design
_MOST_UNEVENNESS = 0.1  # how far a counter strays from a straight line, as a share of its range
_MOST_STAMP_RANGE = 0.2  # a stamp such as 20240105 has a range far below its size


def learn_column(
    name: Hashable, cells: Array, *, is_categorical: bool, is_kept: bool, may_bend: bool
) -> JudgedColumn:
    """A column that `is_kept` is taken for neither a time nor an identifier."""
    kind = "text" if is_categorical else kind_of(cells)
    values = as_text_or_gaps(cells) if kind == "text" else as_numbers_or_gaps(cells)
    filled = values[~missing(values)]
    usual: Usual | None
    if not len(filled):
        usual = None
    elif kind == "text":
        frequencies = Frequencies.of(filled)
        is_judged = is_kept or _are_categories(name, filled, frequencies)
        usual = UsualCategories(frequencies) if is_judged else None
    elif is_kept or kind in ("duration", "time"):
        usual = UsualNumbers.of(filled, may_bend)
    elif kind == "number" and _are_identifiers(name, filled):
        usual = None
    elif kind == "date" or _are_times(name, filled):
        usual = UsualTimes.of(filled)
    else:
        usual = UsualNumbers.of(filled, may_bend)
    return JudgedColumn(name, len(values), len(values) - len(filled), usual)


def _names_code(name: Hashable) -> bool:
    return names_subject(name) or bool(_NAMES_A_KEY.search(str(name)))


def _are_categories(name: Hashable, texts: Array, frequencies: Frequencies) -> bool:
    """Whether a value that training lacks would be news."""
    if frequencies.chance_of_new > _MOST_CHANCE_OF_NEW or names_period(name):
        return False
    n_distinct = len(frequencies.values)
    n_runs = 1 + np.sum(texts[1:] != texts[:-1])
    never_return = n_distinct >= _NEARLY_ALL * n_runs  # as the numbers of orders, over their lines
    if _names_code(name) and n_distinct > _MOST_CODES and never_return:
        return False
    tried = frequencies.values[:_TEXTS_TRIED_AS_DATES]
    return bool(np.mean([bool(date_readings(text)) for text in tried]) < _NEARLY_ALL)


def _are_identifiers(name: Hashable, values: Array) -> bool:
    """Whether these are whole numbers that name rows, by the column's name, order or repeats."""
    if np.any(values % 1) or names_period(name):
        return False
    _, counts = np.unique(values, return_counts=True)
    if _names_code(name) and len(counts) >= min(_NEARLY_ALL * len(values), _MOST_CODES + 1):
        return True
    if len(counts) == len(values) and _are_in_order(values):
        line = np.linspace(values[0], values[-1], len(values))
        if np.abs(values - line).max() <= _MOST_UNEVENNESS * np.ptp(values):
            return True
    # Two draws from k whole numbers are equal with a chance of 1 / k at least.
    n_pairs_by_chance = len(values) * (len(values) - 1) / 2 / (np.ptp(values) + 1)
    n_pairs = np.sum(counts * (counts - 1) / 2)
    is_telling = n_pairs_by_chance >= _TELLING_PAIRS
    return bool(is_telling and n_pairs <= _MOST_SHARE_OF_PAIRS * n_pairs_by_chance)


def _are_times(name: Hashable, values: Array) -> bool:
    if names_period(name) or may_hold_times(str(name), values.min(), values.max()):
        return True
    is_stamp = np.ptp(values) < _MOST_STAMP_RANGE * values.min()
    return bool((names_time(name) or is_stamp) and _are_in_order(values))


def _are_in_order(values: Array) -> bool:
    steps = np.diff(values)
    has_one_direction = np.all(steps >= 0) or np.all(steps <= 0)
    return bool(has_one_direction and np.count_nonzero(steps) >= _FEWEST_IN_ORDER)
