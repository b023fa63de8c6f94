"""Ridge and ordinary least squares."""

import copy
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from ..._common.arrays import CHUNK_CELLS, Array, chunks, per_row, positions_by_code
from ...imprecise._intervals import Intervals
from ...imprecise._transducer import Recomputed, Transducer
from .._peers import Peers
from ._affine import (
    PARALLEL,
    Counted,
    affine_contour,
    intervals_needed,
    outward,
    reaches,
    rounding_noise,
    smoother_terms,
)
from ._engine import Engine, NoEngineError, dense
from ._least_squares import LeastSquares, Projection, refitted_terms


class RidgeEngine(Engine):
    name = "ridge"

    def __init__(self, settings: Any, features: Any, y: Array, leave_one_out: bool) -> None:
        super().__init__(settings, dense(features), y, leave_one_out)
        penalty = float(np.ravel(getattr(settings, "alpha", 0.0))[0])
        # LinearRegression drops directions weaker than `tol`, relative to the strongest.
        cutoff = 0.0 if hasattr(settings, "alpha") else getattr(settings, "tol", 0.0)
        self.fit = LeastSquares.of(self.features, y, penalty, settings.fit_intercept, cutoff)
        if leave_one_out and self.fit.solution.fragile:
            raise NoEngineError(
                "the columns are nearly collinear, or of very different sizes: scale them, or use"
                " Ridge"
            )

    def extended(self, features: Any, y: Array) -> Self:
        engine, features = copy.copy(self), dense(features)
        vars(engine).pop("old", None)
        engine.features, engine.y = (
            np.concatenate([self.features, features]),
            np.concatenate([self.y, y]),
        )
        engine.fit = self.fit.updated(features, y)
        return engine

    @cached_property
    def old(self) -> "_OldRows":
        found, noise = self.fit.project(self.features), rounding_noise(self.y)
        residuals = self.y - found.prediction
        residuals[np.abs(residuals) <= noise] = 0
        # Signs move into the coordinates, so that every residual is a size.
        signed = found.coordinates * np.where(residuals < 0, -1.0, 1.0)[:, None]
        slack = np.maximum(1 - found.leverage, 0) if self.leave_one_out else None
        return _OldRows(np.abs(residuals), signed, np.sqrt(found.leverage), slack, noise)

    def interpolates(self) -> bool:
        return not self.leave_one_out and bool(self.old.root_leverage.min() > 1 - 1e-9)

    def predict(self, features: Any) -> Array:
        return self.fit.project(dense(features)).prediction

    def transducer(self, features: Any, peers: Peers) -> Transducer:
        features, old = dense(features), self.old
        new = self.fit.project(features)
        lone_rows = self.fit.penalty == 0 and old.slack is not None and old.slack.min() < 1e-9
        regular = new.regular & (not lone_rows)
        build = partial(
            self._contours, features if not regular.all() else None, new, regular, peers
        )
        rows, at_once = np.arange(len(features)), CHUNK_CELLS // len(self.y) // 4
        return _Bracketed(build, rows, at_once, True, old, new, regular, peers)

    def _contours(
        self, features: Any, new: Projection, regular: Array, peers: Peers, rows: Array
    ) -> Counted:
        a, b = np.empty((2, len(rows), len(self.y)))
        centre, plain = new.prediction[rows], regular[rows]
        a[plain], b[plain] = self.old.terms(new, rows[plain], slice(None))
        for k in np.flatnonzero(~plain):
            table = np.vstack([self.features, features[rows[k]]])
            a[k], b[k], centre[k] = refitted_terms(
                self.fit, table, self.y, centre[k], self.leave_one_out
            )
        return affine_contour(a, b, centre, self.old.noise, peers.take(rows))


@dataclass(frozen=True)
class _OldRows:
    sizes: Array
    coordinates: Array
    root_leverage: Array
    slack: Array | None
    noise: float

    def terms(self, new: Projection, rows: Array, old: Any) -> tuple[Array, Array]:
        # einsum, unlike BLAS, rounds alike in every batch, so regions agree with p-values.
        c = np.einsum("jp,ip->ji", new.coordinates[rows], self.coordinates[old])
        return smoother_terms(self.sizes[old], per_row(self.slack, old), c, new.leverage[rows])

    def undecided(self, old: Array, k: int, leverage: float) -> tuple[Array, int]:
        """Those of `old` that may give the k-th farthest end, and its rank among them.

        By Cauchy–Schwarz |c_i| ≤ √(h_ii h), which brackets each end of any new row whose h is at
        most `leverage` with no product at all.
        """
        sizes = self.sizes[old]
        bound = self.root_leverage[old] * (leverage**0.5 * (1 + 1e-9)) + 2 * PARALLEL
        least = 1.0 if self.slack is None else self.slack[old]
        most = 1.0 if self.slack is None else least + bound**2
        gentle = bound < least
        nearest = sizes / (most + bound)
        farthest = np.divide(sizes, least - bound, out=np.full(len(old), np.inf), where=gentle)
        beyond = gentle & (nearest > np.partition(farthest, -k)[-k])
        short = farthest < np.partition(nearest, -k)[-k]
        return old[~(beyond | short)], k - int(np.count_nonzero(beyond))


@dataclass(frozen=True)
class _Bracketed(Recomputed):
    """For one level, only the few old rows whose bracket meets the k-th end's need a product."""

    old: Any = None
    new: Any = None
    regular: Any = None
    peers: Any = None

    def cut(self, level: Any) -> Intervals:
        level = level[0] if np.ndim(level) and len(level) and np.ptp(level) == 0 else level
        if np.ndim(level):
            return super().cut(level)
        below, above = np.full((2, len(self)), np.nan)
        strata = np.where(self.regular[self.rows], per_row(self.peers.new, self.rows), -1)
        for stratum, members in positions_by_code(strata):
            old = np.flatnonzero(np.broadcast_to(self.peers.train == stratum, self.peers.rows))
            k = int(intervals_needed(level, len(old) + 1))
            if 0 < k <= len(old):
                below[members], above[members] = self._reaches(self.rows[members], old, k)
        centre, noise = self.new.prediction[self.rows], self.old.noise
        fast = Intervals.one(outward(centre, below, noise)[0], outward(centre, above, noise)[1])
        rest = np.flatnonzero(np.isnan(below))
        if not len(rest):
            return fast
        return Intervals.assembled(
            len(self), [(slice(None), fast), (rest, Recomputed.cut(self.take(rest), level))]
        )

    def _reaches(self, rows: Array, old: Array, k: int) -> Array:
        """How far each region reaches below and above; NaN where it needs the full sweep."""
        found, leverage = np.empty((2, len(rows))), self.new.leverage[rows]
        # From the largest leverage down the brackets only narrow, so each bucket prunes the last.
        for _, bucket in positions_by_code(-np.frexp(leverage + 1e-300)[1]):
            old, k = self.old.undecided(old, k, leverage[bucket].max())
            for part in chunks(len(bucket), len(old)):
                a, b = self.old.terms(self.new, rows[bucket[part]], old)
                with np.errstate(divide="ignore", invalid="ignore"):
                    sides = reaches(a, b)
                for side in sides:
                    side.sort()
                ends = np.array([side[:, -k] for side in sides])
                if max(b.max(), -b.min()) > 1 - PARALLEL:
                    ends[:, np.abs(b).max(axis=1) > 1 - PARALLEL] = np.nan
                found[:, bucket[part]] = ends
        return found
