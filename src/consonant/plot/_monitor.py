"""A monitor's course."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..evaluation import Monitor
from ._style import BLUE, GREY, PALE, RED, legend_above, prepared_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_POINTS = 2000
_MOST_ALARMS = 50
# The latest rows are this part of all of them, so that their line stays calm, but at least so many.
_LATEST_PART = 1 / 50
_FEWEST_LATEST = 50


def monitor(watch: Monitor, ax: Axes | None = None) -> Axes:
    """Draw the coverage so far with its interval, that of the latest rows, and the alarms.

    Parameters
    ----------
    watch : Monitor
        What ``model.monitor()`` gave.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.
    """
    ax = prepared_axes(ax)
    table = watch.to_frame()
    n_latest = max(round(_LATEST_PART * len(table)), _FEWEST_LATEST)
    table["latest"] = table["covered"].rolling(n_latest).mean()
    drawn = table.iloc[_spread(len(table), _MOST_POINTS)]
    rows = drawn.index.to_numpy()

    ax.fill_between(rows, drawn["coverage_low"], drawn["coverage_high"], color=PALE, linewidth=0)
    ax.plot(rows, drawn["coverage"], color=BLUE, label="so far")
    if len(table) > n_latest:
        ax.plot(rows, drawn["latest"], color=GREY, linewidth=1, label=f"latest {n_latest:,} rows")
    ax.axhline(1 - watch.alpha, color="black", linestyle="--", linewidth=1, label="promised")
    alarms = np.flatnonzero(table["alarm"])
    if len(alarms):
        ax.axvline(alarms[0], color=RED, linewidth=1, label="alarm")
        later = alarms[_spread(len(alarms), _MOST_ALARMS)][1:]
        ax.plot(later, np.zeros(len(later)), "|", color=RED, markersize=12, clip_on=False)
    ax.set(xlabel="row", ylabel="coverage", ylim=(0, 1.02))
    legend_above(ax)
    return ax


def _spread(count: int, most: int) -> list[int]:
    """Evenly spaced positions, with the first and the last among them."""
    return list(np.linspace(0, count - 1, min(count, most)).astype(int))
