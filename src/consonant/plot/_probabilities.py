"""Predictive distributions, and how probabilities came true."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..evaluation import Reliability
from ..imprecise import PredictiveDistribution
from ._style import (
    BLUE,
    GREY,
    PALE,
    PROBABILITY_LIMITS,
    RED,
    draw_observed,
    legend_above,
    only_row,
    plain,
    prepared_axes,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHOWN_LEVELS = np.linspace(0.005, 0.995, 991)  # so that an outlier does not set the scale
_MARGIN = 0.1  # as a share of the range that is shown


def predictive_distribution(
    distribution: PredictiveDistribution, ax: Axes | None = None, y: float | None = None
) -> Axes:
    """Draw the band between one row's lower and upper distribution function.

    Parameters
    ----------
    distribution : PredictiveDistribution
        A single row, or a batch of one.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    y : float, optional
        The true outcome, to mark.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Raises
    ------
    TypeError
        If there are several rows.
    """
    row = only_row(distribution, "a distribution", "distribution")
    ax = prepared_axes(ax)
    points = np.array(row.quantile_bounds(_SHOWN_LEVELS)).ravel()
    if y is not None:
        points = np.append(points, y)
    jumps = np.unique(points[np.isfinite(points)])
    if not len(jumps):  # every bound is infinite, so any range shows the band
        jumps = np.zeros(1)
    margin = _MARGIN * np.ptp(jumps) or 1.0
    edges = np.concatenate([[jumps[0] - margin], jumps, [jumps[-1] + margin]])
    lower, upper = row.cdf_bounds((edges[:-1] + edges[1:]) / 2)
    ax.stairs(upper, edges, baseline=lower, fill=True, color=PALE)
    for bound in (lower, upper):
        ax.stairs(bound, edges, baseline=None, color=BLUE)
    if y is not None:
        ax.axvline(y, color=RED, linewidth=1, label="outcome")
        legend_above(ax)
    ax.set(xlim=(edges[0], edges[-1]), ylim=PROBABILITY_LIMITS)
    ax.set(xlabel="y", ylabel="bounds on P(Y ≤ y)")
    return ax


def reliability(result: Reliability, ax: Axes | None = None) -> Axes:
    """Draw how often probabilities came true, with 95% intervals.

    Points near the diagonal can be believed.

    Parameters
    ----------
    result : Reliability
        What `Evaluation.reliability` gave.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.
    """
    ax = prepared_axes(ax)
    table = result.to_frame()
    observed = table["observed"].to_numpy()
    interval_ends = table[["observed_low", "observed_high"]].to_numpy().T
    ax.plot([0, 1], [0, 1], color=GREY, linestyle="--", label="calibrated")
    draw_observed(ax, table["probability"].to_numpy(), observed, interval_ends, clip_on=False)
    ax.set(xlabel=f"probability of {plain(result.subject)}", ylabel="share that came true")
    ax.set(xlim=PROBABILITY_LIMITS, ylim=PROBABILITY_LIMITS)
    legend_above(ax)
    return ax
