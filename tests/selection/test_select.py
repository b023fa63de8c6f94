import zipfile

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, LogisticRegression

import consonant as cn
from consonant import nonconformity as nc
from consonant.dated import DatedRegressor
from consonant.selection import Evidence
from tests.catalogue import FOR_LABELS, FOR_NUMBERS
from tests.helpers import classification, regression, with_unlike_rows
from tests.storage.kept_predictors import ARRAY, KEPT, TRUSTED

pytestmark = pytest.mark.filterwarnings("ignore:nothing")

OUTCOMES = [2, 1, 4, 3, 7, 4, 9, 6, 8]
NEW = [8.5, 6.5, 5.5, 2.5]


def worked(**settings):
    return cn.InductiveRegressor("precomputed", **settings).calibrate(range(1, 10), OUTCOMES)


def counted(old, is_null, new):
    """The definition, from each row's least score over the null outcomes."""
    return [(1 + np.sum(is_null & (old.round(9) >= t))) / (len(old) + 1) for t in new.round(9)]


def labelled(rng, n, n_labels, sharpness=0.3):
    table = rng.dirichlet([sharpness] * n_labels, n)
    return table, (table.cumsum(axis=1) < rng.random((n, 1))).sum(axis=1).clip(max=n_labels - 1)


class OwnScaledError(nc.RegrNC):
    """It has no summary, so all that it offers holds the rows."""

    def fit(self, X, y):
        return self

    def nonconformity(self, X, y):
        return np.abs(y - X[:, 0]) / (1 + X[:, 1] ** 2)

    def predict(self, X, nc):
        return X[:, 0] - nc * (1 + X[:, 1] ** 2), X[:, 0] + nc * (1 + X[:, 1] ** 2)


def test_the_worked_example():
    clipped = worked().select(NEW, cn.above(5), fdr=0.3)
    assert clipped.mask.tolist() == [True, True, True, False]
    with pytest.warns(cn.ConformalWarning, match="at least 13 calibration rows"):
        plain = worked().select(NEW, cn.above(5), fdr=0.3, clip=False)
    assert plain.p_values.tolist() == [0.1, 0.3, 0.6, 1.0]
    assert not plain.mask.any()
    assert clipped.p_values.tolist() == [0.1, 0.1, 0.2, 0.4]


# LOORegrNC trains a model for each row, which is slow, and gives a plain band.
@pytest.mark.parametrize("name", [*sorted(set(FOR_NUMBERS) - {"LOORegrNC"}), "own"])
def test_numbers_follow_the_definition_with_any_score(name):
    X, y = regression(130)
    score = OwnScaledError() if name == "own" else clone(FOR_NUMBERS[name])
    model = cn.InductiveRegressor(score, random_state=0).fit(X[:70], y[:70])
    old, new = slice(70, 110), slice(110, None)
    model.calibrate(X[old], y[old])
    event = cn.above(1) | cn.between(-1, -0.5)
    found = model.select(X[new], event).p_values

    # The least is at an end of a null interval, or else at the best outcome.
    best = model.predict(X)

    def least_on(*pieces):
        score = model.nonconformity_.nonconformity
        return np.min([score(X, np.clip(best, *piece)) for piece in pieces], axis=0)

    least = least_on((-np.inf, -1), (-0.5, 1))
    least = least - np.maximum((least_on((-1, -0.5), (1, np.inf)) - least).real, 0)
    is_null = (y < -1) | ((y > -0.5) & (y <= 1))
    assert found.tolist() == counted(least[old], is_null[old], least[new])


@pytest.mark.parametrize("name", FOR_LABELS)
def test_labels_follow_the_definition_with_any_score(name):
    X, y = classification(110, labels=2 if name == "SVMDistance" else 3)
    model = cn.InductiveClassifier(clone(FOR_LABELS[name]), random_state=0).fit(X[:60], y[:60])
    old, new = slice(60, 95), slice(95, None)
    model.calibrate(X[old], y[old])
    wanted, *others = model.classes_
    found = model.select(X[new], {wanted}).p_values
    assert np.all(found <= model.select(X[new], {wanted}, clip=False).p_values)

    def least(rows):
        score = model.nonconformity_.nonconformity
        return np.min([score(X[rows], np.full(len(y[rows]), label)) for label in others], axis=0)

    assert found.tolist() == counted(least(old), y[old] != wanted, least(new))


@pytest.mark.parametrize("n_wanted", [1, 9, 25])
def test_many_labels_keep_few_scores(n_wanted):
    table, y = labelled(np.random.default_rng(0), 700, 30)
    model = cn.InductiveClassifier("precomputed").calibrate(table[:600], y[:600], classes=range(30))
    assert model.kept_rows_.profiles[0].n_rivals.max() == 10
    least = 1 - table[:, n_wanted:].max(axis=1)
    exact = counted(least[:600], y[:600] >= n_wanted, least[600:])
    found = model.select(table[600:], set(range(n_wanted))).p_values
    assert np.all(found >= exact)
    assert n_wanted >= 10 or found.tolist() == exact


