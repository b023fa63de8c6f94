"""What lets an engine answer for new rows that move its features."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar, Generic, TypeVar

from sklearn.base import BaseEstimator

from ...._common.arrays import Array
from ....ranking import Bags, Transducer
from ._engine import Engine
from .preprocessing import Columnwise, Layout, Moves

Followed = TypeVar("Followed", bound=Engine, covariant=True)


class Follower(ABC, Generic[Followed]):
    """Answers as an engine would that was set up afresh on the moved features, for each new row.

    It may leave any row out, such as one that moves them far. That row then gets its own engine.

    Parameters
    ----------
    engine : Engine
        Set up on the old rows' features.
    columnwise : Columnwise
        The preprocessing, as fitted on the old rows.

    Raises
    ------
    NoEngineError
        If it could answer for no row.
    """

    # Whether the engine needs the transformer's own features, and not its stand-in's.
    needs_last_digit: ClassVar[bool] = False

    def __init__(self, engine: Followed, columnwise: Columnwise) -> None:
        self.engine = engine
        self.columnwise = columnwise
        self.layout = columnwise.layout

    @classmethod
    def accepts(cls, estimator: BaseEstimator, layout: Layout) -> bool:
        """`Moves` leave the origin out, so it must stay where it is, or make no difference."""
        return bool(estimator.fit_intercept) or not layout.is_recentred


class LabelFollower(Follower[Followed]):
    @abstractmethod
    def p_values(self, moves: Moves, bags: Bags) -> Array:
        """New rows × the distinct labels of y, sorted. A row that is left out has a NaN."""


class NumberFollower(Follower[Followed]):
    @abstractmethod
    def transducer(self, moves: Moves, bags: Bags) -> tuple[Array, Transducer]:
        """The positions of the rows that it answers for, and their contours."""
