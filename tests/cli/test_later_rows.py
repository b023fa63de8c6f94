"""`predict`, `fit` and `evaluate` on rows after the training table, or of new subjects."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import consonant as cn
from consonant.dated import DatedRegressor
from tests.dated.made_up import cut, shops

QUICK = "--target y --score AbsError --learner linear"
PROMISE = "at least 90%"


def write(X, y, n_last=3):
    old, old_y, new, new_y = cut(X, y, n_last)
    old.assign(y=old_y).to_csv("old.csv", index=False)
    new.assign(y=new_y).to_csv("new.csv", index=False)
    old[::20].to_csv("within.csv", index=False)


@pytest.fixture
def sales(run):
    write(*shops(n_months=24))


def coverage(result):
    table = result.table[["y", "low_90", "high_90"]].astype(float)
    return table["y"].between(table["low_90"], table["high_90"]).mean()


def test_later_rows_get_a_backtest_and_no_promise_with_a_saved_model_too(run, sales):
    direct = run(f"predict new.csv --train old.csv {QUICK}")
    assert coverage(direct) > 0.8
    assert "36 of 36 rows come after the training rows in 'date'" in direct.err
    assert PROMISE not in direct.err
    assert "'date'" in run(f"fit old.csv {QUICK} --out m.model").err
    saved = run("predict new.csv --model m.model")
    assert saved.out == direct.out
    assert PROMISE not in saved.err


def test_rows_within_the_dates_are_answered_as_if_there_were_no_time(run, sales):
    plain = run(f"predict within.csv --train old.csv {QUICK} --time none")
    assert run(f"predict within.csv --train old.csv {QUICK}") == plain
    assert PROMISE in plain.err


def test_a_table_of_both_kinds_is_told_of_both_whatever_its_pieces(run, sales, request):
    pd.concat([pd.read_csv("old.csv")[:60], pd.read_csv("new.csv")]).to_csv("both.csv", index=False)
    command = f"predict both.csv --train old.csv {QUICK} --event >60 --by shop --alpha 0.3"
    whole = run(command)
    assert "36 of 96 rows come after" in whole.err
    assert "Only for rows within the training dates" in whole.err
    request.getfixturevalue("short_pieces")
    assert run(command).out == whole.out


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("month", lambda dates: dates.strftime("%b-%y")),
        ("month", lambda dates: dates.strftime("%Y%m")),
        ("time", lambda dates: dates.year + (dates.month - 1) / 12),
        ("when", lambda dates: dates.strftime("%Y-%m-%d")),
    ],
)
def test_the_forecaster_answers_a_table_of_only_times(run, name, spell):
    dates = pd.date_range("2018-01-01", periods=54, freq="MS")
    y = (np.arange(54) + 5 * np.sin(dates.month) + np.random.default_rng(0).random(54)).round(2)
    table = pd.DataFrame({"rownames": range(1, 55), name: spell(dates), "y": y})
    table[:48].to_csv("old.csv", index=False)
    table[48:].to_csv("new.csv", index=False)
    result = run("predict new.csv --train old.csv --target y")
    forecaster = cn.Forecaster(6).fit({"t": dates[:48], "y": y[:48]}, time="t", target="y")
    expected = forecaster.predict_frame()[result.answers.columns]
    assert np.allclose(result.answers.astype(float), expected, rtol=1e-4)
    assert "the forecaster answered" in result.err


def test_a_named_time_may_look_like_a_row_counter(run):
    table = pd.DataFrame({"n": range(1, 61), "y": np.arange(60) + np.sin(np.arange(60))})
    table[:55].to_csv("old.csv", index=False)
    table[55:].to_csv("new.csv", index=False)
    run("fit old.csv --target y --out m.model").refused("no column is left")
    assert run("fit old.csv --target y --time n --out m.model").code == 0
    assert coverage(run("predict new.csv --model m.model")) >= 0.8
    run("fit old.csv --target y --time y --out m.model").refused("must be different")
    run("fit old.csv --target y --time day --out m.model").refused("'day'")


def test_a_named_time_must_be_in_the_new_rows_and_hold_times(run, sales):
    pd.read_csv("new.csv").drop(columns="date").to_csv("undated.csv", index=False)
    run(f"predict undated.csv --train old.csv {QUICK} --time date").refused("no column 'date'")
    assert PROMISE in run(f"predict undated.csv --train old.csv {QUICK}").err
    run(f"predict new.csv --train old.csv {QUICK} --time shop").refused("'shop'", "'s0'")


@pytest.mark.parametrize("name", ["born", "joined"])
def test_an_unsorted_date_that_a_few_rows_pass_changes_nothing(run, rng, name):
    days = pd.Timestamp("1950-01-01") + pd.to_timedelta(rng.integers(20_000, size=300), "D")
    table = pd.DataFrame({name: days, "x": rng.random(300), "y": rng.random(300)})
    table.loc[298:, name] = pd.Timestamp("2006-01-01")
    table[:200].to_csv("old.csv", index=False)
    table[200:].to_csv("new.csv", index=False)
    for command in (f"predict new.csv --train old.csv {QUICK}", f"evaluate old.csv {QUICK}"):
        assert run(command) == run(f"{command} --time none")


@pytest.mark.parametrize("is_year", [False, True])
def test_a_shuffled_table_whose_new_rows_all_come_later_is_handled(run, rng, is_year):
    days = pd.Timestamp("1990-01-01") + pd.to_timedelta(rng.integers(9000, size=300), "D")
    table = pd.DataFrame({"year" if is_year else "sold": days.year if is_year else days})
    table = table.assign(x=rng.random(300), y=days.year + rng.random(300))
    table[days.year < 2012].to_csv("old.csv", index=False)
    table[days.year >= 2012].to_csv("new.csv", index=False)
    assert "same lead" in run(f"predict new.csv --train old.csv {QUICK}").err
    run(f"fit old.csv {QUICK} --out m.model")
    saved = run("predict new.csv --model m.model")
    assert "same lead" in saved.err
    assert PROMISE not in saved.err


def test_a_model_from_an_earlier_version_promises_nothing_of_later_rows(run, sales):
    run(f"fit old.csv {QUICK} --time none --out m.model")
    with zipfile.ZipFile("m.model") as archive, zipfile.ZipFile("old.model", "w") as earlier:
        for name in archive.namelist():
            content = archive.read(name)
            if name == "manifest.json":
                manifest = json.loads(content)
                del manifest["schema"]["time"], manifest["schema"]["ignores_time"]
                content = json.dumps(manifest)
            earlier.writestr(name, content)
    result = run("predict new.csv --model old.model")
    assert result.out == run("predict new.csv --model m.model").out
    assert "fit it again" in result.err
    assert PROMISE not in result.err
    assert PROMISE in run("predict within.csv --model old.model").err


def test_a_model_from_python_answers_later_rows_and_a_forecaster_is_sent_on(run, sales):
    old, old_y, new, _ = cut(*shops(n_months=24), 3)
    wrapped = cn.recipes.choose("regression", 999, score="AbsError", learner="linear").build()
    model = DatedRegressor(wrapped, "date").fit(old, old_y)
    cn.save(model, "m.model")
    result = run("predict new.csv --model m.model")
    assert np.allclose(result.answers.astype(float), model.predict_frame(new), rtol=1e-4)
    assert PROMISE not in result.err

    forecaster = cn.Forecaster(1).fit(old.assign(y=old_y), time="date", target="y", series="shop")
    cn.save(forecaster, "f.model")
    run("predict new.csv --model f.model").refused("consonant forecast --model")


@pytest.mark.parametrize("has_labels", [False, True])
def test_evaluate_gives_coverage_in_time_order_beside_the_shuffled_figure(run, has_labels):
    X, y = shops(n_months=24)
    write(X, np.where(y > np.median(y), "high", "low") if has_labels else y)
    command = (
        "evaluate old.csv --target y --learner linear"
        if has_labels
        else f"evaluate old.csv {QUICK}"
    )
    plain = run(f"{command} --time none").table
    result = run(command)
    pd.testing.assert_frame_equal(result.table[plain.columns], plain)
    assert float(result.table["time_order_coverage"][0]) > 0.8
    assert "in time order" in result.err


def test_a_report_on_later_rows_does_not_make_the_promise(run, sales):
    assert run(f"predict new.csv --train old.csv {QUICK} --report r.html").code == 0
    page = Path("r.html").read_text()
    assert "no promise" in page
    assert PROMISE not in page


def test_new_subjects_are_treated_as_groups(run, rng, short_pieces):
    chick = np.arange(60).repeat(4)
    table = pd.DataFrame({"Chick": chick, "Time": np.tile(range(4), 60)})
    table["y"] = rng.normal(0, 5, 60)[chick] + table["Time"]
    table[:160].to_csv("old.csv", index=False)
    table[160:].to_csv("new.csv", index=False)
    command = f"predict new.csv --train old.csv {QUICK}"
    result = run(command)
    assert "treated as --group 'Chick'" in result.err
    assert result.out == run(f"{command} --group Chick").out
    assert "--group" not in run(f"{command} --keep Chick").err

    table[80:160].to_csv("few.csv", index=False)
    assert "inf" not in run(f"predict new.csv --train few.csv {QUICK}").out
    # A known chick in a later piece settles it.
    pd.concat([table[160:], table[:1]]).to_csv("new.csv", index=False)
    assert "--group" not in run(command).err


def test_a_new_value_among_too_few_keeps_its_regions_and_loses_the_promise(run):
    X, y = shops(n_shops=4, n_months=20)
    table = X.drop(columns="date").assign(y=y)
    table[table["shop"] != "s0"].to_csv("old.csv", index=False)
    table[table["shop"] == "s0"].to_csv("new.csv", index=False)
    result = run(f"predict new.csv --train old.csv {QUICK}")
    assert result.out == run(f"predict new.csv --train old.csv {QUICK} --keep shop").out
    assert "training has only 3 of them" in result.err
    assert PROMISE not in result.err


def test_evaluate_follows_a_date_in_no_order_only_if_the_target_moves_with_it(run, rng):
    days = rng.integers(0, 2000, 200)
    table = pd.DataFrame({"sold": np.datetime64("2020-01-01") + days, "x": rng.random(200)})
    for slope in (0, 0.01):
        table.assign(y=slope * days + rng.normal(size=200)).to_csv("old.csv", index=False)
        assert ("time_order_coverage" in run(f"evaluate old.csv {QUICK}").out) == (slope > 0)
