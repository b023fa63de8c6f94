"""Which picture an object gets."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import imprecise
from ..evaluation import Evaluation, Martingale
from . import _checks, _contours, _credal
from ._style import plain

_PICTURES: dict[type, Callable[..., Any]] = {
    imprecise.LabelContour: _contours.label_contour,
    imprecise.NumericContour: _contours.numeric_contour,
    imprecise.NumericRegion: _contours.numeric_region,
    imprecise.LabelCredalSet: _credal.triangle,
    imprecise.NumericCredalSet: _credal.distribution_bounds,
    imprecise.CredalHull: _credal.hull,
    Evaluation: _checks.evaluation,
    Martingale: _checks.martingale,
    np.ndarray: _checks.region_sizes,
}


def draw(subject: Any, ax: Any = None, **options: Any) -> Any:
    """Draw the object with its function, and return the axes."""
    return next(picture for kind, picture in _PICTURES.items() if isinstance(subject, kind))(
        subject, ax, **options
    )


def picture(subject: Any, form: str, outcome: str | None = None, **options: Any) -> bytes:
    """The bytes of a "png", "svg" or "pdf" picture, the same each time.

    `outcome` names a contour's axis.
    """
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure, file = Figure(figsize=(5, 3.3), layout="constrained"), io.BytesIO()
    ax = draw(subject, figure.add_subplot(), **options)
    if outcome is not None and isinstance(subject, imprecise.Contour):
        ax.set_xlabel(plain(outcome))
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(form)
    with rc_context({"svg.hashsalt": "consonant"}):
        figure.savefig(file, format=form, dpi=150, metadata=undated)
    return file.getvalue()
