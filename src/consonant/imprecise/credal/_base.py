"""What the credal set of any contour offers."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection, Hashable
from typing import Generic, Self, TypeVar

from ..._common.arrays import Array, Numbers
from .._batch import Batch
from ..contours._base import Contour
from ..outcomes._events import EventLike
from ..outcomes._regions import Region

ContourT = TypeVar("ContourT", bound=Contour)


class ContourCredalSet(Batch, Generic[ContourT]):
    """Every distribution P with P(A) ≤ the contour's highest point on A, for all events A."""

    def __init__(self, contour: ContourT) -> None:
        super().__init__(contour.is_single)
        self._contour = contour
        self._index = contour.index

    @property
    def contour(self) -> ContourT:
        """The contour that defines the set."""
        return self._contour

    @property
    def n_samples(self) -> int:
        return self._contour.n_samples

    def upper_probability(self, event: EventLike) -> Numbers:
        """Give the largest probability that a member gives an event.

        This is the contour's own `upper_probability`, which says what is promised of it.

        Parameters
        ----------
        event : event, set of labels or label
            Such as ``cn.above(100)``, ``{"cat", "dog"}`` or a region.

        Returns
        -------
        float or array of shape (n_samples,)
            A float for a single row.
        """
        return self._contour.upper_probability(event)

    def lower_probability(self, event: EventLike) -> Numbers:
        """Give the smallest probability that a member gives an event.

        This is the contour's own `lower_probability`.

        Parameters
        ----------
        event : event, set of labels or label
            Such as ``cn.above(100)``, ``{"cat", "dog"}`` or a region.

        Returns
        -------
        float or array of shape (n_samples,)
            A float for a single row.
        """
        return self._contour.lower_probability(event)

    @abstractmethod
    def ihdr(self, alpha: float = 0.1) -> Region:
        """Give the imprecise highest density region, which is the conformal region.

        It is the smallest set to which every member gives at least 1 − alpha. A set has that lower
        probability exactly when π ≤ alpha everywhere outside it, that is, when it holds every y
        with π(y) > alpha.

        Parameters
        ----------
        alpha : float, default=0.1
            The miss rate, between 0 and 1.

        Returns
        -------
        LabelRegion or NumericRegion
            What ``contour.region(alpha)`` gives.
        """

    def with_index(self, index: Collection[Hashable] | None) -> Self:
        return self if index is self.index else type(self)(self._contour.with_index(index))

    def describe(self) -> str:
        return self._contour.describe()

    def _take(self, rows: Array, single: bool) -> Self:
        return type(self)(self._contour[rows[0] if single else rows])
