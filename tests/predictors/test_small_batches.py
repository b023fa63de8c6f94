"""One row, a few and many take different routes, and each must give what a plain count gives."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB

import consonant as cn
from consonant import nonconformity as nc
from consonant._common.arrays import last_true_of_few
from consonant.ranking.transducers import _fold_ends
from tests.helpers import classification, few_rows, regression
from tests.storage.test_files import reloaded

pytestmark = few_rows
N_TRAINING = 1500
CV = KFold(5)


class Whole(RegressorMixin, BaseEstimator):
    """Predicts whole numbers, so that no sum rounds. Folds disagree as far as column 0 says."""

    def fit(self, X, y):
        self.slope_ = y.sum() % 7 - 3
        return self

    def predict(self, X):
        return self.slope_ * X[:, 0]


class OwnError(nc.RegrNC):
    """`AbsError(Whole())` with no summary; with `is_one_sided`, its intervals are half lines."""

    def __init__(self, is_one_sided=False):
        self.is_one_sided = is_one_sided

    def fit(self, X, y):
        self.model_ = Whole().fit(X, y)
        return self

    def nonconformity(self, X, y):
        error = y - self.model_.predict(X)
        return error if self.is_one_sided else np.abs(error)

    def predict(self, X, nc):
        centre = self.model_.predict(X)
        return np.full(len(X), -np.inf) if self.is_one_sided else centre - nc, centre + nc


def whole_table(spread, n_new):
    """Many scores tie if the spread is small."""
    rng = np.random.default_rng(spread)
    X = rng.integers(-2, 3, size=(N_TRAINING, 1)).astype(float)
    y = np.round(spread * rng.standard_t(3, N_TRAINING))
    new = np.round(rng.normal(size=(n_new, 1)) * spread * rng.choice([0.01, 0.1, 1], (n_new, 1)))
    return X, y, new


def every_interval(X, y, new, folds, is_one_sided=False):
    """New rows × training rows of low ends, and of high ends."""
    low, high = np.empty((2, len(new), len(y)))
    for train, held in folds:
        model = Whole().fit(X[train], y[train])
        errors = y[held] - model.predict(X[held])
        centres = model.predict(new)[:, None]
        low[:, held] = -np.inf if is_one_sided else centres - np.abs(errors)
        high[:, held] = centres + (errors if is_one_sided else np.abs(errors))
    return low, high


def counted_pieces(low, high, alpha, own_weight=1):
    """One row's region, from intervals that each weigh 1. All its ends are whole or infinite."""
    ends = np.unique(np.concatenate([low, high, [-np.inf, np.inf]]))
    points = np.unique(np.concatenate([ends, ends - 0.5, ends + 0.5]))
    counts = np.searchsorted(np.sort(low), points, "right") - np.searchsorted(np.sort(high), points)
    is_in = (own_weight + counts) / (own_weight + len(low)) > alpha
    changes = np.flatnonzero(np.diff(is_in, prepend=False, append=False))
    return list(zip(points[changes[::2]], points[changes[1::2] - 1], strict=True))


@pytest.mark.parametrize("n_new", [1, 4, 60])
@pytest.mark.parametrize("spread", [3, 100_000])
@pytest.mark.parametrize("score", [Whole(), OwnError(), OwnError(is_one_sided=True)], ids=repr)
def test_cross_regions_and_p_values_equal_a_count(score, spread, n_new):
    X, y, new = whole_table(spread, n_new)
    contour = cn.CrossRegressor(score, CV).fit(X, y).predict_contour(new, None)
    low, high = every_interval(X, y, new, CV.split(X), getattr(score, "is_one_sided", False))
    for alpha in (0.0005, 0.001, 0.1, 0.6):
        expected = [counted_pieces(*ends, alpha) for ends in zip(low, high, strict=True)]
        assert contour.region(alpha).intervals == expected
    outcomes = high[:, :1]
    counts = ((low <= outcomes) & (outcomes <= high)).sum(axis=1)
    np.testing.assert_array_equal(contour(outcomes[:, 0]), (1 + counts) / (1 + N_TRAINING))


