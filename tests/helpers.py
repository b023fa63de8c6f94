"""Data, and checks that hold for any contour."""

import json
from fractions import Fraction
from itertools import chain, combinations
from pathlib import Path

import numpy as np
import pytest

import consonant as cn

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
PENGUINS = ROOT / "examples" / "penguins.csv"
# For a test whose new rows are unlike the old by design, or that draws thousands of batches.
with_unlike_rows = pytest.mark.filterwarnings("ignore::consonant.UnlikeRowsWarning")
PAPER = json.loads((DATA / "paper.json").read_text())

few_rows = pytest.mark.filterwarnings("ignore::consonant.ConformalWarning")


def number(value):
    """A float, or nested lists of them, from the "a/b" strings of paper.json."""
    if isinstance(value, list):
        return [number(item) for item in value]
    return float(Fraction(value)) if isinstance(value, str) and "/" in value else float(value)


def subsets(items):
    items = list(items)
    return [set(s) for s in chain(*(combinations(items, k) for k in range(len(items) + 1)))]


def regression(n, seed=0, features=3):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, features))
    return X, 2 * X[:, 0] + (0.5 + np.abs(X[:, 1])) * rng.normal(size=n)


def classification(n, seed=0, labels=3):
    rng = np.random.default_rng(seed)
    y = rng.integers(labels, size=n)
    return rng.normal(size=(n, 3)) + 1.5 * np.eye(3)[y % 3], y


def assert_consistent(contour, alphas=(0.05, 0.2, 0.5, 0.8, 0.97)):
    """Regions, values and event probabilities of a batch all agree with each row written out.

    They share code, so a fault can move them all together. `assert_equals_oracle` notices that.
    """
    regions = {alpha: contour.region(alpha) for alpha in alphas}
    rows = [contour[row].steps() for row in range(len(contour))]
    rng = np.random.default_rng(0)
    for row, (low, high, values) in enumerate(rows):
        ends = np.concatenate([low[1:], high[:-1], [-1e30, 1e30]])
        expected = np.concatenate([values[1:], values[:-1], values[[0, -1]]])
        picked = rng.permutation(len(ends))[:60]
        np.testing.assert_array_equal(contour[row](ends[picked]), expected[picked])
        for alpha, region in regions.items():
            np.testing.assert_array_equal(region[row].contains(ends), expected > alpha)
    for _ in range(3):
        a, b = np.sort([rng.choice(np.append(low[1:], 0), 2) for low, _, _ in rows]).T
        inside = [v[(lo <= b[i]) & (hi >= a[i])].max() for i, (lo, hi, v) in enumerate(rows)]
        outside = [v[(lo < a[i]) | (hi > b[i])].max() for i, (lo, hi, v) in enumerate(rows)]
        np.testing.assert_array_equal(contour.upper_probability(cn.between(a, b)), inside)
        np.testing.assert_array_equal(
            contour.lower_probability(cn.between(a, b)), 1 - np.array(outside)
        )


def assert_equals_oracle(contour, oracle, alphas=(0.2, 0.5), span=(-12, 12), step=1e-7):
    """A raw batch against `oracle(outcomes)`, which counts out each row's p-value for its outcome.

    The outcomes tried are a grid, and points just inside and outside each region's ends.
    """
    rows = len(contour)
    grid = np.linspace(*span, 25) + 0.0123
    expected = np.column_stack([oracle(np.full(rows, outcome)) for outcome in grid])
    np.testing.assert_allclose(contour([grid]), expected, rtol=1e-12)
    assert (
        contour.upper_probability(cn.above(0)) >= expected[:, grid > 0].max(axis=1) - 1e-12
    ).all()
    for alpha in alphas:
        region = contour.region(alpha)
        np.testing.assert_array_equal(region.contains([grid]), expected > alpha)
        for end in (region.low, region.high):
            for side in (-1, 1):
                outcomes = np.where(np.isfinite(end), end + side * step, 0.0123)
                np.testing.assert_array_equal(region.contains(outcomes), oracle(outcomes) > alpha)


def assert_valid(p_values, most_tied=1):
    """The p-values from the n + 1 ways to leave a row out are the ranks of n + 1 scores.

    So the k-th smallest is k / (n + 1), unless it ties with later ones, when all get the last's
    rank. At most `most_tied` may share a rank: p-values that are all 1 are valid, and say nothing.
    """
    ranks = np.sort(p_values) * len(p_values)
    places = np.arange(1, len(ranks) + 1)
    assert (ranks >= places - 1e-9).all(), f"coverage is too low: {ranks}"
    assert (ranks <= places + most_tied - 1 + 1e-9).all(), f"regions are too large: {ranks}"
