"""Moving a forecast by as much of its error as can be foreseen.

Two parts can be: a lasting bias, and an echo of the latest one-step error. Each is an estimate b
with a t statistic, and is applied as b × max(0, 1 − evidence needed / t²). So a sound forecast
stays as it is, and a clear fault is removed nearly whole.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..._common.arrays import Array
from ._memory import FadingMean, Pending, steps_ahead
from ._scale import LONG_MEMORY

# Values of t², with the mean size of an error in place of its standard deviation.
_EVIDENCE_OF_BIAS = 6
_EVIDENCE_OF_ECHO = 12
_LARGEST_STANDARD_ERROR = 10  # in scales, so that no one error decides the echo


@dataclass
class Centre:
    bias: FadingMean
    applied_bias: Array
    # Of x e and x². Here x is the latest one-step error at issue, and e is the error that followed,
    # both less the applied bias.
    echo: FadingMean
    latest_error: Array
    issued: Pending  # the scale, and x in its units

    @classmethod
    def start(cls, horizon: int, n_series: int) -> Self:
        shape = (horizon, n_series)
        return cls(
            FadingMean.empty(LONG_MEMORY, shape),
            np.zeros(shape),
            FadingMean.empty(LONG_MEMORY, shape, n_means=2),
            np.zeros(n_series),
            Pending.empty((2, *shape)),
        )

    def learn(self, errors: Array) -> None:
        """From the errors of the forecasts as they were given."""
        is_seen = ~np.isnan(errors)
        self.bias.add(errors, is_seen)
        unbiased = errors - self.applied_bias
        scales, earlier = self.issued.due()
        later = _standardised(unbiased, scales)
        self.echo.add([earlier * later, earlier * earlier], is_seen & (scales > 0))
        self.latest_error = np.where(is_seen[0], unbiased[0], 0.0)

    def forget(self, where: Array) -> None:
        self.bias.forget(where)
        self.applied_bias[where] = 0
        self.echo.forget(where)

    def issue(self, forecasts: Array, scales: Array) -> Array:
        self.issued.push([scales, _standardised(self.latest_error, scales)])

        # Of n errors h steps ahead, only about n / h are independent.
        bias_evidence = (self.bias.value / scales) ** 2 * self.bias.count / self._steps
        self.applied_bias = self.bias.value * _share_kept(bias_evidence, _EVIDENCE_OF_BIAS)

        # Least squares of e on x. The 1 keeps the slope finite while every x has been tiny.
        products, squares = self.echo.value * self.echo.count
        slope = products / (squares + 1)
        echo = slope * _share_kept(slope * products, _EVIDENCE_OF_ECHO)
        return np.asarray(forecasts + self.applied_bias + echo * self.latest_error)

    @cached_property
    def _steps(self) -> Array:
        return steps_ahead(len(self.bias.count))


def _standardised(errors: Array, scales: Array) -> Array:
    return np.asarray((errors / scales).clip(-_LARGEST_STANDARD_ERROR, _LARGEST_STANDARD_ERROR))


def _share_kept(evidence: Array, needed: float) -> Array:
    """0 where the evidence is NaN."""
    return np.asarray(np.fmax(1 - needed / evidence, 0))
