"""The repairs that make a contour reach 1.

A contour is *consonant* if its highest value, its peak, is 1. Only then has it a credal set: with
a lower peak, the whole space would have an upper probability below 1. Raw p-values fall short
where every outcome scores worse than some calibration row. There are three repairs:

- "lift" sets π to 1 at its maximisers, which changes only the regions that would be empty.
- "scale" divides π by its peak, which may enlarge every region.
- "anchor" sets π to 1 at the point prediction, which is then in every region.

Each only raises π, which can only make the event π(Y) ≤ α rarer. So all keep the promise
P(π(Y) ≤ α) ≤ α.

On labels a repair is arithmetic on a table. On the line there is no table, so each repair is a
class that turns a question about the repaired contour into questions for the raw transducer.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self, TypeAlias

import numpy as np

from ..._common.arrays import Array, frozen, just_above, just_below
from ..._common.intervals import Intervals
from ...ranking import Floor, Transducer, exceeds

Consonance: TypeAlias = Literal["lift", "scale", "anchor"] | None


def check_consonance(consonance: object) -> None:
    """Refuse a repair that does not exist.

    Parameters
    ----------
    consonance : object
        What the user gave.

    Raises
    ------
    ValueError
        Unless it is "lift", "scale", "anchor" or None.
    """
    if consonance not in ("lift", "scale", "anchor", None):
        raise ValueError(
            f'consonance must be "lift", "scale", "anchor" or None, not {consonance!r}'
        )


def without_anchor(consonance: Consonance) -> Consonance:
    """Give the repair for a one-sided contour.

    A bound may rightly fall short of the prediction, so that is not raised to 1.

    Parameters
    ----------
    consonance : {"lift", "scale", "anchor", None}
        What was asked for.

    Returns
    -------
    {"lift", "scale", None}
        "lift" in place of "anchor".
    """
    return "lift" if consonance == "anchor" else consonance


def require_consonant(peak: Array) -> None:
    n_short = np.count_nonzero(peak < 1)
    if n_short:
        raise ValueError(
            f"the contour does not reach 1 in {n_short} of {len(peak)} rows, so it has regions but "
            'no credal set; ask for consonance="lift" or "scale"'
        )


def repaired_table(p_values: Array, consonance: Consonance, anchors: Array | None = None) -> Array:
    """Repair rows × labels. `anchors` are columns, by default each row's first maximiser."""
    if consonance is None:
        return p_values
    if consonance == "anchor":
        anchored = p_values.copy()
        columns = p_values.argmax(axis=1) if anchors is None else anchors
        anchored[np.arange(len(anchored)), columns] = 1.0
        return anchored
    peak = p_values.max(axis=1, keepdims=True)
    if consonance == "lift":
        return np.where(p_values == peak, 1.0, p_values)
    return np.asarray(np.divide(p_values, peak, out=np.ones_like(p_values), where=peak > 0))


@dataclass(frozen=True, eq=False)
class Unrepaired:
    """A batch of contours on the line, as they are. The repairs override its questions."""

    raw: Transducer
    best_source: Array | Callable[[], Array]  # a function, where it costs a run of the model
    floor: Floor

    @cached_property
    def best(self) -> Array:
        """Each row's best-scoring outcome."""
        return frozen(self.best_source() if callable(self.best_source) else self.best_source)

    @cached_property
    def peak(self) -> Array:
        """Each row's largest raw p-value."""
        return self.raw.peak()

    def take(self, rows: Array) -> Self:
        return type(self)(self.raw.take(rows), self.best[rows], self.floor.take(rows))

    def at(self, y: Array) -> Array:
        return self.raw.at(y)

    def supremum(self, event: Intervals) -> Array:
        return self.raw.supremum(event)

    def cut(self, alpha: float) -> Intervals:
        return self.raw.cut(alpha)

    def steps(self) -> tuple[Array, Array, Array]:
        """The closed ends and the value of each step of a lone row."""
        return self.raw.steps().first_row()


class Scaled(Unrepaired):
    """Divided by the peak."""

    def at(self, y: Array) -> Array:
        return np.asarray(self.raw.at(y) / self.peak[:, None])

    def supremum(self, event: Intervals) -> Array:
        return np.asarray(self.raw.supremum(event) / self.peak)

    def cut(self, alpha: float) -> Intervals:
        return self.raw.cut(self._raw_level(alpha))

    def steps(self) -> tuple[Array, Array, Array]:
        low, high, values = super().steps()
        return low, high, values / values.max()

    def _raw_level(self, alpha: float) -> Array:
        """The level t for which ``raw > t`` says exactly what ``raw / peak > alpha`` says.

        Rounded division is monotone, so t is the largest float with ``t / peak <= alpha``. The
        product ``alpha * peak`` is off by at most half a float's spacing, and the division's
        rounding hides less than one more. So t is at most two floats above it: walk down.
        """
        level = just_above(just_above(alpha * self.peak))
        while True:
            is_too_high = exceeds(level / self.peak, alpha)
            if not is_too_high.any():
                return level
            level = np.where(is_too_high, just_below(level), level)


