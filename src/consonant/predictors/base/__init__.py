"""What all predictors share. A method, such as `Inductive`, joins `Classifier` or `Regressor`."""

from ._classifier import Classifier
from ._column_order import settle_column_order
from ._columns import ColumnCheckMixin, ColumnsMixin
from ._dask import first_rows, is_dask, on_each_partition, partitions_together
from ._guarantee import Guarantee
from ._label_counts import count_labels
from ._label_plan import LabelPlan, rank_strays
from ._label_tallies import FINE_STEP, LabelTallies, log_odds
from ._limits import LimitRule
from ._mondrian import MondrianRule
from ._monitored import MonitorMixin
from ._predictor import Predictor, all_or_nothing
from ._regressor import Regressor
from ._rows import Examples, NewRows
from ._scores import UNSEEN_BY_MODEL, as_score, copy_to_train, holds_trained_model

__all__ = [
    "FINE_STEP",
    "UNSEEN_BY_MODEL",
    "Classifier",
    "ColumnCheckMixin",
    "ColumnsMixin",
    "Examples",
    "Guarantee",
    "LabelPlan",
    "LabelTallies",
    "LimitRule",
    "MondrianRule",
    "MonitorMixin",
    "NewRows",
    "Predictor",
    "Regressor",
    "all_or_nothing",
    "as_score",
    "copy_to_train",
    "count_labels",
    "first_rows",
    "holds_trained_model",
    "is_dask",
    "log_odds",
    "on_each_partition",
    "partitions_together",
    "rank_strays",
    "settle_column_order",
]
