"""What the two predictors share: taking rows in, and keeping track of the model."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar

from sklearn.base import BaseEstimator, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRouter

from .._common.arrays import Array
from .._common.messages import warn
from .._common.parts import detached, parts_of
from .._common.protocols import FitParams, Learner, TableLike
from .._common.saved import Saved
from ..data import (
    RowHashes,
    TrainedOn,
    are_training_rows,
    count_rows,
    indexable,
    listed,
    mock_rows,
)
from ..learners import (
    already_trained,
    is_booster,
    is_precomputed,
    is_trained_for_good,
    router_to,
)
from ..predictors import UNSEEN_BY_MODEL, ColumnCheckMixin, is_dask
from ..unlike import checks_columns, offer_rows


class RiskPredictor(ColumnCheckMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """Base class of predictors that put a threshold on a model's scores."""

    saved = Saved(fitted=("estimator_", "classes_", "trained_", "grouped_", "fit_checksum_"))
    # Under scikit-learn's metadata routing: the promise needs the groups, whatever the learner.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    estimator: Learner
    estimator_: Learner
    classes_: Array
    trained_: bool  # whether `fit` trained the model, as against its coming trained
    grouped_: bool
    fit_checksum_: int | None
    _trained_on: TrainedOn | None = None

    @checks_columns
    def model_scores(self, X: TableLike) -> Array:
        """Give the numbers that are compared with ``threshold_``.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series. Columns are matched by name.

        Returns
        -------
        array of shape (n_samples,), or (n_samples, n_classes) for sets of labels
            The model's probabilities, or its decision values if it has none.
        """
        return self._scores(self._checked(X))

    def get_metadata_routing(self) -> MetadataRouter:
        """Tell scikit-learn's metadata routing that `fit` passes on what the classifier asks for.

        Returns
        -------
        MetadataRouter
            The routing.
        """
        return router_to([self.estimator], type(self).__name__).add_self_request(self)

    def __sklearn_is_fitted__(self) -> bool:
        return "classes_" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        if hasattr(self.estimator, "__sklearn_tags__"):
            tags.input_tags = get_tags(self.estimator).input_tags
        return tags

    @abstractmethod
    def _scores(self, X: TableLike) -> Array:
        """`model_scores`, for rows whose columns are in order."""

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(
                f"this {type(self).__name__} is not fitted: call fit(X, y), or calibrate(X, y) with"
                " a trained model, first"
            )

    def _reads_features(self) -> bool:
        return not is_precomputed(vars(self).get("estimator_", self.estimator))

    def _as_rows(self, X: TableLike) -> TableLike:
        if is_dask(X):
            raise TypeError(f"{type(self).__name__} needs rows in memory: call X.compute() first")
        return indexable(X)

    def _checked(self, X: TableLike) -> TableLike:
        self._require_fitted()
        rows = self._new_rows(X)
        offer_rows(self.column_summary_, rows)
        return rows

    def _new_rows(self, X: TableLike) -> TableLike:
        return self._aligned(self._as_rows(self._as_table(X)))

    def _needs_training(self, fit_params: FitParams) -> bool:
        """Refuse what `fit` cannot use, and say whether there is a model to train."""
        self._check_estimator()
        if unsupported := sorted({"by", "weights"} & set(fit_params)):
            raise TypeError(f"{type(self).__name__} takes no {unsupported[0]}=")
        if is_booster(self.estimator):
            warn(
                "a booster is trained already, and fit does not train it again: the promise holds"
                " only if it has seen none of these rows"
            )
        needs_training = not (is_precomputed(self.estimator) or is_trained_for_good(self.estimator))
        if fit_params and not needs_training:
            raise TypeError(f"there is no learner to pass {listed(fit_params)} to")
        return needs_training

    def _check_estimator(self) -> None:
        estimator = self.estimator
        if isinstance(estimator, type):
            raise TypeError(f"pass an instance, such as {estimator.__name__}(...), not the class")
        if hasattr(estimator, "__sklearn_tags__") and is_regressor(estimator):
            raise TypeError(
                f"{type(estimator).__name__} is for numbers: use a classifier, or give its"
                ' predictions as scores with "precomputed"'
            )

    def _first_rows(self, X: TableLike) -> TableLike:
        """Rows whose columns all later ones must have."""
        self.__dict__.pop("estimator_", None)  # the last model may have read another kind of row
        X = self._as_rows(X)
        self._remember_columns(X)
        return X

    def _calibration_rows(self, X: TableLike) -> TableLike:
        """For `calibrate`. Unless `fit` has trained the model, it is taken as it is now."""
        if vars(self).get("trained_", False):
            return self._new_rows(X)
        self._check_estimator()
        X = self._first_rows(self._as_table(X))
        self._keep_model(detached(already_trained(self.estimator)), X, trained=False)
        return X

    def _keep_model(self, model: Learner, X: TableLike, trained: bool) -> None:
        self.estimator_ = model
        self.trained_ = trained
        self.fit_checksum_ = None
        self._trained_on = None
        self.mock_rows_ = mock_rows(X, model) if self._reads_features() else None

    def _remember_training(
        self, X: TableLike, outcomes: Array, train: Array, groups: Array | None
    ) -> None:
        """`outcomes` hold one number for each row, and `train` the positions of those learnt."""
        hashes = RowHashes.of(X, outcomes)
        self._trained_on = TrainedOn.of(hashes, train, groups)
        self.fit_checksum_ = hashes.checksum()

    def _refuse_training_rows(self, X: TableLike, outcomes: Array, groups: Array | None) -> None:
        if not self.trained_:
            return
        hashes = RowHashes.of(X, outcomes)
        if are_training_rows(hashes, groups, self._trained_on, self.fit_checksum_):
            raise ValueError(
                "many of these rows are ones that the predictor trained on, so the threshold would"
                " promise too much. fit has calibrated already; call calibrate only with new rows"
            )

    def _conditions(self) -> list[str]:
        """What the guarantee assumes besides the likeness of old and new rows."""
        was_given = not vars(self).get("trained_", self._reads_features())
        holds_trained_model = any(map(is_trained_for_good, parts_of(self.estimator)))
        return [UNSEEN_BY_MODEL] if was_given or holds_trained_model else []


def require_rows(X: TableLike) -> None:
    if not count_rows(X):
        raise ValueError("there are no rows (0 samples) to learn from")
