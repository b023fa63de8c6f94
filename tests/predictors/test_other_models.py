"""Other people's models: boosters, statsmodels, and anything with `predict`."""

import catboost
import lightgbm as lgb
import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
import statsmodels.api as sm
import statsmodels.formula.api as smf
import xgboost as xgb
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import consonant as cn
from consonant import nonconformity as nc
from tests.helpers import classification, few_rows, regression

SIZES = ["small", "medium", "large"]
LIGHT = {"verbose": -1, "n_jobs": 1, "min_child_samples": 2, "learning_rate": 0.5}
EXTREME = {"n_jobs": 1, "enable_categorical": True, "learning_rate": 0.5}


def shops(n, seed=0):
    """The town, a categorical column, all but fixes the outcome."""
    rng = np.random.default_rng(seed)
    town = rng.integers(3, size=n)
    X = pd.DataFrame(
        {"x": rng.normal(size=n), "town": pd.Categorical.from_codes(town, list("rsq"))}
    )
    return X, 10.0 * town + rng.normal(size=n), town


def catboost_learner(kind):
    settings = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
    learner = getattr(catboost, f"CatBoost{kind}")
    return learner(iterations=8, learning_rate=0.9, cat_features=["town"], **settings)


LEARNERS = {
    "lightgbm": lambda kind: getattr(lgb, f"LGBM{kind}")(n_estimators=8, **LIGHT),
    "xgboost": lambda kind: getattr(xgb, f"XGB{kind}")(n_estimators=8, **EXTREME),
    "catboost": catboost_learner,
}


def with_own_categories(X):
    """As a new batch comes: it declares only the towns that it has."""
    return X.astype({"town": str}).astype({"town": "category"})


@few_rows
@pytest.mark.parametrize("method", ["Inductive", "Cross", "Transductive"])
@pytest.mark.parametrize("library", LEARNERS)
def test_boosting_estimators_with_categorical_columns_and_text_labels(library, method, tmp_path):
    X, y, town = shops(120)
    labels = np.array(SIZES)[town]
    row = np.flatnonzero(town == 1)[:1]
    new = with_own_categories(X.iloc[row])
    classifier = getattr(cn, f"{method}Classifier")(LEARNERS[library]("Classifier"), random_state=0)
    answers = classifier.fit(X, labels).predict_frame(new, 0.2)
    assert answers.to_numpy().tolist() == [["medium", "medium"]]
    regressor = getattr(cn, f"{method}Regressor")(LEARNERS[library]("Regressor"), random_state=0)
    near, far = regressor.fit(X, y).p_values(pd.concat([new, new]), [10, 20])
    assert near > 0.2 > far
    for model in (classifier, regressor):
        cn.save(model, tmp_path / "m")
        with pytest.raises(ValueError, match="not trusted") as refusal:
            cn.load(tmp_path / "m")
        trusted = str(refusal.value).split("'")[1::2]
        assert cn.load(tmp_path / "m", trusted).predict(new) == model.predict(new)


@pytest.mark.parametrize("library", LEARNERS)
def test_quantile_boosting(library):
    X, y, _ = shops(600)
    model = cn.InductiveRegressor(nc.CQR(LEARNERS[library]("Regressor")), random_state=0)
    region = model.fit(X[:400], y[:400]).predict_region(X[400:])
    assert region.contains(y[400:]).mean() > 0.8 and region.size.mean() < 15


def booster(library, X, y, labels):
    if library == "lightgbm":
        objectives = {
            0: {},
            2: {"objective": "binary"},
            3: {"objective": "multiclass", "num_class": 3},
        }
        return lgb.train(LIGHT | objectives[labels], lgb.Dataset(X, y), 8)
    if library == "xgboost":
        objectives = {
            0: {},
            2: {"objective": "binary:logistic"},
            3: {"objective": "multi:softprob", "num_class": 3},
        }
        return xgb.train(
            {"nthread": 1, "eta": 0.5} | objectives[labels],
            xgb.DMatrix(X, y, enable_categorical=True),
            8,
        )
    loss = {0: "RMSE", 2: "Logloss", 3: "MultiClass"}[labels]
    settings = catboost_learner("Regressor").get_params() | {"loss_function": loss}
    return catboost.train(catboost.Pool(X, y, cat_features=settings.pop("cat_features")), settings)


