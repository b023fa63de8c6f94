import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.cluster import KMeans
from sklearn.covariance import EllipticEnvelope
from sklearn.ensemble import IsolationForest
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KernelDensity, LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import OneClassSVM
from sklearn.utils.estimator_checks import parametrize_with_checks

import consonant as cn
from consonant.outliers import TableDetector
from tests.helpers import PENGUINS, assert_valid, few_rows

DETECTORS = [
    None,
    IsolationForest(n_estimators=20),
    LocalOutlierFactor(),
    LocalOutlierFactor(novelty=True),
    OneClassSVM(),
    EllipticEnvelope(support_fraction=1),
    GaussianMixture(),
    KernelDensity(kernel="tophat", bandwidth=3),
    make_pipeline(StandardScaler(), LocalOutlierFactor()),
]
each_detector = pytest.mark.parametrize("detector", DETECTORS, ids=lambda each: str(each)[:30])


def normal(n, seed=0):
    return np.random.default_rng(seed).normal(size=(n, 3))


def test_p_values_are_a_count_of_the_scores_as_large():
    rng = np.random.default_rng(0)
    old = np.append(rng.integers(10, size=40), [np.inf, -np.inf])
    new = np.append(np.arange(-1, 11, 0.5), [np.inf, -np.inf])
    expected = [(1 + sum(score >= each for score in old)) / 43 for each in new]
    for model in (cn.OutlierDetector("precomputed").fit(old[:, None]), precomputed(pd.Series(old))):
        np.testing.assert_array_equal(model.p_values(new), expected)


def precomputed(scores):
    return cn.OutlierDetector("precomputed").calibrate(scores)


def test_scores_within_rounding_tie():
    assert precomputed([0.1, 0.2, 0.3]).p_values([0.1 + 0.2, 0.3001]).tolist() == [0.5, 0.25]


@each_detector
def test_far_rows_are_selected_and_the_users_detector_is_untouched(detector):
    given = repr(detector)
    model = cn.OutlierDetector(detector, random_state=0).fit(normal(400))
    mask = model.select(np.vstack([normal(20, 1) + 8, normal(40, 2)])).mask
    assert mask[:20].all() and mask[20:].sum() <= 6
    assert repr(detector) == given and not hasattr(detector, "n_features_in_")


@each_detector
def test_a_row_alone_ties_with_its_twin_among_the_calibration_rows(detector):
    rows = normal(25, 1)
    model = cn.OutlierDetector(detector, random_state=0).fit(normal(80)).calibrate(rows)
    scores = model.scores(rows)
    expected = [(1 + np.sum(scores >= score - 1e-13)) / 26 for score in scores]
    assert [model.p_values(row[None])[0] for row in rows] == expected


def test_leaving_each_row_out_gives_every_rank():
    table = pd.read_csv(PENGUINS).sample(frac=1, random_state=0)
    model = cn.OutlierDetector(random_state=0).fit(table[:200])
    rest = table[200:220]
    assert_valid([model.calibrate(rest.drop(i)).p_values(rest.loc[[i]])[0] for i in rest.index])


@few_rows
def test_the_false_discovery_rate_is_the_level_times_the_share_of_usual_rows():
    rng = np.random.default_rng(0)
    shares = []
    for _ in range(600):
        new = rng.normal(size=100) + 3 * (np.arange(100) < 20)
        mask = precomputed(rng.normal(size=499)).select(new, fdr=0.2).mask
        shares.append(mask[20:].sum() / max(mask.sum(), 1))
    assert np.mean(shares) == pytest.approx(0.2 * 0.8, abs=0.012)


def test_a_lone_outlier_is_selected_from_just_the_rows_that_the_warning_asks_for():
    new = [1000] + [0] * 19
    with pytest.warns(cn.ConformalWarning, match="at least 199 calibration"):
        assert not precomputed(range(198)).select(new).mask.any()
    assert precomputed(range(199)).select(new).indices.tolist() == [0]


def test_a_trained_detector_calibrates_on_every_row():
    trained = LocalOutlierFactor().fit(normal(60))
    frozen = cn.OutlierDetector(FrozenEstimator(trained)).fit(normal(30, 1))
    plain = cn.OutlierDetector(trained).calibrate(normal(30, 1))
    assert frozen.n_calibration_ == plain.n_calibration_ == 30 and not trained.novelty
    np.testing.assert_array_equal(frozen.p_values(normal(9, 2)), plain.p_values(normal(9, 2)))
    assert "not trained on the calibration rows" in plain.guarantee.assumes
    assert "not trained" not in str(cn.OutlierDetector().fit(normal(30)).guarantee)


