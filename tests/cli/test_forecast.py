"""`consonant forecast` gives what `Forecaster` does, from files as people save them."""

import base64
import datetime
import io
import json
import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import consonant as cn
from tests.cli.tables import learnt, write

FORECAST = "forecast sales.csv --target units --series shop --horizon 2"
ONE = "forecast t.csv --target y --horizon 2"
MONTHS = pd.date_range("2022-07-01", periods=30, freq="MS")


@pytest.fixture
def sales(run, rng):
    level = 50 + 20 * np.sin(np.arange(30) * np.pi / 6)
    shops = [
        pd.DataFrame({"month": MONTHS.strftime("%b-%y"), "shop": shop, "units": rng.poisson(level)})
        for shop in ("north", "south")
    ]
    table = pd.concat(shops).sort_index(kind="stable").reset_index(drop=True)
    table.to_csv("sales.csv", index=False)
    return table


def fitted(sales, horizon=2, **settings):
    return cn.Forecaster(horizon, **settings).fit(
        sales, time="month", target="units", series="shop"
    )


def assert_prints(result, frame):
    assert result.code == 0, result.err
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(result.out)), frame, check_dtype=False)


@pytest.mark.parametrize(
    ("options", "settings", "question"),
    [
        ("", {}, {}),
        ("--season 1 --no-integer", {"season": 1, "integer": False}, {}),
        ("--min -inf --side upper", {"bounds": None}, {"side": "upper"}),
        ("--max 99 --side lower", {"bounds": (0, 99)}, {"side": "lower"}),
        ("--min -5 --side upper", {"bounds": (-5, None)}, {"side": "upper"}),
        ("--confidence 93 --event >50", {"alpha": 0.07}, {"alpha": 0.07, "event": cn.above(50)}),
    ],
)
def test_the_command_answers_as_the_forecaster_does(run, sales, options, settings, question):
    assert_prints(run(f"{FORECAST} {options}"), fitted(sales, **settings).predict_frame(**question))


def test_a_run_tells_its_promise_and_its_backtest(run, sales):
    result = run(FORECAST)
    assert list(result.table) == ["shop", "month", "horizon", "prediction", "low_90", "high_90"]
    assert result.table.month.tolist() == ["Jan-25", "Feb-25"] * 2
    assert all(map(str.isdigit, result.answers.to_numpy().ravel()))
    forecaster = fitted(sales)
    backtest = forecaster.backtest()
    ours, naive = np.average(backtest.filter(like="abs_error"), 0, weights=backtest.forecasts)
    for words in (
        forecaster.guarantee.at(0.1),
        "by horizon, 1: {:.0%}, 2: {:.0%}".format(*backtest.coverage),
        f"mean error was {ours:.3g}, and the seasonal naive forecast's {naive:.3g}",
        "--min -inf",
        "--no-integer",
    ):
        assert words in result.err


def test_many_horizons_are_told_in_bands(run, rng):
    write("t.csv", t=np.arange(70), y=rng.normal(size=70))
    assert re.search(r"by horizon, 1-4: [\d-]+%, 5-8: ", run(ONE.replace("2", "32")).err)


@pytest.mark.parametrize(
    ("cells", "following"),
    [
        (MONTHS.strftime("%Y%m"), "202501"),
        (MONTHS.strftime("%d/%m/%Y"), "01/01/2025"),
        (MONTHS.strftime("%m/%d/%Y"), "01/01/2025"),
        ((MONTHS + pd.offsets.MonthEnd()).strftime("%Y%m%d"), "20250131"),
        (pd.period_range(end="2024Q4", periods=30, freq="Q").strftime("%Y Q%q"), "2025 Q1"),
        ([f"{count:,}" for count in range(980, 1010)], "1010"),
    ],
)
def test_the_time_goes_on_as_it_was_written(run, cells, following):
    write("t.csv", period=cells, y=np.arange(30) % 3)
    assert run(f"{ONE} --decimal point").table.period[0] == following


def test_typed_dates_stay_typed(run):
    table = pd.DataFrame({"day": MONTHS.date, "shop": 7, "y": np.arange(30)})
    table.to_parquet("t.parquet")
    table.to_excel("t.xlsx", index=False)
    for name in ("t.parquet", "t.xlsx"):
        run(f"forecast {name} --target y --series shop --horizon 1 --out o.parquet")
        first = pd.read_parquet("o.parquet").iloc[0]
        assert (first.shop, first.day) == (7, datetime.date(2025, 1, 1))
    hours = pd.date_range(end="2025-03-30 01:00", periods=30, freq="h", tz="Europe/Berlin")
    table.assign(day=hours).to_parquet("t.parquet")
    answers = run("forecast t.parquet --target y --horizon 1").table
    assert answers.day[0] == "2025-03-30 03:00:00+02:00"


