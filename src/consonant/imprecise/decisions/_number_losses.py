"""Reading each action's loss as a function of a number."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..._common.arrays import Array
from .._probes import NEARLY_INFINITE, Function, heights
from ._actions import Action, action_names

# A function or a constant for each action, or one function of an action and the outcomes.
LossFunctions: TypeAlias = Mapping[Action, Function | float] | Callable[[Action, Array], ArrayLike]

_REMEDY = "define it there, or rule that outcome out with bounds="


@dataclass(frozen=True)
class Loss:
    """One action's loss, which takes a vector of outcomes even if the user's function does not."""

    action: Hashable
    given: Function | float

    def __call__(self, y: Array) -> Array:
        if not callable(self.given):
            return np.full(len(y), self.given, dtype=float)
        values = self._at_all(self.given, y)
        undefined = y[np.isnan(values)]
        undefined = undefined[np.abs(undefined) < NEARLY_INFINITE]
        if len(undefined):
            raise ValueError(f"{self._subject} is NaN at the outcome {undefined[0]:g}: {_REMEDY}")
        return values

    @property
    def _subject(self) -> str:
        return f"the loss of {self.action!r}"

    def _at_all(self, function: Function, y: Array) -> Array:
        # A function written for one number may fail on an array in any way, or reduce it to one
        # value. A fault of any other kind shows again below, where the outcome can be named.
        with suppress(Exception):
            values = np.asarray(function(y.copy()), dtype=float)
            if values.shape == y.shape:
                return values
        return np.array([self._at_one(function, outcome) for outcome in y])

    def _at_one(self, function: Function, outcome: Array) -> float:
        try:
            value = function(outcome)
        except Exception as error:
            if abs(outcome) >= NEARLY_INFINITE:  # as `int` and `math.floor` fail at infinity
                return np.nan
            raise ValueError(
                f"{self._subject} fails at the outcome {outcome:g} with {error!r}: {_REMEDY}"
            ) from error
        try:
            return float(np.asarray(value, dtype=float).item())
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"{self._subject} must give one number for each outcome; if it differs by row, "
                "decide each row apart, as in contour[i].decide(...)"
            ) from error


@dataclass(frozen=True)
class NumberLosses:
    """The actions' names, and the loss of each."""

    actions: Array
    functions: list[Loss]

    @classmethod
    def of(cls, losses: LossFunctions[Action], actions: Iterable[Action] | None) -> Self:
        """Read them as a user gives them."""
        if callable(losses):
            if actions is None:
                raise TypeError("a function loss(action, y) needs actions=, the ones to try")
            functions = [Loss(action, partial(losses, action)) for action in actions]
        elif not isinstance(losses, Mapping):
            raise TypeError(
                "on numbers, losses must be a dict with a function of the outcome for each action, "
                f"or one function loss(action, y), not a {type(losses).__name__}"
            )
        elif actions is not None:
            raise TypeError("actions= goes with one function; a dict's keys name its actions")
        else:
            functions = [_checked_loss(action, loss) for action, loss in losses.items()]
        return cls(action_names(loss.action for loss in functions), functions)

    def with_limits(self, probes: Array) -> Array:
        """Actions × probes. A limit at infinity that is unknown is read at the farthest probe."""
        table = np.array([heights(loss, probes) for loss in self.functions])
        finite = np.flatnonzero(np.isfinite(probes))
        leftmost = finite[probes[finite].argmin()]
        rightmost = finite[probes[finite].argmax()]
        farthest = table[:, np.where(probes < 0, leftmost, rightmost)]
        return np.where(np.isnan(table), farthest, table)


def _checked_loss(action: Hashable, loss: Function | float) -> Loss:
    if callable(loss):
        return Loss(action, loss)
    if not isinstance(loss, Real):
        raise TypeError(
            f"the loss of {action!r} must be a function of the outcome or a number, "
            f"not a {type(loss).__name__}"
        )
    if not np.isfinite(float(loss)):
        raise ValueError(f"the loss of {action!r} must be finite")
    return Loss(action, loss)