def test_categories_are_ranked_apart_and_an_unseen_one_is_never_selected():
    centres = [*range(1, 10), *range(1, 10)]
    by = ["a"] * 9 + ["b"] * 9
    model = cn.InductiveRegressor("precomputed").calibrate(centres, OUTCOMES + [0] * 9, by=by)
    with pytest.warns(cn.ConformalWarning, match="no calibration row is in the category"):
        selection = model.select([6.5] * 3, cn.above(5), by=["a", "b", "c"])
    assert selection.p_values.tolist() == [0.1, 0.4, 1.0]


def test_by_label_the_least_favourable_null_label_decides():
    table, y = labelled(np.random.default_rng(0), 300, 3)
    model = cn.InductiveClassifier("precomputed", mondrian=True).calibrate(table[:200], y[:200])
    least = 1 - table[:, 1:].max(axis=1)
    each = [counted(least[:200][y[:200] == label], True, least[200:]) for label in (1, 2)]
    assert model.select(table[200:], {0}).p_values.tolist() == np.max(each, axis=0).tolist()


def test_a_prediction_beyond_a_limit_is_no_evidence_against_the_limit():
    centres = np.linspace(-20, 10, 200)
    counts = np.maximum(centres.round(), 0)
    model = cn.InductiveRegressor("precomputed", bounds=(0, None), integer=True)
    selection = model.calibrate(centres, counts).select([-30, -5, 3], cn.above(0))
    assert selection.mask.tolist() == [False, False, True]


def test_outcomes_that_cannot_occur_are_not_null():
    low_counts = worked(bounds=(1, None), integer=True).select(NEW, cn.between(0.5, 4.5))
    assert low_counts.p_values.tolist() == worked().select(NEW, cn.below(5)).p_values.tolist()


def test_rounding_breaks_no_tie():
    model = cn.InductiveRegressor("precomputed").calibrate([0.3] * 99, [0.0] * 99)
    assert model.select([0.1 + 0.2], cn.above(0.1)).p_values.tolist() == [1.0]


def test_an_event_for_each_row_gets_upper_probabilities():
    event = cn.above([5, 4, 3, 2])
    upper = worked().predict_contour(NEW, None, side="lower").upper_probability(~event)
    assert worked().select(NEW, event).p_values.tolist() == upper.tolist()


def false_share(selection, happened):
    return np.sum(selection.mask & ~happened) / max(selection.n_selected, 1)


@pytest.mark.parametrize("case", ["numbers", "categories", "labels", "changed mix"])
@with_unlike_rows
def test_the_false_discovery_rate_is_at_its_level(case):
    rng = np.random.default_rng(0)
    shares = []
    for _ in range(200):
        by = rng.integers(2, size=500) if case == "categories" else None
        old, new = np.arange(400), np.arange(400, 500)
        if case in ("labels", "changed mix"):
            X, y = labelled(rng, 500, 2 if case == "changed mix" else 4)
            model = cn.InductiveClassifier("precomputed", mondrian=case == "changed mix")
            event, happened = {0}, y == 0
        else:
            X = rng.normal(size=500)
            y = X + rng.normal(size=500) * (0.4 if by is None else 0.2 + 0.4 * by)
            model = cn.InductiveRegressor("precomputed")
            event, happened = cn.above(0.5), y > 0.5
        if case == "changed mix":
            new = new[~happened[new] | (rng.random(100) < 0.15)]
        model.calibrate(X[old], y[old], by=None if by is None else by[old])
        selection = model.select(X[new], event, 0.2, by=None if by is None else by[new])
        shares.append(false_share(selection, happened[new]))
    error = np.std(shares) / np.sqrt(len(shares))
    assert 0.12 < np.mean(shares) < 0.2 + 2 * error


def test_pieces_and_partitions_change_nothing():
    X, y = regression(200)
    frame = pd.DataFrame(X).add_prefix("x")
    trained = LinearRegression().fit(frame[:50], y[:50])
    whole = cn.InductiveRegressor(trained).calibrate(frame[50:150], y[50:150])
    lazy = dd.from_pandas(frame.assign(y=y)[50:150], npartitions=3)
    parted = cn.InductiveRegressor(trained).calibrate(lazy[list(frame)], lazy["y"])
    pieces = [parted.event_evidence(part, cn.above(0)) for part in (frame[150:160], frame[160:])]
    expected = whole.select(frame[150:], cn.above(0), 0.3)
    assert expected.n_selected
    assert Evidence.joined(pieces).select(0.3).to_frame().equals(expected.to_frame())


@pytest.mark.parametrize(
    "score",
    [
        nc.ScaledError(LinearRegression(), random_state=0),
        nc.Transformed(LinearRegression(), np.arcsinh, np.sinh),
        nc.TieBreak(nc.AvgErrorKNN(k=3), nc.AbsError(LinearRegression())),
        LogisticRegression(),
    ],
    ids=lambda score: type(score).__name__,
)
def test_a_saved_model_selects_the_same(score, tmp_path):
    for_labels = isinstance(score, LogisticRegression)
    X, y = classification(120) if for_labels else regression(120)
    kind = cn.InductiveClassifier if for_labels else cn.InductiveRegressor
    model = kind(score, random_state=0).fit(X[:100], y[:100])
    event = {y[0]} if for_labels else cn.above(0)
    cn.save(model, tmp_path / "model.cn")
    again = cn.load(tmp_path / "model.cn").select(X[100:], event)
    assert again.to_frame().equals(model.select(X[100:], event).to_frame())