def test_series_keep_their_names_and_a_short_one_fails_nothing(run):
    names = ["007", "7", "NA", "north", "North", "=1+1"]
    write("t.csv", s=[*np.repeat(names, 6), "new"], t=[*range(6)] * 6 + [5], y=np.arange(37))
    result = run(f"{ONE} --series s")
    answers = result.table.groupby("s").first()
    assert set(answers.index) == {"007", "7", "NA", "north", "North", "'=1+1", "new"}
    assert answers.high_90["new"] == "inf"
    assert answers.high_90["NA"].isdigit()
    assert "'north' and 'North' are different series" in result.err

    write("t.csv", s=["10", "9", " 9"], t=[1, 1, 2], y=1)
    assert run(f"{ONE} --series s").table.s.tolist() == ["9", "9", "10", "10"]


def test_a_log_is_added_up_with_zeros(run, rng):
    seconds = np.sort(rng.integers(0, 200 * 86_400, 300))
    stamps = pd.Timestamp("2025-01-01") + pd.to_timedelta(seconds, unit="s")
    write("t.csv", at=stamps, y=1)
    run(ONE).refused("daily", "--repeats sum")
    assert "--gaps zero" in run(f"{ONE} --repeats sum").err
    daily = pd.Series(1, index=stamps).resample("D").sum()
    write("daily.csv", at=daily.index, y=daily.to_numpy())
    expected = run(ONE.replace("t.csv", "daily.csv")).answers
    assert run(f"{ONE} --repeats sum --gaps zero").answers.equals(expected)

    result = run(f"{ONE} --repeats sum --frequency monthly")
    assert result.table["at"].tolist() == ["2025-07-01 00:00:00", "2025-08-01 00:00:00"]
    assert "would be short: 2025-07-01" in result.err


def test_a_saved_forecaster_goes_on_as_one_run_would(run, sales):
    whole = run(FORECAST).out
    sales[:50].to_csv("old.csv", index=False)
    sales[50:].to_csv("new.csv", index=False)
    first = run(f"{FORECAST.replace('sales', 'old')} --save m").out
    assert run("forecast --model m").out == first
    assert run("forecast new.csv --model m --save m").out == whole
    assert run("forecast --model m").out == whole
    assert run("forecast --model m --horizon 3 --alpha 0.07").out == (
        run(f"{FORECAST.replace('2', '3')} --alpha 0.07").out
    )
    kept = Path("m").read_bytes()
    run("forecast new.csv --model m --save m").refused("rows that m has not had")
    run("forecast --model m --target shop").refused("--target cannot change")
    assert Path("m").read_bytes() == kept
    assert_prints(run("forecast --model m"), cn.load("m").predict_frame())


def test_a_forecaster_from_python_takes_new_rows_from_a_file(run, sales):
    typed = sales.assign(month=MONTHS.repeat(2), shop=[1.0, 2.0] * 30)
    cn.save(fitted(typed[:58]), "m")
    write("new.csv", Month="Dec-24", shop=[1, 2], units=sales.units[58:])
    result = run("forecast new.csv --model m")
    assert result.answers.equals(run(FORECAST).answers)
    assert result.table.month[0].startswith("2025-01-01")


def test_a_predictor_is_no_forecaster(run):
    cn.save(cn.InductiveRegressor("precomputed").calibrate([0] * 19, range(19)), "m")
    run("forecast --model m").refused("holds a predictor", "consonant predict")


@pytest.mark.parametrize(
    ("command", "causes"),
    [
        ("forecast", ["give DATA"]),
        ("forecast sales.csv --horizon 1", ["--target"]),
        ("forecast sales.csv --target units", ["--horizon"]),
        ("forecast sales.csv --target units --horizon 0", ["--horizon must be from 1"]),
        ("forecast sales.csv --target shop --horizon 1", ["row 2", "'north' is no number"]),
        (
            "forecast sales.csv --target units --horizon 1",
            ["rows 2 and 3", "Jul-22", "--series shop"],
        ),
        (f"{FORECAST} --time shop", ["different columns"]),
        (f"{FORECAST} --time day", ["no column 'day'"]),
        (f"{FORECAST} --confidence 100", ["--confidence"]),
        (f"{FORECAST} --season 0", ["--season"]),
        (f"{FORECAST} --max 10", ["row 2", "above --max 10"]),
        (f"{FORECAST} --min 5 --max 5", ["--min must be below --max"]),
        (f"{FORECAST} --min low", ["--min must be a number"]),
        (f"{FORECAST} --frequency yearly", ["--repeats sum"]),
        (f"{FORECAST} --save sales.csv", ["would replace"]),
        (f"{FORECAST} --save m.csv", ["not a table"]),
        (f"{FORECAST} --event north", ["--event"]),
    ],
)
def test_bad_options_are_named(run, sales, command, causes):
    run(command).refused(*causes)


@pytest.mark.parametrize(
    ("columns", "options", "causes"),
    [
        ({"day": ["03/04/2025", "05/04/2025"]}, "", ["row 2", "--dates dmy"]),
        ({"day": ["2025-04-03", "soon"]}, "--time day", ["row 3", "--missing 'soon'"]),
        ({"day": ["2025-04-03"] * 2}, "", ["rows 2 and 3", "remove one"]),
        ({"x": [3, 4]}, "", ["no column of dates", "--time"]),
        ({"a": MONTHS[:2], "b": MONTHS[:2]}, "", ["'a', 'b'", "--time"]),
        ({"t": [3, 4]}, "--frequency daily", ["--frequency needs dates"]),
        ({"t": [3, 4]}, "--integer", ["row 3", "--integer"]),
    ],
)
def test_bad_tables_are_named(run, columns, options, causes):
    write("t.csv", **columns, y=[1, 2.5])
    run(f"{ONE} {options}").refused(*causes)


