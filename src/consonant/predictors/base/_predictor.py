"""What every predictor offers, and the steps that its subclasses fill in."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar, Generic, Self

from sklearn.base import BaseEstimator
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRouter
from typing_extensions import TypeVar

from ..._common.arrays import Array
from ..._common.protocols import TableLike, VectorLike
from ..._common.sides import Side
from ...data import frame
from ...imprecise import (
    AlphaByLabel,
    Consonance,
    Contour,
    EventLike,
    LabelContour,
    Region,
    answer_columns,
    check_alpha_by_label,
    check_consonance,
)
from ...learners import router_to
from ...nonconformity import Score
from ...ranking import Levels, check_alpha, check_levels
from ...selection import Evidence, Selection, check_fdr
from ...unlike import checks_columns
from ._dask import is_dask, lazy_answers
from ._guarantee import Guarantee, Kind
from ._intake import IntakeMixin
from ._mondrian import is_by_category
from ._monitored import MonitorMixin
from ._rows import NewRows
from ._scores import learners_in

if TYPE_CHECKING:
    import pandas as pd

ContourT = TypeVar("ContourT", bound=Contour, default=Contour, covariant=True)
RegionT = TypeVar("RegionT", bound=Region, default=Region, covariant=True)


class Predictor(IntakeMixin, MonitorMixin, BaseEstimator, Generic[ContourT, RegionT]):  # type: ignore[misc]
    """Base class of all conformal predictors.

    A predictor joins a method (inductive, cross or transductive), which obtains scores and ranks
    them, to an outcome space (labels or numbers), which decides what a contour is.
    """

    # Under scikit-learn's metadata routing: the promise needs the groups, whatever the learner.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    @property
    def guarantee(self) -> Guarantee:
        """What the regions promise, and what that assumes; print it to read both.

        Read it after `fit` or `calibrate`, since it depends on what they were given.
        """
        kind = self._guarantee_kind
        grouped = False
        has_categories = is_by_category(self.mondrian)
        if self.__sklearn_is_fitted__():
            kind = "weighted" if self._is_weighted() else kind
            grouped = self._is_grouped()
            has_categories = self.categories_ is not None
        within: tuple[str, ...] = ("label",) if self._calibrates_by_label else ()
        within += ("category",) if has_categories else ()
        return Guarantee(
            kind,
            within,
            grouped,
            tuple(self._conditions()),
            self._pools_rare_labels(),
            self._conditional_scopes(),
        )

    @property
    @abstractmethod
    def trained_scores_(self) -> list[Score]:
        """The trained score, or each fold's. There is none where an exact engine does its work."""

    @checks_columns
    def predict(self, X: TableLike) -> Array:
        """Give the point prediction.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series. Columns are matched by name.

        Returns
        -------
        array of shape (n_samples,)
            The learner's own prediction, or else the outcome with the best score.
        """
        return self._predict(self.score_input(X))

    @checks_columns
    def predict_region(
        self,
        X: TableLike,
        alpha: float | AlphaByLabel = 0.1,
        *,
        consonance: Consonance = "lift",
        by: VectorLike | None = None,
        weights: VectorLike | None = None,
        delta: float | None = None,
        side: Side | None = None,
    ) -> RegionT:
        """Give each row an interval, or a set of labels, that misses at most alpha of the time.

        That rate is an average over rows; `guarantee` says what it assumes. For several levels,
        call `predict_contour` once and ask it for each. With ``conditional=``, a contour's region
        may be a little larger than this one, since it must hold those of all higher levels.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series. Columns are matched by name.
        alpha : float or dict, default=0.1
            The miss rate: 0.1 asks for regions that hold the true outcome 90% of the time. With
            ``mondrian=True``, a dict gives each label its own; see `LabelContour.region`.
        consonance : {"lift", "scale", "anchor", None}, default="lift"
            The default keeps the most plausible outcome in every region, so that none is empty.
            See `predict_contour` for the others.
        by : array-like of shape (n_samples,), optional
            Each row's category, if `fit` got ``by=`` to keep the promise within each.
        weights : array-like of shape (n_samples,), optional
            Each row's weight, if calibration had ``weights=``. For inductive predictors.
        delta : float, optional
            Widens the regions so that the promise holds for the calibration rows that you have,
            except with probability delta. For inductive predictors.
        side : {"upper", "lower"}, optional
            Asks for a bound on one side only, which all the misses then pass. For inductive
            regressors.

        Returns
        -------
        NumericRegion or LabelRegion
            One region for each row. Read `low` and `high` for numbers, and `sets` for labels.

        Examples
        --------
        >>> import consonant as cn
        >>> model = cn.InductiveRegressor("precomputed").calibrate([0] * 19, range(1, 20))
        >>> region = model.predict_region([100, 200], alpha=0.1)
        >>> region.low, region.high
        (array([ 82., 182.]), array([118., 218.]))
        """
        if isinstance(alpha, Mapping):
            level = max(check_alpha_by_label(alpha, self._calibrates_by_label).values())
        else:
            level = check_alpha(alpha)
        check_consonance(consonance)
        table = self._as_table(X)
        rows = self._new_rows(table, by, weights, delta, side)
        if rows.covariates is not None and consonance != "scale":  # which reads the whole contour
            rows = replace(rows, highest_level=level)
        contour = self._repaired_contour(table, rows, consonance)
        region: RegionT = contour.region(alpha)  # type: ignore[assignment, arg-type]
        return region.with_index(self._index_of(X))

    @checks_columns
    def predict_contour(
        self,
        X: TableLike,
        consonance: Consonance = "lift",
        *,
        by: VectorLike | None = None,
        weights: VectorLike | None = None,
        delta: float | None = None,
        side: Side | None = None,
    ) -> ContourT:
        """Rate how plausible every outcome is for each row, from 0 to 1.

        The rating is the conformal p-value. The contour then gives the region at any level, and
        the lower and upper probability of any event.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series. Columns are matched by name.
        consonance : {"lift", "scale", "anchor", None}, default="lift"
            How the contour is made to reach 1: by raising its maximisers to 1 (only the
            best-scoring number, if it is flat), by dividing by its maximum, by raising the point
            prediction to 1, or not at all.
        by : array-like of shape (n_samples,), optional
            Each row's category, if `fit` got ``by=`` to keep the promise within each.
        weights : array-like of shape (n_samples,), optional
            Each row's weight, if calibration had ``weights=``. For inductive predictors.
        delta : float, optional
            Widens the contour so that the promise holds for the calibration set that you have,
            and not only on average, except with probability delta. For inductive predictors.
        side : {"upper", "lower"}, optional
            With "upper", only a high outcome is strange, so each region runs up to a bound that is
            exceeded at most alpha of the time. "anchor" then acts as "lift". For inductive
            regressors.

        Returns
        -------
        NumericContour or LabelContour
            One contour for each row.

        Examples
        --------
        >>> import consonant as cn
        >>> model = cn.InductiveRegressor("precomputed").calibrate([0] * 19, range(1, 20))
        >>> contour = model.predict_contour([100])
        >>> contour.region(0.5).intervals, contour.upper_probability(cn.above(118))
        ([[(90.0, 110.0)]], array([0.1]))
        """
        check_consonance(consonance)
        table = self._as_table(X)
        rows = self._new_rows(table, by, weights, delta, side)
        return self._repaired_contour(table, rows, consonance).with_index(self._index_of(X))

    @checks_columns
    def predict_frame(
        self,
        X: TableLike,
        alpha: Levels | AlphaByLabel = 0.1,
        event: EventLike | None = None,
        *,
        consonance: Consonance = "anchor",
        by: VectorLike | None = None,
        weights: VectorLike | None = None,
        delta: float | None = None,
        side: Side | None = None,
    ) -> pd.DataFrame:
        """Give predictions and regions as a table, the one that the command line prints.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows. It may also be a Dask frame, with `by` and `weights` as Dask series.
        alpha : float, sequence of float or dict, default=0.1
            The miss rate, or several. A dict is as in `predict_region`, and its column is ``set``.
        event : event or set of labels, optional
            An event to rate, such as ``cn.above(100)``.
        consonance : {"lift", "scale", "anchor", None}, default="anchor"
            The default keeps the prediction in every region. See `predict_contour` for the others.
        by : array-like of shape (n_samples,), optional
            Each row's category, if `fit` got ``by=`` to keep the promise within each.
        weights : array-like of shape (n_samples,), optional
            Each row's weight, if calibration had ``weights=``. For inductive predictors.
        delta : float, optional
            See `predict_contour`. For inductive predictors.
        side : {"upper", "lower"}, optional
            See `predict_contour`. For inductive regressors.

        Returns
        -------
        pandas.DataFrame
            Lazy if X is a Dask frame. Its columns are ``prediction``; ``low_90`` and ``high_90``,
            or ``set_90``, for each level; and for an event, ``lower_probability``,
            ``upper_probability`` and ``probability``, which is `event_probability`.
        """
        if isinstance(alpha, Mapping):
            check_alpha_by_label(alpha, self._calibrates_by_label)
        if is_dask(X):
            settings = {
                "alpha": alpha,
                "event": event,
                "consonance": consonance,
                "delta": delta,
                "side": side,
            }
            return lazy_answers(self._for_workers(), X, settings, by=by, weights=weights)
        table = self._as_table(X)
        contour = self.predict_contour(
            table, consonance=consonance, by=by, weights=weights, delta=delta, side=side
        )
        regions = _regions_at(contour, alpha)
        probability = None
        if event is not None and self.has_probabilities:
            plain = contour if side is None and delta is None else None
            probability = self.event_probability(
                table, event, by=by, weights=weights, contour=plain
            )
        prediction = self.point_prediction(table, contour)
        columns = answer_columns(contour, prediction, regions, event, probability)
        return frame(columns, index=self._index_of(X))

    def select(
        self,
        X: TableLike,
        event: EventLike,
        fdr: float = 0.1,
        *,
        by: VectorLike | None = None,
        clip: bool = True,
    ) -> Selection:
        """Pick the rows where an event will happen, with a limit on the share of wrong picks.

        On average, the event fails to happen in at most a share `fdr` of the selected rows. The
        rows must be independent and like the calibration rows, and the event must be chosen before
        any answer is seen. Only inductive predictors of one outcome can select, and not with
        weights, groups or ``conditional=``.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            All the candidates at once. For a table in pieces, see `event_evidence`.
        event : event, set of labels or label
            What is hoped for, such as ``cn.above(100)`` or ``{"active"}``.
        fdr : float, default=0.1
            The false discovery rate.
        by : array-like of shape (n_samples,), optional
            Each row's category, if `fit` got ``by=``.
        clip : bool, default=True
            Ranks a row only against calibration rows where the event did not happen, which selects
            many more. With False, the p-value is the upper probability that the event fails,
            from the one-sided contour for `above` or `below`. An event that differs by row is never
            clipped, as the calibration rows have none.

        Returns
        -------
        Selection
            Its `mask` marks the selected rows.

        References
        ----------
        Jin and Candès (2023), Selection by prediction with conformal p-values.

        Examples
        --------
        >>> import consonant as cn
        >>> outcomes = [2, 1, 4, 3, 7, 4, 9, 6, 8]
        >>> model = cn.InductiveRegressor("precomputed").calibrate(range(1, 10), outcomes)
        >>> model.select([8.5, 6.5, 5.5, 2.5], cn.above(5), fdr=0.3).mask
        array([ True,  True,  True, False])
        """
        check_fdr(fdr)
        return self.event_evidence(X, event, by=by, clip=clip).select(fdr)

    def event_evidence(
        self, X: TableLike, event: EventLike, *, by: VectorLike | None = None, clip: bool = True
    ) -> Evidence:
        """Give the p-values that `select` picks from, for a table or for a piece of one.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series.
        event : event, set of labels or label
            What is hoped for.
        by : array-like of shape (n_samples,), optional
            Each row's category, if `fit` got ``by=``.
        clip : bool, default=True
            See `select`.

        Returns
        -------
        Evidence
            Join those of all the pieces with `Evidence.joined`, and call its `select`.
        """
        raise TypeError(
            f"{type(self).__name__} cannot select rows: the limit on false discoveries is proved"
            " only for one outcome, with one model and one set of calibration rows. Use"
            " InductiveClassifier or InductiveRegressor"
        )

    @property
    def has_probabilities(self) -> bool:
        """Whether `event_probability` can answer. Some classifiers cannot, and it says why."""
        return True

    @abstractmethod
    def event_probability(
        self,
        X: TableLike,
        event: EventLike,
        *,
        by: VectorLike | None = None,
        weights: VectorLike | None = None,
        contour: Contour | None = None,
    ) -> Array:
        """Estimate the chance of an event, as one number that can be sorted and added up.

        For labels it comes from Venn–Abers, and for numbers from the predictive distribution. A
        regressor that has none takes each region to miss as often above as below. Among the rows
        that get about p, about that share have the event; nothing is promised of any one row.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series. Columns are matched by name.
        event : event, set of labels or label
            Such as ``cn.above(100)`` or ``{"cat", "dog"}``.
        by : array-like of shape (n_samples,), optional
            Each row's category, if `fit` got ``by=``. Labels are rated among all categories.
        weights : array-like of shape (n_samples,), optional
            Each row's weight, if calibration had ``weights=``. For inductive predictors.
        contour : NumericContour or LabelContour, optional
            What `predict_contour` gave for these rows with no `side`, which may save some work.

        Returns
        -------
        array of shape (n_samples,)
            For numbers, NaN where a row's category has no calibration rows.

        Examples
        --------
        >>> import consonant as cn
        >>> model = cn.InductiveRegressor("precomputed").calibrate([0] * 9, range(-4, 5))
        >>> model.event_probability([100, 103], cn.above(102))
        array([0.25, 0.55])
        """

    @abstractmethod
    def point_prediction(self, X: TableLike, contour: Contour) -> Array:
        """Give what `predict` does, without running the model again where that can be avoided.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            New rows, or one row as a dict or a series.
        contour : NumericContour or LabelContour
            What `predict_contour` gave for those rows.

        Returns
        -------
        array of shape (n_samples,)
            The point prediction.
        """

    def get_metadata_routing(self) -> MetadataRouter:
        """Tell scikit-learn's metadata routing that `fit` passes on what the learner asks for.

        Returns
        -------
        MetadataRouter
            The routing.
        """
        router = router_to(learners_in(self.nonconformity), type(self).__name__)
        return router.add_self_request(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        learner = getattr(self.nonconformity, "learner", self.nonconformity)
        if isinstance(learner, Score):
            tags.input_tags.allow_nan = True
            tags.input_tags.sparse = True
            tags.input_tags.string = True
        elif hasattr(learner, "__sklearn_tags__"):
            tags.input_tags = get_tags(learner).input_tags
        return tags

    def _repaired_contour(self, X: TableLike, rows: NewRows, consonance: Consonance) -> ContourT:
        contour = self._contour(rows, consonance)
        contour = self._with_label_promises(contour)
        return self._anchored(X, contour) if consonance == "anchor" else contour

    @property
    def _monitored(self) -> Self:
        return self

    # What a method and an outcome space fill in.

    _guarantee_kind: ClassVar[Kind] = "marginal"

    @abstractmethod
    def _predict(self, X: TableLike) -> Array: ...

    @abstractmethod
    def _contour(self, rows: NewRows, consonance: Consonance) -> ContourT: ...

    def _anchored(self, X: TableLike, contour: ContourT) -> ContourT:  # type: ignore[misc]
        """A contour on numbers knows its point prediction already."""
        return contour

    def _with_label_promises(self, contour: ContourT) -> ContourT:  # type: ignore[misc]
        """Tell a contour on labels which of them have a promise of their own."""
        return contour

    @abstractmethod
    def _is_grouped(self) -> bool: ...

    def _is_weighted(self) -> bool:
        return False

    @property
    def _calibrates_by_label(self) -> bool:
        return False

    def _pools_rare_labels(self) -> bool:
        return False

    def _conditions(self) -> list[str]:
        """What the guarantee assumes besides exchangeability. Each subclass adds its own."""
        return []

    def _conditional_scopes(self) -> tuple[str, ...]:
        return ()

    def _for_workers(self) -> Self:
        """The predictor without anything that answering does not need."""
        return self


def _regions_at(contour: Contour, alpha: Levels | AlphaByLabel) -> dict[float, Region] | Region:
    """As `answer_columns` takes them."""
    if isinstance(alpha, Mapping):
        assert isinstance(contour, LabelContour)
        return contour.region(alpha)
    return {level: contour.region(level) for level in check_levels(alpha)}


@contextmanager
def all_or_nothing(estimator: object) -> Iterator[None]:
    """Leave an estimator as it was if the block fails.

    Parameters
    ----------
    estimator : object
        The one that the block is fitting.

    Yields
    ------
    None
        The block runs here.
    """
    before = dict(estimator.__dict__)
    try:
        yield
    except BaseException:
        estimator.__dict__.clear()
        estimator.__dict__.update(before)
        raise
