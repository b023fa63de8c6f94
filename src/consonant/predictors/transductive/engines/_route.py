"""An engine behind its preprocessing."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from ...._common.arrays import Array
from ...._common.messages import progress
from ...._common.protocols import TableLike
from ....data import Matrix, count_rows, snapshot, take_rows
from ....nonconformity import Score
from ....ranking import Bags, Joined, Recomputed, Transducer
from .._refit import NumberRefit, Refit
from ._engine import Engine, LabelEngine, NoEngineError, NumberEngine, UpdatableEngine
from ._fallback import WithFallback
from ._follower import Follower, LabelFollower, NumberFollower
from .logistic import LogisticEngine
from .preprocessing import Columnwise, Moves, Preprocessing, are_equal


@dataclass(frozen=True)
class _Sorted:
    """The positions of the new rows that share the engine, and of those for its follower."""

    shared: Array
    features: Matrix  # of the shared rows
    moving: Array
    moves: Moves | None = None  # of the moving rows


@dataclass(frozen=True)
class Exact:
    """Answers as `Refit` does, by an engine. Each new row takes the first way that is open to it.

    1. Rows that leave the preprocessing as it is share the one engine.
    2. Rows that move the features a little go to the engine's follower, all at once.
    3. For any other row, the preprocessing is fitted again and an engine set up for it alone.
    4. A row that is beyond even that engine is refitted.

    Parameters
    ----------
    engine : Engine
        Set up on the old rows' features.
    preprocessing : Preprocessing
        Fitted on the old rows.
    refit : Refit
        Holds the old rows.
    follower_class : type, optional
        That of the engine's follower, if it has one.
    follower : Follower, optional
        Unless it `needs_last_digit`, all features then come from the transformer's stand-in.
    """

    engine: Engine
    preprocessing: Preprocessing
    refit: Refit
    follower_class: type[Follower[Engine]] | None = None
    follower: Follower[Engine] | None = None

    @classmethod
    def of(
        cls,
        estimator: BaseEstimator,
        set_up: Callable[[Matrix], Engine],
        follower_class: type[Follower[Engine]] | None,
        refit: Refit,
        preprocessing: Preprocessing,
        features: Matrix,
    ) -> Self:
        """With a follower, if one applies. `set_up` makes the estimator's engine on features."""
        columnwise = preprocessing.columnwise
        if follower_class and columnwise and follower_class.accepts(estimator, columnwise.layout):
            followed = features if follower_class.needs_last_digit else columnwise.features
            with suppress(NoEngineError):
                engine = set_up(followed)
                follower = follower_class(engine, columnwise)
                return cls(engine, preprocessing, refit, follower_class, follower)
        return cls(set_up(features), preprocessing, refit, follower_class)

    @property
    def trained_scores(self) -> list[Score]:
        """What a model file checks itself by. Predicted labels would hide a change in a solver."""
        return [self.refit.trained.score] if isinstance(self.engine, LogisticEngine) else []

    def interpolates(self) -> bool:
        return self.engine.interpolates()

    def predict(self, X: TableLike) -> Array:
        try:
            return self.engine.predict(self._features(X))
        except ValueError:
            if self.preprocessing.unchanged_by(X).all():
                raise
        # An encoder may refuse a new category unless it is fitted with that row.
        rows = np.arange(count_rows(X))[:, None]
        try:
            return np.concatenate([self._predict_row(take_rows(X, row)) for row in rows])
        except NoEngineError:
            return self.refit.predict(X)

    def p_values(self, X: TableLike, bags: Bags) -> Array:
        """For labels: one column for each distinct label of y, sorted."""
        rows = self._sorted(X)
        shared_values = _p_values(self.engine, rows.features, bags.take(rows.shared))
        values = np.full((count_rows(X), shared_values.shape[1]), np.nan)
        values[rows.shared] = shared_values
        if rows.moves is not None:
            assert isinstance(self.follower, LabelFollower)
            values[rows.moving] = self.follower.p_values(rows.moves, bags.take(rows.moving))
        apart = np.flatnonzero(np.isnan(values).any(axis=1))
        for row in progress(apart[:, None], len(apart), "Computing contours"):
            values[row] = self._p_values_of_row(take_rows(X, row), bags.take(row))
        return values

    def transducer(self, X: TableLike, bags: Bags) -> Transducer:
        """For numbers."""
        X = snapshot(X)
        refitted = partial(self._refitted, X, bags)
        return WithFallback(self._contours(X, bags), refitted, np.arange(count_rows(X)))

    def check_rows(self, X: TableLike) -> None:
        """Fail now on rows that `extended` would fail on later."""
        rows = self._sorted(X)
        if len(rows.shared) + len(rows.moving) < count_rows(X):
            self.preprocessing.transform_jointly(self.refit.X, X)

    def extended(self, X: TableLike, y: Array, every_X: TableLike) -> Self:
        """With the rows (X, y) added; `every_X` is the old rows and then X."""
        refit = replace(self.refit, X=every_X, y=np.concatenate([self.refit.y, y]))
        if self.preprocessing.is_fixed and isinstance(self.engine, UpdatableEngine):
            return replace(self, engine=self.engine.extended(self._features(X), y), refit=refit)

        set_up = partial(self._engine_with_more_rows, refit.y)
        behind = partial(self.of, self.engine.estimator, set_up, self.follower_class, refit)
        grown = None if self.follower is None else self._columnwise.grown(X)
        if grown is not None and not self._uses_stand_in:
            return behind(*self.preprocessing.refitted(every_X, grown))
        if grown is not None:
            # While a follower applies, the transformer itself need not be fitted again.
            route = behind(replace(self.preprocessing, columnwise=grown), grown.features)
            if route.follower is not None:
                return route
        return behind(*Preprocessing.fit(self.preprocessing.unfitted, every_X, refit.y))

    @property
    def _columnwise(self) -> Columnwise:
        assert self.preprocessing.columnwise is not None, "a follower has one"
        return self.preprocessing.columnwise

    @property
    def _uses_stand_in(self) -> bool:
        return self.follower is not None and not self.follower.needs_last_digit

    def _features(self, X: TableLike) -> Matrix:
        if not count_rows(X):
            return np.empty((0, self.engine.n_features))
        if self._uses_stand_in:
            return self._columnwise.transform(X)
        return self.preprocessing.transform(X, self.engine.n_features)

    def _sorted(self, X: TableLike) -> _Sorted:
        moves = None if self.follower is None else self._columnwise.moves(X)
        if moves is None:
            shared = np.flatnonzero(self.preprocessing.unchanged_by(X))
            return _Sorted(shared, self._features_of(X, shared), moving=shared[:0])
        if self._uses_stand_in:
            is_shared = moves.are_none
            features = moves.features[is_shared]
        else:
            is_shared = moves.are_none & moves.keeps_origin
            features = self._features_of(X, np.flatnonzero(is_shared))
        moving = np.flatnonzero(moves.is_known & ~is_shared)
        if len(moving) < len(moves):
            moves = moves.take(moving) if len(moving) else None
        return _Sorted(np.flatnonzero(is_shared), features, moving, moves)

    def _features_of(self, X: TableLike, rows: Array) -> Matrix:
        if not len(rows):
            return np.empty((0, self.engine.n_features))
        return self._features(X if len(rows) == count_rows(X) else take_rows(X, rows))

    def _contours(self, X: TableLike, bags: Bags) -> Transducer:
        rows = self._sorted(X)
        n_rows = count_rows(X)
        if len(rows.shared) == n_rows:
            return _transducer(self.engine, rows.features, bags)
        parts = []
        if len(rows.shared):
            contours = _transducer(self.engine, rows.features, bags.take(rows.shared))
            parts.append((rows.shared, contours))
        if rows.moves is not None:
            assert isinstance(self.follower, NumberFollower)
            followed, contours = self.follower.transducer(rows.moves, bags.take(rows.moving))
            parts.append((rows.moving[followed], contours))

        is_apart = np.ones(n_rows, dtype=bool)
        for positions, _ in parts:
            is_apart[positions] = False
        apart = np.flatnonzero(is_apart)
        build = partial(self._contour_of_row, X, bags)
        parts.append((apart, Recomputed(build, apart, rows_at_once=1, reaches_one=True)))
        return Joined.of(parts)

    def _engine_with_more_rows(self, y: Array, features: Matrix) -> Engine:
        """The old rows come first in both."""
        n_old = len(self.engine.y)
        is_unmoved = are_equal(features[:n_old], self.engine.features)
        if is_unmoved and isinstance(self.engine, UpdatableEngine):
            return self.engine.extended(features[n_old:], y[n_old:])
        return self.engine.rebuilt(features, y)

    def _engine_for(self, row: TableLike) -> tuple[Engine, Matrix]:
        """The engine for one new row, and that row's features."""
        if self.preprocessing.is_fixed:
            return self.engine, self._features(row)
        old, new = self.preprocessing.transform_jointly(self.refit.X, row)
        if are_equal(old, self.engine.features):
            return self.engine, new
        return self.engine.rebuilt(old, self.engine.y), new

    def _predict_row(self, row: TableLike) -> Array:
        if self.preprocessing.unchanged_by(row).all():
            return self.engine.predict(self._features(row))
        engine, features = self._engine_for(row)
        return engine.predict(features)

    def _p_values_of_row(self, row: TableLike, bags: Bags) -> Array:
        with suppress(NoEngineError):
            values = _p_values(*self._engine_for(row), bags)
            if not np.isnan(values).any():
                return values
        return self.refit.p_values(row, bags)

    def _contour_of_row(self, X: TableLike, bags: Bags, row: Array) -> Transducer:
        return _transducer(*self._engine_for(take_rows(X, row)), bags.take(row))

    def _refitted(self, X: TableLike, bags: Bags, rows: Array) -> Transducer:
        assert isinstance(self.refit, NumberRefit)
        return self.refit.transducer(take_rows(X, rows), bags.take(rows))


def _p_values(engine: Engine, features: Matrix, bags: Bags) -> Array:
    assert isinstance(engine, LabelEngine)
    return engine.p_values(features, bags)


def _transducer(engine: Engine, features: Matrix, bags: Bags) -> Transducer:
    assert isinstance(engine, NumberEngine)
    return engine.transducer(features, bags)
