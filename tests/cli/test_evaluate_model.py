"""`consonant evaluate --model`, as a scheduler would run it."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

import consonant as cn
from tests.cli.pages import Page
from tests.helpers import with_unlike_rows

BROKEN = 3
FAILING_AT_THE_END = 4


def houses(rng, n_rows):
    area = rng.uniform(500, 3000, n_rows).round()
    town = rng.choice(["Alby", "Bree"], n_rows, p=[0.9, 0.1])
    price = (100 * area + 20_000 * rng.normal(size=n_rows) + 50_000).round(2)
    return pd.DataFrame({"area": area, "town": town, "price": price})


def measures(result):
    return pd.read_csv(io.StringIO(result.out))


@pytest.fixture
def fitted(run, rng):
    houses(rng, 1500).to_csv("old.csv", index=False)

    def fit(options=""):
        words = f"fit old.csv --target price --learner linear --score AbsError {options}"
        assert run(f"{words} --out price.model").code == 0

    return fit


def judged(run, table, options=""):
    table.to_csv("new.csv", index=False)
    return run(f"evaluate new.csv --model price.model {options}")


def test_the_status_tells_a_sound_model_from_one_that_has_stopped_working(run, rng, fitted):
    fitted()
    new = houses(rng, 400)
    sound = judged(run, new)
    assert sound.code == 0
    assert "warning" not in sound.err
    answers = run("predict new.csv --model price.model").table.astype({"low_90": float})
    is_covered = new["price"].between(answers["low_90"], answers["high_90"].astype(float))
    assert measures(sound)[["rows", "covered"]].to_numpy().tolist() == [[400, is_covered.sum()]]

    in_metres = judged(run, new.assign(area=new["area"] / 10.764))
    assert in_metres.code == BROKEN
    assert "the promise is broken" in in_metres.err
    assert "'area'" in in_metres.err
    assert measures(in_metres)["falls_short"].tolist() == [True]


def test_outputs_are_written_though_the_promise_is_broken(run, rng, fitted, tmp_path):
    fitted()
    new = houses(rng, 200)
    options = "--out checked.csv --report checked.html --alpha 0.1 --alpha 0.5"
    assert judged(run, new.assign(price=new["price"] * 1.6), options).code == BROKEN
    assert pd.read_csv("checked.csv")["alpha"].tolist() == [0.1, 0.5]
    assert "broken" in (tmp_path / "checked.html").read_text()


def test_one_category_can_break_the_promise_made_to_it(run, rng, fitted):
    fitted("--by town")
    new = houses(rng, 600)
    new.loc[new["town"] == "Bree", "price"] += 45_000
    result = judged(run, new)
    assert result.code == BROKEN
    by_town = measures(result).dropna(subset="category").set_index("category")["falls_short"]
    assert by_town.to_dict() == {"Alby": False, "Bree": True}


def test_a_late_change_is_pointed_out_and_pieces_change_nothing(run, rng, fitted, request):
    fitted()
    new = houses(rng, 1500)
    new.loc[1470:, "price"] *= 1.6
    new.loc[:9, "price"] = np.nan
    whole = judged(run, new)
    assert whole.code == FAILING_AT_THE_END
    answers = run("predict new.csv --model price.model").table[["low_90", "high_90"]].astype(float)
    is_covered = new["price"].between(answers["low_90"], answers["high_90"])
    last = measures(whole).iloc[-1]
    assert (last["category"], last["covered"]) == ("the last 100", is_covered[-100:].sum())
    assert "by row 1,4" in whole.err
    assert "rows with no outcome, which were left out: 10" in whole.err
    request.getfixturevalue("short_pieces")
    in_pieces = judged(run, new)
    pd.testing.assert_frame_equal(measures(in_pieces), measures(whole))
    assert in_pieces.err == whole.err


def test_one_subject_with_many_rows_does_not_break_the_promise(run, rng):
    old = houses(rng, 1500).assign(street=[f"old {row // 5}" for row in range(1500)])
    old.to_csv("old.csv", index=False)
    assert run("fit old.csv --target price --group street --out price.model").code == 0
    new = houses(rng, 200).assign(street=[f"new {min(row, 100)}" for row in range(200)])
    new.loc[100:, "price"] += 200_000
    assert judged(run, new).code == 0
    renamed = new.rename(columns={"street": "road"})
    assert judged(run, renamed, "--group road").code == 0
    judged(run, renamed).refused("'street'", "--group")


def test_a_model_from_python_is_told_its_target(run, rng):
    old = houses(rng, 800)
    new = houses(rng, 300)
    numbers = cn.InductiveRegressor(LinearRegression(), random_state=0)
    cn.save(numbers.fit(old[["area"]], old["price"]), "price.model")
    judged(run, new).refused("--target")
    covered = numbers.predict_region(new[["area"]]).contains(new["price"]).sum()
    assert measures(judged(run, new, "--target price"))["covered"].tolist() == [covered]

    for labels in (lambda prices: prices > 200_000, lambda prices: (prices > 200_000) + 1):
        model = cn.InductiveClassifier(LogisticRegression(), random_state=0)
        cn.save(model.fit(old[["area"]], labels(old["price"])), "price.model")
        dear = labels(new["price"])
        result = judged(run, new.assign(dear=dear), "--target dear")
        contour = model.predict_contour(new[["area"]], "anchor")
        assert measures(result)["covered"][0] == contour.region(0.1).contains(dear).sum()


@pytest.mark.parametrize("options", ["--target price", "--target town", "--target price --by town"])
@pytest.mark.parametrize("is_dated", [False, True])
def test_the_training_rows_do_not_vouch_for_the_model(run, rng, options, is_dated, request):
    table = houses(rng, 500)
    table.loc[3, ["price", "town"]] = np.nan
    if is_dated:
        table["sold"] = pd.date_range("2020-01-01", periods=500)
    table[:400].to_csv("old.csv", index=False)
    assert run(f"fit old.csv {options} --learner linear --out price.model").code == 0
    assert measures(judged(run, table[400:]))["rows"][0] == 100
    request.getfixturevalue("short_pieces")
    judged(run, table).refused("the first 399 rows", "only newer rows")
    assert "model learnt from, so" in run("predict new.csv --model price.model").err


def test_what_cannot_be_judged_is_refused(run, rng, fitted):
    fitted()
    new = houses(rng, 20)
    judged(run, new.drop(columns="price")).refused("no column 'price'")
    judged(run, new.assign(price=np.nan)).refused("nothing to judge")
    judged(run, new, "--learner forest").refused("--learner is for training")
    judged(run, new, "--folds 3").refused("--folds is for training")
    judged(run, new, "--target price --target area").refused("has 1 --target")
    assert judged(run, new.rename(columns={"price": "sold"}), "--target sold").code == 0


def test_a_long_log_does_not_hide_a_fault_until_it_is_mended(run, rng, fitted):
    fitted()
    log = houses(rng, 4000)
    log.loc[3700:3749, "price"] *= 1.6
    assert judged(run, log[:3750], "--report r.html").code == FAILING_AT_THE_END
    assert Page().headline == "The promise was kept overall, but fails for the last 100 rows"
    assert judged(run, log).code == 0


def test_a_model_that_was_fitted_on_polars_is_judged_and_reported(run, rng):
    old = pl.from_pandas(houses(rng, 800))
    model = cn.InductiveRegressor(LinearRegression(), random_state=0)
    cn.save(model.fit(old[["area"]], old["price"]), "price.model")
    new = houses(rng, 300)
    result = judged(run, new, "--target price --report r.html")
    covered = model.predict_region(pl.from_pandas(new[["area"]])).contains(new["price"]).sum()
    assert measures(result)["covered"].tolist() == [covered]
    assert f"in {covered} of 300 rows" in Page().opening


def test_a_model_that_python_has_added_rows_to_is_still_the_command_lines(run, rng, fitted):
    fitted("--by town")
    more = houses(rng, 300)
    model = cn.load("price.model").add_calibration(more, more["price"], by=more["town"])
    cn.save(model, "price.model")
    new = houses(rng, 200)
    covered = model.predict_region(new, by=new["town"]).contains(new["price"]).sum()
    assert measures(judged(run, new))["covered"][0] == covered

    cn.save(model.fit(more[["area"]], more["price"]), "price.model")
    judged(run, new).refused("fitted in Python")


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
def test_a_dated_model_takes_a_frame_of_its_table_and_can_be_saved_again(run, rng, read):
    table = houses(rng, 300).assign(sold=pd.date_range("2020-01-01", periods=300))
    table[:250].to_csv("old.csv", index=False)
    table[240:].to_csv("new.csv", index=False)
    run("fit old.csv --target price --learner linear --time sold --out price.model")
    expected = run("predict new.csv --model price.model").table
    model = cn.load("price.model")
    answers = model.predict_frame(read("new.csv"))
    np.testing.assert_allclose(answers["high_90"], expected["high_90"].astype(float))
    cn.save(model, "copy.model")
    assert run("predict new.csv --model copy.model").table.equals(expected)


@with_unlike_rows
@pytest.mark.parametrize(
    ("method", "add"), [("inductive", "add_calibration"), ("transductive", "partial_fit")]
)
def test_labels_and_categories_that_python_added_are_known(run, rng, method, add):
    def table(labels, towns):
        y, town = rng.choice(labels, 150), rng.choice(towns, 150)
        return pd.DataFrame({"x": rng.random(150), "street": town, "town": town, "y": y})

    table(["A", "B"], ["Alby", "Bree"]).to_csv("old.csv", index=False)
    run(f"fit old.csv --target y --by town --pooled --method {method} --out price.model")
    model = cn.load("price.model")
    more, new = (table(["A", "B", "Cee"], ["Alby", "Hill"]) for _ in range(2))
    cn.save(getattr(model, add)(more, more["y"], by=more["town"]), "price.model")
    region = model.predict_contour(new, "anchor", by=new["town"]).region(0.1)
    overall = measures(judged(run, new)).iloc[0]
    assert overall["covered"] == region.contains(new["y"]).sum()
    assert overall["mean_size"] == pytest.approx(region.size.mean())


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
@pytest.mark.parametrize(
    "cells", [["True", "False"], ["01234", "00077"], [" u", "v "], ["NA", "some"]], ids=repr
)
def test_python_reads_a_column_of_text_as_the_command_line_did(run, rng, read, cells):
    which = rng.integers(2, size=400)
    table = pd.DataFrame({"c": np.take(cells, which), "y": 50 * which + rng.normal(size=400)})
    table.insert(0, "x", rng.random(400))
    table[:300].to_csv("old.csv", index=False)
    table[300:].to_csv("new.csv", index=False)
    run("fit old.csv --target y --learner linear --out price.model")
    expected = run("predict new.csv --model price.model").table["high_90"].astype(float)
    cn.save(cn.load("price.model").monitor(), "price.monitor")
    new = read("new.csv")
    if read is pd.read_csv:
        new = new.convert_dtypes().set_axis(np.arange(100)[::-1] // 2)
    for model in (cn.load("price.model"), cn.load("price.monitor").model):
        np.testing.assert_allclose(model.predict_frame(new)["high_90"], expected)
    rows = pl.read_csv("new.csv").to_dicts()
    np.testing.assert_allclose(model.predict_frame(rows)["high_90"], expected)


def test_python_takes_true_and_false_for_the_command_lines_labels(run, rng):
    table = houses(rng, 900).eval("price = price > 200_000")
    table[:600].to_csv("old.csv", index=False)
    run("fit old.csv --target price --learner linear --method inductive --out price.model")
    model = cn.load("price.model")
    new = table[600:]
    covered = model.predict_contour(new, "anchor").region(0.1).contains(new["price"]).sum()
    assert covered == measures(judged(run, new))["covered"][0]
    assert model.monitor().update(new, new["price"]).alarm() is None
    for calibrate in (model.add_calibration, model.calibrate):
        assert calibrate(new, new["price"]).classes_.tolist() == ["False", "True"]


def test_several_targets_are_matched_by_name(run, rng):
    old, new = (houses(rng, 400).eval("rent = price / 300 + area % 7") for _ in range(2))
    model = cn.JointRegressor(LinearRegression(), random_state=0)
    cn.save(model.fit(old[["area"]], old[["price", "rent"]]), "price.model")
    expected = judged(run, new, "--target price --target rent").out
    assert judged(run, new, "--target rent --target price").out == expected
    renamed = new.rename(columns={"price": "paid"})
    assert judged(run, renamed, "--target rent --target paid").out == expected


def test_the_end_of_a_log_is_judged_where_subjects_return(run, rng):
    old, log = (
        houses(rng, n).assign(street=[f"s{n + k % 200}" for k in range(n)]) for n in (800, 4000)
    )
    old.to_csv("old.csv", index=False)
    run("fit old.csv --target price --learner linear --group street --out price.model")
    assert judged(run, log).code == 0
    log.loc[3900:, "price"] += 200_000
    assert judged(run, log).code == FAILING_AT_THE_END


def test_a_model_that_got_by_in_python_names_the_remedy(run, rng):
    old = houses(rng, 400)
    model = cn.InductiveRegressor(LinearRegression(), random_state=0)
    cn.save(model.fit(old[["area"]], old["price"], by=old["area"] > 1500), "price.model")
    judged(run, houses(rng, 50), "--target price").refused("mondrian=")
