"""The page that explains forecasts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._common.sides import Side
from ..forecasting import Forecaster
from ..imprecise import percent
from ..plot import picture
from ..tables import Piece, displayed
from ._pages import Subject
from ._sections import Grid, answers_grid, embedded, rendered

if TYPE_CHECKING:
    import pandas as pd

_LISTED_ROWS = 36
_MEASURES = {
    "mean_width": "mean width",
    "mean_abs_error": "mean error",
    "naive_abs_error": "naive error",
}


def forecast_page(
    subject: Subject,
    answers: Piece,
    forecaster: Forecaster,
    *,
    event: str | None = None,
    side: Side | None = None,
) -> str:
    """Explain the forecasts of one series or many.

    Parameters
    ----------
    subject : Subject
        The target, the promise, the levels and the notes.
    answers : Piece
        The output, of which the first rows are listed.
    forecaster : Forecaster
        What gave it. Its history is drawn, and its backtest listed.
    event : str, optional
        The event that the probability and the verdicts are for, as the user wrote it.
    side : {"upper", "lower"}, optional
        The side of the bounds, if they have just one.

    Returns
    -------
    str
        The HTML.
    """
    return rendered(
        "forecast.html",
        title=f"Forecasts of {subject.target}",
        subject=subject,
        chart=embedded(picture(forecaster, "svg", alpha=subject.levels, side=side)),
        answers=answers_grid(answers.head(_LISTED_ROWS)),
        n_rows=len(answers),
        event=event,
        backtest=_backtest_grid(forecaster.backtest(subject.levels, side), side),
    )


def _backtest_grid(backtest: pd.DataFrame, side: Side | None) -> Grid:
    measures = [name for name in _MEASURES if not (side and name == "mean_width")]
    rows = [
        [
            f"{percent(line['alpha'])}%",
            f"{line['horizon']:,}",
            f"{line['forecasts']:,}",
            f"{line['coverage']:.1%}",
            *(displayed(line[name]) for name in measures),
        ]
        for line in backtest[backtest["forecasts"] > 0].to_dict("records")
    ]
    header = ["aim", "horizon", "forecasts", "covered", *(_MEASURES[name] for name in measures)]
    return Grid(header, rows)
