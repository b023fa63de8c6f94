"""The numbers that an outcome may take: the line, or what limits and whole numbers leave of it."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Real
from typing import ClassVar, Literal, Self, TypeAlias

import numpy as np

from ..._common.arrays import Array, Numbers, just_above, just_below
from ..._common.intervals import Intervals
from ..._common.protocols import VectorLike
from ...data import check_numeric_outcomes
from ._spaces import OutcomeSpace

End: TypeAlias = float | Literal["auto"] | None
Bounds: TypeAlias = tuple[End, End] | Literal["auto"] | None
Integer: TypeAlias = bool | Literal["auto"]


@dataclass(frozen=True)
class NumberSpace(OutcomeSpace):
    """The numbers from `low` to `high`, or the whole ones among them. By default, the real line.

    An outcome beyond a limit that was *given* is impossible, and has the plausibility 0. One beyond
    a limit that was *learnt* from rows is only stranger than any other, so it keeps the smallest
    plausibility that those rows allow.

    Parameters
    ----------
    low, high : float, default=-inf and inf
        The least and the greatest outcome.
    is_whole : bool, default=False
        Whether outcomes are whole numbers.
    given : NumberSpace, optional
        If some of these limits were learnt, the wider space of those that were given.

    Examples
    --------
    >>> counts = NumberSpace(low=0, is_whole=True)
    >>> counts.describe()
    'whole numbers from 0 up'
    >>> counts.nearest(np.array([-3.0, 1.8]))
    array([0., 2.])
    """

    name: ClassVar[str] = "numbers"
    low: float = -np.inf
    high: float = np.inf
    is_whole: bool = False
    given: NumberSpace | None = None

    @classmethod
    def of(cls, bounds: Bounds, integer: Integer) -> Self:
        """Read the limits that a user gives. Those left to "auto" are open.

        Parameters
        ----------
        bounds : (low, high), "auto" or None
            Each end is a number, "auto" or None.
        integer : bool or "auto"
            Whether outcomes are whole numbers.

        Returns
        -------
        NumberSpace
            Every outcome that is possible.

        Raises
        ------
        ValueError
            If either is malformed, or they leave no outcome.
        """
        if integer not in (True, False, "auto"):
            raise ValueError(f'integer must be True, False or "auto", not {integer!r}')
        given_low, given_high = ends_of(bounds)
        low = float(given_low) if isinstance(given_low, Real) else -np.inf
        high = float(given_high) if isinstance(given_high, Real) else np.inf
        if not low < high:
            raise ValueError(f"the lower limit, {low:g}, must be below the upper, {high:g}")
        is_whole = integer != "auto" and bool(integer)
        if is_whole and np.ceil(low) > np.floor(high):
            raise ValueError(f"no whole number lies between the limits {low:g} and {high:g}")
        return cls(low, high, is_whole)

    @property
    def is_learnt(self) -> bool:
        """Whether some limit was learnt from rows, so that an outcome may yet break it."""
        return self.given is not None

    @property
    def is_unlimited(self) -> bool:
        """Whether there is no limit of any kind."""
        return self == LINE

    @property
    def possible(self) -> NumberSpace:
        """The space without the limits that were learnt."""
        return self.given or self

    def check(self, y: VectorLike | None, n_samples: int | None = None) -> Array:
        outcomes = check_numeric_outcomes(y, n_samples)
        self.refuse_impossible(outcomes)
        return outcomes

    def refuse_impossible(self, y: Array) -> None:
        """Refuse outcomes that break a limit that was given.

        Parameters
        ----------
        y : array
            The outcomes. NaN breaks no limit.

        Raises
        ------
        ValueError
            It counts them.
        """
        space = self.possible
        _refuse(y, y < space.low, f"below the lower limit of {space.low:g}")
        _refuse(y, y > space.high, f"above the upper limit of {space.high:g}")
        if space.is_whole:
            _refuse(y, y % 1 > 0, "not whole, though whole numbers were asked for")

    def describe(self) -> str:
        """Put the space in words.

        Returns
        -------
        str
            Such as "numbers from 0 to 100".
        """
        kind = "whole numbers" if self.is_whole else "numbers"
        if np.isfinite(self.low):
            end = f"to {self.high:.12g}" if np.isfinite(self.high) else "up"
            return f"{kind} from {self.low:.12g} {end}"
        return f"{kind} up to {self.high:.12g}" if np.isfinite(self.high) else kind

    def contains(self, y: Array) -> Array:
        """Tell which numbers keep every limit, learnt or given.

        Parameters
        ----------
        y : array
            Of any shape.

        Returns
        -------
        bool array
            Of the same shape.
        """
        is_within = (self.low <= y) & (y <= self.high)
        return np.asarray(is_within & (y == np.floor(y)) if self.is_whole else is_within)

    def plausibility(self, y: Array, inside: Numbers, beyond: Numbers) -> Array:
        """Rate numbers by which limits they keep.

        Parameters
        ----------
        y : array
            Of any shape.
        inside : float or array
            The rating of those that keep every limit.
        beyond : float or array
            The rating of those that break only learnt ones.

        Returns
        -------
        array
            Of the shape of y, and 0 where a given limit is broken.
        """
        return np.select([self.contains(y), self.possible.contains(y)], [inside, beyond], 0.0)

    def nearest(self, y: Array) -> Array:
        """Move numbers into the space.

        Parameters
        ----------
        y : array
            Of any shape.

        Returns
        -------
        array
            The nearest outcome to each.
        """
        if self.is_unlimited:
            return y
        rounded = np.round(y) if self.is_whole else y
        # Adding 0 turns −0.0, which would be printed with its sign, into 0.0.
        return np.asarray(np.clip(rounded, *self.inward(self.low, self.high)) + 0.0)

    def inward(self, low: Numbers, high: Numbers) -> tuple[Array, Array]:
        """Find the first and the last outcome in some closed intervals.

        Parameters
        ----------
        low, high : float or array
            The intervals' ends.

        Returns
        -------
        first : array
            The least outcome in each.
        last : array
            The greatest. It is below the first where an interval holds none.
        """
        first = np.maximum(low, self.low)
        last = np.minimum(high, self.high)
        if self.is_whole:
            return np.ceil(first) + 0.0, np.floor(last) + 0.0
        return np.asarray(first), np.asarray(last)

    def within(self, pieces: Intervals) -> Intervals:
        """Keep the part of a region or an event that lies in the space.

        Parameters
        ----------
        pieces : Intervals
            A union of intervals for each row.

        Returns
        -------
        Intervals
            For whole numbers, the first and the last of each unbroken run.
        """
        first, last = self.inward(pieces.low, pieces.high)
        if pieces.n_pieces == 1:
            return Intervals.one(first[:, 0], last[:, 0])
        is_kept = first <= last
        kept = Intervals.packed(is_kept, first[is_kept], last[is_kept])
        if not self.is_whole:
            return kept
        # Stretched up to the next whole number, runs such as 1..2 and 3..4 touch, and so merge.
        runs = Intervals.merged(kept.low, np.maximum(kept.high, just_below(kept.high + 1)))
        return Intervals(runs.low, np.floor(runs.high))

    def some_fraction(self) -> float:
        """Give a number that is not whole, within the limits that were given.

        Returns
        -------
        float
            A contour on whole numbers gives all such numbers the same plausibility.
        """
        space = self.possible
        inside = min(max(0.5, space.low), space.high)
        return float(just_above(inside) if inside < space.high else just_below(inside))


LINE = NumberSpace()


def ends_of(bounds: object) -> tuple[End, End]:
    """Split the ``bounds`` argument into its two ends.

    Parameters
    ----------
    bounds : (low, high), "auto" or None
        As the user gave it.

    Returns
    -------
    low : float, "auto" or None
        The lower end.
    high : float, "auto" or None
        The upper end.

    Raises
    ------
    ValueError
        If it is anything else.
    """
    match bounds.tolist() if isinstance(bounds, np.ndarray) else bounds:
        case None:
            return None, None
        case "auto":
            return "auto", "auto"
        case (Real() | "auto" | None as low, Real() | "auto" | None as high):
            return low, high  # type: ignore[return-value]
    raise ValueError(f'bounds must be "auto", None or (low, high), not {bounds!r}')


def _refuse(y: Array, is_outside: Array, reason: str) -> None:
    if is_outside.any():
        raise ValueError(
            f"{is_outside.sum():,} of the outcomes, such as {y[is_outside][0]:g}, are {reason}"
        )