@pytest.mark.parametrize("labels", [0, 2, 3])
@pytest.mark.parametrize("library", LEARNERS)
def test_trained_boosters(library, labels):
    X, y, town = shops(300)
    y = {0: y, 2: (town == 1) * 1, 3: town}[labels]
    trained = booster(library, X[:200], y[:200], labels)
    kind = "Classifier" if labels else "Regressor"
    models = [getattr(cn, f"Inductive{kind}")(trained).calibrate(X[200:280], y[200:280])]
    for method in ("Inductive", "Cross", "Transductive"):
        with pytest.warns(cn.ConformalWarning, match="trained already"):
            models.append(getattr(cn, method + kind)(trained).fit(X[200:280], y[200:280]))
    for model in models:
        assert np.abs(model.predict(X[280:]) - y[280:]).max() < (0.5 if labels else 5)
        assert model.predict_region(X[280:281], 0.2).size < (2 if labels else 6)


def test_statsmodels():
    X, y = classification(400, labels=2)
    frame = pd.DataFrame(X, columns=list("abc")).assign(y=y)
    by_formula = smf.logit("y ~ a + b", frame[:200]).fit(disp=0)
    by_arrays = sm.Logit(y[:200], sm.add_constant(X[:200])).fit(disp=0)
    for fitted, table in ((by_formula, frame), (by_arrays, sm.add_constant(X))):
        chance = np.asarray(fitted.predict(table))
        both = np.column_stack([1 - chance, chance])
        expected = cn.InductiveClassifier("precomputed").calibrate(both[200:300], y[200:300])
        model = cn.InductiveClassifier(fitted).calibrate(table[200:300], y[200:300])
        np.testing.assert_array_equal(model.p_values(table[300:]), expected.p_values(both[300:]))
        np.testing.assert_array_equal(model.predict(table[300:]), chance[300:] > 0.5)


class Passes:
    def predict(self, X):
        return np.asarray(X)


class Wrapper(BaseEstimator):
    """It follows scikit-learn's style, and shows no sign of being trained."""

    def fit(self, X, y):
        return self

    def predict(self, X):
        return np.zeros(len(X))


@pytest.mark.parametrize("library", ["booster", "estimator", "statsmodels"])
def test_a_model_that_goes_by_position_gets_its_columns_in_its_own_order(library):
    X, y = regression(200)
    X = pd.DataFrame(X, columns=["a", "b c", "d"])
    trained = (
        sm.OLS(y, X).fit() if library == "statsmodels" else lgb.LGBMRegressor(**LIGHT).fit(X, y)
    )
    trained = trained.booster_ if library == "booster" else trained
    model = cn.InductiveRegressor(trained).calibrate(X.iloc[:, ::-1], y)
    np.testing.assert_allclose(model.predict(X), trained.predict(X))


def test_any_model_whose_predict_gives_what_is_needed():
    labels = cn.InductiveClassifier(Passes()).calibrate([[0.9, 0.1], [0.1, 0.9]] * 10, [0, 1] * 10)
    assert labels.predict_frame([[0.95, 0.05]]).to_numpy().tolist() == [[0, "0"]]
    numbers = cn.InductiveRegressor(Wrapper()).calibrate(np.zeros((19, 1)), range(1, 20))
    assert numbers.predict_region([[0]]).high == 18
    X, y = classification(30, labels=2)
    with pytest.raises(TypeError, match="no predict_proba"):
        cn.InductiveClassifier(SVC().fit(X, y)).calibrate(X, y)
    with pytest.raises(NotFittedError, match="LGBMRegressor is not trained"):
        cn.InductiveRegressor(lgb.LGBMRegressor()).calibrate(X, y)


