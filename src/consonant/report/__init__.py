"""One HTML page that explains a result, and needs no other file. It is given all that it shows."""

from ._forecast_page import forecast_page
from ._pages import (
    CURVE_LEVELS,
    Subject,
    evaluation_page,
    next_value_page,
    prediction_page,
)

__all__ = [
    "CURVE_LEVELS",
    "Subject",
    "evaluation_page",
    "forecast_page",
    "next_value_page",
    "prediction_page",
]