def test_the_kept_rows_are_copies():
    centres = np.arange(1.0, 10)
    outcomes = np.array(OUTCOMES, dtype=float)
    model = cn.InductiveRegressor("precomputed").calibrate(centres, outcomes)
    centres[:] = outcomes[:] = 0
    assert model.select(NEW, cn.above(5)).p_values.tolist() == [0.1, 0.1, 0.2, 0.4]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("version", [3, 6])
def test_an_old_file_selects_only_without_clipping(version, tmp_path):
    with zipfile.ZipFile(KEPT / f"version-{version}-predictors.zip") as kept:
        model = cn.load(kept.extract("InductiveRegressor-plain.model", tmp_path), TRUSTED)
    with pytest.raises(ValueError, match="fit it again, or pass clip=False"):
        model.select(ARRAY, cn.above(0))
    assert model.select(ARRAY, cn.above(0), 0.5, clip=False).n_selected


def test_conditional_cutoffs_are_refused():
    X, y = regression(60)
    model = cn.InductiveRegressor(LinearRegression(), conditional=[1]).fit(X, y)
    with pytest.raises(ValueError, match="conditional="):
        model.select(X, cn.above(0))


@pytest.mark.parametrize("option", ["weights", "groups"])
def test_weights_and_groups_are_refused(option):
    model = cn.InductiveRegressor("precomputed")
    model.calibrate(range(40), range(40), **{option: np.arange(40) // 2 + 100})
    with pytest.raises(ValueError, match=f"does not cover {option}"):
        model.select(NEW, cn.above(5), clip=False)


@pytest.mark.parametrize("kind", [cn.CrossRegressor, cn.TransductiveRegressor, cn.JointRegressor])
def test_other_methods_are_refused(kind):
    with pytest.raises(TypeError, match="cannot select rows"):
        kind(LinearRegression()).select([[0]], cn.above(0))


def test_a_region_is_refused_as_the_event():
    region = worked().predict_region(NEW, 0.5)
    with pytest.raises(ValueError, match="chosen after seeing"):
        worked().select(NEW, ~region | cn.above(9))


def test_only_rows_within_the_training_dates_are_selected():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"week": range(210), "price": rng.random(210)})
    y = 9 * X["price"] + rng.normal(size=210)
    inductive = cn.InductiveRegressor(LinearRegression(), random_state=0)
    model = DatedRegressor(inductive, "week").fit(X[:200], y[:200])
    assert model.select(X[:50], cn.above(5)).n_selected > 10
    with pytest.raises(ValueError, match="10 rows come after the training dates"):
        model.select(X[200:], cn.above(5))


@pytest.mark.parametrize(
    ("n_labels", "event"), [(2, {0}), (2, {1}), (3, {1}), (3, {0, 2}), (5, {0, 1}), (14, {3, 4, 9})]
)
def test_new_rows_and_calibration_rows_lean_on_one_scale(n_labels, event):
    table, y = labelled(np.random.default_rng(0), 400, n_labels)
    model = cn.InductiveClassifier("precomputed").calibrate(table, y)
    scores = model.event_scores(table, event)
    expected = zip(scores, np.isin(y, list(event)), strict=True)
    assert sorted(zip(*model.calibration_event_scores(event), strict=True)) == sorted(expected)
    assert spearmanr(scores, table[:, list(event)].sum(axis=1))[0] > 0.5


def test_a_row_that_the_classifier_gets_right_keeps_one_score():
    table, y = labelled(np.random.default_rng(0), 200, 4)
    [kept] = cn.InductiveClassifier("precomputed").calibrate(table, y).kept_rows_.profiles
    own = table[np.arange(200), y]
    assert sorted(kept.scores) == sorted(1 - table[table >= own[:, None]])


@pytest.mark.parametrize("kind", ["labels", "numbers"])
def test_there_may_be_no_new_rows(kind):
    X, y = classification(60, labels=4) if kind == "labels" else regression(60)
    model = cn.InductiveClassifier(LogisticRegression())
    if kind == "numbers":
        model = cn.InductiveRegressor(LinearRegression())
    event = cn.above(1)
    model.fit(X, y)
    assert model.select(X[:0], event).mask.shape == model.event_scores(X[:0], event).shape == (0,)


def test_tied_calibration_rows_are_not_sorted_by_outcome():
    """A threshold splits them by a fixed seed, which must be blind to the outcomes."""
    rng = np.random.default_rng(0)
    first_rows = []
    for _ in range(60):
        y = rng.permutation(np.arange(30) < 15)
        model = cn.InductiveClassifier("precomputed").calibrate(np.tile([0.2, 0.8], (30, 1)), y)
        first_rows.append(model.calibration_event_scores({True})[1][0])
    assert 0.3 < np.mean(first_rows) < 0.7
