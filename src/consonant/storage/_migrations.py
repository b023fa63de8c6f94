"""One step from each format version to the next.

A step changes one object's attributes in place, after those of the objects inside it. It sees a
user's subclass of one of our classes too, so it goes by `names`: the format's names of all the
classes that the object is an instance of. It also sees unfitted objects, which have only their
parameters.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from .._common.parts import parts_of
from ..data import TableEncoder, distinct
from ..imprecise import LabelSpace, NumberSpace, OutcomeSpace
from ..nonconformity import NearestNeighbours
from ..predictors import LabelPlan, as_score, seeded
from ._libraries import Origin
from ._types import FORMAT_VERSION, OURS_BY_CLASS

# Their types are those of an older release, which no class here describes.
Attributes: TypeAlias = dict[str, Any]
Step: TypeAlias = Callable[[set[str], Attributes, Origin], None]

_REGRESSORS = {"InductiveRegressor", "CrossRegressor", "TransductiveRegressor"}
_CLASSIFIERS = {"InductiveClassifier", "CrossClassifier", "TransductiveClassifier"}
_CHECK_COLUMNS = {
    *_REGRESSORS,
    *_CLASSIFIERS,
    *("JointRegressor", "DatedRegressor", "DatedClassifier"),
    *("ThresholdClassifier", "MultiLabelClassifier"),
}


def migrate(kind: type, attributes: Attributes, origin: Origin) -> None:
    """Bring the attributes of an object of this class up to the current format."""
    names = {OURS_BY_CLASS[base].name for base in kind.__mro__ if base in OURS_BY_CLASS}
    for version in range(origin.format_version, FORMAT_VERSION):
        _STEPS[version](names, attributes, origin)


def _from_version_1(names: set[str], attributes: Attributes, origin: Origin) -> None:
    if "Trees" in names:
        is_forest = attributes["single_precision"]
        attributes["misroutes_gaps"] = is_forest and origin.is_before("treelite", (4, 8))
    if "TableEncoder" in names and "fill_" in attributes:
        n_features = len(attributes["fill_"])
        attributes["n_features_in_"] = n_features or None  # a sparse matrix's was not kept
        attributes["origin_"] = np.zeros(n_features)
        attributes["whole_seconds_"] = True
    if "APS" in names and "classes_" in attributes:
        attributes["version_1_hash_"] = True
    if "LOOClassNC" in names and "y_" in attributes:
        attributes["classes_"] = distinct(attributes["y_"])
    if "column_kinds_" in attributes:
        _fitted_predictor_from_version_1(names, attributes)


def _fitted_predictor_from_version_1(names: set[str], attributes: Attributes) -> None:
    attributes["gap_words_"] = {}
    attributes["mock_rows_"] = None
    if names & {"InductiveClassifier", "InductiveRegressor"}:
        attributes["fit_checksum_"] = None
    if "TransductiveClassifier" in names:
        _transductive_from_version_1(attributes, LabelSpace())
    if "TransductiveRegressor" in names:
        _transductive_from_version_1(attributes, NumberSpace())


def _transductive_from_version_1(attributes: Attributes, space: OutcomeSpace) -> None:
    del attributes["method_"]
    del attributes["engine_"]
    score = as_score(attributes["nonconformity"], space)
    attributes["nonconformity_"] = seeded(score, attributes["seed_"])

    # Version 1's encoder took a vector of numbers as one column.
    X = attributes["X_"]
    is_vector = isinstance(X, np.ndarray) and X.ndim == 1 and X.dtype.kind in "iuf"
    encodes = any(isinstance(part, NearestNeighbours | TableEncoder) for part in parts_of(score))
    if is_vector and encodes:
        attributes["X_"] = X[:, None]
        attributes["n_features_in_"] = 1


def _from_version_2(names: set[str], attributes: Attributes, origin: Origin) -> None:
    if "Ranking" in names:
        attributes["own_weight"] = attributes.pop("unit")
        # It was "rows" or "groups", after "calibration " in an inductive predictor; else None.
        counted = attributes.pop("counted") or "weights"
        attributes["counts"] = counted.removeprefix("calibration ")
    if names & {"AbsErrorRF", "ErrorModelNC", "ScaledError"} and "unit_" in attributes:
        attributes["outcome_scale_"] = attributes.pop("unit_")


def _from_version_3(names: set[str], attributes: Attributes, origin: Origin) -> None:
    if names & _REGRESSORS:
        attributes.update(bounds=None, integer=False)
    if names & _CLASSIFIERS:
        attributes["pool_rare"] = False
    if "categories_" in attributes:
        _fitted_predictor_from_version_3(names, attributes)
    if "LaterLabels" in names:
        attributes["strays"] = None
    if "LaterNumbers" in names:
        attributes["transform"] = None


def _fitted_predictor_from_version_3(names: set[str], attributes: Attributes) -> None:
    """Numbers had no limits. A list of labels stays closed, which keeps the answers."""
    if names & {"InductiveRegressor", "CrossRegressor", "DatedRegressor"}:
        attributes["space_"] = NumberSpace()
    if "DatedRegressor" in names:
        attributes["later_space_"] = NumberSpace()
    if names & {"InductiveClassifier", "CrossClassifier", "DatedClassifier"}:
        attributes["label_plan_"] = LabelPlan.closed(len(attributes["classes_"]))
    if names & {"InductiveClassifier", "CrossClassifier"}:
        attributes["strays_"] = None
    if "InductiveClassifier" in names:
        attributes["trained_counts_"] = None
    if "TransductiveClassifier" in names:
        attributes.update(listed_=None, version_3_list_=True)


def _from_version_4(names: set[str], attributes: Attributes, origin: Origin) -> None:
    """Neither the signs of the errors nor the held-out probabilities were kept."""
    if "LaterNumbers" in names:
        attributes["signed"] = None
    if "categories_" not in attributes:
        return
    if "InductiveRegressor" in names:
        attributes["signed_"] = None
    if names & {"InductiveClassifier", "CrossClassifier"}:
        attributes["tallies_"] = None


def _from_version_5(names: set[str], attributes: Attributes, origin: Origin) -> None:
    """Every quantile forest had the same size. Its trees stay in the form that they have."""
    if "ErrorForest" in names:
        attributes["n_trees"] = 70


def _from_version_6(names: set[str], attributes: Attributes, origin: Origin) -> None:
    """The calibration rows were kept only as their sorted scores."""
    if not names & {"InductiveClassifier", "InductiveRegressor"}:
        return
    attributes["conditional"] = None
    if "categories_" in attributes:
        attributes.update(kept_rows_=None, conditioning_=None)
    if "categories_" in attributes and "InductiveClassifier" in names:
        attributes["foreign_"] = None


def _from_version_7(names: set[str], attributes: Attributes, origin: Origin) -> None:
    """Nothing was kept of the columns' values, the calibration rows' order or recent forecasts."""
    if "Forecaster" in names and "backtest_" in attributes:
        attributes["recent_backtest_"] = None
    if "columns_" in attributes and names & _CHECK_COLUMNS:
        attributes["column_summary_"] = None
    is_inductive = names & {"InductiveClassifier", "InductiveRegressor", "JointRegressor"}
    if is_inductive and "categories_" in attributes:
        attributes["record_"] = None


_STEPS: dict[int, Step] = {
    1: _from_version_1,
    2: _from_version_2,
    3: _from_version_3,
    4: _from_version_4,
    5: _from_version_5,
    6: _from_version_6,
    7: _from_version_7,
}
