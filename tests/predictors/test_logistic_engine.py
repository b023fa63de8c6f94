"""The engine for logistic regression, against scikit-learn's own fits."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import consonant as cn
from consonant import nonconformity as nc
from consonant.predictors.transductive.engines.logistic import _ranks
from tests.helpers import assert_valid, classification, few_rows
from tests.predictors.pipelines import PREPROCESSING, awkward_table, features_with, share_as_strange

pytestmark = [few_rows, pytest.mark.filterwarnings("ignore:Found unknown categories")]
SOLVED = LogisticRegression(solver="newton-cholesky", tol=1e-13, max_iter=1000)
SEED = 0


def by_refitting(learner, features, y, margin=False, by_label=False):
    """The last row's p-value for each label."""
    p_values = []
    for label in np.unique(y):
        labels = np.append(y, label)
        table = clone(learner).fit(features, labels).predict_proba(features)
        is_own = labels[:, None] == np.unique(y)
        scores = 1 - table[is_own] + margin * np.where(is_own, 0, table).max(axis=1)
        p_values.append(share_as_strange(scores, (y == label) | (not by_label)))
    return p_values


def awkward(n, n_labels):
    """The new rows are a plain one, a repeat of an old one, and one far off."""
    rng = np.random.default_rng(SEED + n)
    y = np.arange(n) % n_labels
    X = rng.standard_t(3, size=(n + 3, 4))
    X[:n, 0] += y
    X[:, 3] = 7
    X[-2] = X[0]
    X[-1] *= 30
    return X[:n], y, X[n:]


@pytest.mark.parametrize(("n", "n_labels"), [(4, 2), (8, 4), (40, 2), (40, 3), (400, 2), (400, 3)])
@pytest.mark.parametrize(
    ("settings", "margin"),
    [({}, False), ({"C": 20, "fit_intercept": False}, False), ({"C": 0.05}, True)],
)
def test_it_equals_refitting(settings, margin, n, n_labels):
    X, y, new = awkward(n, n_labels)
    learner = clone(SOLVED).set_params(**settings)
    model = cn.TransductiveClassifier(nc.ProbabilityMargin(learner) if margin else learner).fit(
        X, y
    )
    assert model.engine_ == "logistic"
    expected = [by_refitting(learner, np.vstack([X, row]), y, margin) for row in new]
    np.testing.assert_allclose(model.p_values(new), expected)
    np.testing.assert_array_equal(model.predict(new), learner.fit(X, y).predict(new))


@pytest.mark.parametrize("name", PREPROCESSING)
def test_it_equals_refitting_behind_preprocessing(name):
    place = list(PREPROCESSING).index(name) + SEED
    X, outcomes, new = awkward_table([120, 6, 30][place % 3], SEED + 6)
    y = np.argsort(np.argsort(outcomes)) * (2 + place % 2) // len(X)
    pipeline = make_pipeline(PREPROCESSING[name], SOLVED)
    model = cn.TransductiveClassifier(pipeline, method="exact", mondrian=True).fit(X, y)
    tables = (features_with(PREPROCESSING[name], X, new.iloc[[row]]) for row in range(len(new)))
    expected = [by_refitting(SOLVED, table, y, by_label=True) for table in tables]
    np.testing.assert_allclose(model.p_values(new), expected)


def test_the_bound_on_what_remains_holds_at_every_step(monkeypatch):
    X, outcomes, new = awkward_table(150, SEED)
    y = np.argsort(np.argsort(outcomes)) // 50
    remaining_swing = _ranks.Ranker._remaining_swing
    shares = []

    def checked(ranker, candidates, evaluation):
        bounds = remaining_swing(ranker, candidates, evaluation)
        for row in np.flatnonzero(np.isfinite(bounds) & (bounds > 1e-9)):
            problem = candidates.problem(ranker.old, row)
            final = problem.log_probabilities(problem.solve())[:-1, :-1].T
            shares.append(
                np.abs(final - np.log(evaluation.old_probabilities[row])).max() / bounds[row]
            )
        return bounds

    monkeypatch.setattr(_ranks.Ranker, "_remaining_swing", checked)
    pipeline = make_pipeline(PREPROCESSING["mean, then scaler"], SOLVED)
    cn.TransductiveClassifier(pipeline).fit(X, y).p_values(new[:3])
    assert 0.01 < max(shares) <= 1


