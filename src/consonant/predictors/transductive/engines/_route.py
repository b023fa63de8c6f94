"""An engine behind its preprocessing."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...._common.arrays import Array
from ...._common.messages import progress
from ...._common.protocols import TableLike
from ....data import Matrix, count_rows, snapshot, take_rows
from ....nonconformity import Score
from ....ranking import Bags, Joined, Recomputed, Transducer
from .._refit import NumberRefit, Refit
from ._choice import Match
from ._engine import Engine, LabelEngine, NoEngineError, NumberEngine
from ._fallback import WithFallback
from ._follower import Follower, LabelFollower, NumberFollower
from .logistic import LogisticEngine
from .preprocessing import Moves, Preprocessing, are_equal


@dataclass(frozen=True)
class _Ways:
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
    match : Match
        The score, taken apart.
    engine : Engine
        Set up on the old rows' features.
    preprocessing : Preprocessing
        Fitted on the old rows.
    refit : Refit
        Holds the old rows.
    follower : Follower, optional
        Unless it `needs_last_digit`, all features then come from the transformer's stand-in.
    """

    match: Match
    engine: Engine
    preprocessing: Preprocessing
    refit: Refit
    follower: Follower[Engine] | None = None

    @property
    def trained_scores(self) -> list[Score]:
        """What a model file checks itself by. Predicted labels would hide a change in a solver."""
        return [self.refit.trained.score] if isinstance(self.engine, LogisticEngine) else []

    def interpolates(self) -> bool:
        return self.engine.interpolates()

    def predict(self, X: TableLike) -> Array:
        try:
            return self.engine.predict(self.features_of(X))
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
        rows = self._ways(X)
        assert isinstance(self.engine, LabelEngine)
        values = np.full((count_rows(X), len(self.engine.classes)), np.nan)
        if len(rows.shared):
            values[rows.shared] = self.engine.p_values(rows.features, bags.take(rows.shared))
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
        rows = self._ways(X)
        if len(rows.shared) + len(rows.moving) < count_rows(X):
            self.preprocessing.transform_jointly(self.refit.X, X)

    @property
    def uses_stand_in(self) -> bool:
        return self.follower is not None and not self.follower.needs_last_digit

    def features_of(self, X: TableLike) -> Matrix:
        """By the preprocessing as it was fitted on the old rows."""
        if not count_rows(X):
            return np.empty((0, self.engine.n_features))
        if self.follower is not None and self.uses_stand_in:
            return self.follower.columnwise.transform(X)
        return self.preprocessing.transform(X, self.engine.n_features)

    def _ways(self, X: TableLike) -> _Ways:
        moves = None if self.follower is None else self.follower.columnwise.moves(X)
        if moves is None:
            shared = np.flatnonzero(self.preprocessing.unchanged_by(X))
            return _Ways(shared, self._features_at(X, shared), np.empty(0, dtype=np.intp))
        if self.uses_stand_in:
            is_shared = moves.are_none
            features = moves.features[is_shared]
        else:
            is_shared = moves.change_nothing
            features = self._features_at(X, np.flatnonzero(is_shared))
        moving = np.flatnonzero(moves.is_known & ~is_shared)
        if len(moving) < len(moves):
            moves = moves.take(moving) if len(moving) else None
        return _Ways(np.flatnonzero(is_shared), features, moving, moves)

    def _features_at(self, X: TableLike, rows: Array) -> Matrix:
        if not len(rows):
            return np.empty((0, self.engine.n_features))
        return self.features_of(X if len(rows) == count_rows(X) else take_rows(X, rows))

    def _contours(self, X: TableLike, bags: Bags) -> Transducer:
        rows = self._ways(X)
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

    def _engine_for(self, row: TableLike) -> tuple[Engine, Matrix]:
        """The engine for one new row, and that row's features."""
        if self.preprocessing.is_fixed:
            return self.engine, self.features_of(row)
        old, new = self.preprocessing.transform_jointly(self.refit.X, row)
        if are_equal(old, self.engine.features):
            return self.engine, new
        return self.engine.rebuilt(old, self.engine.y), new

    def _predict_row(self, row: TableLike) -> Array:
        if self.preprocessing.unchanged_by(row).all():
            return self.engine.predict(self.features_of(row))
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
