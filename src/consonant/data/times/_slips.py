"""Times that lie far from all the others, such as 2032 or 2204 for 2024."""

from __future__ import annotations

import numpy as np

from ..._common.arrays import Array

_FEWEST_TIMES = 4  # of which most can be told from the rest
# Any more than both of these are a stretch of history in its own right.
_MOST_SLIPS = 3
_MOST_SHARE = 0.01
# A lone time is a slip beyond half the interquartile range, kept within so many usual steps.
_LONE_STEPS = (12, 100)
# Several together are more likely a series that has resumed, so they must lie further off.
_RANGES_FOR_SEVERAL = 20


def are_far_off(times: Array) -> Array:
    """Which of these times, as numbers with NaN for gaps, are taken for slips."""
    distinct = np.unique(times[~np.isnan(times)])
    if len(distinct) < _FEWEST_TIMES:
        return np.zeros(len(times), dtype=bool)
    gaps = np.diff(distinct)
    # Nearly the longest, as weekends and chance leave gaps too; but not one that a slip has left.
    usual_step = np.sort(gaps)[max(min(len(gaps) * 9 // 10, len(gaps) - _MOST_SLIPS - 1), 0)]
    lower, upper = np.quantile(distinct, [0.25, 0.75], method="nearest")
    reach = np.clip((upper - lower) / 2, *(usual_step * np.array(_LONE_STEPS)))

    is_lone = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps)) > reach
    first, last = distinct[~is_lone][[0, -1]]
    fence = _RANGES_FOR_SEVERAL * max(upper - lower, reach)
    is_slip = (distinct < max(first, lower - fence)) | (distinct > min(last, upper + fence))
    are_few = is_slip.sum() <= max(_MOST_SLIPS, _MOST_SHARE * len(distinct))
    return np.isin(times, distinct[is_slip] if are_few else [])
