"""Evaluations and tests."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._common.arrays import Array
from ..evaluation import ALARM, Evaluation, Martingale
from ._style import BLUE, GREY, RED, draw_observed, legend_above, prepared_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COVERAGE_MARGIN = 0.05
_N_BINS = 25
_MOST_BARS = 100  # whole sizes that range wider than this are binned


def evaluation(result: Evaluation, ax: Axes | None = None) -> Axes:
    """Draw observed against promised coverage, with 95% intervals.

    Points on or above the diagonal keep the promise.

    Parameters
    ----------
    result : Evaluation
        What `evaluate` gave.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.
    """
    ax = prepared_axes(ax)
    table = result.to_frame()
    promised = 1 - table.index.to_numpy()
    observed = table["coverage"].to_numpy()
    interval_ends = table[["coverage_low", "coverage_high"]].to_numpy().T
    lowest = min(promised.min(), table["coverage_low"].min())
    start = max(lowest - _COVERAGE_MARGIN, 0)
    ax.plot([start, 1], [start, 1], color=GREY, linestyle="--", label="promised")
    draw_observed(ax, promised, observed, interval_ends)
    limits = (start, 1.01)
    ax.set(xlabel="promised coverage", ylabel="observed coverage", xlim=limits, ylim=limits)
    legend_above(ax)
    return ax


def martingale(test: Martingale, ax: Axes | None = None, threshold: float = ALARM) -> Axes:
    """Draw a martingale's capital after each row, and the level that raises the alarm.

    Parameters
    ----------
    test : Martingale
        What `consonant.martingale` gave.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    threshold : float, default=100
        The capital at which the alarm is drawn.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.
    """
    ax = prepared_axes(ax)
    ax.plot(test.log10_values, color=BLUE, label="capital")
    label = f"alarm at {threshold:g}"
    ax.axhline(np.log10(threshold), color=RED, linestyle="--", linewidth=1, label=label)
    ax.set(xlabel="row", ylabel="log₁₀ of the capital")
    legend_above(ax)
    return ax


def region_sizes(
    sizes: Array,
    ax: Axes | None = None,
    labels: bool = False,
    whole: bool = False,
    volumes: bool = False,
) -> Axes:
    """Draw how many rows have a region of each size.

    Parameters
    ----------
    sizes : array of shape (n_samples,)
        Such as ``region.size``. The axis' title counts the infinite ones.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    labels : bool, default=False
        Whether the sizes are numbers of labels, which get a bar each, and not lengths.
    whole : bool, default=False
        Whether they count whole numbers.
    volumes : bool, default=False
        Whether they are the volumes of regions of several targets.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.
    """
    ax = prepared_axes(ax)
    finite = sizes[np.isfinite(sizes)]
    if labels or (whole and len(finite) and np.ptp(finite) < _MOST_BARS):
        distinct, counts = np.unique(finite, return_counts=True)
        ax.bar(distinct, counts, color=BLUE)
        ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    elif len(finite):
        ax.hist(finite, bins=_N_BINS, range=_histogram_range(finite), color=BLUE)
    title = "labels in the set" if labels else "length of the interval"
    if whole:
        title = "whole numbers in the interval"
    if volumes:
        title = "volume of the region"
    if len(finite) < len(sizes):
        title += f" ({len(sizes) - len(finite):,} more are unbounded)"
    ax.locator_params(axis="y", integer=True)
    ax.set(xlabel=title, ylabel="rows")
    return ax


def _histogram_range(lengths: Array) -> tuple[float, float]:
    """Wide enough that lengths which differ only by rounding share a bin."""
    margin = max(np.ptp(lengths) / 50, lengths.max() / 100) or 1.0
    return lengths.min() - margin, lengths.max() + margin
