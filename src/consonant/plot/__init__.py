"""Pictures. Each object's ``.plot(ax=None, **options)`` calls its function here."""

from ._checks import evaluation, martingale
from ._contours import label_contour, numeric_contour, numeric_region
from ._credal import distribution_bounds, hull, triangle
from ._dispatch import draw, picture

__all__ = [
    "distribution_bounds",
    "draw",
    "evaluation",
    "hull",
    "label_contour",
    "martingale",
    "numeric_contour",
    "numeric_region",
    "picture",
    "triangle",
]
