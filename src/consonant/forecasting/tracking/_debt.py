"""The promise: a count of excess misses, which widens the intervals until they stop missing.

Take one series, horizon h, level alpha and side, and let p = alpha / 2. The *debt* D starts at 0,
and each outcome makes it max(D + miss − p, −U), where U = 60 √(p h) is the *budget*. The *record* M
is the largest error so far. Whenever D ≥ U, the end is put at least 2M from the centre, so that
only a *shock* can escape it: an error over twice the record at the time of issue.

Claim: in any run of n forecasts whose outcomes were seen, whatever those outcomes were,

    misses ≤ p n + 2U + h + shocks,   and U in place of 2U for a run from the start.

Proof. Take the run's last forecast that was issued with D < U. Those after it miss only by shocks.
It and the h − 1 before it miss at most h times. The earlier ones had all been judged by then. Over
them D went from at least −U (or from 0) to below U, and its floor only ever raised it. So their
misses, less p for each, add up to less than 2U (or U). ∎

Nothing here depends on the centre or the scale being good, and widening an end keeps the claim. Two
sides add up to alpha n + 4U + 2h + shocks. Shocks that are h periods apart or more each double the
record, so there are at most h (1 + log₂(largest error / smallest error that is not 0)) of them.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import stdtrit

from ..._common.arrays import Array, Numbers
from ._memory import steps_ahead

_BUDGET = 60  # a smaller one would promise more, and make the widths jumpier
_REACH = 2 * (1 + 1e-12)  # times the record, and a little, so that rounding cannot fall short of 2

# With no debt, errors are taken to follow Student's t. This and the gains affect only sharpness.
_DEGREES_OF_FREEDOM = 8
_MEAN_SIZE_OF_T = 5 * np.sqrt(2) / 8  # E|t|, at those degrees of freedom
_GAIN = 0.2
# A series whose one-step misses exceed their share by more than chance, as lumpy sales' do, has
# errors of another shape. All its horizons then widen at once, and do not wait for their own debts.
_CHANCE = 1.5  # standard deviations
_GAIN_BEYOND_CHANCE = 0.7
_FEWEST_JUDGED = 10  # added to the count, so that one early miss proves nothing


def budget(share: Numbers, horizon: Numbers) -> Array:
    """U, for a side that may miss this share of the outcomes."""
    return np.asarray(_BUDGET * np.sqrt(share * horizon))


@dataclass
class Debt:
    levels: Array  # rising
    owed: Array  # D, as (low and high side, levels, horizons, series)
    record: Array
    n_judged: Array  # one step ahead, for each series

    @classmethod
    def start(cls, horizon: int, n_series: int, levels: Array) -> Self:
        shape = (horizon, n_series)
        return cls(levels, np.zeros((2, len(levels), *shape)), np.zeros(shape), np.zeros(n_series))

    def learn(self, misses: Array, is_judged: Array, errors: Array) -> None:
        self.n_judged += is_judged[0]
        self.owed += misses
        self.owed -= self._shares * is_judged
        # Without the floor, a long calm would pay for a long run of misses.
        np.maximum(self.owed, -self._budgets, out=self.owed)
        np.fmax(self.record, np.abs(errors), out=self.record)

    def radii(self, scales: Array) -> Array:
        """How far each end lies from the centre, in the shape of `owed`. NaN where the scale is."""
        used = self.owed / self._budgets
        # This is about `used` while that is small, and unbounded as it nears −1 or 1.
        pressure = used / (1 - used * used)
        widening = _GAIN * pressure + _GAIN_BEYOND_CHANCE * self._beyond_chance()
        radii = self._quantiles + (1 + self._quantiles) * widening
        np.maximum(radii, 0, out=radii)
        radii *= scales
        widest = np.maximum(self._quantiles * scales, _REACH * self.record)
        np.minimum(radii, widest, out=radii)
        np.copyto(radii, widest, where=self.owed >= self._budgets)
        # Each level is tracked apart, so widen any that has fallen inside a laxer one.
        laxest_first = radii[:, ::-1]
        np.maximum.accumulate(laxest_first, axis=1, out=laxest_first)
        return np.asarray(radii)

    def _beyond_chance(self) -> Array:
        """Of the one-step debt. A count of rare misses has a variance of about its mean."""
        deviations = self.owed[:, :, :1] / np.sqrt(self._shares * (self.n_judged + _FEWEST_JUDGED))
        return np.asarray(np.maximum(deviations - _CHANCE, 0))

    @cached_property
    def _shares(self) -> Array:
        return self.levels[:, None, None] / 2

    @cached_property
    def _budgets(self) -> Array:
        return budget(self._shares, steps_ahead(len(self.record)))

    @cached_property
    def _quantiles(self) -> Array:
        """The radius in scales, with no debt."""
        return np.asarray(-stdtrit(_DEGREES_OF_FREEDOM, self._shares) / _MEAN_SIZE_OF_T)
