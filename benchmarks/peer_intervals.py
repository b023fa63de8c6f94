"""Intervals at alpha 0.1 from MAPIE and crepes, each around histogram gradient boosting."""

import logging

import numpy as np
from crepes import WrapRegressor
from crepes.extras import DifficultyEstimator
from mapie.regression import (
    ConformalizedQuantileRegressor,
    CrossConformalRegressor,
    SplitConformalRegressor,
)
from sklearn.ensemble import HistGradientBoostingRegressor

logging.disable(logging.INFO)


def boosting(**options):
    return HistGradientBoostingRegressor(random_state=0, **options)


def mapie_split(train, calibrate, X):
    model = SplitConformalRegressor(boosting(), prefit=False).fit(*train).conformalize(*calibrate)
    return model.predict_interval(X)[1][:, :, 0]


def mapie_cqr(train, calibrate, X):
    model = ConformalizedQuantileRegressor(boosting(loss="quantile", quantile=0.5))
    return model.fit(*train).conformalize(*calibrate).predict_interval(X)[1][:, :, 0]


def crepes_normalised(train, calibrate, X):
    model = WrapRegressor(boosting())
    model.fit(*train)
    difficulty = DifficultyEstimator().fit(
        train[0], residuals=train[1] - model.predict(train[0]), scaler=True
    )
    model.calibrate(*calibrate, de=difficulty)
    return model.predict_int(X, confidence=0.9)


def mapie_cv_plus(train, calibrate, X):
    model = CrossConformalRegressor(boosting(), cv=5, random_state=0)
    return model.fit_conformalize(*joined(train, calibrate)).predict_interval(X)[1][:, :, 0]


def joined(train, calibrate):
    return [np.concatenate(parts) for parts in zip(train, calibrate, strict=True)]


def winkler(intervals, y, alpha=0.1):
    low, high = np.sort(intervals).T
    return np.mean(high - low + 2 / alpha * np.maximum(np.maximum(low - y, y - high), 0))
