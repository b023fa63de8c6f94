"""What `--report` works out for its page. Each part has a bounded cost, however long the table."""

from ._digest import Digest
from ._evaluation import evaluation_report
from ._forecasts import forecast_report
from ._next_value import next_value_report
from ._predictions import digest_for, prediction_report
from ._trial import Past

__all__ = [
    "Digest",
    "Past",
    "digest_for",
    "evaluation_report",
    "forecast_report",
    "next_value_report",
    "prediction_report",
]
