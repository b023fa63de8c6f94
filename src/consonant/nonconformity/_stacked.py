"""Putting the rows of several kept summaries into one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from .._common.arrays import Numbers, has_axes, unroll
from ._transformed import Rescaled
from .summaries import Band, Ladder, Paired, Summary, Valley


def stacked(summaries: Sequence[Summary]) -> Summary:
    """Put the rows of several summaries one after another.

    The result holds nothing of the rows that `Summary.take` has left out.

    Parameters
    ----------
    summaries : sequence of Summary
        What `keepable` gave for one score, or some rows of that.

    Returns
    -------
    Summary
        Of the same kind.

    Examples
    --------
    >>> stacked([Band.around(np.array([10.0])), Band.around(np.array([20.0]))]).best()
    array([10., 20.])
    """
    first = summaries[0]
    if any(type(summary) is not type(first) for summary in summaries):
        raise TypeError("the score's summarise(X) must give the same kind of summary for all rows")
    if isinstance(first, Paired):
        pairs = cast("Sequence[Paired]", summaries)
        firsts = stacked([pair.first for pair in pairs])
        return Paired(firsts, stacked([pair.second for pair in pairs]))
    if isinstance(first, Rescaled):
        inner = [summary.inner for summary in cast("Sequence[Rescaled]", summaries)]
        return replace(first, inner=stacked(inner))
    if isinstance(first, Ladder):
        return _stacked_ladders(cast("Sequence[Ladder]", summaries))
    if isinstance(first, Valley):
        return _stacked_valleys(cast("Sequence[Valley]", summaries))
    return _stacked_bands(cast("Sequence[Band]", summaries))


def _stacked_bands(bands: Sequence[Band]) -> Band:
    sizes = [len(band.best()) for band in bands]

    def field(name: str) -> Numbers:
        """One number for all the rows stays so."""
        values: list[Numbers] = [getattr(band, name) for band in bands]
        if not any(map(has_axes, values)) and all(value == values[0] for value in values):
            return values[0]
        return np.concatenate(list(map(np.broadcast_to, values, sizes)))

    low = np.concatenate([band.low for band in bands])
    high = np.asarray(field("high"))
    if np.array_equal(low, high):
        high = low  # which a band takes as a sign that it has no width
    return type(bands[0])(low, high, field("scale_below"), field("scale_above"), field("offset"))


def _stacked_ladders(ladders: Sequence[Ladder]) -> Ladder:
    edges = np.concatenate([ladder.edges.take(ladder.rows, axis=1) for ladder in ladders], axis=1)
    return Ladder(ladders[0].rungs, edges, np.arange(edges.shape[1]))


def _stacked_valleys(valleys: Sequence[Valley]) -> Valley:
    tables = []
    for valley in valleys:
        row, place = unroll(valley.last - valley.first + 1)
        cells = valley.first[row] + place
        tables.append([valley.knots[cells], valley.heights[cells], valley.slopes[cells]])
    knots, heights, slopes = map(np.concatenate, zip(*tables, strict=True))
    lengths = np.concatenate([valley.last - valley.first + 1 for valley in valleys])
    to_bottom = np.concatenate([valley.bottom - valley.first for valley in valleys])
    first = np.cumsum(lengths) - lengths
    return Valley(knots, heights, slopes, first, first + lengths - 1, first + to_bottom)