def test_another_column_settles_day_and_month(run):
    write("t.csv", day=["03/04/2025", "04/04/2025"], paid=["25/04/2025"] * 2, y=[1, 2])
    result = run(f"{ONE} --time day")
    assert result.table.day[0] == "05/04/2025"
    assert "day first, as other columns are" in result.err


def test_a_user_s_text_stays_text(run):
    names = ["<script>alert(1)</script>", r"$\bad{$", "=1+1", *"abcd"]
    write("t.csv", s=np.repeat(names, 8), t=[*range(8)] * 7, y=np.arange(56)[::-1])
    assert run(f"{ONE} --series s --out o.xlsx --report o.html --event >3").code == 0
    page = Path("o.html").read_text("utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert "How did past forecasts fare?" in page
    chart = base64.b64decode(re.search(r'base64,([^"]+)', page)[1]).decode()
    assert "the 6 largest of 7 series" in page
    assert "<script" not in chart
    assert {cell.data_type for cell in openpyxl.load_workbook("o.xlsx").active["A"]} == {"s"}


def test_json_lines_have_numbers_and_a_plot_is_written(run, sales):
    run(f"{FORECAST} --out o.jsonl --plot o.png --side upper")
    first = json.loads(Path("o.jsonl").read_text().splitlines()[0])
    assert [type(value) for value in first.values()] == [str, str, int, int, int, int]
    assert Path("o.png").read_bytes().startswith(b"\x89PNG")


def test_a_fan_chart_shows_the_history_and_the_intervals(sales):
    from matplotlib.figure import Figure

    forecaster = fitted(sales.drop(index=11))
    ax = forecaster.plot(Figure().add_subplot(), series="south", alpha=0.2)
    history, predictions = ax.lines
    expected = sales.units[1::2].where(lambda units: units.index != 11)
    np.testing.assert_array_equal(history.get_ydata(), expected)
    answers = forecaster.predict_frame(0.2)[2:]
    assert predictions.get_ydata().tolist() == answers.prediction.tolist()
    (band,) = ax.collections
    assert set(band.get_paths()[0].vertices[:, 1]) == {*answers.low_80, *answers.high_80}
    assert "Jan-24" in [label.get_text() for label in ax.get_xticklabels()]
    with pytest.raises(ValueError, match="no series 'east'"):
        forecaster.plot(Figure().add_subplot(), series="east")


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (MONTHS.strftime("%b-%y"), "date"),
        (MONTHS.strftime("%m/%Y"), "date"),
        (MONTHS.to_period("Q").strftime("Q%q %Y"), "date"),
        (pd.date_range("2025-01-20", periods=30).strftime("%b-%d"), "text"),
        (pd.date_range("2025-01-06", periods=30, freq="W").strftime("%d-%b"), "text"),
        (["MAR-10", "MAR-11", "MAR-12"] * 10, "text"),
        (["Jan-25", "Feb-25", "ABC-25"] * 10, "text"),
    ],
)
def test_months_are_dates_in_a_training_table_but_days_and_codes_are_not(run, cells, kind):
    write("t.csv", when=np.tile(cells, 2), y=np.arange(60) / 2)
    assert learnt("t.csv").schema.features[0].kind == kind


def test_quarters_still_serve_as_labels_and_as_titles(run):
    write("t.csv", **{"Q1 2025": np.arange(30) % 7, "y": ["2025 Q1", "2025 Q2"] * 15})
    schema = learnt("t.csv").schema
    assert (schema.names, schema.labels) == (["Q1 2025"], ["2025 Q1", "2025 Q2"])


@pytest.mark.parametrize(("column", "cell"), [("units", "closed"), ("month", "Total")])
def test_a_stray_cell_in_one_series_of_several_is_left_out(run, sales, column, cell):
    sales.drop(index=20).to_csv("sales.csv", index=False)
    expected = run(FORECAST).out
    strayed = sales.astype(str)
    strayed.loc[20, column] = cell
    strayed.to_csv("sales.csv", index=False)
    result = run(FORECAST)
    assert result.out == expected
    assert f"warning: sales.csv, row 22, column {column!r}: {cell!r} is no" in result.err
    strayed.loc[21, column] = cell
    strayed.to_csv("sales.csv", index=False)
    run(FORECAST).refused("row 22", cell)


def test_a_spreadsheets_day_counts_are_days(run, rng):
    y = rng.normal(size=30) + 5 * (np.arange(30) % 7 == 0)
    write("t.csv", date=pd.date_range("2024-01-10", periods=30), y=y)
    expected = run(ONE).answers
    write("t.csv", date=45301 + np.arange(30), y=y)
    result = run(ONE)
    assert result.answers.equals(expected)
    assert result.table["date"].astype(int).tolist() == [45331, 45332]
