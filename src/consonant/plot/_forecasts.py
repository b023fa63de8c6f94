"""Fan charts: a series' recent history, and then the intervals of its forecasts."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from .._common.arrays import Array
from .._common.sides import Side
from ..data import Calendar, listed
from ..forecasting import Forecaster
from ..ranking import Levels, check_levels
from ._style import BLUE, plain, prepared_axes, region_name, require_matplotlib

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_USUAL_LEVELS = (0.1, 0.5)
_MOST_PANELS = 6
_MOST_IN_ONE_COLUMN = 3
_WIDTH_INCHES = {1: 7.5, 2: 11}  # by the number of columns
_PANEL_INCHES = 2.2  # high
_MARGIN_INCHES = 1.2
# The history that is shown is the longest of these.
_SHOWN_PERIODS = 60
_SHOWN_SEASONS = 4
_SHOWN_HORIZONS = 4
_TICK_CHARACTERS = 60  # for all the labels of an axis together
_TICK_CHARACTERS_IF_SMALL = 38
_N_TICKS = (2, 7)  # the fewest and the most
_ROUND_STEP = 5  # periods, to which ticks keep where there is no season
_MARGIN_PARTS = 20  # the margin around the values is one such part of their range
_SHADES = (0.2, 0.45)  # of the widest and the narrowest interval
_INK = "#1c2530"


def fan_chart(
    forecaster: Forecaster,
    ax: Axes | None = None,
    series: object = None,
    alpha: Levels | None = None,
    side: Side | None = None,
) -> Axes:
    """Draw the recent history of a series, and then its forecasts with their intervals.

    Parameters
    ----------
    forecaster : Forecaster
        It must be fitted.
    ax : matplotlib.axes.Axes, optional
        Where to draw one series. By default a new figure has a panel for each.
    series : name or list of names, optional
        The series to draw; a name is a tuple if several columns make it. By default the six with
        the largest outcomes, or the largest alone on `ax`.
    alpha : float or sequence of float, default=(0.1, 0.5)
        The miss rates of the intervals to shade.
    side : {"upper", "lower"}, optional
        For a bound on one side.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on, or the first of them.
    """
    if ax is None:
        require_matplotlib()
        from matplotlib import pyplot

        return fan_charts(forecaster, pyplot.figure(layout="constrained"), series, alpha, side)
    chart = _Chart(forecaster, alpha, side)
    chosen = chart.largest(1) if series is None else chart.named(series)
    if len(chosen) > 1:
        raise ValueError("one ax takes one series: leave ax out to get a panel for each")
    chart.draw(prepared_axes(ax), chosen[0])
    if series is None and len(chart.names) > 1:
        ax.set_title(f"the largest of {len(chart.names):,} series", loc="right", fontsize="small")
    ax.legend(frameon=False, fontsize="small")
    return ax


def fan_charts(
    forecaster: Forecaster,
    figure: Figure,
    series: object = None,
    alpha: Levels | None = None,
    side: Side | None = None,
) -> Axes:
    """Fill an empty figure with a panel for each series, and give the first."""
    chart = _Chart(forecaster, alpha, side)
    chosen = chart.largest(_MOST_PANELS) if series is None else chart.named(series)
    n_columns = 1 if len(chosen) <= _MOST_IN_ONE_COLUMN else 2
    n_rows = math.ceil(len(chosen) / n_columns)
    figure.set_size_inches(_WIDTH_INCHES[n_columns], _MARGIN_INCHES + _PANEL_INCHES * n_rows)
    for place, index in enumerate(chosen, 1):
        chart.draw(prepared_axes(figure.add_subplot(n_rows, n_columns, place)), index)
    if series is None and len(chosen) < len(chart.names):
        figure.suptitle(f"The {len(chosen)} largest of {len(chart.names):,} series")
    entries = {
        label: handle
        for ax in figure.axes
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=5, frameon=False)
    return figure.axes[0]


def fan_panels(
    forecaster: Forecaster,
    new_axes: Callable[[], Axes],
    alpha: Levels | None = None,
    side: Side | None = None,
) -> list[tuple[str, Axes]]:
    """Draw the six largest series, each on small axes of your own.

    Parameters
    ----------
    forecaster : Forecaster
        It must be fitted.
    new_axes : callable
        Gives the axes for one more series. Their ticks suit a width of about four inches.
    alpha : float or sequence of float, default=(0.1, 0.5)
        The miss rates of the intervals to shade.
    side : {"upper", "lower"}, optional
        For a bound on one side.

    Returns
    -------
    list of (str, matplotlib.axes.Axes)
        Each series' name, and the axes drawn on.
    """
    chart = _Chart(forecaster, alpha, side)
    panels = []
    for index in chart.largest(_MOST_PANELS):
        ax = new_axes()
        chart.draw(ax, index, _TICK_CHARACTERS_IF_SMALL)
        panels.append((" / ".join(chart.names[index]), ax))
    return panels


class _Chart:
    """What all the panels of one forecaster are drawn from."""

    def __init__(self, forecaster: Forecaster, alpha: Levels | None, side: Side | None) -> None:
        self._forecaster = forecaster
        self._levels = sorted(check_levels(_USUAL_LEVELS if alpha is None else alpha))
        self._side = side
        self._contour = forecaster.predict_contour(side)
        self._predictions = np.asarray(self._contour.best)
        self._history = forecaster.history()
        self._first_period = forecaster.calendar_.positions(forecaster.rows_.times).min()
        columns = forecaster.series_columns_
        self.names = [tuple(map(str, row)) for row in forecaster.series_.to_numpy(object)]
        # The history is sorted by series, in the order of their names.
        self._series = np.zeros(len(self._history), dtype=int)
        if columns:
            groups = self._history.groupby(columns, sort=False, dropna=False)
            self._series = groups.ngroup().to_numpy()

    def largest(self, count: int) -> list[int]:
        """By the mean size of their outcomes, but in the order of their names."""
        sizes = self._history[self._forecaster.target_].abs().groupby(self._series).mean()
        return sorted(sizes.nlargest(count).index)

    def named(self, series: object) -> list[int]:
        """The positions of one name, or of a list of them."""
        positions = []
        for name in series if isinstance(series, list) and series else [series]:
            parts = tuple(map(str, name if isinstance(name, tuple) else (name,)))
            if parts not in self.names:
                known = listed([" / ".join(each) for each in self.names if each]) or "no names"
                raise ValueError(f"there is no series {name!r}; the forecaster has {known}")
            positions.append(self.names.index(parts))
        return positions

    def draw(self, ax: Axes, index: int, tick_characters: int = _TICK_CHARACTERS) -> None:
        """The horizontal axis counts periods, so that closed days take no room."""
        from matplotlib import colormaps

        horizon = len(self._predictions) // len(self.names)
        rows = np.arange(index * horizon, (index + 1) * horizon)
        past, y = self._recent(index, horizon)
        future = past[-1] + np.arange(1, horizon + 1)
        regions = [self._contour[rows].region(level) for level in self._levels]
        ends = [end for region in regions for end in (region.low, region.high)]
        bottom, top = _limits(np.concatenate([y, self._predictions[rows], *ends]))

        # Half a period at either end gives even a single forecast some width.
        edges = np.concatenate([[future[0] - 0.5], future, [future[-1] + 0.5]])
        shades = np.linspace(*_SHADES, len(regions))
        for level, region, shade in zip(self._levels, regions, shades, strict=True):
            visible = np.clip([region.low, region.high], bottom, top)
            low, high = np.pad(visible, [(0, 0), (1, 1)], mode="edge")
            label = region_name(level, f"{self._side} bound" if self._side else "interval")
            ax.fill_between(edges, low, high, color=colormaps["Blues"](shade), lw=0, label=label)
        ax.plot(past, y, ".-", color=_INK, linewidth=1, markersize=2.5, label="outcome")
        ax.plot(future, self._predictions[rows], ".-", color=BLUE, markersize=4, label="prediction")

        title = plain(" / ".join(self.names[index]))
        if np.all(np.isinf(regions[0].low) | np.isinf(regions[0].high)) and not self._side:
            title = f"{title} (unbounded)".strip()
        ax.set_title(title, loc="left", fontsize="medium")
        ax.set(ylim=(bottom, top), xlim=(past[0] - 0.5, edges[-1]))
        ax.set_ylabel(plain(self._forecaster.target_))
        _label_periods(ax, self._forecaster.calendar_, past[0], future[-1], tick_characters)

    def _recent(self, index: int, horizon: int) -> tuple[Array, Array]:
        """The last periods of a series, and their outcomes with NaN for gaps."""
        forecaster = self._forecaster
        n_shown = max(
            _SHOWN_PERIODS, _SHOWN_SEASONS * forecaster.season_, _SHOWN_HORIZONS * horizon
        )
        rows: pd.DataFrame = self._history[self._series == index].tail(n_shown)
        outcomes = dict(zip(rows[forecaster.time_], rows[forecaster.target_], strict=True))
        end = forecaster.origins_[index] + 1
        periods = np.arange(max(end - n_shown, self._first_period), end)
        y = np.array(
            [outcomes.get(label, np.nan) for label in forecaster.calendar_.labels(periods)]
        )
        first = np.isfinite(y).argmax()
        return periods[first:], y[first:]


def _limits(values: Array) -> tuple[float, float]:
    """A range that shows all that are finite, with a margin."""
    finite = values[np.isfinite(values)]
    margin = np.ptp(finite) / _MARGIN_PARTS or abs(finite[0]) / _MARGIN_PARTS or 1.0
    return finite.min() - margin, finite.max() + margin


def _label_periods(ax: Axes, calendar: Calendar, first: int, last: int, characters: int) -> None:
    """In the table's own spelling, and at the same places in each season."""
    longest = calendar.labels(np.array([first, last - 1, last])).astype(str).str.len().max()
    n_ticks = int(np.clip(characters // (longest + 2), *_N_TICKS))
    step = math.ceil((last - first + 1) / n_ticks)
    season = calendar.season if calendar.season > 1 else _ROUND_STEP
    while season % step and step % season:
        step += 1
    ticks = np.arange(step * math.ceil(first / step), last + 1, step)
    ax.set_xticks(ticks, list(map(plain, calendar.labels(ticks).astype(str))), fontsize="small")