@pytest.mark.parametrize("model", ["precomputed", Passes()], ids=["precomputed", "predict"])
def test_one_column_of_probabilities_means_two_labels(model):
    chance, y = [0.9] * 10 + [0.1] * 10, [1] * 10 + [0] * 10

    def sets(X, y, **options):
        return cn.InductiveClassifier(model).calibrate(X, y, **options).predict_region(X[9:11]).sets

    assert sets(chance, y) == sets(chance, y, classes=[1]) == [{1}, {0}]
    assert sets(np.c_[chance], ["yes"] * 10 + ["no"] * 10) == [{"yes"}, {"no"}]
    assert sets(chance, ["bad"] * 10 + ["good"] * 10, classes=["bad"]) == [{"bad"}, {"good"}]
    assert sets(chance, ["bad"] * 10 + ["ok"] * 10, classes=["ok", "bad"]) == [{"bad"}, {"ok"}]
    assert sets([0.1] * 20, [0] * 20) == [{0}, {0}]
    with pytest.raises(ValueError, match="for two labels, but there are 3"):
        sets(chance, [0, 1, 2, 2] * 5)


def test_one_named_column_is_that_labels():
    y = ["bad"] * 10 + ["good"] * 10
    for name, first in (("bad", 0.9), ("good", 0.1), ("chance", 0.1)):
        X = pd.DataFrame({name: [first] * 10 + [1 - first] * 10})
        assert cn.InductiveClassifier("precomputed").fit(X, y).predict(X).tolist() == y


@pytest.mark.parametrize("model", ["precomputed", Passes()], ids=["precomputed", "predict"])
@pytest.mark.parametrize("score", [nc.InverseProbability, nc.APS, nc.ProbabilityMargin])
def test_logits_are_refused_when_calibrating_and_when_predicting(score, model):
    logits, y = classification(50)
    predictor = cn.InductiveClassifier(score(model)).calibrate(softmax(logits, axis=1), y)
    for table, remedy in ((logits, "softmax"), (log_softmax(logits, axis=1), r"np\.exp")):
        with pytest.raises(ValueError, match=remedy):
            predictor.predict_region(table)
        with pytest.raises(ValueError, match=remedy):
            predictor.calibrate(table, y)


@pytest.mark.parametrize("kind", [cn.InductiveClassifier, cn.CrossClassifier])
def test_a_declared_order_is_not_replaced_by_the_alphabet(kind):
    logits, codes = classification(200)
    table, labels = softmax(2 * logits, axis=1), np.array(SIZES)[codes]
    expected = np.array(SIZES)[table.argmax(axis=1)]
    declared = [pd.Categorical(labels, [*SIZES, "huge"]), pl.Series(labels, dtype=pl.Enum(SIZES))]
    for y in declared:
        np.testing.assert_array_equal(kind("precomputed").fit(table, y).predict(table), expected)
        with pytest.warns(cn.ConformalWarning, match="declares the order"):
            model = kind("precomputed").fit(table[:, ::-1], y)
        np.testing.assert_array_equal(model.predict(table[:, ::-1]), expected)
        with pytest.raises(ValueError, match=r"declared order.*classes="):
            kind("precomputed").fit(np.full((200, 3), 1 / 3), y)
        named = pd.DataFrame(table[:, ::-1], columns=SIZES[::-1])
        np.testing.assert_array_equal(kind("precomputed").fit(named, y).predict(named), expected)


def test_a_series_named_after_a_label_holds_that_labels_probability():
    chance = np.linspace(0, 1, 40)
    y = np.where(chance > 0.5, "bad", "good")
    column = pd.Series(chance, name="bad")
    assert (cn.InductiveClassifier("precomputed").calibrate(column, y).predict(column) == y).all()


@pytest.mark.parametrize("labels", [["a", "b", "c"], [1, 2, 3], [3, 2, 1]])
def test_codes_stand_for_the_declared_labels_whatever_those_are(labels):
    X, codes = classification(90)
    trained = LogisticRegression().fit(X, codes)
    y = pd.Series(pd.Categorical.from_codes(codes, labels))
    found = cn.InductiveClassifier(trained).calibrate(X, y).predict(X)
    np.testing.assert_array_equal(found, np.array(labels)[trained.predict(X)])


