"""What an exact engine is."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse

from ..._common.arrays import Array
from ...imprecise._transducer import Transducer
from .._peers import Peers

DENSE_CELL_LIMIT = 200_000_000


class NoEngineError(Exception):
    """The message says why no engine applies."""


class Engine:
    """Built from a learner or score, numeric features and outcomes.

    It is never changed afterwards.
    """

    name: ClassVar[str]

    def __init__(self, settings: Any, features: Any, y: Array, leave_one_out: bool) -> None:
        self.settings, self.features, self.y, self.leave_one_out = (
            settings,
            features,
            y,
            leave_one_out,
        )

    def predict(self, features: Any) -> Array:
        raise NotImplementedError

    def transducer(self, features: Any, peers: Peers) -> Transducer:
        """For numbers."""
        raise NotImplementedError

    def p_values(self, features: Any, peers: Peers) -> Array:
        """For labels: one column for each distinct label of y, sorted."""
        raise NotImplementedError

    def interpolates(self) -> bool:
        return False

    def extended(self, features: Any, y: Array) -> Self:
        """The engine with more training rows."""
        raise NotImplementedError

    def rebuilt(self, features: Any, y: Array) -> Self:
        return type(self)(self.settings, features, y, self.leave_one_out)


def dense(features: Any) -> Array:
    if not sparse.issparse(features):
        return np.asarray(features)
    if np.prod(features.shape, dtype=float) > DENSE_CELL_LIMIT:
        raise NoEngineError(f"the sparse features have over {DENSE_CELL_LIMIT:,} cells")
    return np.asarray(features.toarray())
