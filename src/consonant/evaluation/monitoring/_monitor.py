"""The monitor: its checks, its memory and its answers."""

from __future__ import annotations

from bisect import bisect_left
from numbers import Integral, Real
from typing import TYPE_CHECKING, Self

import numpy as np
from sklearn.exceptions import NotFittedError

from ..._common.parts import detached
from ..._common.plottable import draw
from ..._common.protocols import TableLike, VectorLike
from ..._common.saved import Saved
from ...data import check_groups, frame
from ...imprecise import percent
from ...predictors import Predictor
from ...ranking import check_alpha
from ...unlike import unchecked
from .._checks import check_outcomes
from .._row_measures import true_p_values
from ._change_test import ChangeTest
from ._history import History, Lines
from ._running_coverage import coverage_bounds

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_USUAL_FALSE_ALARM = 0.01
# Within these limits, no single row can raise an alarm.
_LARGEST_FALSE_ALARM = 0.5
_SHORTEST_INTERVAL = 100


class Monitor:
    """Watches a model as outcomes arrive, and raises an alarm if its errors grow.

    Each new row is ranked among the calibration rows and those since, and bets are placed on its
    being stranger than they are. You may look after every row, for as long as you like. Errors that
    shrink raise no alarm. ``model.monitor()`` makes one, and `consonant.save` stores it.

    Parameters
    ----------
    model : predictor
        A fitted one. The monitor keeps a copy, so make a new monitor when you change the model.
    alpha : float, default=0.1
        The miss rate of the regions whose coverage is kept. The alarm does not depend on it.
    false_alarm : float, optional
        The chance that a sound model ever raises an alarm. It is 0.01 by default.
    mean_interval : float, optional
        In place of that: the mean number of rows between false alarms, at least 100. A change that
        comes after a long time is then found sooner.
    random_state : int, default=0
        Seeds the breaking of ties.

    Examples
    --------
    >>> import consonant as cn
    >>> model = cn.InductiveRegressor("precomputed").calibrate([0] * 99, range(1, 100))
    >>> monitor = Monitor(model).update([0] * 5, [12, 80, 45, 95, 3])
    >>> monitor.alarm() is None, monitor.coverage
    (True, 0.8)
    >>> monitor.update([0] * 10, [150] * 10).alarm()
    10
    """

    saved = Saved(fitted=("test_", "lines_"))

    def __init__(
        self,
        model: Predictor,
        alpha: float = 0.1,
        *,
        false_alarm: float | None = None,
        mean_interval: float | None = None,
        random_state: int = 0,
    ) -> None:
        if not isinstance(model, Predictor):
            raise TypeError(f"expected a conformal predictor, not {type(model).__name__}")
        if not model.__sklearn_is_fitted__():
            raise NotFittedError(f"fit or calibrate this {type(model).__name__} first")
        _check_false_alarms(false_alarm, mean_interval)
        _check_seed(random_state)
        self.model = detached(model)
        self.alpha = check_alpha(alpha)
        self.false_alarm = false_alarm
        self.mean_interval = mean_interval
        self.random_state = random_state
        threshold = mean_interval or 1 / (false_alarm or _USUAL_FALSE_ALARM)
        self.test_ = ChangeTest.of(model, float(threshold), mean_interval is None, random_state)
        self._history = History()

    def update(
        self,
        X: TableLike,
        y: VectorLike,
        groups: VectorLike | None = None,
        *,
        by: VectorLike | None = None,
        weights: VectorLike | None = None,
    ) -> Self:
        """Take in rows whose outcomes have arrived. One at a time gives the same as all at once.

        Give them in the order in which they came. Rows sorted by price, say, look like a change.

        Parameters
        ----------
        X : array, frame, sparse matrix, list or dict of shape (n_samples, n_features)
            Rows that the model was neither trained nor calibrated on.
        y : array-like of shape (n_samples,)
            Their outcomes, with no gaps.
        groups : array-like of shape (n_samples,), optional
            Repeated subjects, of which only the first row counts. They are needed if the model was
            fitted with groups.
        by : array-like of shape (n_samples,), optional
            Each row's category, if `fit` got ``by=``.
        weights : array-like of shape (n_samples,), optional
            Each row's weight, if calibration had ``weights=``.

        Returns
        -------
        self
            The monitor. If the rows are refused, it is as it was.
        """
        model = self.model
        if groups is None and model.guarantee.grouped:
            raise ValueError(
                "the model was fitted with groups, and rows of one subject that err alike would"
                " look like a change: pass groups= here too"
            )
        with unchecked():  # the rows were checked when they were answered
            contour = model.predict_contour(X, by=by, weights=weights)
        if not contour.n_samples and not np.asarray(y).size:
            return self
        outcomes = check_outcomes(contour, y)
        region = contour.region(self.alpha)
        covered = np.asarray(region.contains(outcomes))
        categories = None if model.categories_ is None else model.categories_for(X, by)
        subjects = check_groups(groups, len(outcomes))
        evidence = self.test_.observe(model, contour, outcomes, categories, subjects)

        is_counted = ~np.isnan(evidence)
        n_counted, n_covered = self._history.totals()
        lines = Lines(
            p_value=true_p_values(contour, outcomes),
            covered=covered,
            size=np.asarray(region.size),
            evidence=evidence,
            n_counted=n_counted + np.cumsum(is_counted),
            n_covered=n_covered + np.cumsum(is_counted & covered),
        )
        self._history.append(lines)
        return self

    def alarm(self, since: int = 0) -> int | None:
        """Find the first row that raised an alarm.

        The betting starts afresh after each one, so they go on while the model keeps getting worse,
        and die away once its new errors have become the usual ones.

        Parameters
        ----------
        since : int, default=0
            Look only from this position on, such as the `n_rows` of your last look.

        Returns
        -------
        int or None
            The row's position in `to_frame`, which is never 0; or None if there is no alarm.
        """
        alarms = self.test_.alarms
        index = bisect_left(alarms, since)
        return alarms[index] if index < len(alarms) else None

    @property
    def n_rows(self) -> int:
        """How many rows have come so far."""
        return len(self._history)

    @property
    def coverage(self) -> float:
        """The share of the outcomes so far that were in their regions; NaN before the first."""
        n_counted, n_covered = self._history.totals()
        return n_covered / n_counted if n_counted else np.nan

    @property
    def coverage_interval(self) -> tuple[float, float]:
        """Bounds on this model's own coverage, on average over the rows so far.

        With a chance of 95%, they hold at every row at once, whether or not the rows drift.
        """
        n_counted, n_covered = self._history.totals()
        if not n_counted:
            return 0.0, 1.0
        low, high = coverage_bounds(np.array([n_covered]), np.array([n_counted]))
        return float(low[0]), float(high[0])

    @property
    def threshold(self) -> float:
        """The ``evidence`` that raises an alarm."""
        return self.test_.threshold

    @property
    def guarantee(self) -> str:
        """How often false alarms come, in one plain sentence."""
        chance = np.format_float_positional(100 / self.threshold, 6, fractional=False, trim="-")
        promise = f"the chance of any false alarm, ever, is at most {chance}%"
        if self.mean_interval is not None:
            promise = f"false alarms come on average at least {self.threshold:,.0f} rows apart"
        if self.test_.is_exact:
            return f"If the new rows are like the calibration rows, {promise}."
        return (
            f"If the new rows are independent and like the calibration rows, the aim is that"
            f" {promise}. For this model that is not proved."
        )

    def to_frame(self) -> pd.DataFrame:
        """Give the course of the watch as a table.

        Returns
        -------
        pandas.DataFrame
            One line for each row, with these columns:

            - ``p_value``: the outcome's, against the calibration rows alone.
            - ``covered``, ``size``: whether its region held it, and how large that was.
            - ``coverage``, ``coverage_low``, ``coverage_high``: `coverage` and `coverage_interval`
              as they were after this row.
            - ``evidence``: the largest capital that was bet on it. It is NaN for a subject's later
              rows.
            - ``alarm``: whether that reached `threshold`.
        """
        lines = Lines(*self._history.table().T)
        low, high = coverage_bounds(lines.n_covered, lines.n_counted)
        columns = {
            "p_value": lines.p_value,
            "covered": lines.covered.astype(bool),
            "size": lines.size,
            "coverage": lines.n_covered / lines.n_counted,
            "coverage_low": low,
            "coverage_high": high,
            "evidence": lines.evidence,
            "alarm": lines.evidence >= self.threshold,
        }
        return frame(columns).rename_axis("row")

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the coverage so far with its interval, that of the latest rows, and the alarms.

        This needs the ``plot`` extra.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes drawn on.
        """
        return draw(self, ax)

    def __repr__(self) -> str:
        if not self.n_rows:
            return "Monitor(no rows yet)"
        low, high = self.coverage_interval
        coverage = f"{percent(self.alpha)}% regions cover {self.coverage:.1%}"
        finding = "no alarm"
        if self.test_.alarms:
            stratum = self.test_.alarm_strata[0]
            finding = f"alarm at row {self.alarm()}" + (f", for {stratum}" if stratum else "")
        return f"Monitor({self.n_rows:,} rows, {coverage} ({low:.1%} to {high:.1%}): {finding})"

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __getstate__(self) -> dict[str, object]:
        """With the history as an array, which a model file can hold."""
        state = dict(vars(self))
        del state["_history"]
        return state | {"lines_": self._history.table()}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._history = History(vars(self).pop("lines_"))


def _check_seed(random_state: object) -> None:
    if not isinstance(random_state, Integral) or random_state < 0:
        raise ValueError(f"random_state must be a whole number from 0, not {random_state!r}")


def _check_false_alarms(false_alarm: object, mean_interval: object) -> None:
    if false_alarm is not None and mean_interval is not None:
        raise ValueError("give either false_alarm or mean_interval, but not both")
    is_chance = isinstance(false_alarm, Real) and 0 < float(false_alarm) <= _LARGEST_FALSE_ALARM
    if false_alarm is not None and not is_chance:
        raise ValueError(
            f"false_alarm is a chance above 0 and at most {_LARGEST_FALSE_ALARM}, such as 0.01, and"
            f" not {false_alarm!r}"
        )
    is_interval = isinstance(mean_interval, Real) and float(mean_interval) >= _SHORTEST_INTERVAL
    if mean_interval is not None and not is_interval:
        raise ValueError(
            f"mean_interval is a number of rows, at least {_SHORTEST_INTERVAL}, and not"
            f" {mean_interval!r}"
        )
