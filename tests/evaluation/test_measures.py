import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB

import consonant as cn
from consonant import evaluation
from tests.helpers import classification, regression


@pytest.mark.parametrize(
    ("model", "make_data"),
    [
        (cn.InductiveRegressor(Ridge(), random_state=0), regression),
        (cn.InductiveClassifier(GaussianNB(), random_state=0), classification),
    ],
)
def test_measure_agrees_with_evaluate_on_one_fold(model, make_data):
    X, y = make_data(300)
    train, test = np.arange(100, 300), np.arange(100)
    groups = np.arange(300) // 2
    expected = cn.evaluate(model, X, y, [(train, test)], [0.3, 0.1], groups=groups)
    contour = model.fit(X[train], y[train], groups[train]).predict_contour(X[test])
    probabilities = model.label_probabilities(X[test]) if make_data is classification else None
    found = evaluation.measure(
        contour,
        y[test],
        [0.3, 0.1],
        prediction=model.predict(X[test]),
        groups=groups[test],
        probabilities=probabilities,
    )
    assert found.rows.equals(expected.rows)
    assert found.to_frame().equals(expected.to_frame())


@pytest.fixture
def intervals():
    """Their 90% regions are [82, 118], [182, 218] and [282, 318]."""
    model = cn.InductiveRegressor("precomputed").calibrate([0] * 19, range(1, 20))
    return model.predict_contour([100, 200, 300])


@pytest.fixture
def sets():
    return cn.LabelContour([[1, 0.5, 0.05], [0.02, 0.8, 0.04], [0.3, 0.2, 1]], ["a", "b", "c"])


def test_measures_of_numbers_equal_values_worked_by_hand(intervals):
    y = [118, 179, 319]
    assert evaluation.coverage(intervals, y) == 1 / 3
    assert evaluation.mean_size(intervals) == 36
    assert evaluation.mean_size(intervals, 0.5) == 20
    assert evaluation.interval_score(intervals, y) == pytest.approx(36 + 20 * (0 + 3 + 1) / 3)
    assert evaluation.interval_score(intervals, y, 0.5) == pytest.approx(20 + 4 * (8 + 11 + 9) / 3)
    assert evaluation.interval_score(intervals, y, np.float32(0.1)) == pytest.approx(
        evaluation.interval_score(intervals, y), rel=1e-12
    )


def test_measures_of_labels_equal_values_worked_by_hand(sets):
    y = ["b", "a", "never seen"]
    assert evaluation.coverage(sets, y) == 1 / 3
    assert evaluation.mean_size(sets) == 2
    assert evaluation.false_p_value(sets, y) == pytest.approx((1.05 / 2 + 0.84 / 2 + 1.5 / 3) / 3)
    assert evaluation.measure(sets, y).rows["prediction"].tolist() == ["a", "b", "c"]


def test_unbounded_regions_are_infinitely_bad(intervals):
    with pytest.warns(cn.ConformalWarning, match="too few rows"):
        assert evaluation.interval_score(intervals, [1, 2, 3], 0.01) == np.inf
    assert evaluation.interval_score(intervals, [1, 2, 3], 0) == np.inf
    assert evaluation.mean_size(intervals, 0) == np.inf


@pytest.mark.parametrize("alpha", [0.1, 0.4])
def test_each_measure_is_exactly_its_column(alpha):
    X, y = regression(300)
    model = cn.CrossRegressor(Ridge(), random_state=0).fit(X[:100], y[:100])
    contour = model.predict_contour(X[100:])
    line = evaluation.measure(contour, y[100:], alpha).to_frame().loc[alpha]
    assert line["coverage"] == evaluation.coverage(contour, y[100:], alpha)
    assert line["mean_size"] == evaluation.mean_size(contour, alpha)
    assert line["interval_score"] == evaluation.interval_score(contour, y[100:], alpha)

    X, y = classification(300)
    model = cn.CrossClassifier(GaussianNB(), random_state=0).fit(X[:100], y[:100])
    contour = model.predict_contour(X[100:])
    line = evaluation.measure(contour, y[100:], alpha).to_frame().loc[alpha]
    assert line["coverage"] == evaluation.coverage(contour, y[100:], alpha)
    assert line["mean_size"] == evaluation.mean_size(contour, alpha)
    assert line["false_p_value"] == evaluation.false_p_value(contour, y[100:])


