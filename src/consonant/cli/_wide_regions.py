"""Why some regions say little: too few rows, or labels that are new."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from .._common.arrays import Array
from .._common.sides import Side
from ..data import is_missing, listed
from ..imprecise import UNSEEN, Contour, LabelRegion, Region, percent
from ..ranking import exceeds
from ..tables import Notes

if TYPE_CHECKING:
    from ..evaluation import Evaluation
    from ..predictors import Predictor

_LISTED_CATEGORIES = 5
# The library's warnings of such rows. Each speaks of one batch, which is a piece or a fold.
_UNSEEN_CATEGORY_WARNING = "no calibration row is in the category"
_TOO_FEW_ROWS_WARNING = "too few rows for alpha={:g}"


@dataclass
class WideRegions:
    """Counts over the pieces of a table, or the folds of an evaluation."""

    n_rows: int = 0
    what: str = "rows"  # as a note calls them
    # By level, and then by category: the rows with too little data to rule anything out.
    n_unbounded: defaultdict[float, Counter[Hashable]] = field(
        default_factory=lambda: defaultdict(Counter)
    )
    has_categories: bool = False
    has_short_labels: bool = False  # whether some label has too few rows ever to be ruled out
    shows_unseen: bool = False

    @classmethod
    def of(cls, evaluation: Evaluation, what: str = "rows") -> WideRegions:
        counts = cls(evaluation.rows["row"].nunique(), what)
        for level, rows in evaluation.rows.groupby("alpha"):
            categories = rows["category"].to_numpy() if "category" in rows else None
            counts.count(level, rows["too_few_rows"].to_numpy(), categories)
        if "short_labels" in evaluation.rows:
            counts.has_short_labels = bool(evaluation.rows["short_labels"].any())
        return counts

    def observe(
        self,
        contour: Contour,
        regions: Mapping[float, Region],
        categories: Array | None,
        side: Side | None = None,
    ) -> None:
        from ..evaluation import has_too_few_rows

        self.n_rows += contour.n_samples
        for level, region in regions.items():
            self.count(level, has_too_few_rows(contour, region, level, side), categories)
            if isinstance(region, LabelRegion) and contour.n_samples:
                self.has_short_labels |= bool(exceeds(contour.floor.value, level).any())
                self.shows_unseen |= bool(np.any(region.includes_unseen))

    def count(self, level: float, is_unbounded: Array, categories: Array | None) -> None:
        if categories is None:
            self.n_unbounded[level][None] += int(is_unbounded.sum())
            return
        self.has_categories = True
        for category, count in Counter(categories[is_unbounded].tolist()).items():
            self.n_unbounded[level][None if is_missing(category) else category] += count

    def include(self, other: WideRegions) -> None:
        self.n_rows += other.n_rows
        for level, counts in other.n_unbounded.items():
            self.n_unbounded[level].update(counts)
        self.has_categories |= other.has_categories
        self.has_short_labels |= other.has_short_labels
        self.shows_unseen |= other.shows_unseen

    def note(self, notes: Notes, predictor: Predictor | None, has_labels: bool) -> None:
        """The predictor, if there is one, need not be fitted."""
        for level, counts in self.n_unbounded.items():
            # Where all rows are alike, the library's warning is right, and gives the cause.
            if counts.total() and (self.has_categories or counts.total() < self.n_rows):
                notes.withdraw(_UNSEEN_CATEGORY_WARNING)
                notes.withdraw(_TOO_FEW_ROWS_WARNING.format(level), whole_topic=True)
                notes.add(self._warning(level, has_labels))
        if self.has_short_labels and predictor is not None and predictor.mondrian is True:
            notes.add(_remedy_for_short_labels(predictor))
        if self.shows_unseen:
            notes.add(f"{UNSEEN} in a set stands for any label that training never saw")

    def _warning(self, level: float, has_labels: bool) -> str:
        counts = self.n_unbounded[level]
        effect = "holds every label" if has_labels else "is unbounded"
        text = (
            f"warning: too few rows for alpha={level:g}: the {percent(level)}% region of"
            f" {counts.total():,} of {self.n_rows:,} {self.what} {effect}"
        )
        if not self.has_categories:
            return text
        # Ties go by name, so that the pieces' lengths do not change the text.
        ordered = sorted(counts.items(), key=lambda pair: (-pair[1], str(pair[0])))
        sizes = [
            f"{'(missing)' if category is None else listed([category])}: {count:,}"
            for category, count in ordered[:_LISTED_CATEGORIES]
        ]
        if len(ordered) > _LISTED_CATEGORIES:
            sizes.append(f"and {len(ordered) - _LISTED_CATEGORIES:,} more")
        return f"{text}, since their category has too few to calibrate on ({', '.join(sizes)})"


def _remedy_for_short_labels(predictor: Predictor) -> str:
    from ..predictors import InductiveClassifier

    text = (
        "at a level that needs more rows than a label has, it is in every set; for smaller sets,"
        " --pooled calibrates all labels together"
    )
    if isinstance(predictor, InductiveClassifier) and getattr(
        predictor.nonconformity, "needs_training", True
    ):
        text += ", or --method transductive calibrates on every row"
    return text
