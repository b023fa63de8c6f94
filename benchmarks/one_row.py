"""The time to answer one row of 20 features, with 20,000 training rows and with ten times that."""

from functools import partial

import numpy as np
import pandas as pd
from common import labelled_table, linear_table, report, timed_in_turn
from crepes import WrapRegressor
from lightgbm import LGBMRegressor
from sklearn.linear_model import LogisticRegression, Ridge

import consonant as cn

SIZES = (20_000, 200_000)
REPEATS = 60


def as_frame(X):
    return pd.DataFrame(X).add_prefix("x")


def two_targets(rows):
    X, y = linear_table(rows)
    return X, np.c_[y, y + X[:, 5]]


def against_crepes(n_training, form, target):
    """Both sides calibrate one trained ridge on the last quarter of the rows."""
    X, y = linear_table(n_training)
    split = n_training * 3 // 4
    ridge = Ridge().fit(form(X[:split]), y[:split])
    model = cn.InductiveRegressor(ridge).calibrate(form(X[split:]), y[split:])
    crepes = WrapRegressor(ridge)
    crepes.calibrate(form(X[split:]), y[split:])
    row = form(linear_table(1, seed=1)[0])
    ours = partial(model.predict_region, row, alpha=0.1)
    theirs = partial(crepes.predict_int, row, confidence=0.9)
    np.testing.assert_allclose(ours().intervals[0], theirs(), atol=2e-3)
    our_time, their_time = timed_in_turn(ours, theirs, repeats=1000)
    report(
        f"a split interval, over crepes: {type(row).__name__}, {n_training:,} training rows",
        their_time / our_time,
        target=target,
        detail=f"{our_time * 1e6:.0f} µs",
    )


def dict_against_frame():
    """The same row as a frame that is ready, as one that pandas builds and casts, and as a dict."""
    X, y = linear_table(SIZES[0])
    numbers = as_frame(X)
    mixed = numbers.assign(
        **{f"x{k}": pd.Categorical(np.where(X[:, k] > 0, "high", "low")) for k in range(5)},
        **{f"x{k}": (10 * X[:, k]).astype(int) for k in range(5, 10)},
    )
    booster = LGBMRegressor(verbose=-1)
    for case, table, learner in [("Ridge, floats", numbers, Ridge()), ("LightGBM", mixed, booster)]:
        ask = cn.InductiveRegressor(learner, random_state=0).fit(table, y).predict_region
        ready = table[:1]
        [row] = ready.to_dict("records")
        types = table.dtypes.to_dict()
        by_hand = partial(ask_by_hand, ask, row, types)
        assert ask(row).intervals == by_hand().intervals
        times = timed_in_turn(partial(ask, row), by_hand, partial(ask, ready), repeats=200)
        report(
            f"a row as a dict, over building its frame by hand: {case}",
            times[1] / times[0],
            target=">= 1",
            detail=f"{times[0] * 1e6:.0f} µs; a ready frame takes {times[2] * 1e6:.0f} µs",
        )


def ask_by_hand(ask, row, types):
    return ask(pd.DataFrame([row]).astype(types))


def learners_call(model):
    """A cross predictor makes ten such calls."""
    score = model.trained_scores_[0]
    learner = score.models_[0] if isinstance(model, cn.JointRegressor) else score.model
    return getattr(learner, "predict_proba", learner.predict)


def questions(model, row, outcome):
    def p_value():
        return model.predict_contour(row, None)(outcome)

    methods = (
        learners_call(model),
        model.predict_contour,
        model.predict_region,
        model.predict_frame,
    )
    return [*(partial(method, row) for method in methods), p_value]


for form in (np.asarray, as_frame):
    against_crepes(SIZES[0], form, ">= 0.7")
    against_crepes(SIZES[1], form, None)

dict_against_frame()

print(
    f"\n{'µs for one row':<40}",
    *(f"{name:>9}" for name in ("learner", "contour", "region", "frame", "p-value")),
)
for model, table in [
    (cn.InductiveRegressor(Ridge(), random_state=0), linear_table),
    (cn.CrossRegressor(Ridge(), 10, random_state=0), linear_table),
    (cn.JointRegressor(Ridge(), random_state=0), two_targets),
    (cn.InductiveClassifier(LogisticRegression(), random_state=0), labelled_table),
    (cn.CrossClassifier(LogisticRegression(), 10, random_state=0), labelled_table),
]:
    for n_training, form in [(SIZES[0], np.asarray), (SIZES[1], np.asarray), (SIZES[0], as_frame)]:
        X, y = table(n_training + 1)
        row = form(X[:1])
        model.fit(form(X[1:]), y[1:])
        times = timed_in_turn(*questions(model, row, y[:1]), repeats=REPEATS)
        case = f"{type(model).__name__}, {type(row).__name__}, {n_training:,}"
        print(f"{case:<40}", *(f"{seconds * 1e6:>9,.0f}" for seconds in times), flush=True)
