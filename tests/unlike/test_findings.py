"""What the summary and the tally find, with no model."""

import copy
import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from scipy import sparse, stats
from sklearn import datasets

from consonant.unlike import ColumnSummary, ColumnTally, compare
from consonant.unlike._chance import Sizes
from tests.helpers import ROOT

REAL_TABLES = {
    "penguins": ("body_mass_g", "bill_length_mm"),
    "diabetes": ("bp", "bmi"),
    "wine": ("proline", "alcohol"),
    "breast_cancer": ("mean area", "mean radius"),
    "iris": ("sepal length (cm)", "petal width (cm)"),
}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def real_table(name):
    if name == "penguins":
        return pd.read_csv(ROOT / "examples" / "penguins.csv")
    options = {"scaled": False} if name == "diabetes" else {}
    return getattr(datasets, f"load_{name}")(as_frame=True, **options).data


def split(table, rng):
    order = rng.permutation(len(table))
    return table.iloc[order[len(table) // 4 :]], table.iloc[order[: len(table) // 4]]


def found(old, new, groups=None):
    findings = compare(ColumnSummary.of(old, groups), new)
    return [(finding.column, finding.kind, finding.n_rows) for finding in findings]


def mixed_table(n_rows, rng):
    return pd.DataFrame(
        {
            "balance": rng.gamma(2, 800, n_rows),
            "age": rng.integers(18, 80, n_rows),
            "plan": rng.choice(["basic", "plus", "gold"], n_rows, p=[0.6, 0.3, 0.1]),
            "joined": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(rng.integers(0, 730, n_rows), "D"),
            "active": rng.random(n_rows) < 0.7,
        }
    )


@pytest.mark.parametrize("name", REAL_TABLES)
def test_random_splits_of_real_tables_are_silent(name, rng):
    table = real_table(name)
    assert sum(not found(*split(table, rng)) for _ in range(100)) >= 99


@pytest.mark.parametrize("name", REAL_TABLES)
def test_the_faulty_columns_of_real_tables_are_named_and_no_others(name, rng):
    one, other = REAL_TABLES[name]
    old, new = split(real_table(name), rng)

    def named(**changes):
        return {column for column, _, _ in found(old, new.assign(**changes))}

    assert named(**{one: new[one] * 10.764}) == {one}
    assert named(**{one: new[one] / 10.764}) == {one}
    assert named(**{one: new[other], other: new[one]}) == {one, other}
    assert found(old, new.assign(**{one: np.nan})) == [(one, "gaps", len(new))]


@pytest.mark.parametrize(("n_old", "n_new", "width"), [(30, 1, 40), (30, 3000, 2), (300, 8, 5)])
def test_hard_distributions_raise_few_alarms(n_old, n_new, width, rng):
    def draw(n_rows):
        size = (n_rows, width)
        mostly_zero = rng.lognormal(0, 2, size) * (rng.random(size) < 0.03)
        rare_gaps = np.where(rng.random(size) < 0.003, np.nan, 1)
        return np.hstack([rng.standard_cauchy(size), mostly_zero, rare_gaps])

    assert sum(bool(found(draw(n_old), draw(n_new))) for _ in range(100)) <= 1


def test_categories_that_were_kept_by_luck_raise_no_alarm(rng):
    def draw(n_rows):
        return rng.integers(60, size=n_rows).astype(str)

    assert not any(found(draw(200), draw(3000)) for _ in range(40))


def test_the_chance_bounds_fishers_exact_test_closely():
    for n_old, old, n_new, new in [(30, 0, 1, 1), (500, 50, 40, 20), (30, 3, 10**6, 600_000)]:
        exact = stats.hypergeom.sf(new - 1, n_old + n_new, old + new, n_new)
        bound = np.exp(Sizes(n_old, n_new).log_chance(old / n_old, new / n_new))
        assert exact * (1 - 1e-6) <= bound <= 1.2 * exact


@pytest.mark.parametrize("n_new", [1, 500])
def test_one_balance_of_nine_million_is_named(n_new, rng):
    new = mixed_table(n_new, rng)
    new.loc[0, "balance"] = 9e6
    [finding] = compare(ColumnSummary.of(mixed_table(1000, rng)), new)
    assert (finding.column, finding.kind, finding.n_rows) == ("balance", "range", 1)
    assert "at 9,000,000; in training it was within 0 to " in finding.sentence


def test_a_shift_must_be_large_as_well_as_sure(rng):
    old = rng.normal(size=(50_000, 2))
    new = rng.normal(size=(300_000, 2))
    assert not found(old, new + 0.25)
    assert [(column, kind) for column, kind, _ in found(old, new + np.array([0, 0.7]))] == [
        (1, "shift")
    ]
    assert not found(old, new[:3] + 0.7)


@pytest.mark.parametrize(
    ("change", "words", "is_counted"),
    [
        (lambda x: x + 15, "above {0}", lambda x, a: x > a),
        (lambda x: x - 15, "at most {0}", lambda x, a: x <= a),
        (
            lambda x: 100 + (x - 100) / 4,
            "above {0} and at most {1}",
            lambda x, a, b: (a < x) & (x <= b),
        ),
        (
            lambda x: 100 + (x - 100) * 2.2,
            "at most {0} or above {1}",
            lambda x, a, b: (x <= a) | (x > b),
        ),
    ],
)
def test_the_sentence_of_a_shift_is_true(change, words, is_counted, rng):
    old = rng.normal(100, 10, 2000)
    new = change(rng.normal(100, 10, 3000))
    [finding] = compare(ColumnSummary.of(old), new)
    told = finding.sentence.split("it is ")[1].split(" in ")[0]
    ends = [word for word in told.split() if word[0].isdigit()]
    assert told == words.format(*ends)
    assert finding.n_rows == is_counted(new, *map(float, ends)).sum()
    assert f"against {is_counted(old, *map(float, ends)).mean():.0%} in" in finding.sentence


def test_gaps_are_named_where_there_were_none_or_far_fewer(rng):
    old = mixed_table(1000, rng)
    old.loc[:99, "age"] = np.nan
    new = mixed_table(1000, rng)
    new.loc[:139, "age"] = np.nan
    new.loc[:19, "plan"] = None
    assert found(old, new) == [("plan", "gaps", 20)]
    new.loc[:399, "age"] = np.nan
    assert found(old, new) == [("age", "gaps", 400), ("plan", "gaps", 20)]


def test_categories_and_dates_are_told_as_such(rng):
    summary = ColumnSummary.of(mixed_table(1000, rng))
    new = mixed_table(200, rng)

    def sentence(**changes):
        [finding] = compare(summary, new.assign(**changes))
        return finding.sentence

    assert sentence(plan=["platinum"] * 50 + list(new["plan"][50:])) == (
        "'plan' has a new value ('platinum') in 50 of 200 rows, against none in training"
    )
    assert sentence(plan="gold").startswith("'plan' has shifted: it is 'gold' in 200 of 200 rows")
    assert "it is after 2021-" in sentence(joined=new["joined"] + pd.Timedelta(days=300))
    assert "as far as 1970-01-01;" in sentence(joined=pd.Timestamp(0))


@pytest.mark.parametrize("n_new", [30, 300])
def test_every_container_gives_the_same_findings(n_new, rng):
    old = mixed_table(600, rng)
    new = mixed_table(n_new, rng).assign(plan="new", age=200, joined=pd.Timestamp("2030-01-01"))
    new.loc[:19, "balance"] = np.nan
    expected = found(old, new)
    assert len(expected) == 4

    def with_zone(frame):
        return frame.assign(joined=frame["joined"].dt.tz_localize("UTC"))

    def categorical(frame):
        return frame.astype({"plan": "category"})

    for form in (pl.from_pandas, pd.DataFrame.convert_dtypes, with_zone, categorical):
        assert found(form(old), form(new)) == found(old, form(new)) == expected
    by_position = [(list(old).index(column), *rest) for column, *rest in expected]
    assert found(old.to_numpy(), new.to_numpy()) == by_position
    assert found(old.to_numpy().tolist(), new.to_numpy().tolist()) == by_position


def test_pieces_and_parts_add_up_to_the_whole(rng):
    summary = ColumnSummary.of(mixed_table(1000, rng))
    new = mixed_table(3000, rng).assign(plan="gold").eval("age = age + 25").sort_values("balance")
    new.iloc[[5, 2500], 0] = [-8e6, 9e6]
    new.iloc[::100, 3] = pd.NaT
    whole = ColumnTally(summary)
    for rows in np.array_split(np.arange(len(new)), 7):
        part = ColumnTally(summary)
        part.add(new.iloc[rows[:1]])
        part.add(new.iloc[rows[1:]])
        whole.include(copy.deepcopy(part))
    assert whole.findings() == compare(summary, new)
    assert list(whole.findings().to_frame()["column"]) == ["plan", "age", "joined", "balance"]


def test_the_rows_of_a_group_count_as_one(rng):
    def subjects(count):
        return rng.normal(size=(count, 3)).repeat(40, axis=0)

    old = subjects(60)
    groups = np.arange(60).repeat(40)
    assert found(old, subjects(2))
    assert not any(found(old, subjects(2), groups) for _ in range(20))
    assert len(found(old, subjects(30) + 3, groups)) == 3


def test_new_identifiers_and_another_precision_are_no_shift(rng):
    def customers(first):
        ids = np.arange(first, first + 500)
        names = [f"person {each}" for each in ids]
        return pd.DataFrame(
            {"customer_id": ids, "name": names, "rate": rng.choice([0.1, 0.7], 500)}
        )

    assert not found(customers(0), customers(5000).astype({"rate": "float32"}))


def test_a_summary_holds_no_value_of_one_row(rng):
    table = pd.DataFrame(
        {"pay": rng.lognormal(10, 1, 400).round(2), "name": [f"P{k}" for k in range(400)]}
    )
    summary = ColumnSummary.of(table)
    edges = summary.numbers.edges[:, 0]
    assert edges[0] < table["pay"].min() < table["pay"].max() < edges[-1]
    assert not np.isin(edges, table["pay"]).any()
    assert summary.categories[0].checksums == []
    assert not ColumnSummary.of(table[:9]).numbers.edges.any()


def test_what_has_no_columns_has_no_summary():
    for X in (sparse.eye(20, format="csr"), np.ones((20, 4, 4)), [{"a": 1}] * 20, np.ones((20, 0))):
        assert ColumnSummary.of(X) is None


def test_odd_columns_are_passed_over():
    def table(start):
        return pl.DataFrame(
            {
                "tags": [[1, 2]] * 100,
                "opens": [datetime.time(start, k // 2) for k in range(100)],
                "wait": [datetime.timedelta(hours=start, minutes=k) for k in range(100)],
            }
        )

    assert not found(table(8), table(8))
    assert {column for column, _, _ in found(table(8), table(20))} == {"opens", "wait"}
    assert not found(pd.DataFrame({"a": range(100)}), pd.DataFrame({"a": ["text"] * 100}))


@settings(max_examples=60, deadline=None)
@given(hnp.arrays(float, (24, 2), elements=st.floats()), hnp.arrays(float, (12, 2)))
def test_any_floats_are_like_themselves_and_raise_no_error(old, new):
    assert not found(old, old)
    assert all(0 < n_rows <= len(new) for _, _, n_rows in found(old, new))


def test_an_infinity_is_not_called_empty(rng):
    tally = ColumnTally(ColumnSummary.of(rng.normal(size=(600, 1))))
    tally.add(np.array([[np.inf], [0.0]]))
    tally.add(np.array([[np.nan]]))
    assert "has no finite value in 2 of 3 rows" in str(tally.findings())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("scale", "wild", "written"),
    [(1e-3, 1.7e308, "1.7e+308"), (1e-300, np.pi, "3.14159265359"), (5e-324, 2.5, "2.5")],
)
def test_the_ends_of_the_floats_are_told_briefly(scale, wild, written, rng):
    summary = ColumnSummary.of(scale * rng.integers(0, 2, (600, 1)))
    [finding] = compare(summary, np.array([[wild / 2], [wild]]))
    assert f"as far as {written};" in finding.sentence
