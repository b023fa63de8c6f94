"""Which classes a model file may hold, and under which names.

A name is part of the format and never changes, though its class may move. Each class declares
what it stores, as its ``saved``. To change that, raise `FORMAT_VERSION` and add a step to
`_migrations.py`. A new score needs neither: exporting it from `nonconformity` is enough.
"""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC

from .. import (
    calibration,
    dated,
    evaluation,
    forecasting,
    nonconformity,
    outliers,
    predictors,
    risk,
    selection,
    unlike,
)
from .._common.saved import Saved
from ..data import Calendar, TableEncoder, Times
from ..learners import (
    FlatForest,
    OneLabel,
    QuantileForest,
    Renumbered,
    TreeClassifier,
    TreeRegressor,
    Trees,
)
from ..ranking import Ranking

FORMAT_VERSION = 8


class ModelFileError(ValueError):
    """The message says what is wrong with the file."""


def unknown_attributes(name: str, attributes: Iterable[str], remedy: str = "") -> ModelFileError:
    return ModelFileError(f"its {name} has {sorted(attributes)}, which the format does not{remedy}")


def is_fitted_name(attribute: str) -> bool:
    """By scikit-learn's convention, what `fit` learns is public and ends in an underscore."""
    return attribute.endswith("_") and not attribute.startswith("_")


@dataclass(frozen=True)
class StoredClass:
    """A class, its name in the format, and the attributes that it and its bases store."""

    name: str
    kind: type
    params: tuple[str, ...]
    fitted: frozenset[str]
    optional: frozenset[str]

    @classmethod
    def of(cls, name: str, kind: type) -> Self:
        candidates = (vars(base).get("saved") for base in kind.__mro__)
        declared = [saved for saved in candidates if isinstance(saved, Saved)]
        return cls(
            name,
            kind,
            params=tuple(inspect.signature(kind).parameters),
            fitted=frozenset(attribute for saved in declared for attribute in saved.fitted),
            optional=frozenset(attribute for saved in declared for attribute in saved.optional),
        )

    def declared_state(self, attributes: Mapping[str, object]) -> dict[str, object]:
        """What a file keeps of an object besides its arguments, in the object's own order.

        A fitted attribute that is not declared is refused, since it would be lost in silence.
        """
        declared = self.fitted | self.optional
        if undeclared := self._unknown(filter(is_fitted_name, attributes)):
            remedy = "; declare it in the class's `saved = Saved(...)`"
            raise unknown_attributes(self.name, undeclared, remedy)
        if missing := self._missing(attributes):
            raise ModelFileError(
                f"its {self.name} lacks {sorted(missing)}; it must keep each argument under its"
                " own name, and set all that its `saved` declares as fitted"
            )
        return {key: value for key, value in attributes.items() if key in declared}

    def check(self, attributes: Iterable[str]) -> None:
        """Refuse an object from a file unless its public attributes are those declared."""
        public = {key for key in attributes if not key.startswith("_")}
        if unknown := self._unknown(public):
            raise unknown_attributes(self.name, unknown)
        if missing := self._missing(public):
            raise ModelFileError(f"its {self.name} lacks {sorted(missing)}")

    def _unknown(self, attributes: Iterable[str]) -> set[str]:
        return set(attributes).difference(self.params, self.fitted, self.optional)

    def _missing(self, attributes: Iterable[str]) -> set[str]:
        """An unfitted object, such as a predictor's argument, has only its parameters."""
        present = set(attributes)
        required = set(self.params)
        if present & self.fitted:
            required |= self.fitted
        return required - present


def _exported_scores() -> dict[str, type]:
    exports = {name: getattr(nonconformity, name) for name in dir(nonconformity)}
    return {
        name: kind
        for name, kind in exports.items()
        if isinstance(kind, type) and issubclass(kind, nonconformity.Score)
    }


_CLASSES: dict[str, type] = {
    "InductiveClassifier": predictors.InductiveClassifier,
    "InductiveRegressor": predictors.InductiveRegressor,
    "CrossClassifier": predictors.CrossClassifier,
    "CrossRegressor": predictors.CrossRegressor,
    "TransductiveClassifier": predictors.TransductiveClassifier,
    "TransductiveRegressor": predictors.TransductiveRegressor,
    "JointRegressor": predictors.JointRegressor,
    "Best": predictors.Best,
    "DensityRatio": predictors.DensityRatio,
    **predictors.STORED_PARTS,
    "VennAbersClassifier": calibration.VennAbersClassifier,
    **calibration.STORED_PARTS,
    **selection.STORED_PARTS,
    **outliers.STORED_PARTS,
    **risk.STORED_PARTS,
    **unlike.STORED_PARTS,
    "Forecaster": forecasting.Forecaster,
    "ForecastTracker": forecasting.ForecastTracker,
    **forecasting.STORED_PARTS,
    "DatedClassifier": dated.DatedClassifier,
    "DatedRegressor": dated.DatedRegressor,
    **dated.STORED_PARTS,
    "Monitor": evaluation.Monitor,
    **evaluation.STORED_PARTS,
    "Calendar": Calendar,
    "Times": Times,
    "Ranking": Ranking,
    "TableEncoder": TableEncoder,
    **nonconformity.STORED_PARTS,
    "EstimateColumn": nonconformity.EstimateColumn,
    "ErrorForest": QuantileForest,
    "FlatForest": FlatForest,
    "OneLabel": OneLabel,
    "Renumbered": Renumbered,
    "TreeClassifier": TreeClassifier,
    "TreeRegressor": TreeRegressor,
    "Trees": Trees,
    **_exported_scores(),
}

OURS = {name: StoredClass.of(name, kind) for name, kind in _CLASSES.items()}
OURS_BY_CLASS = {stored.kind: stored for stored in OURS.values()}

# Stored as their arguments and their attributes that end in "_", which are all public arrays.
SCIKIT_LEARNS: dict[str, type] = {
    "FrozenEstimator": FrozenEstimator,
    "LinearSVC": LinearSVC,
    "LogisticRegression": LogisticRegression,
    "Pipeline": Pipeline,
    "Ridge": Ridge,
}
