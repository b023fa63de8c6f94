"""Trees kept in Treelite's format, which outlives scikit-learn's versions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import treelite
from sklearn.base import BaseEstimator

from .._common.arrays import Array, chunks
from .._common.messages import warn
from ..data import Matrix, dense

MISROUTED_GAPS = (
    "this model was saved with a Treelite older than 4.8, whose forests send gaps the wrong way: "
    "rows with gaps may be covered less often than promised, so fit it again"
)

_CHUNK_CELLS = 1 << 22  # sparse rows are made dense 32 MB at a time


@dataclass(frozen=True)
class Trees:
    """A trained ensemble, as Treelite's bytes."""

    data: bytes
    # scikit-learn's forests round features to float32 before they compare; its boosting does not.
    single_precision: bool
    # Treelite before 4.8 sent every gap left in a forest.
    misroutes_gaps: bool = False

    @classmethod
    def of(cls, model: Self | BaseEstimator) -> Self:
        """Convert a trained scikit-learn forest or histogram boosting. `Trees` stay as they are."""
        if isinstance(model, cls):
            return model
        data = treelite.sklearn.import_model(model).serialize_bytes()
        is_forest = hasattr(model, "estimators_")
        return cls(data, single_precision=is_forest)

    def __reduce__(self) -> tuple[type[Self], tuple[bytes, bool, bool]]:
        # Treelite's own object is left behind, since it cannot be pickled.
        return type(self), (self.data, self.single_precision, self.misroutes_gaps)

    def predict(self, X: Matrix) -> Array:
        """Rows × outputs."""
        return self._run(treelite.gtil.predict, X)

    def apply(self, X: Matrix) -> Array:
        """Rows × trees: the leaf that each row reaches."""
        return self._run(treelite.gtil.predict_leaf, X).astype(np.intp)

    def predict_per_tree(self, X: Matrix) -> Array:
        """Rows × trees: each tree's own prediction."""
        return self._run(treelite.gtil.predict_per_tree, X)

    @cached_property
    def _model(self) -> treelite.Model:
        return treelite.Model.deserialize_bytes(self.data)

    def _run(self, predict: Callable[[treelite.Model, Array], Array], X: Matrix) -> Array:
        n_samples, n_features = X.shape
        outputs = []
        for part in chunks(n_samples, n_features, _CHUNK_CELLS):
            table = self._as_input(X[part])
            outputs.append(predict(self._model, table).reshape(len(table), -1))
        return np.concatenate(outputs)

    def _as_input(self, X: Matrix) -> Array:
        table = dense(X)
        if self.misroutes_gaps and np.isnan(table).any():
            warn(MISROUTED_GAPS)
        if self.single_precision:
            table = table.astype(np.float32)
        return np.ascontiguousarray(table, dtype=float)