@pytest.mark.parametrize("n_new", [1, 60])
def test_cross_regions_by_group_and_category_equal_a_count(n_new):
    X, y, new = whole_table(1000, n_new)
    # A row that is alone in its group weighs as much as a pair, so it is written out twice.
    groups = np.repeat(np.arange(1000), [1, 2] * 500)
    copies = 2 // np.bincount(groups)[groups]
    by = np.minimum(groups % 7, 2)
    new_by = np.arange(n_new) % 3
    folds = [(np.flatnonzero(groups % 4 != k), np.flatnonzero(groups % 4 == k)) for k in range(4)]
    model = cn.CrossRegressor(Whole(), folds).fit(X, y, groups, by=by)
    low, high = every_interval(X, y, new, folds)
    for alpha in (0.01, 0.2):
        found = model.predict_region(new, alpha, consonance=None, by=new_by).intervals
        for row, category in enumerate(new_by):
            counted = np.repeat(np.arange(N_TRAINING), copies * (by == category))
            assert found[row] == counted_pieces(low[row, counted], high[row, counted], alpha, 2)


def test_cross_regions_do_not_depend_on_the_aim(monkeypatch):
    X, y, new = whole_table(100_000, 60)
    rng = np.random.default_rng(0)
    monkeypatch.setattr(
        _fold_ends._Search, "aimed", lambda _, centres: centres + rng.integers(-9, 9, centres.shape)
    )
    found = cn.CrossRegressor(Whole(), CV).fit(X, y).predict_region(new, 0.1, consonance=None)
    ends = zip(*every_interval(X, y, new, CV.split(X)), strict=True)
    assert found.intervals == [counted_pieces(low, high, 0.1) for low, high in ends]


def test_a_score_may_refuse_outcomes_that_the_search_tries():
    class Fussy(OwnError):
        def nonconformity(self, X, y):
            if (y % 1).any():
                raise ValueError("outcomes are whole")
            return super().nonconformity(X, y)

    X, y, new = whole_table(100_000, 60)
    found = cn.CrossRegressor(Fussy(), CV).fit(X, y).predict_region(new, 0.1, consonance=None)
    ends = zip(*every_interval(X, y, new, CV.split(X)), strict=True)
    assert found.intervals == [counted_pieces(low, high, 0.1) for low, high in ends]


@pytest.mark.parametrize("width", [0, 1, 127, 128, 129, 128**2, 100_000])
def test_the_search_for_a_few_rows_finds_any_place(width):
    low = np.array([0, 3, 3, 3, 5])
    high = low + np.array([width, width, width, width // 2, 0])
    for share in np.linspace(0, 1, 41):
        answer = low + np.rint(share * (high - low)).astype(int)
        found = last_true_of_few(lambda k, answer=answer: k <= answer, low, high)
        np.testing.assert_array_equal(found, answer)


def test_remembered_ranks_follow_the_level_the_band_and_the_calibration(tmp_path):
    model = cn.InductiveRegressor("precomputed").calibrate([0] * 99, range(1, 100))
    for misses in [*range(1, 100), 10, 20, 10]:
        assert model.predict_region([0], misses / 100).high == 100 - misses
    banded = [model.predict_region([0], 0.2, delta=d).high[0] for d in (0.5, 0.1, 0.001, 0.5)]
    assert 80 < banded[0] == banded[3] < banded[1] < banded[2]
    assert pickle.loads(pickle.dumps(model)).predict_region([0], 0.1).high == 90
    assert reloaded(model, tmp_path).predict_region([0], 0.2, delta=0.5).high == banded[0]
    assert model.calibrate([0] * 9, range(1, 10)).predict_region([0], 0.1).high == 9


def test_a_cross_classifier_runs_each_model_once_for_a_frame(monkeypatch):
    X, y = classification(60)
    model = cn.CrossClassifier(GaussianNB(), 3, random_state=0).fit(X, y)
    expected = model.predict(X)
    calls = []
    plain = GaussianNB.predict_proba
    monkeypatch.setattr(
        GaussianNB, "predict_proba", lambda self, X: calls.append(self) or plain(self, X)
    )
    np.testing.assert_array_equal(model.predict_frame(X)["prediction"], expected)
    assert len(calls) == 3


def test_a_frame_that_repeats_a_name_is_refused():
    X, y = regression(40)
    table = pd.DataFrame(X[:, :2], columns=["a", "b"])
    model = cn.InductiveRegressor(Ridge()).fit(table, y)
    with pytest.raises(ValueError, match="unique column names"):
        model.predict_region(table[["a", "b", "a"]])