def test_a_model_trained_on_the_codes_of_a_categorical():
    X, _, town = shops(200)
    y = pd.Series(pd.Categorical.from_codes(town, SIZES))
    estimator = LEARNERS["xgboost"]("Classifier").fit(X[:100], town[:100])
    for trained in (estimator, booster("lightgbm", X[:100], town[:100], 3)):
        model = cn.InductiveClassifier(trained).calibrate(X[100:], y[100:])
        assert model.predict(X).tolist() == y.tolist()


def test_learners_with_habits_of_their_own():
    class Column(GaussianNB):
        def predict(self, X):
            return super().predict(X)[:, None]

    class Strict(GaussianNB):
        def fit(self, X, y):
            assert np.array_equal(np.unique(y), np.arange(len(set(y))))
            return super().fit(X, y)

    y = np.array([0, 2] * 20 + [1])
    X = y[:, None] + np.random.default_rng(0).normal(0, 0.1, (41, 1))
    model = cn.InductiveClassifier(Column(), random_state=0).fit(X[:40], y[:40])
    assert model.predict_frame(X[:40]).prediction.tolist() == y[:40].tolist()
    model = cn.CrossClassifier(Strict(), random_state=0).fit(X, y)
    assert model.predict_region([[0.0], [2.0]]).sets == [{0}, {2}]


def test_training_the_users_model_again_changes_nothing():
    X, y = regression(200)
    learner, scaler = Ridge().fit(X[:100], y[:100]), StandardScaler().fit(X[:100])
    score = nc.AbsErrorKNN().fit(X[:100], y[:100])
    models = [
        cn.InductiveRegressor(learner).calibrate(X[100:], y[100:]),
        cn.InductiveRegressor(score).calibrate(X[100:], y[100:]),
        cn.InductiveRegressor(nc.CQR((learner, learner))).calibrate(X[100:], y[100:]),
        cn.CrossRegressor(FrozenEstimator(learner)).fit(X[100:], y[100:]),
        cn.TransductiveRegressor(make_pipeline(FrozenEstimator(scaler), Ridge())).fit(X, y),
    ]
    before = [model.predict_region(X).intervals for model in models]
    for changed in (learner, scaler, score):
        changed.fit(X + 5, y + 100)
    assert [model.predict_region(X).intervals for model in models] == before


