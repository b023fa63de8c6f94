"""What the pictures share."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

import numpy as np

from .._common.arrays import Array
from .._common.messages import require
from ..imprecise import Batch, percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RowsT = TypeVar("RowsT", bound=Batch)

BLUE = "#2166ac"
PALE = "#a9c9e6"
GREY = "#9aa5b1"
RED = "#c0392b"

# With a little room above 1, so that a line there shows whole.
PROBABILITY_LIMITS = (0, 1.03)

_FIGURE_INCHES = (6, 4)
_LONGEST_TEXT = 30


def require_matplotlib() -> None:
    require("matplotlib", "plot")


def prepared_axes(ax: Axes | None, projection: str | None = None) -> Axes:
    """The given axes or those of a new figure, with no frame at the top and the right."""
    if ax is None:
        require_matplotlib()
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=_FIGURE_INCHES, layout="constrained")
        ax = figure.add_subplot(projection=projection)
    if ax.name == "rectilinear":
        ax.spines[["top", "right"]].set_visible(False)
    return ax


def plain(text: object) -> str:
    """Users' text on one short line, escaped so that it is not read as mathematics."""
    line = " ".join(str(text).split())
    if len(line) > _LONGEST_TEXT:
        line = line[: _LONGEST_TEXT - 1] + "…"
    return line.replace("$", r"\$")


def region_name(alpha: float, what: str = "region") -> str:
    return f"{percent(alpha)}% {what}"


def only_row(rows: RowsT, what: str, name: str) -> RowsT:
    """A single row, which a batch of one is too. `what` and `name` word the error for others."""
    if rows.n_samples != 1:
        raise TypeError(f"{what} is drawn for a single row: use {name}[i].plot()")
    return rows if rows.is_single else rows[0]


def draw_observed(
    ax: Axes, expected: Array, observed: Array, interval_ends: Array, clip_on: bool = True
) -> None:
    """Observed shares against expected ones. `interval_ends` is 2 × points."""
    ax.errorbar(
        expected,
        observed,
        yerr=np.abs(interval_ends - observed),
        fmt="o",
        color=BLUE,
        markersize=4,
        capsize=2,
        clip_on=clip_on,
        label="observed, with 95% interval",
    )


def legend_above(ax: Axes) -> None:
    ax.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=4,
        frameon=False,
        fontsize="small",
        columnspacing=1,
    )
