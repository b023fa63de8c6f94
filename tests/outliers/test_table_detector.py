import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import consonant as cn
from consonant.outliers import TableDetector
from consonant.outliers.table._relations import Relations, ridge_penalty

COUNTRIES = {"Lyon": "France", "Nice": "France", "Bonn": "Germany", "Pisa": "Italy"}


def orders(start, n):
    """Later rows have new identifiers, dates and remarks."""
    rng = np.random.default_rng(start)
    serial = np.arange(start, start + n)
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(serial // 10, "D")
    town = rng.choice(list(COUNTRIES), n)
    weight = rng.lognormal(0, 1.5, n)
    return pd.DataFrame(
        {
            "ref": rng.permutation(serial),
            "order_id": [f"A{i // 8}" for i in serial],
            "invoice_no": serial // 3,
            "created": 1.7e9 + serial * 900.5,
            "placed": dates,
            "shipped": dates.strftime("%Y-%m-%d"),
            "month": dates.month,
            "remark": [f"call {i}" if i % 3 else None for i in serial],
            "town": town,
            "country": [COUNTRIES[each] for each in town],
            "weight": weight,
            "postage": 3 * weight**0.5 * rng.lognormal(0, 0.05, n),
            "heat": (temperature := rng.normal(size=n)) ** 2 + rng.normal(0, 0.05, n),
            "temperature": temperature,
            "stars": rng.choice([1.0, 2, 4, 5], n),
            "age": np.where(rng.random(n) < 0.2, np.nan, rng.normal(40, 9, n)),
            "is_gift": rng.random(n) < 0.3,
        }
    )


@pytest.fixture(scope="module")
def model():
    return cn.OutlierDetector(random_state=0).fit(orders(0, 2000))


def test_identifiers_text_skew_and_later_dates_raise_no_alarm(model):
    p_values = model.p_values(orders(3000, 1000))
    assert 0.02 < np.mean(p_values <= 0.05) < 0.08 and 0.45 < p_values.mean() < 0.55
    assert model.detector_.ignored_ == ["ref", "order_id", "invoice_no", "shipped", "remark"]


@pytest.mark.parametrize(
    ("cells", "named"),
    [
        ({"age": 400}, {"age"}),
        ({"age": -np.inf}, {"age"}),
        ({"weight": 1e6}, {"weight"}),
        ({"weight": -5}, {"weight"}),
        ({"age": 0.4}, {"age"}),
        ({"stars": 3}, {"stars"}),
        ({"stars": 6}, {"stars"}),
        ({"town": "Atlantis"}, {"town"}),
        ({"town": None}, {"town"}),
        ({"town": " "}, {"town"}),
        ({"postage": np.nan}, {"postage"}),
        ({"order_id": None}, {"order_id"}),
        ({"placed": pd.Timestamp("1970-01-01")}, {"placed"}),
        ({"age": 900, "town": "Atlantis"}, {"age", "town"}),
        ({"town": "Pisa", "country": "France"}, {"town", "country"}),
        ({"weight": 0.2, "postage": 8}, {"weight", "postage"}),
        ({"temperature": 0.0, "heat": 3}, {"heat"}),
    ],
)
def test_a_fault_is_found_and_named(model, cells, named):
    row = orders(3000, 1).assign(**cells)
    assert model.p_values(row)[0] <= 0.01
    (names,) = model.strange_columns(row)
    assert names and set(names) <= named
    assert "age" not in cells or set(names) == named


def test_the_score_keeps_rising_beyond_the_training_range(model):
    rows = orders(3000, 1).iloc[[0] * 5].assign(age=[1e2, 1e3, 1e6, 1e100, np.inf])
    assert (np.diff(model.scores(rows)) > 0).all()


def test_wild_training_values_hide_no_new_one():
    values = np.append(np.random.default_rng(0).normal(size=500), [1e9, 1e9, 1e8])
    usual, wild = -TableDetector().fit(values[:, None]).score_samples([[3], [50]])
    assert usual < 8 and wild > 15


def test_a_table_sorted_by_a_measurement_still_judges_it():
    people = np.unique(np.random.default_rng(0).lognormal(14, 1, 200).round())
    assert TableDetector().fit(pd.DataFrame({"people": people})).ignored_ == []


def test_a_kept_column_is_judged_in_full():
    old = pd.DataFrame({"year": [2001, 2002, 2003] * 30})
    new = pd.DataFrame({"year": [2002, 2010]})
    assert np.ptp(TableDetector().fit(old).score_samples(new)) == 0
    assert np.ptp(TableDetector(keep=["year"]).fit(old).score_samples(new)) > 10


def test_numbered_categories_are_categories_however_they_come():
    old = pd.DataFrame({"shop": pd.Categorical(list(range(0, 40, 2)) * 20)})
    known, unknown, gap = (
        TableDetector().fit(old).score_samples(pd.DataFrame({"shop": [4, 5, None]}))
    )
    assert known > -1 and max(unknown, gap) < -10


@pytest.mark.parametrize("n_rows", [2, 3, 30])
def test_short_constant_and_empty_columns_are_taken(n_rows):
    old = pd.DataFrame({"same": 1.0, "word": "a", "empty": np.nan, "x": np.arange(n_rows) / 7})
    model = cn.OutlierDetector(random_state=0).fit(old)
    new = old.iloc[[0, 0, 0]].assign(same=[2, 1, 1], word=["a", "b", "a"], empty=[None, None, "x"])
    assert [names[0] for names in model.strange_columns(new)][::2] == ["same", "empty"]
    assert np.isfinite(model.scores(new)).all()


def test_the_relations_are_plain_ridge_regressions():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(20, 6)) @ rng.normal(size=(6, 6))
    own_columns = [[0], [1, 2, 3], [4, 5]]
    blocks = [features[:, own] for own in own_columns]
    relations, left_out = Relations.fit(blocks)
    residuals = relations.residuals(blocks)
    for k, own in enumerate(own_columns):
        others = np.delete(features, own, axis=1)
        for rows, found in ((slice(None), residuals), (slice(1, None), left_out)):
            ridge = Ridge(ridge_penalty(20, 6)).fit(others[rows], blocks[k][rows])
            np.testing.assert_allclose(found[k][0], blocks[k][0] - ridge.predict(others[:1])[0])