def test_a_single_contour_takes_one_outcome_or_many(intervals, sets):
    assert evaluation.coverage(intervals[0], 100) == 1
    assert evaluation.mean_size(intervals[0]) == 36
    assert evaluation.interval_score(intervals[0], [100, 120]) == 56
    assert evaluation.coverage(sets[0], "c") == 0
    assert evaluation.false_p_value(sets[0], "a") == pytest.approx(0.275)
    for contour, y in [(intervals, [100, 120, 90]), (sets, ["a", "c", "b"])]:
        repeated = evaluation.measure(contour[[0, 0, 0]], y)
        assert evaluation.measure(contour[0], y).rows.equals(repeated.rows)


def test_groups_count_equally_and_categories_apart(intervals):
    y = [100, 200, 0]
    result = evaluation.measure(intervals, y, groups=["p", "p", "q"], categories=["u", "v", "v"])
    assert result.accuracy() == 0.5
    assert result.coverage_by()["coverage"].to_dict() == {(0.1, "u"): 1, (0.1, "v"): 0.5}


def test_the_wrong_kind_of_contour_is_refused(intervals, sets):
    with pytest.raises(TypeError, match="is for numbers"):
        evaluation.interval_score(sets, ["a", "b", "c"])
    with pytest.raises(TypeError, match="is for labels"):
        evaluation.false_p_value(intervals, [1, 2, 3])
    with pytest.raises(TypeError, match=r"expected a contour.*NumericRegion"):
        evaluation.mean_size(intervals.region(0.1))
    with pytest.raises(ValueError, match="no rows"):
        evaluation.mean_size(intervals[:0])


@pytest.mark.parametrize("function", [evaluation.coverage, evaluation.measure])
def test_bad_outcomes_are_refused(function, intervals, sets):
    cases = [
        (intervals, [1, 2], "has 3 rows, but y has 2"),
        (intervals, 1, "has 3 rows, but y has 1"),
        (intervals, [1, np.nan, 3], "missing .* in 1 of 3"),
        (intervals, ["a", "b", "c"], "needs numbers"),
        (intervals, None, "y is None"),
        (intervals[0], [], "no outcomes"),
        (sets, ["a", None, "c"], "missing .* in 1 of 3"),
        (sets, [0.5, 1.5, 2.5], "continuous"),
    ]
    for contour, y, message in cases:
        with pytest.raises(ValueError, match=message):
            function(contour, y)


def test_a_new_label_is_measured_by_the_plausibility_of_any_other():
    contour = cn.LabelContour([[1.0, 0.0]] * 3, ["a", "b"], unseen=np.array([0.3, 0.05, 0.3]))
    result = cn.evaluation.measure(contour, ["new", "new", "b"])
    assert result.rows["p_value"].tolist() == [0.3, 0.05, 0]
    assert result.rows["covered"].tolist() == [True, False, False]
    assert result.to_frame()[["mean_size", "includes_unseen"]].iloc[0].tolist() == [1, 2 / 3]


def test_whole_numbers_are_counted_and_one_past_a_limit_is_a_miss():
    model = cn.InductiveRegressor("precomputed", bounds=(0, None), integer=True)
    contour = model.calibrate([0] * 19, range(1, 20)).predict_contour([2, 2])  # 0..20
    line = cn.evaluation.measure(contour, [5, -1]).to_frame().iloc[0]
    assert (line.coverage, line.mean_size, line.interval_score) == (0.5, 21, 20 + 20 / 2)
