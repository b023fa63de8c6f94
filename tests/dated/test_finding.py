"""Which column is the time, and which names subjects."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import consonant as cn
from consonant.data import is_birth_date, may_hold_times
from consonant.dated import (
    Clock,
    NewSubjects,
    find_time,
    is_beyond_chance,
    orders_rows,
)

RNG = np.random.default_rng(0)
N = 120
DAYS = pd.date_range("2024-01-01", periods=N)
MONTHS = pd.period_range("2010-01", periods=N, freq="M")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("when", DAYS),
        ("when", DAYS[::-1]),
        ("when", RNG.permutation(DAYS)),
        ("when", DAYS.strftime("%d/%m/%Y")),
        ("when", MONTHS),
        ("when", MONTHS.strftime("%b-%y")),
        ("month", MONTHS.strftime("%Y%m").astype(int)),
        ("time", 1982.25 + np.arange(N) / 12),
        ("Fiscal Year", np.arange(2000, 2012).repeat(10)),
        ("trend", np.arange(30).repeat(4)),
        ("week_no", np.arange(N)),
    ],
)
def test_a_time_is_found(name, values):
    assert find_time(pd.DataFrame({"x": RNG.random(N), name: values})) == name


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("date_of_birth", DAYS),
        ("DOB", DAYS),
        ("year built", np.arange(1900, 1900 + N)),
        ("year", RNG.integers(1990, 2020, N)),
        ("years", np.arange(N)),
        ("time", RNG.integers(1, 30, N)),
        ("time", np.sort(RNG.exponential(300, N).round())),
        ("month", np.arange(1, 13).repeat(10)),
        ("week of year", np.arange(1, 41).repeat(3)),
        ("rownames", np.arange(N)),
        ("date", DAYS[:1].repeat(N)),
        ("code", [str(2000 + k) for k in range(N)]),
    ],
)
def test_other_columns_are_not_the_time(name, values):
    X = pd.DataFrame({"x": RNG.random(N), name: values})
    assert find_time(X) is None
    assert type(cn.recommend(X, X["x"])) is cn.InductiveRegressor


def test_a_shuffled_panel_has_a_time_and_the_column_that_orders_wins():
    panel = pd.DataFrame({"firm": np.arange(10).repeat(12), "year": np.tile(range(60, 72), 10)})
    assert find_time(panel.sample(frac=1, random_state=0)) == "year"
    joined = DAYS[0] - pd.to_timedelta(RNG.integers(9000, size=N), "D")
    X = pd.DataFrame({"joined": joined, "sold": DAYS})
    assert find_time(X) == "sold"
    assert cn.recommend(X, range(N), time="joined").time == "joined"
    assert type(cn.recommend(X, range(N), time=None)) is cn.InductiveRegressor


def test_ties_among_irregular_dates_make_no_panel():
    joined = DAYS[0] - pd.to_timedelta(RNG.integers(3000, size=400), "D")
    towns = pd.DataFrame({"joined": joined, "town": RNG.choice(list("abcdefghij"), 400)})
    visits = pd.DataFrame({"joined": joined[:50].repeat(4), "visit": np.tile(range(4), 50)})
    assert not orders_rows(towns, "joined")
    assert not orders_rows(visits, "joined")


@pytest.mark.parametrize("months", [DAYS.month, DAYS.month_name()])
def test_a_year_takes_its_month_and_day_from_other_columns(months):
    X = pd.DataFrame({"Year": DAYS.year, "Month": months, "Day": DAYS.day})
    days = (DAYS - pd.Timestamp("1970-01-01")).days
    assert np.array_equal(Clock.of(X, find_time(X)).read(X).values, days)


@given(st.text())
def test_any_name_can_be_judged(name):
    assert is_birth_date(f"{name} birth")
    assert not may_hold_times(f"{name} built", 1990, 2020)


def test_the_chance_of_later_rows_is_that_the_latest_are_all_new():
    for n_later in range(1, 12):
        chance = np.prod([(40 - k) / (240 - k) for k in range(n_later)])
        assert is_beyond_chance(n_later, 40, 200) == (chance < 1e-6)


def subjects_of(old, *pieces, times=None):
    subjects = NewSubjects.among(pd.DataFrame(old), times)
    for piece in pieces:
        subjects.see(pd.DataFrame(piece))
    return subjects.column


def test_subjects_are_found_where_every_new_row_has_an_unseen_one():
    old = {"chick": np.arange(20).repeat(5), "age": np.tile(range(5), 20)}
    new = {"chick": [20, 20, 21], "age": [0, 1, 0]}
    assert subjects_of(old, new) == "chick"
    assert subjects_of(old, new, {"chick": [3], "age": [4]}) is None
    assert subjects_of(old, {"chick": [20, 21], "age": [0, 0]}) is None


def test_measurements_and_periods_are_no_subjects():
    ages = np.arange(20, 40).repeat(5)
    older = {"age": [41, 42, 43], "band": [4, 4, 4], "x": [0.1, 0.2, 0.3]}
    assert subjects_of({"age": ages, "band": ages // 10, "x": RNG.random(100)}, older) is None
    assert subjects_of({"dose": ages / 8}, {"dose": [0.1, 0.2, 0.3]}) is None
    spells = {"season": np.repeat(list("abcdefghijkl"), 5)}
    assert subjects_of(spells, {"season": list("mmm")}, times=np.arange(60.0)) is None
    mostly_once = {"name": [*map(str, range(60)), *["common"] * 60]}
    assert subjects_of(mostly_once, {"name": list("xyz")}) is None
