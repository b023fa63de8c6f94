"""`consonant next` forecasts a number that moves with its dates, and leaves any other alone."""

import numpy as np
import pandas as pd
import pytest

from consonant.dated import moves_with_time
from tests.cli.tables import write

NEXT = "next t.csv --column y"
MONTHS = pd.date_range("2021-01-01", periods=48, freq="MS")
STEPS = np.arange(48)


def plain_answer(run, y):
    write("plain.csv", y=y)
    return run("next plain.csv --column y").out


@pytest.mark.parametrize("shape", [STEPS / 4, 9.0 * (STEPS % 12 == 0) + 4 * (STEPS % 3)])
def test_a_trend_or_a_season_gets_the_one_step_forecast(run, rng, shape):
    order = rng.permutation(48)
    y = (shape + rng.normal(size=48))[order]
    write("t.csv", month=MONTHS[order], y=y)
    result = run(f"{NEXT} --event >5")
    forecast = run("forecast t.csv --target y --horizon 1 --event >5")
    assert result.table.equals(forecast.answers)
    assert "one-step forecast for 2025-01-01" in result.err
    assert "Over time" in result.err
    assert run(f"{NEXT} --time none").out == plain_answer(run, y)


def test_what_does_not_move_with_the_dates_is_as_without_them(run, rng):
    y = np.sort(rng.normal(size=48))
    expected = plain_answer(run, y)
    for columns in (
        {"month": rng.permutation(MONTHS)},
        {"date_of_birth": MONTHS},
        {"row": STEPS},
        {"year": 2000 + STEPS // 4},
        {"day": rng.choice(["01/02/2025", "03/05/2025", "04/04/2025"], 48)},
    ):
        write("t.csv", **columns, y=y)
        assert run(NEXT).out == expected
    write("t.csv", row=rng.permutation(48), y=y)
    result = run(f"{NEXT} --time row")
    assert result.out == expected
    assert "no sign of moving" in result.err


def test_a_count_can_be_named_as_the_time(run, rng):
    write("t.csv", row=STEPS, y=STEPS + rng.normal(size=48))
    assert float(run(f"{NEXT} --time row").table.low_90[0]) > 40
    run(f"{NEXT} --time day").refused("no column 'day'")
    write("t.csv", row=STEPS, y=["a", "b"] * 24)
    run(f"{NEXT} --time row").refused("--time is for numbers")


@pytest.mark.parametrize(("n_days", "n_rows"), [(3, 90), (30, 150), (2000, 60)])
def test_repeated_or_irregular_dates_follow_the_trend_in_any_order(run, rng, n_days, n_rows):
    days = rng.integers(n_days, size=n_rows)
    dates = (pd.Timestamp("2020-01-01") + pd.to_timedelta(days, unit="D")).strftime("%Y-%m-%d")
    y = 100 * days / days.max() + rng.normal(size=n_rows)
    write("t.csv", day=["unknown", *dates], y=[0, *y])
    result = run(NEXT)
    assert 90 < float(result.table.prediction[0]) < 110
    assert "no 'day': 1" in result.err
    write("t.csv", day=dates[::-1], y=y[::-1])
    assert run(NEXT).out == result.out


def test_several_series_get_a_row_each_though_they_cancel_out(run):
    y = np.concatenate([100.5 + STEPS, 100.5 - STEPS])
    write("t.csv", month=np.tile(MONTHS, 2), shop=np.repeat(["up", "down"], 48), y=y)
    predictions = run(f"{NEXT} --report o.html").table.set_index("shop").prediction.astype(float)
    assert predictions.to_dict() == pytest.approx({"up": 148.5, "down": 52.5}, abs=1)


def test_dates_in_doubt_stop_the_command_only_if_they_matter(run):
    days = [f"{day:02}/03/2025" for day in range(1, 13)]
    write("t.csv", day=days, y=np.arange(12) + 0.5)
    run(NEXT).refused("--dates dmy")
    assert "13/03/2025" in run(f"{NEXT} --dates dmy").err


def test_false_alarms_are_rare_and_wandering_is_found(rng):
    draws = [rng.normal, rng.standard_cauchy, lambda size: rng.poisson(0.2, size)]
    noise = [draw(size=48).astype(float) for draw in draws * 40]
    assert sum(moves_with_time(y, STEPS, 12) for y in noise) <= 1
    assert sum(moves_with_time(y.cumsum(), STEPS, 12) for y in noise[::6]) >= 19


def test_fiscal_years_are_read_as_a_whole_column(run, rng):
    years = [f"{year}/{(year + 1) % 100:02}" for year in range(1995, 2024)]
    write("t.csv", year=years, y=np.arange(29) + rng.normal(0, 0.1, 29))
    assert "one-step forecast for 2024/25" in run(NEXT).err


def test_times_that_cannot_be_used_get_a_warning(run, rng):
    y = STEPS + rng.normal(size=48)
    write("t.csv", Month=MONTHS.strftime("%b"), y=y)
    result = run(NEXT)
    assert result.out == plain_answer(run, y)
    assert "--time 'Month'" in result.err


def test_of_two_dates_the_one_that_fills_its_calendar_is_taken(run, rng):
    due = MONTHS + pd.to_timedelta(rng.integers(0, 90, 48), unit="D")
    write("t.csv", due=due, ordered=MONTHS, y=STEPS + rng.normal(size=48))
    assert "moves with 'ordered'" in run(NEXT).err


def test_a_year_takes_its_month_from_a_column_beside_it(run, rng):
    y = STEPS + rng.normal(size=48)
    write("t.csv", month=MONTHS, y=y)
    expected = run(NEXT).out
    write("t.csv", Year=MONTHS.year, Month=MONTHS.strftime("%b"), y=y)
    assert run(NEXT).out == expected


def test_a_count_of_periods_that_the_file_is_sorted_by_is_the_time(run, rng):
    trend = STEPS.repeat(5)
    write("t.csv", trend=trend, y=trend + rng.normal(size=240))
    assert "moves with 'trend'" in run(NEXT).err
