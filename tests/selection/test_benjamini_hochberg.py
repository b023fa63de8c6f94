from fractions import Fraction

import numpy as np
import pytest

import consonant as cn
from consonant.selection import benjamini_hochberg


def in_fractions(p_values, fdr):
    m = len(p_values)
    sizes = [k for k in range(1, m + 1) if sum(p <= fdr * k / m for p in p_values) >= k]
    return [bool(sizes) and p <= fdr * max(sizes) / m for p in p_values]


@pytest.mark.filterwarnings("ignore:nothing")
def test_the_rule_is_exact_where_a_p_value_equals_its_limit():
    rng = np.random.default_rng(0)
    for _ in range(1500):
        slots = int(rng.choice([10, 20, 30, 60, 100]))
        counts = rng.integers(1, slots // 2, size=rng.integers(1, 13))
        percent = int(rng.choice([5, 10, 15, 20, 30, 35, 70]))
        expected = in_fractions([Fraction(int(c), slots) for c in counts], Fraction(percent, 100))
        found = benjamini_hochberg(counts / slots, percent / 100, slots - 1)
        assert found.mask.tolist() == expected


def test_the_warning_gives_the_fewest_rows_that_would_do():
    def select(n):
        return benjamini_hochberg([1 / (n + 1)] * 2 + [0.9] * 12, 0.07, n)

    with pytest.warns(cn.ConformalWarning, match="at least 99 calibration rows"):
        assert select(98).n_selected == 0
    assert select(99).indices.tolist() == [0, 1]
    with pytest.warns(cn.ConformalWarning, match="at least 9 calibration rows"):
        benjamini_hochberg([0.5, 1.0], 0.1, 3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("p_values", [[], [0.2, 0.5, 1.0]])
def test_weak_evidence_is_no_want_of_rows(p_values):
    selection = benjamini_hochberg(p_values, 0.1, 99)
    assert repr(selection) == f"Selection(0 of {len(p_values)} rows, fdr=0.1)"
    assert list(selection.to_frame()) == ["p_value", "selected"]


@pytest.mark.parametrize("fdr", [0, 1, 10, -0.1, np.nan, "0.1", True, None])
def test_a_rate_must_be_a_share(fdr):
    with pytest.raises(ValueError, match="between 0 and 1"):
        benjamini_hochberg([0.5], fdr, 9)


@pytest.mark.parametrize(("n_at_floor", "advice"), [(6, "chance alone"), (40, "Calibrate on more")])
def test_more_rows_are_advised_only_if_chance_does_not_explain_the_best_rows(n_at_floor, advice):
    p_values = np.where(np.arange(3000) < n_at_floor, 1 / 501, 0.9)
    with pytest.warns(cn.ConformalWarning, match=advice):
        benjamini_hochberg(p_values, 0.1, 500)
