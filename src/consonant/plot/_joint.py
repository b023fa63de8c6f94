"""Regions of several targets, seen along two."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ..imprecise import JointContour, JointRegion, JointSpace
from ..ranking import Levels, check_levels
from ._style import BLUE, RED, legend_above, only_row, plain, prepared_axes, region_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_REGIONS = 30  # more would hide each other
_OPACITIES = (0.15, 0.45)  # of the widest region and of the narrowest
_UNBOUNDED = "unbounded regions are not drawn"


def joint_contour(
    contour: JointContour,
    ax: Axes | None = None,
    alpha: Levels = (0.1, 0.25, 0.5),
    y: ArrayLike | None = None,
    targets: Sequence[Hashable] = (0, 1),
) -> Axes:
    """Draw one row's nested regions, as their shadows on two targets.

    Parameters
    ----------
    contour : JointContour
        A single row, or a batch of one.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    alpha : float or sequence of float, default=(0.1, 0.25, 0.5)
        The miss rates of the regions.
    y : array-like of shape (n_targets,), optional
        The true outcome, to mark.
    targets : (str or int, str or int), default=(0, 1)
        The names or positions of the two.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Raises
    ------
    TypeError
        If there are several rows.
    """
    row = only_row(contour, "a joint contour", "contour")
    ax, pair = _named_axes(ax, row.outcome_space, targets)
    levels = sorted(check_levels(alpha))
    for level, opacity in zip(levels, np.linspace(*_OPACITIES, len(levels)), strict=True):
        _fill(ax, row.cut(level), targets, opacity, region_name(level))
    ax.plot(*row.best[pair], "o", color="black", markersize=4, label="prediction")
    if y is not None:
        outcome = row.outcome_space.in_order(y).ravel()
        ax.plot(*outcome[pair], "x", color=RED, label="outcome")
    legend_above(ax)
    return ax


def joint_region(
    region: JointRegion,
    ax: Axes | None = None,
    y: ArrayLike | None = None,
    targets: Sequence[Hashable] = (0, 1),
) -> Axes:
    """Draw the regions of the first 30 rows, as their shadows on two targets.

    Parameters
    ----------
    region : JointRegion
        A single row or a batch.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    y : array-like of shape (n_samples, n_targets), optional
        The true outcomes, to mark.
    targets : (str or int, str or int), default=(0, 1)
        The names or positions of the two.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.
    """
    ax, pair = _named_axes(ax, region.outcome_space, targets)
    for row in [region] if region.is_single else region[:_MOST_REGIONS]:
        _fill(ax, row, targets, _OPACITIES[0])
    if y is not None:
        outcomes = np.atleast_2d(region.outcome_space.in_order(y))
        is_covered = np.atleast_1d(region.contains(outcomes))[:_MOST_REGIONS]
        shown = outcomes[:_MOST_REGIONS, pair]
        ax.plot(*shown[is_covered].T, ".", color="black", label="covered")
        ax.plot(*shown[~is_covered].T, "x", color=RED, label="missed")
        legend_above(ax)
    return ax


def _named_axes(
    ax: Axes | None, space: JointSpace, targets: Sequence[Hashable]
) -> tuple[Axes, list[int]]:
    """Also gives the positions of the two targets."""
    pair = [space.position(target) for target in targets]
    if len(set(pair)) != 2:
        raise ValueError(f"a picture is of two different targets, not {tuple(targets)}")
    names = [space.targets[position] for position in pair]
    across, up = (plain(name) if isinstance(name, str) else f"target {name}" for name in names)
    ax = prepared_axes(ax)
    ax.set(xlabel=across, ylabel=up)
    return ax, pair


def _fill(
    ax: Axes,
    row: JointRegion,
    targets: Sequence[Hashable],
    opacity: float,
    label: str | None = None,
) -> None:
    outline = row.outline(targets)
    if np.isinf(outline).any():
        ax.set_title(_UNBOUNDED, fontsize="small", loc="right")
        return
    ax.fill(*outline.T, facecolor=(BLUE, opacity), edgecolor=BLUE, linewidth=0.8, label=label)
