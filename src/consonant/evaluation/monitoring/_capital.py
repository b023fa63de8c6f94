"""Betting that new rows rank as stranger than chance would have them.

A bet multiplies its capital by f(rank), where f is a falling density on (0, 1). While the ranks are
uniform and independent, that is fair. Before each row s, a further stake wₛ joins the capital:

    Rₜ = (Rₜ₋₁ + wₜ) f(rankₜ),

so a change is found however late it comes. Then Rₜ − (w₁ + … + wₜ) is a martingale, and so is its
mean over several bets.

- If all the stakes add up to 1, Ville's inequality says that R ever reaches c with a chance of at
  most 1 / c.
- If each stake is 1, this is the Shiryaev–Roberts procedure. By optional stopping, R takes on
  average at least c rows to reach c.

The capital is emptied after an alarm, so the second statement holds again from there.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..._common.arrays import Array


class _Bet(NamedTuple):
    """A `share` of the capital goes on ranks under `reach`, by the density x^(power − 1)."""

    share: float
    reach: float
    power: float


# The first four suit errors that grow by a factor, from tenfold down to a tenth. The others suit a
# part of the rows going wrong, and scores with many ties, whose mildest ranks all come out near 1.
_BETS = (
    _Bet(1.0, 1.0, 0.15),
    _Bet(1.0, 1.0, 0.4),
    _Bet(1.0, 1.0, 0.65),
    _Bet(1.0, 1.0, 0.85),
    _Bet(0.5, 0.5, 1.0),
    _Bet(0.3, 0.25, 1.0),
    _Bet(0.1, 0.25, 1.0),
    _Bet(0.3, 0.1, 0.6),
    _Bet(0.1, 0.1, 0.7),
    _Bet(0.03, 0.1, 1.0),
    _Bet(0.05, 0.02, 0.5),
)
_SHARES, _REACHES, _POWERS = np.array(_BETS).T
# No row multiplies the mean capital by more than 50, so none raises an alarm alone.
_LEAST_RANK = 1e-4
# After s rows, the stakes still to come add up to log(20) / log(20 + s). That falls so slowly that
# a change after 10,000 rows takes only about twice as long to find as one at the start.
_STAKE_OFFSET = 20.0
_ROWS_AT_ONCE = 1024  # the work that an alarm makes void


class AlarmRule(NamedTuple):
    """The capital that raises an alarm, and whether stakes add up to 1 or are each 1."""

    threshold: float
    is_bounded: bool

    def stakes(self, n_earlier: Array) -> Array:
        if not self.is_bounded:
            return np.ones(len(n_earlier))
        # log(c) (1 / log(a) − 1 / log(a + 1)), in a form that does not cancel.
        shifted = _STAKE_OFFSET + n_earlier
        logs = np.log(shifted) * np.log(shifted + 1)
        return np.asarray(np.log(_STAKE_OFFSET) * np.log1p(1 / shifted) / logs)


@dataclass
class Capital:
    """The logarithm of each bet's capital, after `n_rows`."""

    log_values: Array
    n_rows: int

    @classmethod
    def empty(cls) -> Self:
        return cls(np.full(len(_BETS), -np.inf), 0)

    def bet_on(self, ranks: Array, rule: AlarmRule, share: float) -> Array:
        """The mean capital after each row, for one that gets this share of the stakes."""
        evidence = np.empty(len(ranks))
        n_done = 0
        while n_done < len(ranks):
            block = self._until_alarm(ranks[n_done : n_done + _ROWS_AT_ONCE], rule, share)
            evidence[n_done : n_done + len(block)] = block
            n_done += len(block)
        return evidence

    def _until_alarm(self, ranks: Array, rule: AlarmRule, share: float) -> Array:
        # With Gₜ the product of the payoffs so far, Rₜ = Gₜ (R₀ + Σₛ wₛ / Gₛ₋₁).
        log_payoffs = np.log(_payoffs(ranks))
        log_growth = log_payoffs.cumsum(axis=0)
        stakes = share * rule.stakes(self.n_rows + np.arange(len(ranks)))
        log_discounted = np.log(stakes)[:, None] - (log_growth - log_payoffs)
        log_staked = np.logaddexp(self.log_values, np.logaddexp.accumulate(log_discounted))
        log_values = log_growth + log_staked
        log_means = np.logaddexp.reduce(log_values, axis=1) - np.log(len(_BETS))
        with np.errstate(over="ignore"):  # only after an alarm
            evidence = np.exp(log_means)

        alarms = np.flatnonzero(evidence >= rule.threshold)
        if len(alarms):
            evidence = evidence[: alarms[0] + 1]
        self.log_values = self.empty().log_values if len(alarms) else log_values[-1].copy()
        self.n_rows += len(evidence)
        return np.asarray(evidence)


def _payoffs(ranks: Array) -> Array:
    """Rows × bets."""
    relative = np.maximum(ranks, _LEAST_RANK)[:, None] / _REACHES
    densities = _POWERS / _REACHES * relative ** (_POWERS - 1)
    is_in_reach = (relative <= 1) | (_REACHES == 1)  # a rank may pass 1 by rounding
    return np.asarray(1 - _SHARES + _SHARES * densities * is_in_reach)