class Falling(BaseEstimator):
    def fit(self, X, sample_weight=None):
        self.n_weights_ = None if sample_weight is None else len(sample_weight)
        return self

    def decision_function(self, X):
        return -np.abs(X).sum(axis=1)


class Rising(BaseEstimator):
    """As PyOD's detectors are."""

    def fit(self, X):
        self.decision_scores_ = self.decision_function(X)
        return self

    def decision_function(self, X):
        return np.abs(X).sum(axis=1)


@pytest.mark.parametrize("detector", [Falling(), Rising()])
def test_a_decision_function_is_read_the_right_way_up(detector):
    model = cn.OutlierDetector(detector, calibration_size=19).fit(normal(30))
    assert model.p_values(np.array([[0, 0, 0], [9, 9, 9]])).tolist() == [1, 0.05]


def test_fit_parameters_are_cut_to_the_training_rows():
    model = cn.OutlierDetector(Falling(), calibration_size=19)
    assert model.fit(normal(30), sample_weight=np.ones(30)).detector_.n_weights_ == 11


def test_the_seed_reaches_the_detector():
    model = cn.OutlierDetector(IsolationForest(n_estimators=5), random_state=3)
    one, other = (clone(model).fit(normal(50)).scores(normal(9, 1)) for _ in range(2))
    np.testing.assert_array_equal(one, other)


def test_frames_of_any_library_are_matched_by_name():
    table = pd.read_csv(PENGUINS)
    other = pl.read_csv(PENGUINS, null_values="NA")
    expected = cn.OutlierDetector(random_state=0).fit(table).p_values(table)
    model = cn.OutlierDetector(random_state=0).fit(other)
    for new in (other.select(other.columns[::-1]), table.assign(more=1), table.convert_dtypes()):
        np.testing.assert_array_equal(model.p_values(new), expected)
    assert model.p_values(other[:0]).shape == (0,) and model.strange_columns(other[:0]) == []
    with pytest.raises(ValueError, match="lacks the column 'sex'"):
        model.p_values(other.drop("sex"))


@pytest.mark.parametrize(
    "detector", [None, "precomputed", LocalOutlierFactor(), IsolationForest(n_estimators=3)]
)
def test_a_saved_detector_answers_as_before(detector, tmp_path):
    X = normal(80)[:, 0] if detector == "precomputed" else normal(80)
    if detector is None:
        X = pd.read_csv(PENGUINS).assign(note=[f"bird {i}" for i in range(344)])
    model = cn.OutlierDetector(detector, random_state=0).fit(X)
    cn.save(model, tmp_path / "a.model")
    loaded = cn.load(tmp_path / "a.model")
    np.testing.assert_array_equal(loaded.p_values(X), model.p_values(X))
    assert loaded.guarantee == model.guarantee
    if detector is None:
        assert loaded.strange_columns(X) == model.strange_columns(X)
        with pytest.raises(ValueError, match="trained on"):
            loaded.calibrate(X)


def fitted(detector=None):
    return cn.OutlierDetector(detector).fit(normal(60))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: cn.OutlierDetector().p_values(normal(3)), NotFittedError, "call fit"),
        (lambda: cn.OutlierDetector().calibrate(normal(9)), NotFittedError, "call fit"),
        (lambda: cn.OutlierDetector(OneClassSVM()).calibrate(normal(9)), NotFittedError, "fit"),
        (lambda: fitted().calibrate(normal(60)), ValueError, "trained on"),
        (lambda: fitted().select(normal(3), fdr=10), ValueError, "between 0 and 1"),
        (lambda: fitted().p_values(np.array([["a", "b", "c"]])), ValueError, "holds text"),
        (lambda: fitted("forest"), ValueError, "precomputed"),
        (lambda: fitted("precomputed"), ValueError, "one score for each"),
        (lambda: fitted(KMeans(2)), TypeError, "no outlier detector"),
        (lambda: fitted(OneClassSVM()).strange_columns(normal(3)), TypeError, "default"),
        (lambda: fitted(TableDetector(keep=["a"])), ValueError, "keep names 'a'"),
        (lambda: precomputed([1, np.nan]), ValueError, "NaN for 1 of 2"),
        (lambda: precomputed(["a"]), ValueError, "one number for each row"),
        (lambda: precomputed([]), ValueError, "0 sample"),
        (lambda: cn.OutlierDetector().fit(sparse.eye(9)), TypeError, "sparse"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks([cn.OutlierDetector(), cn.OutlierDetector(OneClassSVM()), TableDetector()])
def test_scikit_learn_accepts_the_estimator(estimator, check):
    check(estimator)
