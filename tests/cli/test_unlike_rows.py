import numpy as np
import pandas as pd
import pytest

QUICK = "--target price --learner linear --score AbsError --method inductive"


def houses(n_rows, rng):
    area = rng.uniform(600, 3000, n_rows).round()
    built = pd.Timestamp("1990-01-01") + pd.to_timedelta(rng.integers(0, 7000, n_rows), "D")
    price = 100 * area + rng.normal(0, 9000, n_rows).round()
    rate = [f"{each:.1f}%" for each in rng.uniform(2, 6, n_rows)]
    return pd.DataFrame({"area": area, "built": built, "rate": rate, "price": price})


@pytest.fixture
def new(run, rng):
    houses(400, rng).to_csv("old.csv", index=False)
    return houses(300, rng).drop(columns="price")


def warnings_in(result):
    assert result.code == 0, result.err
    return [line for line in result.err.splitlines() if line.startswith("warning: '")]


def test_findings_are_told_once_over_all_pieces_in_the_tables_own_terms(run, new, short_pieces):
    assert run(f"fit old.csv {QUICK} --time none --out m").code == 0
    new.sort_values("area").to_csv("new.csv", index=False)
    assert not warnings_in(run("predict new.csv --model m"))

    faulty = new.assign(area=new["area"] / 10.764, built="1900-01-01")
    faulty.loc[7, "rate"] = "4500%"
    faulty.to_csv("new.csv", index=False)
    told = warnings_in(run("predict new.csv --model m"))
    assert told == warnings_in(run(f"predict new.csv --train old.csv {QUICK} --time none"))
    built, area, rate = told
    assert "'built' is far out of range in 300 of 300 rows, as far as 1900-01-01;" in built
    assert "'area' has shifted: it is below " in area
    assert " in 300 of 300 rows, against none in training" in area
    assert "'rate' is far out of range in 1 of 300 rows, at 4500%;" in rate


def test_of_a_tables_own_rows_only_those_with_no_outcome_are_new(run, new):
    assert not warnings_in(run(f"predict old.csv {QUICK} --time none"))
    blank = new.assign(area=new["area"] / 10.764, built=new["built"].astype(str))
    pd.concat([pd.read_csv("old.csv"), blank]).to_csv("both.csv", index=False)
    [told] = warnings_in(run(f"predict both.csv {QUICK} --time none"))
    assert "'area' has shifted" in told and "in 300 of 300 rows" in told


def test_later_dates_are_no_finding_for_a_dated_model(run, rng):
    days = pd.date_range("2023-01-01", periods=460)
    table = pd.DataFrame({"date": days, "area": rng.uniform(600, 3000, 460).round()})
    table["price"] = table["area"] + 3 * np.arange(460) + rng.normal(0, 50, 460)
    table[:400].to_csv("old.csv", index=False)
    assert run(f"fit old.csv {QUICK} --out m").code == 0
    table[400:].to_csv("new.csv", index=False)
    assert not warnings_in(run("predict new.csv --model m"))
    table[400:].eval("area = area / 10.764").to_csv("new.csv", index=False)
    [told] = warnings_in(run("predict new.csv --model m"))
    assert "'area'" in told


def test_an_emptied_column_is_told_once(run, new):
    new.assign(area=np.nan).to_csv("new.csv", index=False)
    result = run(f"predict new.csv --train old.csv {QUICK} --time none")
    assert result.err.count("'area'") == 1
    assert "the promise may not hold" in result.err


def test_probabilities_are_told_by_their_column_and_in_its_units(run, rng):
    risk = rng.uniform(20, 80, 400).round(1)
    left = np.where(rng.uniform(0, 100, 400) < risk, "yes", "no")
    pd.DataFrame({"yes": risk, "no": 100 - risk, "left": left}).to_csv("old.csv", index=False)
    pd.DataFrame({"yes": 90 + risk / 10, "no": 10 - risk / 10}).to_csv("new.csv", index=False)
    result = run("predict new.csv --train old.csv --target left --estimate yes --estimate no")
    assert any("'yes' has shifted: it is above 80 in 400" in line for line in warnings_in(result))
