"""Which picture an object gets."""

from __future__ import annotations

import io
from functools import singledispatch
from typing import TYPE_CHECKING

import numpy as np

from ..evaluation import Evaluation, Martingale, Monitor, Reliability
from ..forecasting import Forecaster
from ..imprecise import (
    CredalHull,
    JointContour,
    JointRegion,
    LabelContour,
    LabelCredalSet,
    NumericContour,
    NumericCredalSet,
    NumericRegion,
    PredictiveDistribution,
)
from ._checks import evaluation, martingale, region_sizes
from ._contours import label_contour, numeric_contour
from ._credal import distribution_bounds, triangle
from ._forecasts import fan_chart, fan_charts
from ._hulls import hull
from ._joint import joint_contour, joint_region
from ._monitor import monitor
from ._probabilities import predictive_distribution, reliability
from ._regions import numeric_region
from ._style import plain, require_matplotlib

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_PICTURE_INCHES = (5, 3.3)
_DOTS_PER_INCH = 150
# Without these, a file would hold the time of drawing, and an SVG file random names too.
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_NAME_SALT = "consonant"


@singledispatch
def draw(subject: object, ax: Axes | None = None, **options: object) -> Axes:
    """Draw an object with the function for its type.

    This is a `functools.singledispatch` function, so ``draw.register`` adds a type.

    Parameters
    ----------
    subject : object
        A contour, a region of numbers, a distribution, a credal set, a hull, an evaluation, its
        reliability, a martingale, a monitor, a forecaster, or an array of region sizes.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, on a new figure.
    **options
        Those of the subject's function in this module, such as ``alpha`` for `label_contour`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Raises
    ------
    TypeError
        If there is no picture of such an object.
    ModuleNotFoundError
        Without the ``plot`` extra.
    """
    raise TypeError(f"there is no picture of a {type(subject).__name__}")


draw.register(LabelContour, label_contour)
draw.register(NumericContour, numeric_contour)
draw.register(NumericRegion, numeric_region)
draw.register(LabelCredalSet, triangle)
draw.register(NumericCredalSet, distribution_bounds)
draw.register(JointContour, joint_contour)
draw.register(JointRegion, joint_region)
draw.register(PredictiveDistribution, predictive_distribution)
draw.register(Reliability, reliability)
draw.register(CredalHull, hull)
draw.register(Evaluation, evaluation)
draw.register(Martingale, martingale)
draw.register(Monitor, monitor)
draw.register(Forecaster, fan_chart)
draw.register(np.ndarray, region_sizes)


def picture(subject: object, form: str, outcome: str | None = None, **options: object) -> bytes:
    """Draw an object as the bytes of a file, which are the same each time. No window opens.

    Parameters
    ----------
    subject : object
        Anything that `draw` takes, but for a credal set on labels, which needs ternary axes.
    form : {"png", "svg", "pdf"}
        The file's format.
    outcome : str, optional
        For a contour, the title of its horizontal axis.
    **options
        Those of the subject's function in this module.

    Returns
    -------
    bytes
        The file's contents.

    Examples
    --------
    >>> contour = LabelContour([0.05, 0.4, 1.0], ["A", "B", "C"])
    >>> picture(contour, "pdf", outcome="grade", alpha=0.2)[:4]
    b'%PDF'
    """
    require_matplotlib()
    from matplotlib.figure import Figure

    figure = Figure(figsize=_PICTURE_INCHES, layout="constrained")
    if isinstance(subject, Forecaster):  # which may need a panel for each series
        ax = fan_charts(subject, figure, **options)  # type: ignore[arg-type]
    else:
        ax = draw(subject, figure.add_subplot(), **options)
    if outcome is not None and isinstance(subject, LabelContour | NumericContour):
        ax.set_xlabel(plain(outcome))
    return figure_bytes(figure, form)


def figure_bytes(figure: Figure, form: str) -> bytes:
    """Give a figure as the bytes of a file, which are the same each time.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
        What has been drawn.
    form : {"png", "svg", "pdf"}
        The file's format.

    Returns
    -------
    bytes
        The file's contents.
    """
    from matplotlib import rc_context

    file = io.BytesIO()
    with rc_context({"svg.hashsalt": _NAME_SALT}):
        figure.savefig(file, format=form, dpi=_DOTS_PER_INCH, metadata=_NO_DATE.get(form))
    return file.getvalue()
