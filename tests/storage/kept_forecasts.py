"""Forecasters, trackers and dated predictors, saved with their answers.

`python -m tests.storage.kept_forecasts` writes the files of the current format version.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

import consonant as cn
from consonant.storage._types import FORMAT_VERSION
from tests.dated.made_up import cut, shops
from tests.storage.kept_predictors import write

OLD, OLD_Y, NEW, NEW_Y = cut(*shops(n_shops=3, n_months=20), 2)
ROWS = pd.concat([OLD[-3:], NEW])


class Kept(NamedTuple):
    fitted: object
    observed: object


def _forecaster():
    table = OLD.assign(y=OLD_Y, date=OLD["date"].dt.strftime("%b-%y"))
    return cn.Forecaster(2, alpha=0.07).fit(table, time="date", target="y", series="shop")


def _of_forecaster(forecaster):
    answers = forecaster.predict_frame(0.07)
    return {
        "labels": (answers["shop"] + answers["date"]).tolist(),
        "high": answers["high_93"].tolist(),
        "backtest": forecaster.backtest()["mean_width"].tolist(),
        "history": forecaster.history()["y"].tolist(),
    }


def _tracker():
    tracker = cn.ForecastTracker(2, season=3, bounds=(0, None))
    for y in OLD_Y.reshape(-1, 3):
        tracker.step(y, np.column_stack([y, y]))
    return tracker


def _of_tracker(tracker):
    last = tracker.predict_contour().region().high
    y = NEW_Y[:3]
    following = tracker.step(y, np.column_stack([y, y])).region().high
    return {"last": last.tolist(), "following": following.tolist()}


def _dated(columns, y):
    def observed(model):
        answers = model.predict_frame(ROWS[columns], 0.5)
        return {"routes": model.routes(ROWS[columns]).tolist(), **answers.to_dict("list")}

    return Kept(lambda: cn.recommend(OLD[columns], y).fit(OLD[columns], y), observed)


def cases():
    return {
        "forecaster": Kept(_forecaster, _of_forecaster),
        "tracker": Kept(_tracker, _of_tracker),
        "dated-series": _dated(["date", "shop"], OLD_Y),
        "dated-numbers": _dated(["date", "shop", "price"], OLD_Y),
        "dated-labels": _dated(["date", "price"], np.where(OLD["price"] > 0.5, "dear", "cheap")),
    }


if __name__ == "__main__":
    write(f"version-{FORMAT_VERSION}-forecasts.zip", cases(), [])
