"""Pictures. Each object's ``plot`` method calls its function here.

Drawing needs the ``plot`` extra, but importing this package does not.
"""

from ._checks import evaluation, martingale, region_sizes
from ._contours import label_contour, numeric_contour
from ._credal import distribution_bounds, triangle
from ._dispatch import draw, figure_bytes, picture
from ._forecasts import fan_chart, fan_panels
from ._hulls import hull
from ._joint import joint_contour, joint_region
from ._monitor import monitor
from ._probabilities import predictive_distribution, reliability
from ._regions import numeric_region
from ._style import BLUE, GREY, PALE, RED

__all__ = [
    "BLUE",
    "GREY",
    "PALE",
    "RED",
    "distribution_bounds",
    "draw",
    "evaluation",
    "fan_chart",
    "fan_panels",
    "figure_bytes",
    "hull",
    "joint_contour",
    "joint_region",
    "label_contour",
    "martingale",
    "monitor",
    "numeric_contour",
    "numeric_region",
    "picture",
    "predictive_distribution",
    "region_sizes",
    "reliability",
    "triangle",
]
