"""How ``model.monitor()`` reaches `consonant.evaluation`, which lies above the predictors."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ...evaluation import Monitor
    from ._predictor import Predictor


class MonitorMixin(ABC):
    """For a predictor, or a model that wraps one."""

    def monitor(
        self,
        alpha: float = 0.1,
        *,
        false_alarm: float | None = None,
        mean_interval: float | None = None,
        random_state: int = 0,
    ) -> Monitor:
        """Start to watch the model as outcomes arrive, for an alarm if its errors grow.

        Parameters
        ----------
        alpha : float, default=0.1
            The miss rate of the regions whose coverage is kept. The alarm does not depend on it.
        false_alarm : float, optional
            The chance that a sound model ever raises an alarm. It is 0.01 by default.
        mean_interval : float, optional
            In place of that: the mean number of rows between false alarms, at least 100. A change
            that comes after a long time is then found sooner.
        random_state : int, default=0
            Seeds the breaking of ties.

        Returns
        -------
        Monitor
            Give it rows with ``update(X, y)``, and ask it for an ``alarm()``.

        Examples
        --------
        >>> import consonant as cn
        >>> model = cn.InductiveRegressor("precomputed").calibrate([0] * 99, range(1, 100))
        >>> model.monitor().update([0] * 5, [12, 80, 45, 95, 3]).coverage
        0.8
        """
        from ...evaluation import Monitor

        return Monitor(
            self._monitored,
            alpha,
            false_alarm=false_alarm,
            mean_interval=mean_interval,
            random_state=random_state,
        )

    @property
    @abstractmethod
    def _monitored(self) -> Predictor:
        """The predictor whose p-values are watched."""
