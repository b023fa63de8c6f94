"""Conformal p-values for outliers, around any detector."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, get_tags

from .._common.arrays import Array
from .._common.protocols import Learner, Seed, TableLike
from .._common.saved import Saved
from ..data import (
    RowHashes,
    TrainedOn,
    are_training_rows,
    count_rows,
    indexable,
    listed,
    mock_rows,
    random_source,
    split_off,
    take_params,
    take_rows,
)
from ..learners import is_precomputed, is_trained_for_good
from ..predictors import ColumnsMixin, all_or_nothing
from ..ranking import Ranking, Ranks
from ..selection import Selection, benjamini_hochberg
from ._guarantee import OutlierGuarantee
from ._scores import calibration_scores, copy_of_trained, strangeness, train_copy
from .table._detector import TableDetector

_N_SEEDS = 2**31 - 1  # all that any library takes
_UNSEEN_BY_DETECTOR = "the detector was not trained on the calibration rows"


class OutlierDetector(ColumnsMixin, BaseEstimator):  # type: ignore[misc]
    """Find the rows that are unlike the usual ones, with a limit on false alarms.

    A detector's own scores have no scale. This ranks each new row's score among those of usual
    rows that the detector has not seen. A p-value of 0.01 then says that only 1 usual row in 100
    is as strange.

    Parameters
    ----------
    detector : estimator or "precomputed", optional
        Anything with ``score_samples`` or ``decision_function``, such as ``IsolationForest``,
        ``LocalOutlierFactor``, a density model or a pipeline. By default a `TableDetector`, which
        takes text, dates and gaps. With "precomputed", X is one score for each row, and a higher
        score is stranger.
    calibration_size : float or int, default=0.5
        The share, or the number, of rows that `fit` holds out. With n of them, no p-value is under
        1 / (n + 1).
    random_state : int, optional
        Seeds the split, and a detector that has no seed of its own.

    Attributes
    ----------
    detector_ : estimator or "precomputed"
        The trained copy of the detector.
    n_calibration_ : int
        The number of calibration rows.
    n_features_in_ : int
        The number of columns in `fit`.

    References
    ----------
    Bates, Candès, Lei, Romano and Sesia (2023). Testing for outliers with conformal p-values.

    Examples
    --------
    >>> import numpy as np
    >>> usual = np.random.default_rng(0).normal(size=(200, 2))
    >>> model = OutlierDetector(random_state=0).fit(usual)
    >>> new = [[0.1, -0.3], [0.2, 40.0]]
    >>> model.select(new, fdr=0.1).mask
    array([False,  True])
    >>> model.strange_columns(new)[1]
    [1]
    """

    saved = Saved(fitted=("detector_", "ranking_", "trained_", "fit_checksum_"))

    detector_: Learner
    trained_: bool  # whether `fit` trained the detector, as against its coming trained
    fit_checksum_: int | None
    _trained_on: TrainedOn | None = None

    def __init__(
        self,
        detector: Learner | None = None,
        *,
        calibration_size: float = 0.5,
        random_state: Seed = None,
    ) -> None:
        self.detector = detector
        self.calibration_size = calibration_size
        self.random_state = random_state

    def fit(self, X: TableLike, y: object = None, **fit_params: object) -> Self:
        """Train a copy of the detector on some of the rows, and calibrate on the others.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            Usual rows. Outliers among them make new outliers harder to find. With "precomputed"
            or a ``FrozenEstimator``, every row calibrates.
        y : None
            Ignored.
        **fit_params : dict
            Passed to the detector's `fit`. Those with a value for each row are cut to its rows.

        Returns
        -------
        self
            The fitted detector.
        """
        if "groups" in fit_params:
            raise TypeError(
                "OutlierDetector takes no groups=, since its proof is for independent rows: give"
                " one row of each group"
            )
        detector = self._given_detector
        if is_precomputed(detector) or is_trained_for_good(detector):
            if fit_params:
                raise TypeError(
                    f"there is no detector to train, so none takes {listed(fit_params)}"
                )
            return self._calibrate_as_given(X)
        with all_or_nothing(self):
            X = _with_rows(X)
            self._remember_columns(X)
            n_samples = count_rows(X)
            random = random_source(self.random_state)
            fold = split_off(self.calibration_size, np.zeros(n_samples), None, random)
            params = take_params(fit_params, fold.train, n_samples)
            seed = random.randint(_N_SEEDS)
            self.detector_ = train_copy(detector, take_rows(X, fold.train), seed, params)
            hashes = _hashes(X)
            self.trained_ = True
            self._trained_on = TrainedOn.of(hashes, fold.train, None)
            self.fit_checksum_ = hashes.checksum()
            self._rank(take_rows(X, fold.held))
            self.mock_rows_ = mock_rows(X, self.detector_)
        return self

    def calibrate(self, X: TableLike) -> Self:
        """Calibrate a trained detector on usual rows that it has not seen, replacing any earlier.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            The rows; with "precomputed", their scores. Rows that `fit` trained on are refused.

        Returns
        -------
        self
            The calibrated detector.
        """
        X = self._as_table(X)
        if not vars(self).get("trained_"):
            return self._calibrate_as_given(X)
        X = self._aligned(_with_rows(X))
        if are_training_rows(_hashes(X), None, self._trained_on, self.fit_checksum_):
            raise ValueError(
                "many of these rows are ones that the detector trained on, so usual rows would look"
                " strange beside them. fit has calibrated already, on rows that it held out; call"
                " calibrate only with new rows"
            )
        self._rank(X)
        return self

    def scores(self, X: TableLike) -> Array:
        """Give the detector's scores, which put rows with equal p-values in order.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series. Columns are matched by name.

        Returns
        -------
        array of shape (n_samples,)
            The higher, the stranger.
        """
        X = self._new_rows(X)
        return strangeness(self.detector_, X)

    def p_values(self, X: TableLike) -> Array:
        """Give the share of usual rows that are at least as strange as each of these.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series. Columns are matched by name.

        Returns
        -------
        array of shape (n_samples,)
            (1 + the number of calibration rows as strange) / (1 + their number).

        Examples
        --------
        >>> OutlierDetector("precomputed").calibrate(range(1, 10)).p_values([0, 9, 12])
        array([1. , 0.2, 0.1])
        """
        scores = self.scores(X)
        ranks = Ranks(self.ranking_)
        return ranks.p_value(ranks.count(scores))

    def select(self, X: TableLike, fdr: float = 0.1) -> Selection:
        """Pick the outliers, so that on average at most a share `fdr` of the picks are usual rows.

        To pick k rows out of m takes about m / (k × fdr) calibration rows. If nothing is picked for
        want of them, a warning says so, and the p-values still point to the strangest rows.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            All the new rows at once, since the limit holds for the whole list.
        fdr : float, default=0.1
            The limit on the false discovery rate.

        Returns
        -------
        Selection
            Its ``mask`` marks the outliers, and it has every row's ``p_values``.
        """
        selection = benjamini_hochberg(self.p_values(X), fdr, self.n_calibration_)
        return replace(selection, index=self._index_of(X))

    def strange_columns(self, X: TableLike) -> list[list[Hashable]]:
        """Name the columns that do most to make each row strange. It needs the default detector.

        The names are a hint, with no guarantee. A usual row has its least usual columns too.

        Parameters
        ----------
        X : array, frame or list of shape (n_samples, n_features)
            New rows, such as those that were selected.

        Returns
        -------
        list of list
            For each row, up to three names with the strangest first; positions, for an array.
        """
        X = self._new_rows(X)
        if not hasattr(self.detector_, "strange_columns"):
            raise TypeError(
                f"only the default detector can name columns, and this is {self.detector!r}: use"
                " OutlierDetector() with no detector"
            )
        return list(self.detector_.strange_columns(X)) if count_rows(X) else []

    @property
    def guarantee(self) -> OutlierGuarantee:
        """What is promised, and what that assumes; print it to read both."""
        came_trained = self.__sklearn_is_fitted__() and not self.trained_
        return OutlierGuarantee(conditions=(_UNSEEN_BY_DETECTOR,) if came_trained else ())

    @property
    def n_calibration_(self) -> int:
        """The number of calibration rows."""
        self._require_fitted()
        return int(Ranks(self.ranking_).total)

    def __sklearn_is_fitted__(self) -> bool:
        return "ranking_" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if hasattr(self._given_detector, "__sklearn_tags__"):
            tags.input_tags = get_tags(self._given_detector).input_tags
        return tags

    @property
    def _given_detector(self) -> Learner:
        return TableDetector() if self.detector is None else self.detector

    def _reads_features(self) -> bool:
        return not is_precomputed(self.detector_)

    def _calibrate_as_given(self, X: TableLike) -> Self:
        if self.detector is None:
            raise NotFittedError(
                "the default detector is not trained: call fit(X), which calibrates too"
            )
        with all_or_nothing(self):
            X = _with_rows(X)
            self._remember_columns(X)
            self.detector_ = copy_of_trained(self.detector)
            self.trained_ = False
            self._trained_on = None
            self.fit_checksum_ = None
            self._rank(X)
            self.mock_rows_ = mock_rows(X, self.detector_)
        return self

    def _rank(self, X: TableLike) -> None:
        self.ranking_ = Ranking.build(calibration_scores(self.detector_, X))

    def _new_rows(self, X: TableLike) -> TableLike:
        self._require_fitted()
        return self._aligned(indexable(self._as_table(X)))

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(
                "this OutlierDetector is not fitted: call fit(X), or calibrate(X) with a trained"
                " detector, first"
            )


def _with_rows(X: TableLike) -> TableLike:
    X = indexable(X)
    if not count_rows(X):
        raise ValueError("X has 0 sample(s), and usual rows are needed to compare new ones with")
    return X


def _hashes(X: TableLike) -> RowHashes:
    return RowHashes.of(X, np.zeros(count_rows(X)))
