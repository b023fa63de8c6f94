"""Contours."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .._common.arrays import Array
from ..imprecise import UNSEEN, LabelContour, NumericContour, apart_from_unseen
from ..ranking import Levels, exceeds
from ._regions import nested_regions
from ._style import (
    BLUE,
    GREY,
    PALE,
    PROBABILITY_LIMITS,
    RED,
    legend_above,
    plain,
    prepared_axes,
    region_name,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LABELS = 30
_CHARACTERS_ACROSS = 45  # labels that take more are turned upright
_LEVEL_FOR_ONE_ROW = 0.1
_LEVELS_FOR_A_BATCH = (0.1, 0.25, 0.5)
_N_SLICES = 1000  # of a curve's width, each narrower than a pixel of the usual picture


def label_contour(contour: LabelContour, ax: Axes | None = None, alpha: float = 0.1) -> Axes:
    """Draw one row as bars with its region in colour, or a batch as a heat map.

    Parameters
    ----------
    contour : LabelContour
        A single row or a batch. Only its 30 most plausible labels are shown, and last
        ``(other)``, if some label occurred only once or a new one is in a region.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    alpha : float, default=0.1
        For one row, the miss rate of the region.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.
    """
    ax = prepared_axes(ax)
    values = np.atleast_2d(contour.values)
    most_plausible = np.argsort(-values.mean(axis=0), kind="stable")[:_MOST_LABELS]
    shown = np.sort(most_plausible)
    values = values[:, shown]
    shows_unseen = contour.outcome_space.has_strays or bool(exceeds(contour.unseen, alpha).any())
    if shows_unseen:
        values = np.column_stack([values, np.atleast_1d(contour.unseen)])
    _name_labels(ax, contour.labels[shown], len(contour.labels), shows_unseen)
    if len(values) > 1:
        _heat_map(ax, values)
    else:
        contour.region(alpha)  # checks the level, and warns if there are too few rows
        _bars(ax, values[0], exceeds(values[0], alpha), alpha)
    return ax


def _name_labels(ax: Axes, shown: Array, n_labels: int, shows_unseen: bool) -> None:
    names = [plain(apart_from_unseen(str(label))) for label in shown.tolist()]
    if shows_unseen:
        names.append(UNSEEN)
    is_crowded = sum(map(len, names)) > _CHARACTERS_ACROSS
    ax.set_xticks(range(len(names)), names, rotation=90 if is_crowded else 0)
    if len(shown) < n_labels:
        title = f"the {len(shown)} most plausible of {n_labels:,} labels"
        ax.set_title(title, loc="right", fontsize="small")


def _heat_map(ax: Axes, values: Array) -> None:
    ax.locator_params(axis="y", integer=True)
    image = ax.imshow(values, aspect="auto", cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, label="plausibility")
    ax.set_ylabel("row")


def _bars(ax: Axes, values: Array, is_kept: Array, alpha: float) -> None:
    if is_kept.any():
        ax.bar(np.flatnonzero(is_kept), values[is_kept], color=BLUE, label=region_name(alpha))
    if not is_kept.all():
        ax.bar(np.flatnonzero(~is_kept), values[~is_kept], color=GREY, label="ruled out")
    _mark_level(ax, alpha)


def numeric_contour(
    contour: NumericContour,
    ax: Axes | None = None,
    alpha: Levels | None = None,
    y: ArrayLike | None = None,
) -> Axes:
    """Draw one row as a curve over its shaded region, or a batch as nested intervals.

    Parameters
    ----------
    contour : NumericContour
        A single row, or a batch, whose rows are ordered by their prediction.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    alpha : float or sequence of float, optional
        The miss rates of the regions: by default 0.1 for one row, and (0.1, 0.25, 0.5) for a
        batch. One row shows only the smallest.
    y : float or array-like of shape (n_samples,), optional
        The true outcomes, to mark.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.
    """
    ax = prepared_axes(ax)
    if contour.n_samples > 1:
        levels = _LEVELS_FOR_A_BATCH if alpha is None else np.sort(np.atleast_1d(alpha))
        regions = {region_name(level): contour.region(level) for level in levels}
        return nested_regions(ax, regions, np.asarray(contour.best), y)
    row = contour if contour.is_single else contour[0]
    level = _LEVEL_FOR_ONE_ROW if alpha is None else float(np.min(alpha))
    _curve(ax, row, level, y)
    return ax


def _curve(ax: Axes, contour: NumericContour, alpha: float, y: ArrayLike | None) -> None:
    edges, values = visible_steps(contour, lowest=alpha / 2, also=y)
    if contour.outcome_space.is_whole:  # each number gets a bar of width 1, centred on it
        edges = edges - 0.5
        ax.locator_params(axis="x", integer=True)
    ax.stairs(values, edges, baseline=None, color=BLUE, linewidth=1.5, zorder=2)
    # The two tails, out to the picture's edges.
    ax.hlines(values[[0, -1]], edges[[0, -2]], edges[[1, -1]], color=BLUE, linewidth=1.5)
    contour.region(alpha)  # checks the level, and warns if there are too few rows
    in_region = np.where(values > alpha, values, 0)
    ax.stairs(in_region, edges, fill=True, color=PALE, label=region_name(alpha))
    if y is not None:
        ax.axvline(np.ravel(y)[0], color="black", linewidth=1, label="outcome")
    ax.set(xlim=(edges[0], edges[-1]), xlabel="outcome")
    _mark_level(ax, alpha)


def visible_steps(
    contour: NumericContour, lowest: float, also: ArrayLike | None = None
) -> tuple[Array, Array]:
    """A single row's edges and values, cut to a range that shows it down to `lowest`, and `also`.

    The first and the last edge are the ends of that range. Each step runs up to the next one, and
    impossible outcomes have steps of height 0. Steps too fine to see are joined.
    """
    low, high, values = contour.steps()
    is_shown = values > lowest
    extra = np.empty(0) if also is None else np.ravel(also)
    points = np.concatenate([low[is_shown], high[is_shown], extra])
    points = points[np.isfinite(points)]
    if not len(points):
        points = np.atleast_1d(contour.best)
    left = points.min()
    right = points.max()
    # A lone point has no width, so its margin goes by its size, and at 0 by nothing.
    margin = (right - left) / 8 or abs(left) / 10 or 1.0
    past_last = high[-1]
    if contour.outcome_space.is_whole:
        right += 1
        past_last += 1
        margin = np.ceil(margin)
    edges = np.append(low, past_last)
    if np.isfinite(edges[0]):
        edges = np.append(-np.inf, edges)
        values = np.append(0.0, values)
    if np.isfinite(edges[-1]):
        edges = np.append(edges, np.inf)
        values = np.append(values, 0.0)
    return _thinned(edges.clip(left - margin, right + margin), values)


def _thinned(edges: Array, values: Array) -> tuple[Array, Array]:
    """At most three steps from each thin slice of the width, however many rows calibrated.

    Of the steps that start in a slice, the last is kept, since it may run on. So are the lowest
    and the highest, unless the line from the slice before to that last step passes them anyway.
    """
    if len(values) <= _N_SLICES:
        return edges, values
    slices = np.digitize(edges[:-1], np.linspace(edges[0], edges[-1], _N_SLICES + 1))
    last = np.flatnonzero(np.diff(slices, append=slices[-1] + 1))
    first = np.append(0, last[:-1] + 1)
    entering = values[np.append(0, last[:-1])]
    leaving = values[last]
    by_height = np.lexsort((values, slices))
    lowest = by_height[first]
    highest = by_height[last]
    dips = lowest[values[lowest] < np.minimum(entering, leaving)]
    peaks = highest[values[highest] > np.maximum(entering, leaving)]
    kept = np.unique(np.concatenate([[0], last, dips, peaks]))
    return np.append(edges[kept], edges[-1]), values[kept]


def _mark_level(ax: Axes, alpha: float) -> None:
    ax.axhline(alpha, color=RED, linestyle="--", linewidth=1, label=f"α = {alpha:g}")
    ax.set(ylim=PROBABILITY_LIMITS, ylabel="plausibility")
    legend_above(ax)