class NeedsRowValues(RegressorMixin, BaseEstimator):
    """In these tests a row's group and weight follow from its feature."""

    def fit(self, X, y, groups=None, sample_weight=None):
        np.testing.assert_array_equal(groups, X[:, 0] // 3)
        np.testing.assert_array_equal(sample_weight, X[:, 0] + 1)
        self.mean_ = y.mean()
        return self

    def predict(self, X):
        return np.full(len(X), self.mean_)


SCORES = [nc.AbsError, nc.ScaledError, lambda one: nc.CQR((one, one)), lambda one: cn.Best([one])]


@pytest.mark.parametrize("kind", [cn.InductiveRegressor, cn.CrossRegressor])
@pytest.mark.parametrize("score", SCORES)
def test_groups_and_weights_reach_a_learner_that_asks(kind, score):
    x = np.arange(60.0)
    rows = {"X": x[:, None], "y": x, "groups": x // 3}
    kind(score(NeedsRowValues())).fit(**rows, sample_weight=x + 1)
    kind(score(make_pipeline(NeedsRowValues()))).fit(**rows, needsrowvalues__sample_weight=x + 1)
    with sklearn.config_context(enable_metadata_routing=True):
        learner = NeedsRowValues().set_fit_request(groups=True, sample_weight="importance")
        for one in (learner, make_pipeline(learner)):
            model = kind(score(one)).fit(**rows, importance=x + 1)
    assert np.isfinite(model.predict([[5.0]]))


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(
    "kind", [cn.InductiveRegressor, cn.CrossRegressor, cn.TransductiveRegressor]
)
def test_groups_reach_a_search_inside(kind, routing):
    x = np.arange(120.0)
    search = GridSearchCV(Ridge(), {"alpha": [0.1, 10]}, cv=GroupKFold(2))
    with sklearn.config_context(enable_metadata_routing=routing):
        for learner in (search, make_pipeline(StandardScaler(), search), Ridge()):
            model = kind(learner, random_state=0).fit(x[:, None], x + np.sin(x), groups=x // 2)
            assert model.p_values([[60.0]], [60]) > 0.1 > model.p_values([[60.0]], [600])


def test_a_learner_whose_routing_cannot_be_asked_gets_no_groups():
    X, y = regression(80)
    model = cn.InductiveRegressor(RidgeCV(), random_state=0).fit(X, y, np.arange(80) // 4)
    assert model.score(X, y) > 0.3


def test_routing_from_outside_the_predictor():
    x = np.arange(60.0)
    with sklearn.config_context(enable_metadata_routing=True):
        learner = NeedsRowValues().set_fit_request(groups=True, sample_weight=True)
        model = cn.InductiveRegressor(learner).set_score_request(sample_weight=False)
        params = {"groups": x // 3, "sample_weight": x + 1}
        found = cross_validate(
            model, x[:, None], x, cv=GroupKFold(2), params=params, error_score="raise"
        )
    assert np.isfinite(found["test_score"]).all()


def test_calibrating_on_the_training_rows_is_refused():
    X, y = regression(500)
    frame = pd.DataFrame(X, columns=list("abc"))
    model = cn.InductiveRegressor(RandomForestRegressor(5), random_state=0).fit(
        frame[:400], y[:400]
    )
    before = model.predict_region(frame).intervals
    for rows in (np.arange(400), np.arange(500)[::-1], np.arange(60), np.arange(370, 500)):
        with pytest.raises(ValueError, match="trained on"):
            model.calibrate(frame.iloc[rows, ::-1], y[rows])
    with pytest.raises(ValueError, match="trained on"):
        model.calibrate(frame[:400].astype("float32"), y[:400].astype("float32"))
    assert model.predict_region(frame).intervals == before
    assert model.calibrate(frame[399:], y[399:]).predict_region(frame).intervals != before
    with pytest.raises(ValueError, match="trained on"):
        model.fit(X[:12], y[:12]).calibrate(X[:12], y[:12])
    twice = np.arange(400) // 2
    with pytest.raises(ValueError, match="trained on"):
        model.fit(X[twice], y[twice], twice).calibrate(X[twice], y[twice], twice)


@pytest.mark.parametrize("values", [2, 6, 20, 100])
def test_rows_that_merely_repeat_raise_no_alarm(values):
    for seed in range(25):
        rng = np.random.default_rng(seed)
        X, y = rng.integers(values, size=(600, 2)), rng.integers(2, size=600)
        model = cn.InductiveClassifier(DecisionTreeClassifier(), random_state=seed)
        model.fit(X[:300], y[:300]).calibrate(X[300:], y[300:])
        assert model.ranking_.tail[-1] == 300


def test_a_design_that_is_run_again_raises_no_alarm():
    X = np.indices((5, 5, 4)).reshape(3, -1).T
    for seed in range(20):
        first, second = np.random.default_rng(seed).random((2, 100)) < (1 + X[:, 0]) / 6
        model = cn.InductiveClassifier(LogisticRegression(), random_state=seed).fit(X, first)
        assert model.calibrate(X, second).ranking_.tail[-1] == 100


def test_labels_go_to_the_learner_as_they_are_if_it_takes_them():
    X, y = classification(90, labels=2)
    # With no slopes to speak of, the weights alone make it say the rarer label, whatever the split.
    learner = LogisticRegression(C=1e-9, class_weight={"no": 1000, "yes": 1})
    model = cn.InductiveClassifier(learner).fit(X, np.array(["no", "yes"])[y])
    assert set(model.predict(X)) == {"no"}
