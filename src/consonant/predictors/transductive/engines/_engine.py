"""What an exact engine is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar, Self

from sklearn.base import BaseEstimator

from ...._common.arrays import Array
from ....data import Matrix, distinct, positions
from ....ranking import Bags, Transducer


class NoEngineError(Exception):
    """The message says why no engine applies."""


class TooLargeError(NoEngineError):
    """Refitting so large a table would take hours, so `fit` does not turn to that unasked."""


class Engine(ABC):
    """Stands in for refitting one kind of estimator. It never changes, so threads may share it.

    Parameters
    ----------
    estimator : estimator or score
        What would be refitted. Only its parameters are read.
    features : array or sparse matrix of shape (n_samples, n_features)
        The old rows, after any preprocessing.
    y : array of shape (n_samples,)
        Their outcomes.
    leave_one_out : bool
        Whether each row is scored by a fit without it.

    Raises
    ------
    NoEngineError
        If its answers on these rows might not be those of refitting.
    """

    name: ClassVar[str]
    keeps_sparse: ClassVar[bool] = False  # whether it works on sparse features as they are

    def __init__(
        self, estimator: BaseEstimator, features: Matrix, y: Array, leave_one_out: bool
    ) -> None:
        self.estimator = estimator
        self.features = features
        self.y = y
        self.leave_one_out = leave_one_out

    @property
    def n_features(self) -> int:
        return int(self.features.shape[1])

    @abstractmethod
    def predict(self, features: Matrix) -> Array:
        """Point predictions from the old rows alone."""

    def interpolates(self) -> bool:
        """Whether the fit reproduces any outcomes of the old rows, so that all scores are 0."""
        return False

    def rebuilt(self, features: Matrix, y: Array) -> Self:
        """The same engine on these rows: the old ones, which may have moved, and any more."""
        return type(self)(self.estimator, features, y, self.leave_one_out)


class LabelEngine(Engine):
    @cached_property
    def classes(self) -> Array:
        return distinct(self.y)

    @cached_property
    def label_codes(self) -> Array:
        return positions(self.classes, self.y)

    @abstractmethod
    def p_values(self, features: Matrix, bags: Bags) -> Array:
        """New rows × the distinct labels of y, sorted."""


class NumberEngine(Engine):
    @abstractmethod
    def transducer(self, features: Matrix, bags: Bags) -> Transducer:
        """The p-value of every real outcome, for each new row."""


class UpdatableEngine(Engine):
    @abstractmethod
    def extended(self, features: Matrix, y: Array) -> Self:
        """A new engine with these rows after the old ones, for less work than `rebuilt`."""
