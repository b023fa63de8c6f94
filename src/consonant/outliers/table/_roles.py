"""What a training column is: a measurement, a category, a time, or only a name for its row."""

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
)
from ._column import JudgedColumn, as_numbers_or_gaps, as_text_or_gaps
from ._frequencies import Frequencies
from ._values import Usual, UsualCategories, UsualNumbers, UsualTimes

_MOST_CHANCE_OF_NEW = 0.5  # text that is new more often is free text, or names its row
_MOST_CODES = 50  # a column named as a code lists shops or sites; with more, orders or people
_NAMES_A_CODE = re.compile(r"(?i)(?:^|[\W_])(?:no|nr|number|key|index|row|rownames)\.?$")
_TEXTS_TRIED_AS_DATES = 20
_NEARLY_ALL = 0.9
# Counters hardly repeat, where so many pairs of measurements would be equal by chance.
_TELLING_PAIRS = 10
_MOST_SHARE_OF_PAIRS = 0.1
_FEWEST_TO_RISE = 20


def learn_column(
    name: Hashable, cells: Array, *, is_categorical: bool, is_kept: bool, may_bend: bool
) -> JudgedColumn:
    """A column that `is_kept` is taken for neither a time nor an identifier."""
    is_text = is_categorical or kind_of(cells) == "text"
    values = as_text_or_gaps(cells) if is_text else as_numbers_or_gaps(cells)
    filled = values[~missing(values)]
    usual: Usual | None
    if not len(filled):
        usual = None
    elif is_text:
        frequencies = Frequencies.of(filled)
        is_judged = is_kept or _are_categories(name, frequencies)
        usual = UsualCategories(frequencies) if is_judged else None
    elif is_kept or kind_of(cells) in ("duration", "time"):
        usual = UsualNumbers.of(filled, may_bend)
    elif kind_of(cells) == "date" or _are_periods(name, filled):
        usual = UsualTimes.of(filled)
    else:
        usual = _usual_numbers(name, filled, may_bend)
    return JudgedColumn(name, len(values), len(values) - len(filled), usual)


def _usual_numbers(name: Hashable, values: Array, may_bend: bool) -> Usual | None:
    if np.all(values % 1 == 0):
        if _count_rows(name, values):
            return None
        if names_subject(name) and len(np.unique(values)) > _MOST_CODES:
            return None
    return UsualNumbers.of(values, may_bend)


def _are_categories(name: Hashable, frequencies: Frequencies) -> bool:
    if frequencies.chance_of_new > _MOST_CHANCE_OF_NEW:
        return False
    is_code = names_subject(name) or _NAMES_A_CODE.search(str(name))
    if is_code and len(frequencies.values) > _MOST_CODES:
        return False
    tried = frequencies.values[:_TEXTS_TRIED_AS_DATES]
    are_dates = np.mean([bool(date_readings(text)) for text in tried]) >= _NEARLY_ALL
    return not (are_dates or names_period(name))


def _are_periods(name: Hashable, values: Array) -> bool:
    return names_period(name) or may_hold_times(str(name), values.min(), values.max())


def _count_rows(name: Hashable, values: Array) -> bool:
    """Whether whole numbers are serial numbers, by their name, their order or their repeats."""
    _, counts = np.unique(values, return_counts=True)
    is_named = names_subject(name) or _NAMES_A_CODE.search(str(name))
    if is_named and len(counts) >= _NEARLY_ALL * len(values):
        return True
    if is_named and len(counts) > _MOST_CODES and np.all(np.diff(values) >= 0):
        return True  # as an order's number does, over its lines
    if len(values) >= _FEWEST_TO_RISE and np.all(np.diff(values) > 0):
        return True
    # Two draws from k whole numbers are equal with a chance of 1 / k at least.
    n_pairs_by_chance = len(values) * (len(values) - 1) / 2 / (np.ptp(values) + 1)
    n_pairs = np.sum(counts * (counts - 1) / 2)
    is_telling = n_pairs_by_chance >= _TELLING_PAIRS
    return bool(is_telling and n_pairs <= _MOST_SHARE_OF_PAIRS * n_pairs_by_chance)
