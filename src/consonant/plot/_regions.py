"""The regions of many rows, side by side."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .._common.arrays import Array
from .._common.intervals import Intervals
from ..imprecise import NumericRegion
from ._style import BLUE, RED, legend_above, prepared_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARGIN_PARTS = 20  # the margin is the range over this
# In points: the rows' lines together fill about the axes' width, within limits for each line.
_TOTAL_LINE_WIDTH = 300
_LINE_WIDTH_LIMITS = (0.5, 12)
_SMALLEST_POINT = 2
_LIGHTEST_SHADE = 0.3
_DARKEST_SHADE = 0.75
_MOST_ROWS_AS_SHAPES = 1000  # more go into an SVG or PDF file as one image, whose size is fixed


def numeric_region(
    region: NumericRegion, ax: Axes | None = None, y: ArrayLike | None = None
) -> Axes:
    """Draw each row's intervals, ordered by their middle.

    Parameters
    ----------
    region : NumericRegion
        A batch, or a single row.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    y : array-like of shape (n_samples,), optional
        The true outcomes, to mark.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.
    """
    with np.errstate(invalid="ignore"):  # the whole line has no middle
        middles = np.atleast_1d(np.add(region.low, region.high) / 2)
    middles = np.where(np.isfinite(middles), middles, np.nan)
    return nested_regions(prepared_axes(ax), {"region": region}, middles, y)


def nested_regions(
    ax: Axes, regions: dict[str, NumericRegion], centres: Array, y: ArrayLike | None
) -> Axes:
    """Draw a vertical line for each row and region, by name. The widest must come first."""
    from matplotlib import colormaps

    order = np.argsort(centres)
    layers = {name: region.on_line().take(order) for name, region in regions.items()}
    outcomes = np.empty(0) if y is None else np.ravel(y)
    bottom, top = _limits(layers.values(), np.concatenate([centres, outcomes]))
    width = float(np.clip(_TOTAL_LINE_WIDTH / len(centres), *_LINE_WIDTH_LIMITS))
    shades = np.linspace(_LIGHTEST_SHADE, _DARKEST_SHADE, len(layers))
    for (name, pieces), shade in zip(layers.items(), shades, strict=True):
        exists = ~np.isnan(pieces.low)
        rows, _ = np.nonzero(exists)
        low = pieces.low[exists].clip(bottom, top)
        high = pieces.high[exists].clip(bottom, top)
        ax.vlines(rows, low, high, color=colormaps["Blues"](shade), linewidth=width, label=name)
        is_point = low == high  # whose line has no length
        if is_point.any():
            ax.plot(
                rows[is_point],
                low[is_point],
                "_",
                color=colormaps["Blues"](shade),
                markersize=max(width, _SMALLEST_POINT),
                markeredgewidth=_SMALLEST_POINT,
            )
        _mark_unbounded(ax, pieces.low, bottom, "v")
        _mark_unbounded(ax, pieces.high, top, "^")
    if y is not None:
        places = np.arange(len(centres))
        ax.plot(places, outcomes[order], ".", color=RED, markersize=4, label="outcome")
    if len(centres) > _MOST_ROWS_AS_SHAPES:
        for artist in (*ax.collections, *ax.lines):
            artist.set_rasterized(True)
    ax.set(ylim=(bottom, top), xlabel="rows, ordered by prediction", ylabel="outcome", xticks=[])
    legend_above(ax)
    return ax


def _limits(layers: Iterable[Intervals], points: Array) -> tuple[float, float]:
    """A range that shows the points and every finite end."""
    ends = [np.ravel([pieces.low, pieces.high]) for pieces in layers]
    shown = np.concatenate([points, *ends])
    shown = shown[np.isfinite(shown)]
    if not len(shown):
        shown = np.zeros(1)
    margin = np.ptp(shown) / _MARGIN_PARTS or 1.0
    return shown.min() - margin, shown.max() + margin


def _mark_unbounded(ax: Axes, ends: Array, edge: float, arrow: str) -> None:
    """Put an arrow at the picture's edge for each infinite end."""
    rows, _ = np.nonzero(np.isinf(ends))
    if not len(rows):
        return
    _, in_legend = ax.get_legend_handles_labels()
    label = None if "unbounded" in in_legend else "unbounded"
    ax.plot(rows, np.full(len(rows), edge), arrow, color=BLUE, clip_on=False, label=label)
