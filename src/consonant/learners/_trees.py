"""The boosting and the forests that the command line and `recommend` use."""

from __future__ import annotations

from typing import ClassVar, Self

import numpy as np
from sklearn import ensemble
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from .._common.arrays import Array
from .._common.protocols import TableLike
from .._common.saved import Saved
from ..data import Matrix, TableEncoder, distinct, positions
from ._many_labels import MOST_LABELS_TO_BOOST, MOST_SHARES_IN_A_TREE, graded_extra_trees
from ._training import not_trained
from ._treelite import Trees

# scikit-learn's boosting has leaves of 20 rows, which would allow a small table no split at all.
# So a leaf holds a tenth of the rows, within these limits.
_LEAVES_IN_A_SMALL_TABLE = 10
_LEAF_LIMITS = (2, 20)
_FOREST_LEAF_DIVISOR = 4  # a forest averages its trees' noise away, so its leaves can be smaller
_MOST_FOREST_LEAVES = 5000  # in one tree, which bounds the size of a saved model
# Early stopping holds out a tenth of each label's rows, which a rarer label cannot spare.
_FEWEST_ROWS_TO_STOP_EARLY = 10
# Each split tries every bin of every column. In a wide, short table that is nearly all the work,
# and a quarter of the bins predict as well.
_USUAL_BINS = 255
_BINS_IF_WIDE = 63
_WIDE_COLUMNS = 200
_SHORT_ROWS = 10_000


class _TreeLearner(BaseEstimator):  # type: ignore[misc]
    """scikit-learn trains the trees, and only `Trees` is kept.

    So a saved model gives the very same answers as one just trained.
    """

    saved = Saved(fitted=("encoder_", "trees_"))

    _boosting_class: ClassVar[type[BaseEstimator]]
    _forest_class: ClassVar[type[BaseEstimator]]

    def __init__(
        self, kind: str = "boosting", quantile: float | None = None, random_state: int | None = None
    ) -> None:
        self.kind = kind
        self.quantile = quantile
        self.random_state = random_state

    def _train(self, X: TableLike, y: Array) -> None:
        self.encoder_ = TableEncoder(ordinal=True).fit(X)
        self.trees_ = Trees.of(self._ensemble(self.encoder_.encode(X), y))

    def _ensemble(self, features: Matrix, y: Array) -> BaseEstimator:
        """scikit-learn's model, trained."""
        estimator = self._forest(len(y)) if self.kind == "forest" else self._boosting(len(y))
        return estimator.fit(features, y)

    def _forest(self, n_samples: int) -> BaseEstimator:
        leaf_size = max(
            _leaf_size(n_samples) // _FOREST_LEAF_DIVISOR, n_samples // _MOST_FOREST_LEAVES, 1
        )
        return self._forest_class(min_samples_leaf=leaf_size, random_state=self.random_state)

    def _boosting(self, n_samples: int, **settings: object) -> BaseEstimator:
        is_categorical = np.array([found is not None for found in self.encoder_.categories_])
        if self.quantile is not None:
            settings = settings | {"loss": "quantile", "quantile": self.quantile}
        return self._boosting_class(
            min_samples_leaf=_leaf_size(n_samples),
            max_bins=self._n_bins(n_samples),
            categorical_features=is_categorical if is_categorical.any() else None,
            random_state=self.random_state,
            **settings,
        )

    def _n_bins(self, n_samples: int) -> int:
        columns = self.encoder_.categories_
        if len(columns) <= _WIDE_COLUMNS or n_samples > _SHORT_ROWS:
            return _USUAL_BINS
        # Each category needs a bin, and so does the code that the rare ones share.
        n_codes = [len(categories) + 1 for categories in columns if categories is not None]
        return max([_BINS_IF_WIDE, *n_codes])

    def _trained_trees(self) -> Trees:
        if not hasattr(self, "trees_"):
            raise not_trained(self)
        return self.trees_


def _leaf_size(n_samples: int) -> int:
    return int(np.clip(n_samples // _LEAVES_IN_A_SMALL_TABLE, *_LEAF_LIMITS))


class TreeRegressor(RegressorMixin, _TreeLearner):  # type: ignore[misc]
    """Trees for numbers, which take text, dates and gaps as they are.

    Parameters
    ----------
    kind : {"boosting", "forest"}, default="boosting"
        Histogram gradient boosting, or a random forest.
    quantile : float, optional
        The quantile that boosting predicts. By default it predicts the mean.
    random_state : int, optional
        Seeds the trees.
    """

    _boosting_class = ensemble.HistGradientBoostingRegressor
    _forest_class = ensemble.RandomForestRegressor

    def fit(self, X: TableLike, y: Array) -> Self:
        self._train(X, y)
        return self

    def predict(self, X: TableLike) -> Array:
        return self._trained_trees().predict(self.encoder_.encode(X))[:, 0]

    def predict_per_tree(self, X: TableLike) -> Array:
        """Rows × trees: each tree's own prediction."""
        return self._trained_trees().predict_per_tree(self.encoder_.encode(X))


class TreeClassifier(ClassifierMixin, _TreeLearner):  # type: ignore[misc]
    """Trees for labels, which take text, dates and gaps as they are.

    Parameters
    ----------
    kind : {"boosting", "forest", "auto"}, default="boosting"
        Histogram gradient boosting, or a random forest. "auto" is boosting if `fit` sees up to 20
        labels, and extremely randomised trees if it sees more.
    quantile : None
        Only `TreeRegressor` takes one.
    random_state : int, optional
        Seeds the trees.
    """

    saved = Saved(fitted=("classes_",))

    _boosting_class = ensemble.HistGradientBoostingClassifier
    _forest_class = ensemble.RandomForestClassifier

    # A predictor that has the probabilities already need not run the trees again for `predict`.
    predicts_likeliest = True

    def fit(self, X: TableLike, y: Array) -> Self:
        self.classes_ = distinct(y)
        self._train(X, positions(self.classes_, y))
        return self

    def predict_proba(self, X: TableLike) -> Array:
        table = self._trained_trees().predict(self.encoder_.encode(X))
        is_second_label_alone = table.shape[1] == 1
        return np.hstack([1 - table, table]) if is_second_label_alone else table

    def predict(self, X: TableLike) -> Array:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def _ensemble(self, features: Matrix, y: Array) -> BaseEstimator:
        if self.kind == "forest":
            return self._forest_for_labels(len(y)).fit(features, y)
        if self.kind == "auto" and len(self.classes_) > MOST_LABELS_TO_BOOST:
            return graded_extra_trees(features, y, self.random_state)
        has_rare_label = np.bincount(y).min() < _FEWEST_ROWS_TO_STOP_EARLY
        early_stopping = False if has_rare_label else "auto"
        # The penalty keeps a leaf of nearly certain rows from taking a huge step.
        boosting = self._boosting(len(y), early_stopping=early_stopping, l2_regularization=1.0)
        return boosting.fit(features, y)

    def _forest_for_labels(self, n_samples: int) -> BaseEstimator:
        """Each leaf holds a share for every label, so with many there is room for fewer leaves."""
        forest = self._forest(n_samples)
        most_leaves = max(MOST_SHARES_IN_A_TREE // len(self.classes_), 2)
        if most_leaves < min(n_samples // forest.min_samples_leaf, _MOST_FOREST_LEAVES):
            forest.set_params(max_leaf_nodes=most_leaves)
        return forest
