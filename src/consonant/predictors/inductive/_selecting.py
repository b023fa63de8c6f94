"""How an inductive predictor weighs the case for an event. `selection` has the proof."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import replace
from typing import Generic, Self, cast

import numpy as np

from ..._common.arrays import Array
from ..._common.pairs import first_key, is_paired, paired, second_key
from ..._common.protocols import TableLike, VectorLike
from ..._common.saved import Saved
from ..._common.sides import Side
from ...imprecise import Event, EventLike, NumberSpace, Region, as_event
from ...ranking import Ranks
from ...selection import Evidence, KeptRows, ProfilesT
from ...unlike import checks_columns
from .._calibration import CalibrationRows
from ..base import NewRows
from ._conditional import Conditional, has_repeats
from ._record import CalibrationRecord

_LARGEST_SINGLE = float(np.finfo(np.float32).max)


class Selecting(Conditional, Generic[ProfilesT]):
    """An inductive predictor of one outcome, which keeps enough of its rows to rank any event."""

    saved = Saved(fitted=("kept_rows_",))

    kept_rows_: KeptRows[ProfilesT] | None

    @checks_columns
    def event_evidence(
        self, X: TableLike, event: EventLike, *, by: VectorLike | None = None, clip: bool = True
    ) -> Evidence:
        self._require_ready_for(X)
        self._require_plain_rows("selection")
        if self.conditioning_ is not None:
            raise ValueError(
                "the proof for selection ranks all rows on one scale, so it does not cover"
                " conditional=, which gives each row its own cutoffs: use mondrian= or by= instead"
            )
        asked = as_event(event)
        if _holds_a_region(asked):
            raise ValueError(
                "a region is an event that was chosen after seeing the calibration rows, and the"
                " limit on false discoveries does not hold for those: name the outcomes, as in"
                " above(100) or {'label'}"
            )
        rows = self._new_rows(X, by, None, None)
        if clip and self._is_shared(asked):
            evidence = self._clipped(self._kept_rows(", or pass clip=False"), rows, ~asked)
        else:
            evidence = self._unclipped(rows, ~asked)
        return replace(evidence, index=self._index_of(X))

    def _unclipped(self, rows: NewRows, null: Event) -> Evidence:
        contour = self._contour(replace(rows, side=self._side_against(null)), None)
        p_values = np.asarray(contour.upper_probability(null))
        floors = np.maximum(self._floors(contour.floor.value, null), np.finfo(float).eps)
        n_calibration = np.broadcast_to(np.rint(1 / floors - 1), len(rows))
        return Evidence(p_values, n_calibration, self.guarantee.within)

    @checks_columns
    def event_scores(self, X: TableLike, event: EventLike) -> Array:
        """Rate how strongly rows lean towards an event, on the scale of `calibration_event_scores`.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows.
        event : event, set of labels or label
            The same for all rows.

        Returns
        -------
        array of shape (n_samples,)
            Larger where the event is likelier. Only their order has a meaning.
        """
        rows = self.score_input(X)
        kept, asked = self._for_thresholds(event)
        return _steady(self._new_scores(kept, rows, asked))

    def calibration_event_scores(self, event: EventLike) -> tuple[Array, Array]:
        """Give what a `ThresholdClassifier` needs to set a threshold on `event_scores`.

        Parameters
        ----------
        event : event, set of labels or label
            The same for all rows.

        Returns
        -------
        scores : array of shape (n_calibration,)
            The `event_scores` of the calibration rows, in no set order.
        happened : bool array of shape (n_calibration,)
            Whether each one's outcome was in the event.

        Examples
        --------
        >>> import consonant as cn
        >>> model = cn.InductiveRegressor("precomputed").calibrate([1, 4, 9], [2, 6, 8])
        >>> model.calibration_event_scores(cn.above(5))
        (array([-4., -1.,  4.]), array([False,  True,  True]))
        """
        self._require_ready_for([])
        kept, asked = self._for_thresholds(event)
        scores, happened = self._old_scores(kept, asked)
        return _steady(scores), happened

    def _keep_rows(self, rows: CalibrationRows, y: Array, space: NumberSpace | None = None) -> None:
        """Rows in groups or with weights are of no use to keep."""
        self.kept_rows_ = None
        if has_repeats(rows.groups) or rows.weights is not None or not rows.profiles:
            return
        strata = self._mondrian.strata(rows.categories)
        noise = _largest(rows.held_out.noise)
        profiles = cast("tuple[ProfilesT, ...]", rows.profiles)
        self.kept_rows_ = KeptRows(profiles, y, strata.codes, strata.count, noise, space)

    def _recorded_rows(self, record: CalibrationRecord) -> CalibrationRows:
        rows = super()._recorded_rows(record)
        if self.kept_rows_ is None:
            return rows
        return replace(rows, profiles=self.kept_rows_.profiles).compact()

    def _for_thresholds(self, event: EventLike) -> tuple[KeptRows[ProfilesT], Event]:
        self._require_plain_rows("a threshold")
        asked = as_event(event)
        if not self._is_shared(asked):
            raise ValueError("a threshold needs one event for all rows, not one for each")
        return self._kept_rows(""), asked

    def _require_plain_rows(self, purpose: str) -> None:
        if self._is_weighted():
            raise ValueError(
                f"the proof for {purpose} needs new rows that are like the calibration rows, so it"
                " does not cover weights: calibrate without them, on rows like the new ones"
            )
        if self._is_grouped():
            raise ValueError(
                f"the proof for {purpose} needs independent rows, so it does not cover groups:"
                " calibrate without them, on one row of each group"
            )

    def _kept_rows(self, other_remedy: str) -> KeptRows[ProfilesT]:
        if self.kept_rows_ is None:
            raise ValueError(
                "this model is from a file older than version 0.8, which lacks the calibration"
                f" rows' outcomes: calibrate or fit it again{other_remedy}"
            )
        return self.kept_rows_

    def _evidence(self, ranks: Ranks, least: Array) -> Evidence:
        """From the new rows' least scores over the null outcomes."""
        p_values = ranks.p_value(ranks.count(least))
        n_calibration = np.broadcast_to(ranks.tail(ranks.size), len(least))
        return Evidence(p_values, n_calibration, () if self.categories_ is None else ("category",))

    def _for_workers(self) -> Self:
        lighter = super()._for_workers()
        if self.__sklearn_is_fitted__():
            lighter.kept_rows_ = None
        return lighter

    # What labels and numbers fill in.

    def _side_against(self, null: Event) -> Side | None:
        """For a half line, the one-sided contour that rules it out sooner than a two-sided one."""
        return None

    @abstractmethod
    def _is_shared(self, event: Event) -> bool:
        """Whether it is one event for all rows. Only then do the calibration rows have it too."""

    @abstractmethod
    def _clipped(self, kept: KeptRows[ProfilesT], rows: NewRows, null: Event) -> Evidence: ...

    @abstractmethod
    def _floors(self, floors: float | Array, null: Event) -> float | Array:
        """From the contour's least p-values, the least upper probability of each row's `null`."""

    @abstractmethod
    def _new_scores(self, kept: KeptRows[ProfilesT], X: TableLike, event: Event) -> Array:
        """`event_scores`, with X as the score takes it."""

    @abstractmethod
    def _old_scores(self, kept: KeptRows[ProfilesT], event: Event) -> tuple[Array, Array]:
        """`calibration_event_scores`."""


def _holds_a_region(event: Event) -> bool:
    parts = (part for part in vars(event).values() if isinstance(part, Event))
    return isinstance(event, Region) or any(map(_holds_a_region, parts))


def _largest(noise: Array) -> Array:
    largest = first_key(noise).max(keepdims=True)
    return paired(largest, second_key(noise).max()) if is_paired(noise) else np.asarray(largest)


def _steady(scores: Array) -> Array:
    """Finite, and without the last digits, which differ between batches and would break ties."""
    finite = first_key(scores).clip(-_LARGEST_SINGLE, _LARGEST_SINGLE)
    return finite.astype(np.float32).astype(float)
