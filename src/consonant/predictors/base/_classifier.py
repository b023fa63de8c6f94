"""What a predictor does differently when its outcomes are labels."""

from __future__ import annotations

import numpy as np
from sklearn.base import ClassifierMixin

from ..._common.arrays import Array, Integers
from ..._common.protocols import TableLike, VectorLike
from ..._common.saved import Saved
from ...data import positions
from ...imprecise import Contour, LabelContour, LabelRegion, LabelSpace
from ...ranking import Strata
from ._mondrian import is_by_label
from ._predictor import Predictor
from ._rows import NewRows


class Classifier(ClassifierMixin, Predictor[LabelContour, LabelRegion]):  # type: ignore[misc]
    """Base class of predictors whose outcomes are labels."""

    saved = Saved(fitted=("classes_",))
    classes_: Array

    @property
    def outcome_space(self) -> LabelSpace:
        """The labels that y may take, which are ``classes_``."""
        return LabelSpace(self.classes_) if "classes_" in vars(self) else LabelSpace()

    def p_values(
        self,
        X: TableLike,
        *,
        by: VectorLike | None = None,
        weights: VectorLike | None = None,
        delta: float | None = None,
    ) -> Array:
        """Give the conformal p-value of every label, with no consonance repair.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows.
        by : array-like of shape (n_samples,), optional
            Each row's category, if `fit` got ``by=`` to keep the promise within each.
        weights : array-like of shape (n_samples,), optional
            Each row's weight, if calibration had ``weights=``. For inductive predictors.
        delta : float, optional
            See `predict_contour`. For inductive predictors.

        Returns
        -------
        array of shape (n_samples, n_classes)
            One column for each of ``classes_``. A small value rules the label out.
        """
        contour = self.predict_contour(X, None, by=by, weights=weights, delta=delta)
        return np.array(contour.values)

    def point_prediction(self, X: TableLike, contour: Contour) -> Array:
        # A learner may predict by a rule of its own, such as a tuned threshold.
        return self.predict(X)

    @property
    def _calibrates_by_label(self) -> bool:
        return is_by_label(self.mondrian)

    def _conditions(self) -> list[str]:
        return [*super()._conditions(), "no new row has a label that the predictor never met"]

    def _strata(self, categories: Array | None, y: Array) -> Strata:
        strata = super()._strata(categories, y)
        if not self._calibrates_by_label:
            return strata
        return strata.split_by(positions(self.classes_, y), len(self.classes_))

    def _candidate_strata(self, rows: NewRows) -> Integers:
        """The stratum of each new row and candidate label, in a shape that broadcasts over both."""
        by_label = self._calibrates_by_label
        return rows.strata.for_candidates(len(rows), len(self.classes_), by_label).codes
