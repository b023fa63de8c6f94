"""Contours of several numbers at once."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike

from ..._common.arrays import Array, Numbers, frozen
from ..._common.plottable import draw
from ...ranking import Floor, Levels, Nested, Ranks, check_alpha
from .._batch import shaped
from ..contours._base import Contour
from ..contours._numbers import NumericContour
from ..outcomes._events import Event
from ..outcomes._joint_space import JointSpace
from ..outcomes._regions import Outcomes
from ._region import JointRegion, lay_out_vectors, scores_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ...nonconformity import Distances

_DESCRIBED_LEVEL = 0.1
_ASK_A_MARGINAL = "{} for one target at a time: use contour.marginal(target)"


class JointContour(Contour):
    """The plausibility of every vector of outcomes, for one row or a batch.

    `JointRegressor.predict_contour` makes these. It is 1 at the prediction, and falls with the
    distance from there. Events, decisions and credal sets are for one target at a time, through
    `marginal`. Only the author of a new predictor needs the parameters.

    Parameters
    ----------
    distances : Distances
        Each row's centre and scale, and their shape.
    ranks : Ranks
        The calibration rows' distances.
    space : JointSpace
        The targets and their limits.
    single : bool, default=False
        Whether the one row is a single row, and not a batch of one.

    Examples
    --------
    >>> import consonant as cn
    >>> errors = [(1, 1), (-2, 1), (1, -3), (3, 2), (-1, 4), (2, -2), (0, 1), (5, 0), (1, 6)]
    >>> model = cn.JointRegressor("precomputed").calibrate([(0, 0)] * 9, errors)
    >>> contour = model.predict_contour([(10, 20)])[0]
    >>> contour((14, 21)), contour.marginal(1).upper_probability(cn.above(25))
    (0.4, 0.2)
    """

    def __init__(
        self, distances: Distances, ranks: Ranks, space: JointSpace, single: bool = False
    ) -> None:
        super().__init__(single)
        self._distances = distances
        self._ranks = ranks
        self._space = space

    @property
    def outcome_space(self) -> JointSpace:
        return self._space

    @property
    def transducer(self) -> Nested:
        """That of the first target's `marginal`, before any limits."""
        return self._shadows(0)

    @property
    def n_samples(self) -> int:
        return len(self._distances.centre)

    @property
    def floor(self) -> Floor:
        return self.marginal(self._space.targets[0]).floor

    @property
    def best(self) -> Array:
        """The point prediction: of shape (n_targets,), or (n_samples, n_targets) for a batch."""
        return self._table(frozen(self._distances.centre))

    def __call__(self, y: Outcomes) -> Numbers:
        """Give the plausibility of vectors of outcomes.

        Parameters
        ----------
        y : array-like of shape (n_targets,) or (n_samples, n_targets)
            One vector for all rows, or one for each. A single row takes any number of vectors. A
            frame's columns are matched by name.

        Returns
        -------
        float or array
            One for each row, or for a single row, one for each vector.
        """
        rows, vectors, shape = lay_out_vectors(self, self._space, y)
        ranks = self._ranks.take(rows)
        scores = scores_of(self._distances.take(rows), vectors, self._space)
        values = ranks.p_value(ranks.count(scores))
        is_possible = self._space.contains(vectors, learnt=False)
        return shaped(np.where(is_possible, values, 0.0), shape, float)

    def region(self, alpha: float = 0.1) -> JointRegion:
        """Give the box or the ellipsoid that holds all the targets at once.

        Parameters
        ----------
        alpha : float, default=0.1
            The share of rows in which any target at all may fall outside.

        Returns
        -------
        JointRegion
            A single row or a batch, as the contour is.

        Warns
        -----
        ConformalWarning
            If there were too few calibration rows to rule anything out at this level.
        """
        alpha = check_alpha(alpha)
        self.floor.warn_if_above(alpha)
        return self.cut(alpha)

    def cut(self, alpha: float) -> JointRegion:
        """Give `region`, without its warning about too few rows.

        Parameters
        ----------
        alpha : float
            The level, between 0 and 1.

        Returns
        -------
        JointRegion
            The vectors whose plausibility is above alpha.
        """
        ranks = self._ranks
        k = ranks.needed(check_alpha(alpha))
        radius = np.where(k > ranks.size, np.nan, ranks.score(np.minimum(k, ranks.size)))
        radii = np.broadcast_to(radius, self.n_samples)
        region = JointRegion(self._distances, radii, self._space, self.is_single)
        return region.with_index(self.index)

    def marginal(self, target: Hashable) -> NumericContour:
        """Give one target's contour, whatever the others may be.

        Its intervals are the regions' shadows, so what it says holds together with what the other
        targets' marginals say. For a target alone, an `InductiveRegressor` is sharper.

        Parameters
        ----------
        target : str or int
            Its name, or its position.

        Returns
        -------
        NumericContour
            A single row or a batch, as this contour is.
        """
        position = self._space.position(target)
        best = self._distances.centre[:, position]
        ranks = self._ranks
        contour = NumericContour(
            self._shadows(position), best, ranks.floor(), "lift", self.is_single
        ).with_index(self.index)
        return contour.limited(self._space.spaces[position], ranks.p_value(ranks.strangest()))

    def credal_set(self) -> NoReturn:
        """Refuse, since a credal set is for one target: see `marginal`.

        Raises
        ------
        TypeError
            Always.
        """
        raise TypeError(_ASK_A_MARGINAL.format("a credal set is"))

    def decide(self, losses: object, alpha: float = 0.1) -> NoReturn:
        """Refuse, since a decision is about one target: see `marginal`.

        Parameters
        ----------
        losses : object
            Not used.
        alpha : float, default=0.1
            Not used.

        Raises
        ------
        TypeError
            Always.
        """
        raise TypeError(_ASK_A_MARGINAL.format("decisions are"))

    def plot(
        self,
        ax: Axes | None = None,
        *,
        alpha: Levels = (0.1, 0.25, 0.5),
        y: ArrayLike | None = None,
        targets: Sequence[Hashable] = (0, 1),
    ) -> Axes:
        """Draw one row's nested regions, on two targets. This needs the ``plot`` extra.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.
        alpha : float or sequence of float, default=(0.1, 0.25, 0.5)
            The miss rates of the regions.
        y : array-like of shape (n_targets,), optional
            The true outcome, to mark.
        targets : (str or int, str or int), default=(0, 1)
            The names or positions of the two.

        Returns
        -------
        matplotlib.axes.Axes
            The axes drawn on.

        Raises
        ------
        TypeError
            If there are several rows.
        """
        return draw(self, ax, alpha=alpha, y=y, targets=targets)

    def describe(self) -> str:
        best = ", ".join(f"{value:.6g}" for value in self._distances.centre[0])
        region = self.cut(_DESCRIBED_LEVEL).describe()
        return f"best ({best}), {1 - _DESCRIBED_LEVEL:.0%} {region}"

    def _shadows(self, position: int) -> Nested:
        return Nested(self._distances.shadow(position), self._ranks, self.n_samples)

    def _supremum(self, event: Event) -> NoReturn:
        raise TypeError(_ASK_A_MARGINAL.format("events are"))

    def _take(self, rows: Array, single: bool) -> Self:
        return type(self)(self._distances.take(rows), self._ranks.take(rows), self._space, single)
