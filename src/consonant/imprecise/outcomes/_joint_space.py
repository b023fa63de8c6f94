"""The outcome space of several numbers at once."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from ..._common.arrays import Array
from ..._common.protocols import VectorLike
from ...data import column_names, listed, select_columns
from ._number_space import NumberSpace
from ._spaces import OutcomeSpace


@dataclass(frozen=True)
class JointSpace(OutcomeSpace):
    """A vector of numbers, one for each target.

    Parameters
    ----------
    given : NumberSpace, optional
        The limits that were given, for every target alike.
    targets : list, default=[]
        Their names, or else their positions. There are none before `fit`.
    spaces : list of NumberSpace, default=[]
        The limits of each, with any that were learnt.
    """

    name: ClassVar[str] = "several numbers"
    given: NumberSpace = field(default_factory=NumberSpace)
    targets: list[Hashable] = field(default_factory=list)
    spaces: list[NumberSpace] = field(default_factory=list)

    def check(self, y: VectorLike | None, n_samples: int | None = None) -> Array:
        if y is None:
            raise ValueError("this requires y to be passed, but the target y is None")
        table = self.in_order(y)
        if n_samples == 1 and table.shape == (len(self.targets),):
            table = table[None, :]
        if table.ndim == 1:
            self.given.check(table)  # a fault in the values comes before that of their shape
        if table.ndim != 2 or not table.shape[1]:
            raise ValueError(
                f"y must have two dimensions, with a column for each target, not shape"
                f" {table.shape}; for one target, use InductiveRegressor"
            )
        return np.column_stack([self.given.check(target, n_samples) for target in table.T])

    def in_order(self, y: VectorLike) -> Array:
        """Put outcomes in the order of `targets`.

        Parameters
        ----------
        y : array-like of shape (..., n_targets)
            A frame's columns, a series' index and a dict's keys are matched by name.

        Returns
        -------
        array of shape (..., n_targets)
            The same values.
        """
        are_named = any(isinstance(target, str) for target in self.targets)
        names = column_names(y)
        keys = names or (list(y.keys()) if hasattr(y, "keys") else [])
        if are_named and any(isinstance(key, str) for key in keys):
            if lacking := [target for target in self.targets if target not in keys]:
                raise ValueError(f"y lacks the target {listed(lacking)}")
            if names:
                return np.asarray(select_columns(y, self.targets))  # type: ignore[arg-type]
            return np.array([y[target] for target in self.targets]).T  # type: ignore[index, call-overload]
        table = np.asarray(y)
        if self.targets and table.shape[-1:] != (len(self.targets),):
            raise ValueError(
                f"y has shape {table.shape}, but there are {len(self.targets)} targets"
            )
        return table

    def position(self, target: Hashable) -> int:
        """Find a target.

        Parameters
        ----------
        target : str or int
            Its name, or its position.

        Returns
        -------
        int
            Its position.
        """
        if target in self.targets:
            return self.targets.index(target)
        if isinstance(target, int | np.integer) and 0 <= target < len(self.targets):
            return int(target)
        raise ValueError(f"{target!r} is not one of the targets {listed(self.targets)}")

    def limits(self, learnt: bool = True) -> Array:
        """Give the least and the greatest value of each target.

        Parameters
        ----------
        learnt : bool, default=True
            Whether limits that were only learnt count.

        Returns
        -------
        array of shape (2, n_targets)
            Infinite where there is no limit.
        """
        spaces = [space if learnt else space.possible for space in self.spaces]
        return np.array([[space.low for space in spaces], [space.high for space in spaces]])

    def contains(self, y: Array, learnt: bool = True) -> Array:
        """Tell which outcomes keep the limits of every target.

        Parameters
        ----------
        y : array of shape (..., n_targets)
            The outcomes.
        learnt : bool, default=True
            Whether limits that were only learnt count.

        Returns
        -------
        bool array
            Of the shape of y, without its last axis.
        """
        low, high = self.limits(learnt)
        return np.asarray(((low <= y) & (y <= high)).all(axis=-1))
