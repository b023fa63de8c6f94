"""Coverage by the size of the region, and the worst slice."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.stats import binomtest, chi2_contingency

import consonant as cn
from consonant.evaluation import measure
from consonant.evaluation.slices import _worst
from consonant.evaluation.slices._columns import columns_of
from consonant.evaluation.slices._conditions import _roundest, binned
from consonant.evaluation.slices._search import Search


def covering(is_covered, **options):
    """An evaluation in which just these rows are covered."""
    contour = cn.LabelContour([1.0, 0.01], ["hit", "miss"])
    return measure(contour, np.where(is_covered, "hit", "miss"), **options)


def people(n, rng):
    table = pd.DataFrame(
        {
            "age": rng.integers(18, 85, n).astype(float),
            "region": rng.choice(["North", "South", "East", "West"], n),
            "income": rng.lognormal(10, 1, n),
            "smoker": rng.random(n) < 0.3,
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, n), "D"),
            "name": [f"person {k}" for k in range(n)],
        }
    )
    table.loc[rng.random(n) < 0.1, "income"] = np.nan
    table.loc[rng.random(n) < 0.05, "region"] = None
    return table


def planted(is_inside, rng, **options):
    return covering(rng.random(len(is_inside)) < np.where(is_inside, 0.5, 0.94), **options)


def with_widths(widths, y, centres=0.0):
    """An evaluation of intervals around these centres."""
    result = measure(
        cn.InductiveRegressor("precomputed")
        .calibrate([0] * 19, range(1, 20))
        .predict_contour(np.zeros(len(y))),
        y,
    )
    low, high = centres - np.divide(widths, 2), centres + np.divide(widths, 2)
    result.rows = result.rows.assign(
        low=low, high=high, size=high - low, covered=(low <= y) & (y <= high)
    )
    return result


def test_each_size_of_set_has_its_own_coverage():
    values = [[1, 0, 0], [1, 0, 0], [1, 0, 0], [1, 0.3, 0], [1, 0.3, 0.3], [0, 0, 0]]
    result = measure(cn.LabelContour(values, list("abc")), list("aabcca"), alpha=[0.1, 0.5])
    table = result.coverage_by_size()
    assert table["coverage"].to_dict() == {
        (0.1, 0, 0): 0,
        (0.1, 1, 1): 2 / 3,
        (0.1, 2, 2): 0,
        (0.1, 3, 3): 1,
        (0.5, 0, 0): 0,
        (0.5, 1, 1): 2 / 5,
    }
    assert table["rows"].tolist() == [1, 3, 1, 1, 1, 5]


def test_widths_fall_into_equal_bands():
    rng = np.random.default_rng(0)
    widths, y = rng.uniform(1, 5, 300), rng.normal(size=300)
    table = with_widths(widths, y).coverage_by_size(3)
    thirds = np.argsort(widths).reshape(3, 100)
    assert table["coverage"].tolist() == pytest.approx((np.abs(y) <= widths / 2)[thirds].mean(1))
    assert table.index.get_level_values("max_size").tolist() == pytest.approx(widths[thirds[:, -1]])


def test_a_common_size_is_not_split_and_leaves_the_other_bands_to_the_rest():
    widths = [1] * 90 + [2, 3, 4, 5, 6, 7] + [np.inf] * 4
    table = with_widths(widths, np.zeros(100)).coverage_by_size(3)
    assert table["rows"].to_dict() == {
        (0.1, 1, 1): 90,
        (0.1, 2, 4): 3,
        (0.1, 5, 7): 3,
        (0.1, np.inf, np.inf): 4,
    }


@pytest.mark.parametrize("scale", [1, 1e12])
def test_one_width_is_one_band_whatever_the_rounding(scale):
    centres = scale * np.random.default_rng(0).normal(size=200)
    result = with_widths(0.3, centres, centres)
    assert result.rows["size"].nunique() > 1
    assert result.coverage_by_size()["rows"].tolist() == [200]


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        (lambda t: (t.age > 60) & (t.region == "North"), {"age is above 60", "region is North"}),
        (lambda t: t.income.isna(), {"income is missing"}),
        (lambda t: t.smoker & (t.age <= 40), {"smoker is True", "age is at most 40"}),
        (lambda t: (t.age > 30) & (t.age <= 40), {"age is above 30", "age is at most 40"}),
    ],
)
@pytest.mark.parametrize("library", [pd.DataFrame, pl.from_pandas])
def test_a_planted_slice_is_found_and_put_in_words(rule, words, library):
    rng = np.random.default_rng(0)
    table = people(6000, rng)
    is_inside = rule(table).to_numpy()
    worst = planted(is_inside, rng).worst_slice(library(table))
    assert set(worst.description.split(" and ")) == words
    assert np.array_equal(worst.mask, is_inside)
    assert set(worst.columns) == {condition.split()[0] for condition in words}
    assert worst.falls_short and worst.coverage == pytest.approx(0.5, abs=0.08)
    assert "It falls short" in repr(worst)


@pytest.mark.parametrize("as_dates", [lambda times: times, lambda times: times.dt.date])
def test_dates_are_named_as_dates(as_dates):
    rng = np.random.default_rng(0)
    times = pd.Series(np.repeat(pd.date_range("2020-01-01", periods=8, freq="MS"), 200))
    times[::50] = None
    worst = planted(times > "2020-06-01", rng).worst_slice(as_dates(times).to_frame("sold"))
    assert worst.description == "sold is after 2020-06-01"


@pytest.mark.parametrize("container", [np.asarray, np.ndarray.tolist, sparse.csr_array])
def test_columns_without_names_are_numbered(container):
    rng = np.random.default_rng(0)
    X = rng.integers(0, 4, (1000, 3))
    worst = planted(X[:, 1] > 2, rng).worst_slice(container(X))
    assert (worst.description, worst.columns) == ("column 1 is above 2", [1])


def test_every_condition_counts_the_rows_that_it_describes():
    rng = np.random.default_rng(0)
    n = 300
    table = people(n, rng).assign(
        empty=np.nan,
        constant=1,
        wild=rng.choice([-np.inf, -1e300, 0, 5e-324, 1e-9, 1e300, np.inf, np.nan], n),
        nearly_infinite=rng.choice([-np.inf, 0, np.inf], n),
        mixed=rng.choice(np.array([1, "a", 2.5, None], dtype=object), n),
        lists=[[k % 2] for k in range(n)],
        money=[Decimal(k) / 10 for k in range(n)],
        wait=pd.to_timedelta(rng.integers(0, 99, n), "h"),
        zoned=pd.date_range("2020-01-01", periods=n, tz="Asia/Tokyo"),
        clock=[datetime.time(k % 3) for k in range(n)],
        nullable=pd.array(rng.choice([1, 2, 3, None], n), dtype="Int64"),
        maybe=pd.array(rng.choice([True, False, None], n), dtype="boolean"),
        kind=pd.Categorical(rng.choice(["x", "y", None], n)),
    )
    rows, weights = np.arange(n), rng.random(n)
    for column in columns_of(table):
        found = binned(column, rows)
        values = column.read()
        expected = [weights[condition.holds(values)].sum() for condition in found.conditions]
        assert found.totals(rows, weights) == pytest.approx(expected), column.title


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(58, 61, 60), (60, 63, 60), (57, 60, 57), (-0.4, 7, 0), (-13.2, -8, -10), (0.29, 0.31, 0.3)],
)
def test_a_bound_is_the_roundest_number_that_will_do(low, high, expected):
    assert _roundest(low, high) == expected


def test_evidence_is_half_the_g_statistic():
    missed = np.repeat([1.0, 0.0], [30, 170])
    search = Search([], np.ones(200), missed, least_weight=10)
    found = search._evidence(np.array([40.0, 40, 5]), np.array([15.0, 2, 5]))
    test = chi2_contingency([[15, 25], [15, 145]], correction=False, lambda_="log-likelihood")
    assert found == pytest.approx([test.statistic / 2, 0, 0])


@pytest.mark.parametrize("coverage", [0.9, 0.8])
def test_even_coverage_raises_no_alarm_and_is_not_understated(coverage):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 4))
    slices = [covering(rng.random(1000) < coverage).worst_slice(X) for _ in range(40)]
    assert not any(worst.falls_short for worst in slices)
    assert np.mean([worst.coverage for worst in slices]) == pytest.approx(coverage, abs=0.025)


def test_the_figures_are_from_whole_groups_that_did_not_choose(monkeypatch):
    rng = np.random.default_rng(0)
    groups = rng.permutation(np.repeat(np.arange(400), 3))
    X = (groups % 4 == 0)[:, None]
    is_covered = (rng.random(400) < np.where(np.arange(400) % 4, 0.95, 0.5))[groups]
    choosing = []
    choose = _worst._chosen
    monkeypatch.setattr(
        _worst,
        "_chosen",
        lambda lines, *rest: choosing.extend(lines["row"]) or choose(lines, *rest),
    )
    worst = covering(is_covered, groups=groups).worst_slice(X)
    is_judged = ~np.isin(groups, groups[choosing])
    assert len(choosing) == is_judged.sum() == 600
    inside = is_covered[is_judged & X[:, 0]]
    interval = binomtest(inside.sum() // 3, len(inside) // 3).proportion_ci()
    assert (worst.rows, worst.coverage) == (len(inside), pytest.approx(inside.mean()))
    assert (worst.coverage_low, worst.coverage_high) == pytest.approx(tuple(interval))
    assert worst.coverage_elsewhere == pytest.approx(is_covered[is_judged & ~X[:, 0]].mean())


def test_a_slice_that_keeps_the_promise_does_not_fall_short():
    rng = np.random.default_rng(0)
    X = rng.random((4000, 1)) < 0.5
    worst = covering(rng.random(4000) < np.where(X[:, 0], 0.91, 0.99)).worst_slice(X)
    assert worst.description == "column 0 is True" and not worst.falls_short


@pytest.mark.parametrize(
    ("is_covered", "X"),
    [
        ([True] * 100, np.arange(100)),
        ([False] * 100, np.arange(100)),
        ([True, False] * 50, np.ones(100)),
        ([True, False] * 50, np.empty((100, 0))),
        ([True, False] * 50, [f"text {k}" for k in range(100)]),
        ([True, False] * 4, np.arange(8) % 2),
        ([False], [[1]]),
    ],
)
def test_there_may_be_no_slice_to_judge(is_covered, X):
    assert covering(is_covered).worst_slice(X) is None


def test_bad_arguments_are_refused():
    result = covering([True, False] * 50, alpha=[0.1, 0.2])
    X = np.arange(100) % 2
    assert result.worst_slice(X, 0.2).alpha == 0.2
    for alpha in (None, 0.3):
        with pytest.raises(ValueError, match=r"levels measured: 0\.1, 0\.2"):
            result.worst_slice(X, alpha)
    with pytest.raises(ValueError, match="X has 99 rows"):
        result.worst_slice(X[1:], 0.1)
    with pytest.raises(ValueError, match="min_share"):
        result.worst_slice(X, 0.1, min_share=5)
    with pytest.raises(ValueError, match="n_bands"):
        result.coverage_by_size(0)
