"""The verdict on a promise: its false convictions, its power, and its counts."""

from fractions import Fraction
from math import comb

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import consonant as cn
from consonant.evaluation import CoverageTally, measure
from consonant.evaluation._allowance import most_misses


def calibrated(errors, **options):
    return cn.InductiveRegressor("precomputed").calibrate(np.zeros(len(errors)), errors, **options)


def verdict_on(model, y, **options):
    return measure(model.predict_contour(np.zeros(len(y))), y, **options).verdict()


@pytest.mark.parametrize(("n_calibration", "n_new"), [(9, 5), (19, 40), (99, 30), (49, 300)])
def test_the_allowance_is_that_of_counting_orders(n_calibration, n_new):
    """All interleavings of old and new scores are equally likely; misses beat the k-th old one."""
    k = (n_calibration + 1) // 10
    below = n_calibration - k
    chances = [
        Fraction(
            comb(misses + k - 1, misses) * comb(n_new - misses + below, below),
            comb(n_calibration + n_new, n_new),
        )
        for misses in range(n_new + 1)
    ]
    assert sum(chances) == 1
    expected = min(most for most in range(n_new + 1) if sum(chances[most + 1 :]) <= 0.005)
    assert most_misses(n_new, 0.1, [1], [1 / (n_calibration + 1)], 0.005) == expected


def test_very_many_rows_get_the_same_share():
    share = most_misses(10**9, 0.1, [1], [0.001], 0.005) / 10**9
    assert share == pytest.approx(0.126, abs=0.001)


def test_the_allowance_has_the_long_tail_of_a_category_with_few_calibration_rows():
    rng = np.random.default_rng(0)
    n_calibration = np.array([19, 9999, 499])
    n_new = np.array([1000, 8000, 1000])
    model = calibrated(rng.normal(size=n_calibration.sum()), by=np.repeat([0, 1, 2], n_calibration))
    shops = np.repeat([0, 1, 2], n_new)
    contour = model.predict_contour(np.zeros(len(shops)), by=shops)
    tally = CoverageTally()
    tally.observe(contour, {0.1: contour.region(0.1)}, np.zeros(len(shops)), categories=shops)

    rates = rng.beta(0.1 * (n_calibration + 1), 0.9 * (n_calibration + 1), (100_000, 3))
    coverages = 1 - rng.binomial(n_new, rates).sum(axis=1) / len(shops)
    false_verdicts = np.mean(coverages < tally.verdict().overall().lowest_by_chance)
    assert false_verdicts == pytest.approx(0.005, abs=0.001)


def test_an_unlucky_calibration_is_no_broken_promise_and_a_shift_is():
    rng = np.random.default_rng(0)
    models = [calibrated(rng.normal(size=99)) for _ in range(60)]
    sound = [verdict_on(model, rng.normal(size=3000)) for model in models]
    assert sum(verdict.overall().high < 0.9 for verdict in sound) > 10
    assert sum(verdict.is_broken for verdict in sound) <= 1
    shifted = [verdict_on(model, 1.8 * rng.normal(size=500)) for model in models[:20]]
    assert all(verdict.is_broken for verdict in shifted)


@pytest.mark.parametrize("n_calibration", [19, 29])
def test_low_coverage_that_few_calibration_rows_explain_does_not_read_as_kept(n_calibration):
    model = calibrated(np.ones(n_calibration))
    verdict = verdict_on(model, np.repeat([0, 2], [7200, 2800]))
    assert verdict.overall().is_low
    assert not verdict.is_broken
    assert "72.0% of 10,000 rows. Unlucky calibration rows" in str(verdict)
    assert not verdict_on(model, np.repeat([0, 2], [88, 12])).overall().is_low


def test_few_rows_decide_nothing_unless_they_all_miss():
    model = calibrated(np.arange(1.0, 200))
    assert "too few" in str(verdict_on(model, [1, 2, 500]))
    assert verdict_on(model, [500, 500, 500]).is_broken
    assert "was kept" in str(verdict_on(model, np.arange(1, 200, 2)))


def test_a_subject_counts_once():
    model = calibrated(np.arange(1.0, 200))
    y = np.r_[np.full(200, 500), np.ones(30)]
    assert verdict_on(model, y).is_broken
    by_subject = verdict_on(model, y, groups=np.r_[np.zeros(200), np.arange(1, 31)])
    assert not by_subject.is_broken
    assert by_subject.overall().coverage == pytest.approx(30 / 31)


@pytest.mark.parametrize("mondrian", [False, True])
def test_a_label_that_falls_short_breaks_only_its_own_promise(mondrian):
    rng = np.random.default_rng(0)
    y = (rng.random(8000) < 0.02).astype(int)
    X = (rng.normal(size=8000) + 2 * y)[:, None]
    model = cn.InductiveClassifier(LogisticRegression(), mondrian=mondrian, random_state=0)
    model.fit(X[:5000], y[:5000])
    looks_common = X[5000:] - 2 * y[5000:, None]
    verdict = measure(model.predict_contour(looks_common), y[5000:]).verdict()
    assert [(line.scope, line.name) for line in verdict.shortfalls] == [("label", 1)]
    assert verdict.is_broken == mondrian
    assert "for the label 1," in str(verdict)


def test_pieces_add_up_to_the_whole():
    rng = np.random.default_rng(0)
    shops = np.array(["north", "south"])[rng.integers(2, size=900)]
    model = calibrated(rng.normal(size=900), by=shops)
    y = rng.normal(size=900) * np.where(shops == "south", 1.5, 0.5)
    contour = model.predict_contour(np.zeros(900), by=shops)
    whole = CoverageTally()
    for rows in np.array_split(np.arange(900), 20):
        piece = CoverageTally()
        regions = {0.1: contour[rows].region(0.1)}
        piece.observe(contour[rows], regions, y[rows], categories=shops[rows])
        whole.include(piece)
    verdict = whole.verdict()
    is_covered = pd.Series(contour.region(0.1).contains(y))
    expected = is_covered.groupby(shops).sum().to_dict() | {None: is_covered.sum()}
    assert {line.name: line.covered for line in verdict.lines} == expected
    assert [line.name for line in verdict.shortfalls] == [None, "south"]
    assert verdict.is_broken
    any_categories = measure(contour, y, categories=shops).verdict()
    assert [line.is_promised for line in any_categories.shortfalls] == [True, False]
