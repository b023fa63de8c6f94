"""Regions of several numbers at once."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from ..._common.arrays import Array, Numbers, frozen
from ..._common.intervals import Intervals
from ..._common.plottable import draw
from ...data import Json, as_numbers, frame, json_end, json_value
from .._batch import Batch, Booleans, Shape, shaped
from ..outcomes._joint_space import JointSpace
from ..outcomes._regions import NumericRegion, Outcomes, Region

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from ...nonconformity import Distances

_POINTS_ON_AN_ELLIPSE = 200
_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]])


class JointRegion(Region):
    """A box or an ellipsoid that holds all the targets at once, for one row or a batch.

    `JointRegressor.predict_region` and `JointContour.region` make these. A batch answers with
    arrays, and a single row, ``region[i]``, without the row axis. Only the author of a new
    predictor needs the parameters.

    Parameters
    ----------
    distances : Distances
        Each row's centre and scale, and their shape.
    radius : array of shape (n_samples,)
        The greatest distance in each row's region. It is NaN for an empty one.
    space : JointSpace
        The targets and their limits.
    single : bool, default=False
        Whether the one row is a single row, and not a batch of one.

    Examples
    --------
    >>> import consonant as cn
    >>> errors = [(1, 1), (-2, 1), (1, -3), (3, 2), (-1, 4), (2, -2), (0, 1), (5, 0), (1, 6)]
    >>> model = cn.JointRegressor("precomputed").calibrate([(0, 0)] * 9, errors)
    >>> region = model.predict_region([(10, 20)], alpha=0.2)[0]
    >>> region, region.size, (14, 24) in region
    (JointRegion([5, 15] × [15, 25]), 100.0, True)
    """

    def __init__(
        self, distances: Distances, radius: Array, space: JointSpace, single: bool = False
    ) -> None:
        super().__init__(single)
        self._distances = distances
        self._radius = radius
        self._space = space

    @property
    def n_samples(self) -> int:
        return len(self._radius)

    @property
    def targets(self) -> list[Hashable]:
        """The targets' names, or else their positions, in the order of the columns."""
        return list(self._space.targets)

    @property
    def low(self) -> Array:
        """Each target's lowest value: of shape (n_targets,), or (n_samples, n_targets) for a batch.

        With `high`, it is the box itself, or the smallest box around the ellipsoid.
        """
        return self._table(self._ends[0])

    @property
    def high(self) -> Array:
        """Each target's highest value, in the shape of `low`."""
        return self._table(self._ends[1])

    @property
    def size(self) -> Numbers:
        """The volume: a float, or an array of shape (n_samples,) for a batch.

        For an ellipsoid that crosses a limit of the outcomes, it is an upper bound.
        """
        low, high = self._ends
        volumes = np.prod(high - low, axis=1)
        shape = self._distances.shape
        if shape.whitening is not None:
            with np.errstate(divide="ignore", over="ignore"):
                log_radius = np.log(self._radius * self._distances.scale)
                uncut = np.exp(shape.log_volume + low.shape[1] * log_radius)
            volumes = np.minimum(volumes, uncut)
        return self._answer(np.where(np.isnan(self._radius), 0.0, volumes), float)

    @property
    def is_empty(self) -> Booleans:
        return self._answer(np.isnan(self._radius), bool)

    def contains(self, y: Outcomes) -> Booleans:
        """Tell whether vectors of outcomes lie in the region.

        Parameters
        ----------
        y : array-like of shape (n_targets,) or (n_samples, n_targets)
            One vector for all rows, or one for each. A single row takes any number of vectors. A
            frame's columns are matched by name.

        Returns
        -------
        bool or bool array
            One for each row, or for a single row, one for each vector.
        """
        rows, vectors, shape = lay_out_vectors(self, self._space, y)
        radius = self._radius[rows]
        is_near = scores_of(self._distances.take(rows), vectors, self._space) <= radius
        return shaped(is_near & self._space.contains(vectors, learnt=False), shape, bool)

    def outline(self, targets: Sequence[Hashable] = (0, 1)) -> Array:
        """Trace a single row's shadow on two targets.

        Parameters
        ----------
        targets : (str or int, str or int), default=(0, 1)
            Their names or positions.

        Returns
        -------
        array of shape (n_points, 2)
            A closed path: the corners of a rectangle, or points around an ellipse.
        """
        if not self.is_single:
            raise TypeError("outline() is for a single row: use region[i].outline()")
        pair = [self._space.position(target) for target in targets]
        if len(set(pair)) != 2:
            raise ValueError(f"an outline is of two different targets, not {tuple(targets)}")
        low, high = self.low[pair], self.high[pair]
        whitening = self._distances.shape.whitening
        if whitening is None or np.isinf(self._radius[0]):
            return np.where(_CORNERS, high, low)
        # The ellipsoid is the image of a ball, so its shadow is that of a disc.
        _, lengths, axes = np.linalg.svd(np.linalg.inv(whitening)[:, pair], full_matrices=False)
        angles = np.linspace(0, 2 * np.pi, _POINTS_ON_AN_ELLIPSE)
        offsets = (np.column_stack([np.cos(angles), np.sin(angles)]) * lengths) @ axes
        radius = self._radius[0] * self._distances.scale[0]
        return np.asarray((self._distances.centre[0, pair] + radius * offsets).clip(low, high))

    def to_frame(self) -> pd.DataFrame:
        """Write each target's ends, and the volume, as a table.

        Returns
        -------
        pandas.DataFrame
            One line for each row, with the columns ``NAME_low`` and ``NAME_high`` for each target,
            and ``size``.
        """
        columns = {
            f"{target}_{name}": ends[:, position].copy()
            for position, target in enumerate(self.targets)
            for name, ends in zip(("low", "high"), self._ends, strict=True)
        }
        return frame({**columns, "size": np.array(self.size, ndmin=1)}, index=self.index)

    def plot(
        self,
        ax: Axes | None = None,
        *,
        y: ArrayLike | None = None,
        targets: Sequence[Hashable] = (0, 1),
    ) -> Axes:
        """Draw the regions of the first 30 rows, on two targets. This needs the ``plot`` extra.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.
        y : array-like of shape (n_samples, n_targets), optional
            The true outcomes, to mark.
        targets : (str or int, str or int), default=(0, 1)
            The names or positions of the two.

        Returns
        -------
        matplotlib.axes.Axes
            The axes drawn on.
        """
        return draw(self, ax, y=y, targets=targets)

    @property
    def outcome_space(self) -> JointSpace:
        """The targets and their limits."""
        return self._space

    def describe(self) -> str:
        low, high = self._ends
        sides = NumericRegion(Intervals.one(low[0], high[0]))
        box = " × ".join(side.describe() for side in sides)
        return box if self._distances.shape.whitening is None else f"an ellipsoid within {box}"

    def on_line(self) -> Intervals:
        raise TypeError("a region of several targets is not an event about one number")

    @cached_property
    def _ends(self) -> tuple[Array, Array]:
        """An infinite radius also holds the outcomes that break a learnt limit."""
        is_everything = np.isinf(self._radius)[None, :, None]
        given = self._space.limits(learnt=False)[:, None]
        least, greatest = np.where(is_everything, given, self._space.limits()[:, None])
        low, high = self._distances.ends(self._radius)
        return frozen(np.maximum(low, least)), frozen(np.minimum(high, greatest))

    def _json_fields(self) -> Iterator[dict[str, Json]]:
        targets = list(map(json_value, self.targets))
        for row, (low, high) in enumerate(zip(*self._ends, strict=True)):
            yield {
                "targets": list(targets),
                "low": list(map(json_end, low.tolist())),
                "high": list(map(json_end, high.tolist())),
                "ellipsoid": self._json_ellipsoid(row),
            }

    def _json_ellipsoid(self, row: int) -> Json:
        """Within its ends, the region is every y with ``‖(y − centre) @ whitening‖ ≤ radius``."""
        whitening = self._distances.shape.whitening
        radius = float(self._radius[row] * self._distances.scale[row])
        if whitening is None or not np.isfinite(radius):
            return None
        centre = self._distances.centre[row]
        return {"centre": centre.tolist(), "whitening": whitening.tolist(), "radius": radius}

    def _take(self, rows: Array, single: bool) -> Self:
        return type(self)(self._distances.take(rows), self._radius[rows], self._space, single)


def lay_out_vectors(batch: Batch, space: JointSpace, y: Outcomes) -> tuple[Array, Array, Shape]:
    """Pair each vector with the position of a row, and give the shape that the answer takes."""
    vectors = as_numbers(space.in_order(y))  # type: ignore[arg-type]
    n_samples = batch.n_samples
    if batch.is_single:
        flat = vectors.reshape(-1, vectors.shape[-1])
        return np.zeros(len(flat), dtype=np.intp), flat, vectors.shape[:-1]
    if vectors.ndim > 2 or (vectors.ndim == 2 and len(vectors) not in (1, n_samples)):
        raise ValueError(
            f"expected one vector of outcomes, or one for each of {n_samples} rows, but got shape"
            f" {vectors.shape}"
        )
    table = np.broadcast_to(vectors, (n_samples, vectors.shape[-1]))
    return np.arange(n_samples), table, (n_samples,)


def scores_of(distances: Distances, vectors: Array, space: JointSpace) -> Array:
    """An outcome that breaks a limit is the strangest of all."""
    is_usual = space.contains(vectors) & np.isfinite(vectors).all(axis=1)
    usual = np.where(is_usual[:, None], vectors, distances.centre)
    return np.where(is_usual, distances.score(usual), np.inf)
