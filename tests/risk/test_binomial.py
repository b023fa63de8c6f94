"""The thresholds against plain oracles in exact arithmetic, and their failure rates."""

from fractions import Fraction
from math import comb

import numpy as np
import pytest
from scipy.stats import binom

import consonant as cn
from consonant.risk._binomial import (
    choose_start,
    positives_needed,
    precision_threshold,
    recall_rank,
    recall_threshold,
)

pytestmark = pytest.mark.filterwarnings("ignore:no threshold")


def chance_of_at_least(n_hits, n_trials, rate):
    rate = Fraction(str(rate))
    counts = range(n_hits, n_trials + 1)
    return sum(comb(n_trials, k) * rate**k * (1 - rate) ** (n_trials - k) for k in counts)


def plain_recall_threshold(positives, recall, delta):
    def passes(threshold):
        n_hits = sum(score >= threshold for score in positives)
        return chance_of_at_least(n_hits, len(positives), recall) <= Fraction(str(delta))

    return max(filter(passes, positives), default=None)


def plain_walk(scores, happened, start, precision, delta):
    last = None
    for threshold in [start, *sorted({score for score in scores if score < start}, reverse=True)]:
        flagged = [hit for score, hit in zip(scores, happened, strict=True) if score >= threshold]
        if chance_of_at_least(sum(flagged), len(flagged), precision) > Fraction(str(delta)):
            break
        last = threshold
    return last


def tied_scores(rng, size):
    scores = rng.normal(size=size).round(rng.integers(3))
    return np.where(np.abs(scores) > 1.8, np.copysign(np.inf, scores), scores)


@pytest.mark.parametrize(("n_positives", "k"), [(21, 0), (22, 1), (37, 1), (38, 2), (100, 6)])
def test_the_worked_ranks(n_positives, k):
    assert recall_rank(n_positives, 0.9, 0.1) == k
    scores = np.arange(n_positives + 1)
    model = cn.ThresholdClassifier("precomputed", recall=0.9).calibrate(scores, scores > 0)
    assert model.threshold_ == (k or -np.inf)


@pytest.mark.parametrize(
    ("target", "delta", "n_needed"),
    [(0.9, 0.1, 22), (0.99, 0.05, 299), (0.9, 0.729, 3), (0.1, 0.1, 1)],
)
def test_the_positives_needed(target, delta, n_needed):
    assert positives_needed(target, delta) == n_needed


def test_the_recall_threshold_is_the_highest_that_passes():
    rng = np.random.default_rng(0)
    found = []
    for _ in range(60):
        positives = tied_scores(rng, rng.integers(40))
        settings = rng.choice([0.5, 0.8, 0.9]), rng.choice([0.05, 0.25, 0.5])
        found.append(recall_threshold(positives, *settings))
        assert found[-1] == plain_recall_threshold(positives.tolist(), *settings)
    assert 0 < found.count(None) < 30


def test_the_walk_is_the_plain_one():
    rng = np.random.default_rng(0)
    found = []
    for _ in range(100):
        scores = tied_scores(rng, rng.integers(60))
        happened = scores + rng.normal(size=len(scores)) > -0.5
        settings = rng.normal(0.3, 0.5), rng.choice([0.5, 0.8]), rng.choice([0.1, 0.25])
        found.append(precision_threshold(scores, happened, *settings))
        assert found[-1] == plain_walk(scores.tolist(), happened.tolist(), *settings)
    assert 10 < found.count(None) < 70


def test_the_start_has_the_least_p_value():
    rng = np.random.default_rng(0)
    for _ in range(10):
        scores = tied_scores(rng, 40)
        happened = scores + rng.normal(size=40) > 0
        p_values = {
            start: chance_of_at_least(
                int(happened[scores >= start].sum()), int(sum(scores >= start)), 0.7
            )
            for start in scores
        }
        assert choose_start(scores, happened, 0.7) == min(p_values, key=p_values.get)


def test_the_walk_never_answers_above_its_start():
    scores = np.repeat([0.1, 0.9], 200)
    assert precision_threshold(scores, scores > 0.5, 0.5, 0.9, 0.1) == 0.5


def test_two_scores_that_part_the_labels_give_a_precision():
    scores = np.repeat([0.1, 0.9], 200)
    model = cn.ThresholdClassifier("precomputed", precision=0.9, random_state=0)
    assert model.calibrate(scores, scores > 0.5).threshold_ == 0.9


def test_recall_fails_as_often_as_the_binomial_says():
    rng = np.random.default_rng(0)
    # Uniform scores, so that a threshold t has the recall 1 − t.
    thresholds = np.array([recall_threshold(rng.random(100), 0.9, 0.1) for _ in range(1500)])
    assert np.mean(thresholds > 0.1) == pytest.approx(binom.cdf(5, 100, 0.1), abs=0.015)


@pytest.mark.parametrize(
    ("hit_rate", "precision_at", "failures", "share_found"),
    [
        (lambda score: score, lambda threshold: (1 + threshold) / 2, (0.03, 0.1), 0.8),
        # Every threshold is just short, which a start that is chosen on the same rows fails.
        (lambda score: 0.795, lambda threshold: 0.795, (0.03, 0.1), 0.03),
    ],
)
def test_precision_fails_at_most_delta_of_the_time(hit_rate, precision_at, failures, share_found):
    rng = np.random.default_rng(0)
    model = cn.ThresholdClassifier("precomputed", precision=0.8, random_state=rng)
    thresholds = []
    for _ in range(600):
        scores = rng.random(1000)
        thresholds.append(model.calibrate(scores, rng.random(1000) < hit_rate(scores)).threshold_)
    is_found = np.isfinite(thresholds)
    has_failed = is_found & (precision_at(np.array(thresholds)) < 0.8)
    assert failures[0] < has_failed.mean() <= failures[1]
    assert is_found.mean() > share_found


def test_repeated_subjects_do_not_count_as_independent_rows():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(38), 10)
    happened = np.ones(len(groups), dtype=bool)
    model = cn.ThresholdClassifier("precomputed", recall=0.9, random_state=0)
    thresholds = [
        model.calibrate(rng.random(38)[groups], happened, groups).threshold_ for _ in range(400)
    ]
    assert np.mean(np.array(thresholds) > 0.1) == pytest.approx(binom.cdf(1, 38, 0.1), abs=0.035)
    assert "for a row of a new group" in model.guarantee.sentence
