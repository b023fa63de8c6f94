"""The pictures of a page. They are as wide as a phone, and users' text stays in their captions."""

from __future__ import annotations

import base64
from typing import TYPE_CHECKING, cast

import numpy as np

from .._common.arrays import Array
from ..evaluation import Reliability
from ..plot import BLUE, GREY, PALE, RED, figure_bytes

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

# At 368 px, the narrowest that a phone leaves, text of 10 points is then 12 px high.
_INCHES = (4.3, 3.0)
MOST_POINTS = 600
MOST_RANGES = 60
_FEWEST_FOR_A_HISTOGRAM = 30  # rows
_FEWEST_BARS = 4
_N_BINS = 20
_BULK = (0.005, 0.995)  # the quantiles that a histogram shows, so that no outlier sets its scale
_USUAL = (0.05, 0.95)
_WILD = 5  # how many times the usual values' range a wild one lies beyond them
_LARGEST = 1e150
_LOG_SCALE_FROM = 15  # the ratio of the largest value to the median
_N_TICKS = 4
_N_TICKS_UPRIGHT = 6  # where long numbers cannot run into each other
_PLAIN_TICKS_BELOW = 1e8
_ALIKE = 0.02  # sizes that range over less than this share of their mean are as good as one


def new_axes() -> Axes:
    from matplotlib.figure import Figure

    ax = Figure(figsize=_INCHES, layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def embedded(ax: Axes) -> str:
    """As the source of an image, in which a browser runs no script."""
    if ax.get_legend_handles_labels()[0]:
        ax.legend(
            loc="lower right",
            bbox_to_anchor=(1, 1),
            ncols=3,
            frameon=False,
            borderaxespad=0,
            columnspacing=0.8,
            handlelength=1.2,
            handletextpad=0.4,
        )
    svg = figure_bytes(cast("Figure", ax.figure), "svg")
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def tidy_ticks(axis: Axis) -> None:
    """A few, with separators of thousands, and no "1e6" in a corner to be overlooked."""
    from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

    if axis.get_scale() == "log":
        axis.set_major_locator(LogLocator(numticks=_N_TICKS + 2))
        axis.set_minor_formatter(NullFormatter())
    else:
        n_ticks = _N_TICKS_UPRIGHT if axis is axis.axes.yaxis else _N_TICKS
        axis.set_major_locator(MaxNLocator(n_ticks, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(_tick)


def _tick(value: float, _position: float) -> str:
    return f"{value:,.10g}" if abs(value) < _PLAIN_TICKS_BELOW else f"{value:.10g}"


def _drawable(values: Array) -> Array:
    """Within a range whose width, and its ticks, a float can hold."""
    return np.where(np.isfinite(values), np.clip(values, -_LARGEST, _LARGEST), values)


def _reined_in(values: Array) -> Array:
    """A wild value, such as a code for "unknown", goes at the edge, so the rest can be seen."""
    values = np.clip(values, -_LARGEST, _LARGEST)
    low, high = np.quantile(values, _USUAL)
    reach = _WILD * (high - low) or np.inf
    return np.asarray(np.clip(values, low - reach, high + reach))


def is_reined_in(prediction: Array, y: Array) -> bool:
    values = np.array([prediction[:MOST_POINTS], y[:MOST_POINTS]], dtype=float)
    return bool(np.any(_reined_in(values) != values))


def against_outcomes(prediction: Array, y: Array, is_covered: Array) -> str:
    """Of the first rows, so they must be in a random order."""
    is_covered = is_covered[:MOST_POINTS]
    values = _reined_in(np.array([prediction[:MOST_POINTS], y[:MOST_POINTS]], dtype=float))
    prediction, y = values
    ax = new_axes()
    if values.min() > 0 and values.max() > _LOG_SCALE_FROM * np.median(values):
        ax.set(xscale="log", yscale="log")
    ends = [values.min(), values.max()]
    ax.plot(ends, ends, color=GREY, linestyle="--", linewidth=1, label="perfect")
    ax.plot(prediction[is_covered], y[is_covered], ".", color=BLUE, alpha=0.5, mew=0, label="held")
    ax.plot(prediction[~is_covered], y[~is_covered], "x", color=RED, ms=4, label="missed")
    ax.set(xlabel="best guess", ylabel="true value")
    tidy_ticks(ax.xaxis)
    tidy_ticks(ax.yaxis)
    return embedded(ax)


def ranges(prediction: Array, low: Array, high: Array, y: Array | None, answer: str) -> str:
    """A bar for each of the first rows. An unbounded one runs to the picture's edge."""
    prediction, low, high = map(_drawable, (prediction, low, high))
    order = np.argsort(prediction[:MOST_RANGES], kind="stable")
    places = np.arange(len(order))
    ax = new_axes()
    ax.plot(places, prediction[order], "o", color=BLUE, ms=3, label="best guess")
    if y is not None and np.isfinite(y[order]).any():
        ax.plot(places, _drawable(y[order]), "D", color="black", ms=3, label="true value")
    ends = np.concatenate([low[order], high[order]])
    ax.update_datalim([(0, end) for end in ends[np.isfinite(ends)]])
    ax.autoscale_view()
    limits = ax.get_ylim()
    bottom, top = np.clip([low[order], high[order]], *limits)
    margin = max(1, 5 - len(order) / 2)  # so that a few bars are not as wide as the picture
    ax.bar(places, top - bottom, width=0.7, bottom=bottom, color=PALE, label=answer)
    ax.set(ylim=limits, xlim=(-margin, places[-1] + margin), xticks=[])
    ax.set_xlabel("rows, from the lowest guess to the highest")
    tidy_ticks(ax.yaxis)
    return embedded(ax)


def reliability(result: Reliability) -> str:
    table = result.to_frame()
    observed = table["observed"].to_numpy()
    errors = np.abs(table[["observed_low", "observed_high"]].to_numpy().T - observed)
    ax = new_axes()
    ax.plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=1, label="perfect")
    ax.errorbar(
        table["probability"],
        observed,
        yerr=errors,
        fmt="o",
        color=BLUE,
        ecolor=PALE,
        ms=4,
        label="seen, with its likely range",
    )
    ax.set(xlabel="chance that was given", ylabel="how often it came true")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(np.linspace(0, 1, 5))
        axis.set_major_formatter("{x:.0%}")
    return embedded(ax)


def _bins(values: Array) -> Array | None:
    """None if a histogram would say nothing: with a few rows, or with hardly any bars."""
    if len(values) < _FEWEST_FOR_A_HISTOGRAM:
        return None
    low, high = np.quantile(values, _BULK)
    if high - low <= _N_BINS**2 * np.spacing(max(abs(low), abs(high))):
        return None
    edges = np.linspace(low, high, _N_BINS + 1)
    if not np.any(values % 1):  # each bar then holds as many whole numbers as any other
        step = np.ceil((high - low) / _N_BINS)
        edges = np.arange(np.floor(low) - 0.5, high + step, step)
    return edges if np.count_nonzero(np.histogram(values, edges)[0]) >= _FEWEST_BARS else None


def _histogram(ax: Axes, values: Array, edges: Array, what: str) -> None:
    ax.stairs(np.histogram(values, edges)[0] / len(values), edges, fill=True, color=BLUE)
    ax.set_ylabel(f"share of {what}")
    ax.locator_params(axis="y", nbins=_N_TICKS, steps=[1, 2, 5, 10])
    ax.yaxis.set_major_formatter("{x:.0%}")


def widths(sizes: Array, title: str) -> str | None:
    finite = _drawable(sizes[np.isfinite(sizes)])
    edges = _bins(finite)
    if edges is None or np.ptp(edges) < _ALIKE * finite.mean():
        return None
    ax = new_axes()
    _histogram(ax, finite, edges, "rows")
    ax.set_xlabel(title)
    tidy_ticks(ax.xaxis)
    return embedded(ax)


def past_values(y: Array, low: float, high: float, best: float) -> str:
    """A histogram, or else a stem for each distinct value, over the next value's range."""
    y = _drawable(y)
    low, high, best = _drawable(np.array([low, high, best]))
    ax = new_axes()
    edges = _bins(y)
    if edges is None:
        values, counts = np.unique(y, return_counts=True)
        if len(values) > MOST_POINTS:  # outliers have squeezed the histogram into a bar or two
            values, counts = np.unique(y[:: len(y) // MOST_POINTS], return_counts=True)
        ax.stem(values, counts, basefmt=" ", linefmt=BLUE)
        ax.set(ylim=(0, None), ylabel="times seen")
        ax.locator_params(axis="y", integer=True)
    else:
        _histogram(ax, y, edges, "past values")
    ax.axvline(best, color="black", linestyle="--", linewidth=1, label="best guess")
    ax.update_datalim([(end, 0) for end in (low, high) if np.isfinite(end)])
    ax.autoscale_view()
    limits = ax.get_xlim()
    ax.axvspan(*np.clip([low, high], *limits), color=PALE, alpha=0.6, lw=0, zorder=0, label="range")
    ax.set(xlim=limits, xlabel="value")
    tidy_ticks(ax.xaxis)
    return embedded(ax)