class Lifted(Unrepaired):
    """Raised to 1 at the maximisers.

    A contour that never rises above the smallest possible p-value is *flat*. Every outcome is then
    a maximiser, and lifting them all would make every region the whole line. One is enough, so
    only the best-scoring outcome is lifted.
    """

    def at(self, y: Array) -> Array:
        return self._lifted(self.raw.at(y), lambda: y == self.best[:, None])

    def supremum(self, event: Intervals) -> Array:
        span = self.raw.maximiser_span()
        if span is None:
            return self.supremum_from_peak(event)
        # The peak is costly here, and most rows can do without it. An event that holds the span
        # holds a maximiser, so it gets 1.
        low, high = span
        holds_span = ((event.low <= low[:, None]) & (high[:, None] <= event.high)).any(axis=1)
        values = np.ones(len(self.raw))
        rest = np.flatnonzero(~holds_span)
        part = self.raw.take(rest)
        values[rest] = part.supremum(event.take(rest))
        # An event that stays below some point of the span holds no maximiser, so it stays raw.
        at_span = part.at(low[rest, None])[:, 0]
        unsure = rest[values[rest] >= at_span]
        values[unsure] = self.take(unsure).supremum_from_peak(event.take(unsure))
        return values

    def supremum_from_peak(self, event: Intervals) -> Array:
        """`supremum`, by comparing the raw one with the peak."""
        raw = self.raw.supremum(event)[:, None]
        return self._lifted(raw, lambda: event.contains(self.best[:, None]))[:, 0]

    def cut(self, alpha: float) -> Intervals:
        # A raw region that holds anything holds the maximisers, so only empty ones change.
        pieces = self.raw.cut(alpha)
        is_empty = pieces.is_empty
        if alpha == 1 or not np.count_nonzero(is_empty):
            return pieces
        empty = np.flatnonzero(is_empty)
        lifted = self.take(empty).lifted_outcomes()
        return Intervals.assembled(len(self.raw), [(slice(None), pieces), (empty, lifted)])

    def lifted_outcomes(self) -> Intervals:
        """What is raised to 1."""
        maximisers = self.raw.cut(just_below(self.peak))
        flat = np.flatnonzero(self._is_flat(self.peak))
        if not len(flat):
            return maximisers
        points = Intervals.one(self.best[flat], self.best[flat])
        return Intervals.assembled(len(self.raw), [(slice(None), maximisers), (flat, points)])

    def steps(self) -> tuple[Array, Array, Array]:
        low, high, values = super().steps()
        peak = values.max()
        if peak < 1 and self._is_flat(peak).all():
            best = float(self.best[0])
            low = np.array([-np.inf, best, just_above(best)])
            high = np.array([just_below(best), best, np.inf])
            return low, high, np.array([peak, 1.0, peak])
        return low, high, np.where(values == peak, 1.0, values)

    def _is_flat(self, peak: Array) -> Array:
        return np.asarray(peak <= self.floor.value)

    def _lifted(self, suprema: Array, holds_best: Callable[[], Array]) -> Array:
        """Lift the raw suprema of some sets, as rows × sets.

        `holds_best` tells which sets hold the best outcome. It is asked only if a row is flat.
        """
        is_lifted = suprema == self.peak[:, None]
        is_flat = self._is_flat(self.peak)
        if is_flat.any():
            is_lifted &= ~is_flat[:, None] | holds_best()
        return np.where(is_lifted, 1.0, suprema)


class Anchored(Unrepaired):
    """Raised to 1 at the point prediction."""

    def at(self, y: Array) -> Array:
        return np.where(y == self.best[:, None], 1.0, self.raw.at(y))

    def supremum(self, event: Intervals) -> Array:
        return np.where(event.contains(self.best[:, None])[:, 0], 1.0, self.raw.supremum(event))

    def cut(self, alpha: float) -> Intervals:
        pieces = self.raw.cut(alpha)
        if alpha == 1 or pieces.contains(self.best[:, None]).all():
            return pieces
        return pieces | Intervals.one(self.best, self.best)

    def steps(self) -> tuple[Array, Array, Array]:
        low, high, values = super().steps()
        best = float(self.best[0])
        if values[np.searchsorted(low, best, "right") - 1] == 1:
            return low, high, values
        starts = np.union1d(low, [best, just_above(best)])
        before = values[np.searchsorted(low, starts, "right") - 1]
        ends = np.append(just_below(starts[1:]), np.inf)
        return starts, ends, np.where(starts == best, 1.0, before)


REPAIRS_ON_THE_LINE: dict[Consonance, type[Unrepaired]] = {
    None: Unrepaired,
    "scale": Scaled,
    "lift": Lifted,
    "anchor": Anchored,
}
