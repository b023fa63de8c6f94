"""Small dated tables, and predictors that are quick to fit."""

import numpy as np
import pandas as pd
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor

import consonant as cn
from consonant.data import TableEncoder


def trees(kind=cn.InductiveRegressor, **settings):
    tree = DecisionTreeRegressor(min_samples_leaf=10, random_state=0)
    return kind(make_pipeline(TableEncoder(), tree), random_state=0, **settings)


def line(kind=cn.InductiveRegressor, **settings):
    return kind(make_pipeline(TableEncoder(standardize=True), Ridge()), random_state=0, **settings)


def kernel_classifier(**settings):
    """It learns each period's own boundary, so that a shuffled calibration flatters it."""
    learner = make_pipeline(
        Nystroem(gamma=0.1, n_components=40, random_state=0), LogisticRegression(C=100)
    )
    return cn.InductiveClassifier(learner, random_state=0, **settings)


def shops(seed=0, n_shops=12, n_months=40):
    """Each shop's sales rise with time and fall with price, and wander. The noise has sd 1."""
    rng = np.random.default_rng(seed)
    month = np.arange(n_months).repeat(n_shops)
    shop = np.tile(np.arange(n_shops), n_months)
    wander = rng.normal(0, 0.3, (n_months, n_shops)).cumsum(axis=0).ravel()
    price = rng.random(len(month)).round(3)
    X = pd.DataFrame(
        {
            "date": pd.date_range("2020-01-01", periods=n_months, freq="MS")[month],
            "shop": [f"s{number}" for number in shop],
            "price": price,
        }
    )
    level = rng.normal(50, 10, n_shops)[shop]
    return X, (level + month - 5 * price + wander + rng.normal(size=len(X))).round(3)


def cut(X, y, n_last):
    """The rows before the last so many dates, and the rest."""
    is_old = (X["date"] < np.unique(X["date"])[-n_last]).to_numpy()
    return X[is_old], y[is_old], X[~is_old], y[~is_old]