def test_newtons_method_takes_over_from_steps_that_settle_nothing(monkeypatch):
    X, outcomes, new = awkward_table(40, SEED)
    pipeline = make_pipeline(PREPROCESSING["mean, then scaler"], SOLVED)
    model = cn.TransductiveClassifier(pipeline, mondrian=True).fit(
        X, outcomes > np.median(outcomes)
    )
    by_steps = model.p_values(new)
    monkeypatch.setattr(_ranks, "_MOST_STEPS", 0)
    np.testing.assert_array_equal(model.p_values(new), by_steps)


@pytest.mark.parametrize("is_sparse", [False, True])
def test_coverage_is_exact_where_rows_repeat(is_sparse):
    X, y = classification(40, labels=2)
    X = np.clip(X[:, :2].round(), 0, 1)
    p_values = []
    for row in range(40):
        old = np.delete(X, row, axis=0)
        model = cn.TransductiveClassifier(LogisticRegression(), method="exact")
        model.fit(sparse.csr_matrix(old) if is_sparse else old, np.delete(y, row))
        p_values.append(model.p_values(X[[row]])[0, y[row]])
    most_alike = np.unique(np.c_[X, y], axis=0, return_counts=True)[1].max()
    assert_valid(p_values, most_tied=most_alike)


def test_the_default_solver_is_within_its_own_tolerance():
    X, y = classification(305)
    exact, refit = (
        cn.TransductiveClassifier(LogisticRegression(), method=method).fit(X[:300], y[:300])
        for method in ("auto", "refit")
    )
    assert exact.method_ == "exact"
    np.testing.assert_allclose(exact.p_values(X[300:]), refit.p_values(X[300:]), atol=1.5 / 301)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"solver": "liblinear"}, "solver must be"),
        ({"C": np.inf}, "L2 penalty"),
        ({"class_weight": "balanced"}, "class_weight"),
        ({"tol": 0.1}, "stops short"),
    ],
)
def test_other_settings_are_refitted(settings, reason):
    X, y = classification(30, labels=2)
    learner = LogisticRegression(**settings)
    assert cn.TransductiveClassifier(learner).fit(X, y).method_ == "refit"
    with pytest.raises(ValueError, match=reason):
        cn.TransductiveClassifier(learner, method="exact").fit(X, y)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_solver_that_stops_short_is_refitted_unless_the_engine_is_asked_for():
    X, y = load_breast_cancer(return_X_y=True)
    assert cn.TransductiveClassifier(LogisticRegression()).fit(X, y).method_ == "refit"
    insisting = cn.TransductiveClassifier(LogisticRegression(), method="exact").fit(X[1:], y[1:])
    np.testing.assert_allclose(
        insisting.p_values(X[:1])[0], by_refitting(SOLVED, np.roll(X, -1, 0), y[1:])
    )


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_added_rows_that_the_solver_cannot_fit_are_refitted_too():
    X, y = load_breast_cancer(return_X_y=True)
    model = cn.TransductiveClassifier(LogisticRegression()).fit(X[::9] / X.std(axis=0), y[::9])
    assert model.method_ == "exact"
    assert model.partial_fit(X, y).method_ == "refit"


def test_labels_that_scikit_learn_would_not_take():
    X, y = classification(30, labels=2)
    days = np.array(["2020-01-01", "2021-01-01"], dtype="datetime64[D]")[y]
    found, expected = (
        cn.TransductiveClassifier(LogisticRegression()).fit(X, labels).p_values(X[:2] + 1)
        for labels in (days, y)
    )
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(("n_features", "n_labels", "limit"), [(2, 101, "100"), (1001, 2, "1,000")])
def test_past_its_limits_it_steps_aside(n_features, n_labels, limit):
    X, y = np.ones((202, n_features)), np.arange(202) % n_labels
    with pytest.raises(ValueError, match=limit):
        cn.TransductiveClassifier(LogisticRegression(), method="exact").fit(X, y)


def test_rare_categories_that_the_solver_leaves_unfinished_keep_the_engine():
    rng = np.random.default_rng(SEED)
    X, y = classification(6000, labels=2)
    is_rare = np.arange(6000)[:, None] // 2 == np.arange(10)
    y[:20] = rng.integers(2, size=10).repeat(2)
    X = np.hstack([X, is_rare])
    model = cn.TransductiveClassifier(LogisticRegression()).fit(X, y)
    solver_gap = LogisticRegression().fit(X, y).predict_proba(X) - clone(SOLVED).fit(
        X, y
    ).predict_proba(X)
    assert np.abs(solver_gap).max() > 0.02 and model.engine_ == "logistic"
