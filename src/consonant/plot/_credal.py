"""The credal sets of contours."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._common.arrays import Array
from .._common.messages import require
from ..imprecise import ByLabel, LabelCredalSet, NumericCredalSet, by_label
from ._contours import visible_steps
from ._style import (
    BLUE,
    PALE,
    PROBABILITY_LIMITS,
    RED,
    only_row,
    plain,
    prepared_axes,
    require_matplotlib,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from mpltern.ternary import TernaryAxes


_LOWEST_SHOWN = 0.02  # the band is drawn until it is this near to 0 and to 1


def triangle(credal: LabelCredalSet, ax: Axes | None = None, pmf: ByLabel | None = None) -> Axes:
    """Draw one row's credal set within the triangle of all pmfs on three labels.

    Parameters
    ----------
    credal : LabelCredalSet
        A single row, or a batch of one.
    ax : matplotlib.axes.Axes, optional
        Axes with ``projection="ternary"``, which importing mpltern provides. By default, a new
        figure.
    pmf : array-like of shape (3,), dict or series, optional
        A pmf to mark. After `transduce`, the labels' frequencies by default.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Raises
    ------
    TypeError
        If there are several rows.
    ValueError
        Unless there are three labels, and the axes are ternary.
    """
    credal = only_row(credal, "a credal set", "credal_set")
    if len(credal.labels) != 3:
        raise ValueError(
            f"the triangle needs 3 labels, not {len(credal.labels)}: plot the contour instead"
        )
    ax = _ternary_axes(ax)
    _polygon(ax, np.asarray(credal.extreme_points()))
    if pmf is not None:
        _star(ax, by_label(pmf, credal.labels, "the pmf"), "pmf")
    elif credal.contour.frequencies is not None:
        _star(ax, credal.contour.frequencies, "empirical pmf")
    _name_corners(ax, credal.labels)
    ax.grid(linewidth=0.3)
    ax.legend(loc="upper left", bbox_to_anchor=(-0.25, 1.15), frameon=False, fontsize="small")
    return ax


def _ternary_axes(ax: Axes | None) -> Axes:
    require_matplotlib()
    require("mpltern", "plot")
    ax = prepared_axes(ax, projection="ternary")
    if ax.name != "ternary":
        raise ValueError('the axes need projection="ternary" (import mpltern first)')
    return ax


def _polygon(ax: Axes, vertices: Array) -> None:
    # The set is convex, so the angles about its middle put the vertices in order around it.
    first, second, _ = (vertices - vertices.mean(axis=0)).T
    around = vertices[np.argsort(np.arctan2(first, second))]
    ax.fill(
        *around.T,
        facecolor=PALE,
        edgecolor=BLUE,
        linewidth=2,
        zorder=3,
        clip_on=False,
        label="credal set",
    )
    ax.plot(*around.T, "o", color=BLUE, markersize=4, clip_on=False)


def _star(ax: Axes, pmf: Array, label: str) -> None:
    ax.plot(*pmf[:, None], "*", color=RED, markersize=11, zorder=4, label=label, clip_on=False)


def _name_corners(ax: TernaryAxes, labels: Array) -> None:
    top, left, right = (f"P({plain(label)})" for label in labels.tolist())
    ax.set_tlabel(top)
    ax.set_llabel(left)
    ax.set_rlabel(right)


def distribution_bounds(credal: NumericCredalSet, ax: Axes | None = None) -> Axes:
    """Draw the band in which the distribution functions of one row's credal set lie.

    Parameters
    ----------
    credal : NumericCredalSet
        A single row, or a batch of one.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Raises
    ------
    TypeError
        If there are several rows.
    """
    ax = prepared_axes(ax)
    contour = only_row(credal, "a credal set", "credal_set").contour
    edges, values = visible_steps(contour, _LOWEST_SHOWN)
    # P(Y ≤ y) is at most the contour's highest value up to y, and P(Y > y) its highest beyond y.
    highest_so_far = np.maximum.accumulate(values)
    highest_to_come = np.maximum.accumulate(values[::-1])[::-1]
    lower = 1 - highest_to_come
    if contour.outcome_space.is_whole:
        # Beyond y lies y + 1, which from a step's last number is in the next step.
        starts = np.union1d(edges[:-1], edges[1:] - 1).clip(edges[0], edges[-1] - 1)
        highest_so_far = highest_so_far[np.searchsorted(edges[:-1], starts, "right") - 1]
        lower = lower[np.searchsorted(edges[:-1], starts + 1, "right") - 1]
        edges = np.append(starts, edges[-1])
    ax.stairs(highest_so_far, edges, baseline=lower, fill=True, facecolor=PALE, edgecolor=BLUE)
    ax.set(xlim=(edges[0], edges[-1]), ylim=PROBABILITY_LIMITS)
    ax.set(xlabel="y", ylabel="bounds on P(Y ≤ y)")
    return ax
