"""Setting an engine up behind its preprocessing, on the training rows or on more of them."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from ...._common.arrays import Array
from ...._common.protocols import TableLike
from ....data import Matrix
from .._refit import Refit
from ._choice import Match, match_for
from ._engine import Engine, NoEngineError, UpdatableEngine
from ._route import Exact
from .logistic import LogisticEngine, require_optimum
from .preprocessing import Preprocessing, are_equal


def exact_route(refit: Refit, insisted: bool) -> Exact:
    """Set up the engine that gives the answers of refitting.

    Parameters
    ----------
    refit : Refit
        The score and its training rows.
    insisted : bool
        Whether the user asked for ``method="exact"``. A row is then left out of the learner only,
        and not of the preprocessing, which is as valid but gives slightly different answers.
        And a logistic model is solved in full, even where its own solver stops short.

    Returns
    -------
    Exact
        The engine behind its preprocessing.

    Raises
    ------
    NoEngineError
        With the reason, if no engine applies.
    """
    match = match_for(refit.score, insisted)
    preprocessing, features = _fitted_preprocessing(match, refit)
    if refit.leave_one_out and not insisted and preprocessing.depends_on_rows:
        raise NoEngineError("the preprocessing would be fitted on all n + 1 rows")
    set_up = partial(match.engine, match.estimator, y=refit.y, leave_one_out=refit.leave_one_out)
    return _checked(_behind(match, refit, set_up, preprocessing, features))


def extended_route(route: Exact, X: TableLike, y: Array, every_X: TableLike) -> Exact:
    """Add rows to a route, for less work than a new one takes.

    Parameters
    ----------
    route : Exact
        It is not changed.
    X : array, frame, sparse matrix or list of shape (n_added, n_features)
        The rows to add.
    y : array of shape (n_added,)
        Their outcomes.
    every_X : array, frame, sparse matrix or list
        The old rows, and then X.

    Returns
    -------
    Exact
        With the answers of `exact_route` on all the rows.

    Raises
    ------
    NoEngineError
        If no engine applies to them.
    """
    refit = replace(route.refit, X=every_X, y=np.concatenate([route.refit.y, y]))
    if route.preprocessing.is_fixed and isinstance(route.engine, UpdatableEngine):
        engine = route.engine.extended(route.features_of(X), y)
        return _checked(replace(route, engine=engine, refit=refit))
    return _checked(_with_moved_features(route, X, refit))


def _with_moved_features(route: Exact, added: TableLike, refit: Refit) -> Exact:
    set_up = partial(_engine_with_more_rows, route.engine, refit.y)
    behind = partial(_behind, route.match, refit, set_up)
    grown = None if route.follower is None else route.follower.columnwise.grown(added)
    if grown is not None and route.uses_stand_in:
        # While a follower applies, the transformer itself need not be fitted again.
        extended = behind(replace(route.preprocessing, columnwise=grown), grown.features)
        if extended.follower is not None:
            return extended
    elif grown is not None:
        return behind(*route.preprocessing.refitted(refit.X, grown))
    return behind(*_fitted_preprocessing(route.match, refit))


def _fitted_preprocessing(match: Match, refit: Refit) -> tuple[Preprocessing, Matrix]:
    return Preprocessing.fit(match.transformer, refit.X, refit.y, match.engine.keeps_sparse)


def _engine_with_more_rows(engine: Engine, y: Array, features: Matrix) -> Engine:
    """The engine's own rows come first in both."""
    n_old = len(engine.y)
    if isinstance(engine, UpdatableEngine) and are_equal(features[:n_old], engine.features):
        return engine.extended(features[n_old:], y[n_old:])
    return engine.rebuilt(features, y)


def _behind(
    match: Match,
    refit: Refit,
    set_up: Callable[[Matrix], Engine],
    preprocessing: Preprocessing,
    features: Matrix,
) -> Exact:
    """With a follower, if one applies. `set_up` makes the engine from the old rows' features."""
    columnwise = preprocessing.columnwise
    kind = match.follower
    if kind and columnwise and kind.accepts(match.estimator, columnwise.layout):
        with suppress(NoEngineError):
            engine = set_up(features if kind.needs_last_digit else columnwise.features)
            return Exact(match, engine, preprocessing, refit, kind(engine, columnwise))
    return Exact(match, set_up(features), preprocessing, refit)


def _checked(route: Exact) -> Exact:
    if isinstance(route.engine, LogisticEngine) and not route.match.insisted:
        require_optimum(route.engine)
    return route
