"""Monitors, and models that check columns or take more rows, saved with what they then do.

`python -m tests.storage.kept_upkeep` writes the files of the current format version.
"""

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

import consonant as cn
from consonant import nonconformity as nc
from consonant.storage._types import FORMAT_VERSION
from tests.storage.kept_forecasts import Kept
from tests.storage.kept_outcomes import X
from tests.storage.kept_predictors import LABELS, NUMBERS, TYPED, write

OLD, SOME, MORE = slice(0, 60), slice(60, 75), slice(75, 90)
SUBJECTS = np.arange(90) // 2
TOWNS = TYPED[["a", "town"]]


def _groups(rows, is_grouped):
    return SUBJECTS[rows] if is_grouped else None


def _watched(model, y, later, is_grouped=False, **options):
    """The file must hold all that the bets on `later` outcomes go on from."""

    def fitted():
        model.set_params(calibration_size=0.6, random_state=0)
        monitor = model.fit(X[OLD], y[OLD], _groups(OLD, is_grouped)).monitor(0.3, **options)
        return monitor.update(X[SOME], y[SOME], _groups(SOME, is_grouped))

    def observed(loaded):
        table = loaded.update(X[MORE], later[MORE], _groups(MORE, is_grouped)).to_frame()
        return table.fillna(-1).to_dict("list") | {"promise": [loaded.guarantee]}

    return Kept(fitted, observed)


def _extended(model, y, is_grouped=False):
    """The window tells whether the file has kept the order of the calibration rows."""

    def fitted():
        model.set_params(calibration_size=0.6, random_state=0)
        return model.fit(X[OLD], y[OLD], _groups(OLD, is_grouped))

    def observed(loaded):
        loaded.add_calibration(X[MORE], y[MORE], _groups(MORE, is_grouped), window=35)
        return loaded.predict_frame(X[SOME], [0.2, 0.5]).to_dict("list")

    return Kept(fitted, observed)


def _summarised():
    model = cn.InductiveRegressor(make_pipeline(nc.TableEncoder(), Ridge()), random_state=0)

    def observed(loaded):
        findings = loaded.check_columns(TOWNS.assign(a=TOWNS["a"] + 50, town="Nowhere"))
        assert len(findings) >= 2
        return findings.to_frame()[["column", "kind", "n_rows"]].to_dict("list")

    return Kept(lambda: model.fit(TOWNS, NUMBERS), observed)


def cases():
    def numbers():
        return cn.InductiveRegressor(Ridge())

    def labels():
        return cn.InductiveClassifier(LogisticRegression(), mondrian=True)

    return {
        "monitor-numbers": _watched(numbers(), NUMBERS, NUMBERS + 20),
        "monitor-groups": _watched(numbers(), NUMBERS, NUMBERS + 20, True, mean_interval=100),
        "monitor-labels": _watched(labels(), LABELS, LABELS[::-1]),
        "more-numbers": _extended(numbers(), NUMBERS),
        "more-groups": _extended(numbers(), NUMBERS, True),
        "more-labels": _extended(labels(), LABELS),
        "columns": _summarised(),
    }


if __name__ == "__main__":
    write(f"version-{FORMAT_VERSION}-upkeep.zip", cases(), [])
