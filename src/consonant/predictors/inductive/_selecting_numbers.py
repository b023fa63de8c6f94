"""Selection, where the outcomes are numbers."""

from __future__ import annotations

import numpy as np

from ..._common.arrays import Array
from ..._common.intervals import Intervals
from ..._common.protocols import TableLike
from ..._common.sides import Side
from ...data import count_rows
from ...imprecise import Event
from ...nonconformity import AdaptedNumberScore, keepable
from ...selection import Evidence, KeptRows, NumberProfiles
from ..base import NewRows, Regressor
from ._selecting import Selecting


class SelectingNumbers(Regressor, Selecting[NumberProfiles]):
    _adapted: AdaptedNumberScore

    def _is_shared(self, event: Event) -> bool:
        return len(event.on_line()) == 1

    def _clipped(self, kept: KeptRows[NumberProfiles], rows: NewRows, null: Event) -> Evidence:
        keys = kept.keys([_leaning(kept, profiles, ~null) for profiles in kept.profiles])
        ranks = kept.ranks(keys, _happened(kept, null), rows.strata.codes)
        return self._evidence(ranks, self._new_scores(kept, rows.X, ~null))

    def _side_against(self, null: Event) -> Side | None:
        if not self.has_distribution:
            return None
        pieces = null.on_line()
        if np.all(pieces.low == -np.inf):
            return "lower"
        return "upper" if np.all(pieces.high == np.inf) else None

    def _floors(self, floors: float | Array, null: Event) -> float | Array:
        return floors

    def _new_scores(self, kept: KeptRows[NumberProfiles], X: TableLike, event: Event) -> Array:
        profiles = NumberProfiles(keepable(self._adapted.summarise(X), count_rows(X)))
        return _leaning(kept, profiles, event)

    def _old_scores(self, kept: KeptRows[NumberProfiles], event: Event) -> tuple[Array, Array]:
        scores = np.concatenate([_leaning(kept, profiles, event) for profiles in kept.profiles])
        return scores, _happened(kept, event)


def _leaning(kept: KeptRows[NumberProfiles], profiles: NumberProfiles, event: Event) -> Array:
    return profiles.leaning(_possible_part(kept, event), _possible_part(kept, ~event))


def _happened(kept: KeptRows[NumberProfiles], event: Event) -> Array:
    return np.asarray(event.on_line().contains(kept.y[None, :])[0])


def _possible_part(kept: KeptRows[NumberProfiles], event: Event) -> Intervals:
    """The outcomes of an event that keep the limits, and all beyond any limit that it reaches.

    A prediction of −5 for a count is a prediction of 0. If it were scored as 5 away from 0, it
    would be taken for strong evidence that the count is positive.
    """
    assert kept.space is not None
    pieces = kept.space.within(event.on_line())
    first, last = kept.space.inward(-np.inf, np.inf)
    low = np.where(pieces.low == first, -np.inf, pieces.low)
    high = np.where(pieces.high == last, np.inf, pieces.high)
    return Intervals(low, high)
