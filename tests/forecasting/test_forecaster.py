import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal
from sklearn.exceptions import NotFittedError

import consonant as cn
from consonant.forecasting import recent_failure
from consonant.forecasting._smoothers import SmootherBlend
from tests.forecasting import plain
from tests.helpers import few_rows


def sales(n_series=3, n_months=50, seed=0):
    """Monthly series that grow, with a season and noise in proportion."""
    rng = np.random.default_rng(seed)
    t = np.arange(n_months) + rng.integers(12, size=(n_series, 1))
    level = 100 * np.exp(rng.normal(0.005, 0.01, (n_series, n_months)).cumsum(axis=1))
    y = level * (1 + 0.3 * np.sin(t * np.pi / 6) + rng.normal(0, 0.03, level.shape))
    months = pd.date_range("2018-01-01", periods=n_months, freq="MS")
    shops = np.repeat([f"shop {k:03}" for k in range(n_series)], n_months)
    return pd.DataFrame({"shop": shops, "month": np.tile(months, n_series), "units": y.ravel()})


def fitted(table, horizon=4, **options):
    return cn.Forecaster(horizon, **options).fit(table, time="month", target="units", series="shop")


def of_values(y, horizon=3, **options):
    return cn.Forecaster(horizon, **options).fit({"t": range(len(y)), "y": y}, time="t", target="y")


def notes(forecaster):
    return "\n".join(forecaster.describe())


@pytest.mark.parametrize(("season", "n_months"), [(1, 20), (12, 12), (12, 24), (12, 40)])
def test_the_smoothers_equal_each_one_worked_out_plainly(season, n_months):
    y = sales(2, n_months).units.to_numpy().reshape(2, -1)
    blend = SmootherBlend(3, 2, season)
    forecasts = [blend.step(outcomes) for outcomes in y.T][-1]
    np.testing.assert_allclose(forecasts.T, [plain.blended(each, season, 3) for each in y])


def test_the_table_has_its_columns_and_follows_the_contour():
    forecaster = fitted(sales())
    table = forecaster.predict_frame([0.1, 0.5], cn.above(130))
    assert list(table)[:6] == ["shop", "month", "horizon", "prediction", "low_90", "high_90"]
    assert table.horizon.tolist() == [1, 2, 3, 4] * 3
    assert table.month[:2].tolist() == [pd.Timestamp("2022-03-01"), pd.Timestamp("2022-04-01")]
    contour = forecaster.predict_contour()
    assert table.high_50.tolist() == contour.region(0.5).high.tolist()
    assert table.upper_probability.tolist() == contour.upper_probability(cn.above(130)).tolist()
    stock = forecaster.predict_frame(0.05, side="upper")
    assert stock.high_95.tolist() == table.high_90.tolist()
    assert (stock.low_95 == 0).all()


@pytest.mark.parametrize("n_months", [36, 84])
def test_the_next_year_is_covered_by_intervals_that_say_something(n_months):
    table = sales(300, n_months + 12)
    is_past = table.month < table.month[n_months]
    forecaster = fitted(table[is_past], 12)
    region = forecaster.predict_contour().region(0.1)
    future = table.units[~is_past]
    coverage = region.contains(future).reshape(-1, 12).mean(axis=0)
    assert coverage.min() > 0.85
    assert coverage.mean() < 0.99
    assert np.mean(region.size / future) < 0.45  # the season alone spans 0.6
    assert forecaster.backtest().relative_error[0] < 0.9


def test_the_backtest_is_what_shorter_histories_would_have_said():
    y = sales(1, 30).units.to_numpy()
    backtest = of_values(y, 2, season=4).backtest(0.5)
    earlier = [of_values(y[:n], 2, season=4) for n in range(12, 30)]  # after the warm-up
    for h in (1, 2):
        said = pd.concat([each.predict_frame(0.5).iloc[[h - 1]] for each in earlier])[: 19 - h]
        outcomes = y[11 + h :]
        line = backtest.iloc[h - 1]
        assert line.forecasts == len(outcomes)
        covered = (said.low_50 <= outcomes) & (outcomes <= said.high_50)
        assert line.coverage == pytest.approx(covered.mean())
        assert line.mean_width == pytest.approx(np.mean(said.high_50 - said.low_50))
        assert line.mean_abs_error == pytest.approx(np.mean(abs(said.prediction - outcomes)))
        assert line.naive_abs_error == pytest.approx(np.mean(abs(outcomes - y[7 + h : -4])))
    sides = [of_values(y, 2, season=4).backtest(0.25, side).coverage for side in ("lower", "upper")]
    np.testing.assert_allclose(sum(sides) - 1, backtest.coverage)


def test_a_recent_failure_counts_what_the_last_six_histories_would_have_said():
    y = np.random.default_rng(0).normal(size=120)
    assert recent_failure(of_values(y, 2), 0.1, None) is None
    y[-5:] += [10, -40, 160, -640, 2560]
    regions = [of_values(y[:end], 2).predict_contour()[0].region(0.1) for end in range(-6, 0)]
    n_held = sum(region.contains(value) for region, value in zip(regions, y[-6:], strict=True))
    assert f"only {n_held} of the last 6 " in recent_failure(of_values(y, 2), 0.1, None)


def test_a_short_series_is_backtested_on_the_later_half_of_its_forecasts():
    backtest = fitted(sales(1, 20), 19).backtest().set_index("horizon")
    assert backtest.forecasts[[1, 12, 19]].tolist() == [10, 4, 0]


@few_rows
def test_each_series_is_as_it_is_alone_whatever_the_order_length_or_horizon():
    table = sales(5).drop(index=[*range(50, 90), *range(102, 150), 160, 161, *range(190, 200)])
    together = fitted(table.sample(frac=1, random_state=0), 6).predict_frame()
    alone = [fitted(rows, 2).predict_frame() for _, rows in table.groupby("shop")]
    nearest = together.query("horizon <= 2").reset_index(drop=True)
    assert_frame_equal(nearest, pd.concat(alone, ignore_index=True), rtol=1e-9)


@pytest.mark.parametrize("unit", [1e-200, 0.37, 1e200])
def test_a_change_of_units_only_rescales(unit):
    table = sales()
    answers = ["prediction", "low_90", "high_90"]
    rescaled = fitted(table.assign(units=unit * table.units), integer=False).predict_frame()
    np.testing.assert_allclose(rescaled[answers], unit * fitted(table).predict_frame()[answers])


@pytest.mark.parametrize("options", [{}, {"gaps": "zero", "repeats": "sum"}])
def test_saving_loading_and_updating_equal_one_run(options, tmp_path):
    table = sales(4)
    is_later = (table.month > "2019-06") | (table.shop == "shop 000") | (table.index == 60)
    cn.save(fitted(table[~is_later], **options), tmp_path / "sales")
    updated = cn.load(tmp_path / "sales").update(table[is_later]).update(table.head(0))
    cn.save(updated, tmp_path / "sales")
    whole = fitted(table, **options)
    for method in ("predict_frame", "backtest", "history"):
        found = getattr(cn.load(tmp_path / "sales"), method)()
        assert_frame_equal(found, getattr(whole, method)(), check_exact=True)


def test_a_lone_series_is_saved_too(tmp_path):
    cn.save(of_values([1.5, 2, 4, 3, 5]), tmp_path / "lone")
    updated = cn.load(tmp_path / "lone").update({"t": [5], "y": [7]})
    assert_frame_equal(updated.predict_frame(), of_values([1.5, 2, 4, 3, 5, 7]).predict_frame())


def test_a_name_is_the_same_as_a_number_and_as_text():
    table = sales(2).assign(shop=np.repeat([7, 10], 50))
    is_later = table.month > "2021-06"
    updated = fitted(table[~is_later]).update(table[is_later].astype({"shop": str}))
    assert_frame_equal(updated.predict_frame(), fitted(table).predict_frame())


def test_repeated_dates_are_refused_unless_added_up():
    table = sales()
    forecaster = fitted(table)
    with pytest.raises(ValueError, match=r"'shop 001' has more than one row for 2018-03.*repeats="):
        forecaster.update(table.iloc[[52]])
    assert len(forecaster.history()) == 150
    halves = pd.concat([table.assign(units=table.units / 2)] * 2)
    added = fitted(halves, repeats="sum")
    assert_frame_equal(added.predict_frame(), forecaster.predict_frame())
    assert "same period: 150" in notes(added)
    with pytest.warns(cn.ConformalWarning, match="2 of the new rows equal rows"):
        added.update(halves.head(2))


def test_missing_dates_are_unseen_or_zero():
    table = sales()
    is_missing = table.index.isin([20, 21, 70, 149])
    unseen = fitted(table[~is_missing])
    blank = fitted(table.assign(units=table.units.mask(is_missing)))
    assert_frame_equal(unseen.predict_frame(), blank.predict_frame())
    assert "unseen and not as zero: 3" in notes(unseen)
    assert "before the table's for the series 'shop 002'" in notes(unseen)
    whole = fitted(table).predict_frame().prediction
    np.testing.assert_allclose(unseen.predict_frame().prediction[:8], whole[:8], rtol=0.03)
    zeros = fitted(table.assign(units=table.units.mask(is_missing, 0)))
    filled = fitted(table[~is_missing], gaps="zero")
    assert_frame_equal(filled.predict_frame(), zeros.predict_frame())


def test_counts_are_whole_and_never_negative_until_an_outcome_is():
    y = np.random.default_rng(0).poisson(0.5, 60).astype(float)
    answers = of_values(y).predict_frame(0.01)[["prediction", "low_99", "high_99"]]
    assert (answers % 1 == 0).all(axis=None)
    assert not np.signbit(answers).any(axis=None)
    assert (answers.high_99 >= 2).all()
    for forecaster in (of_values([*y, -0.5]), of_values(y, bounds=None, integer=False)):
        low = forecaster.predict_frame(0.01).low_99
        assert ((low < 0) & (low % 1 != 0)).all()
        assert "the forecasts" not in notes(forecaster)
    assert (of_values(np.minimum(y, 1), bounds=(0, 1)).predict_frame(0.001)["high_99.9"] == 1).all()


@pytest.mark.parametrize("value", [0.0, 0.1, -7.3, 1e12])
def test_a_constant_is_forecast_exactly(value):
    answers = of_values([value] * 30, season=7).predict_frame()
    assert (answers[["prediction", "low_90", "high_90"]] == value).all(axis=None)


@pytest.mark.parametrize("at", [8, 30, 57])
def test_one_typing_slip_hardly_moves_the_forecasts(at):
    y = 100 + np.random.default_rng(0).normal(size=60)
    y[at] = 1e9
    answers = of_values(y, season=12).predict_frame()
    assert (abs(answers.prediction - 100) < 10).all()
    assert (answers.high_90 < 200).all()


def test_a_jump_and_a_sharp_peak_are_no_slips():
    y = 100 + np.random.default_rng(0).normal(size=71)
    jumped = of_values(y + 1000 * (np.arange(71) > 66)).predict_frame()
    np.testing.assert_allclose(jumped.prediction, 1100, rtol=0.2)
    peaked = of_values(y + 50 * (np.arange(71) % 12 == 11), season=12).predict_frame()
    np.testing.assert_allclose(peaked.prediction, [150, 100, 100], rtol=0.05)


@pytest.mark.parametrize("factor", [0.5, 3])
@pytest.mark.parametrize("n_months_since", [1, 2])
def test_just_after_a_jump_the_intervals_reach_the_new_level(factor, n_months_since):
    table = sales(100, 60 + n_months_since + 3)
    table.loc[table.month >= "2023-01", "units"] *= factor
    is_past = table.month < table.month[60 + n_months_since]
    region = fitted(table[is_past], 3).predict_contour().region(0.1)
    assert region.contains(table.units[~is_past]).mean() > 0.85


def test_a_spike_that_comes_a_second_year_joins_the_season_and_bends_nothing():
    t = np.arange(84)
    y = 100 + np.random.default_rng(0).normal(size=84) + 9000 * ((t % 12 == 6) & (t > 50))
    np.testing.assert_allclose(
        of_values(y[:72], 12, season=12).predict_frame().prediction, y[72:], rtol=0.05
    )


def test_lumpy_sales_are_covered():
    rng = np.random.default_rng(0)
    table = sales(200, 84).assign(units=(rng.random(16_800) < 0.2) * rng.poisson(20, 16_800))
    is_past = table.month < "2024"
    region = fitted(table[is_past], 12).predict_contour().region(0.1)
    assert region.contains(table.units[~is_past]).mean() > 0.87
    assert np.median(region.high) < 40


def test_a_lone_date_years_on_is_a_slip_but_a_series_may_resume():
    table = sales(2)
    mistyped = table.assign(month=table.month.mask(table.index == 70, pd.Timestamp("2029-09")))
    with pytest.warns(cn.ConformalWarning, match="lie far from all the others: 1,"):
        assert fitted(mistyped, gaps="zero").predict_frame().month[0] == pd.Timestamp("2022-03")
    resumed = table.head(2).assign(month=pd.to_datetime(["2029-09", "2029-10"]))
    assert fitted(table).update(resumed).predict_frame().month[0] == pd.Timestamp("2029-11")


def test_a_slip_in_the_first_season_leaves_the_pattern_whole():
    y = sales(1, 72).units.to_numpy()
    slipped = of_values(np.where(np.arange(72) == 5, 10 * y, y), season=12).predict_frame()
    clean = of_values(y, season=12).predict_frame()
    np.testing.assert_allclose(slipped.prediction, clean.prediction, rtol=0.02)


def test_a_gap_of_any_length_takes_no_time():
    y = 10 + np.tile([0, 5], 20) + np.random.default_rng(0).normal(0, 0.1, 40)
    times = np.arange(40) + 10**9 * (np.arange(40) >= 20)
    answers = cn.Forecaster(2, season=2).fit({"t": times, "y": y}, time="t", target="y")
    np.testing.assert_allclose(answers.predict_frame().prediction, [10, 15], atol=0.3)


def test_one_bad_series_does_not_fail_the_others():
    table = sales(1)
    rows = [
        ("one row", "2020-01", 5),
        ("endless", "2020-01", np.inf),
        ("endless", "2020-02", 1),
        (None, "2020-02", 2),
        ("undated", None, 3),
        *(
            ("slipped", month, 4.5)
            for month in ("2204-01", "2020-01", "2020-02", "2020-03", "2020-04")
        ),
    ]
    bad = pd.DataFrame(rows, columns=list(table)).astype({"month": "datetime64[us]"})
    with pytest.warns(cn.ConformalWarning) as caught:
        answers = fitted(pd.concat([table, bad])).predict_frame().set_index("shop")
    said = " ".join(str(warning.message) for warning in caught)
    for part in (
        "no 'month': 1",
        "is infinite: 1",
        "no forecast, for the series 'undated'",
        "1, of the series 'slipped', such as 2204-01",
        "unbounded for 3 series ('endless', 'one row'",
    ):
        assert part in said
    assert answers.loc["one row"].iloc[0, 2:].tolist() == [5, 0, np.inf]
    assert answers.month["slipped"].min() == pd.Timestamp("2020-05")
    np.testing.assert_allclose(answers.low_90["shop 000"], fitted(table).predict_frame().low_90)


@pytest.mark.parametrize(
    "written",
    [
        pl.from_pandas,
        pa.Table.from_pandas,
        lambda table: table.set_index(["shop", "month"]),
        lambda table: table.astype({"shop": "category", "units": "Float64"}),
        lambda table: table.assign(month=table.month.dt.strftime("%b-%y")),
        lambda table: table.assign(month=table.month.dt.to_period("M")),
    ],
)
def test_any_frame_gives_the_same_answers(written):
    expected = fitted(sales()).predict_frame().high_90
    assert fitted(written(sales())).predict_frame().high_90.tolist() == expected.tolist()


def test_several_columns_may_name_a_series():
    table = sales(4).assign(shop=np.repeat([*"aabb"], 50), item=np.repeat([1, 2, 1, 2], 50))
    forecaster = cn.Forecaster(4).fit(table, time="month", target="units", series=["shop", "item"])
    assert forecaster.series_.to_numpy().tolist() == [["a", 1], ["a", 2], ["b", 1], ["b", 2]]
    assert forecaster.predict_frame().low_90.equals(fitted(sales(4)).predict_frame().low_90)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fitted(sales().drop(columns="units")), "no column 'units'; it has 'shop'"),
        (lambda: fitted(sales().assign(units="many")), "'units' must hold numbers"),
        (lambda: fitted(sales().assign(units=np.nan)), "no row has both"),
        (lambda: fitted(sales().to_numpy()), "a frame with named columns"),
        (lambda: fitted(sales(), gaps="zeros"), "gaps must be one of unseen, zero"),
        (lambda: fitted(sales(), bounds=(0, 100)), "are above the upper limit of 100"),
        (lambda: fitted(sales(), integer=True), "are not whole"),
        (lambda: fitted(sales(), 10**6), "from 1 to 1,000"),
        (lambda: cn.Forecaster(1).fit(sales(), time="units", target="units"), "different columns"),
        (lambda: cn.Forecaster(1).predict_frame(), "not fitted"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((ValueError, TypeError, NotFittedError), match=message):
        call()


def test_a_series_past_the_limit_is_refused_at_once():
    table = {"t": [1, 2, 3, *range(10**7 - 2, 10**7 + 1)], "y": range(6)}
    with pytest.raises(ValueError, match=r"10,000,000 periods.*over the limit"):
        cn.Forecaster(1, gaps="zero").fit(table, time="t", target="y")


def test_a_series_on_other_dates_does_not_fail_the_table():
    table = sales(2)
    weeks = pd.date_range("2018-01-01", "2022-02-28", freq="W-MON")
    weekly = pd.DataFrame({"shop": "weekly", "month": weeks, "units": 7.0})
    with pytest.warns(cn.ConformalWarning, match="168 rows of the series 'weekly' are left out"):
        forecaster = fitted(pd.concat([table, weekly]))
    assert_frame_equal(forecaster.predict_frame().head(8), fitted(table).predict_frame())
    assert forecaster.predict_frame().prediction[8:].tolist() == [7] * 4
    with pytest.raises(ValueError, match="more than one row"):
        fitted(pd.concat([table, weekly, weekly.tail(1)]))


def test_a_month_that_a_log_covers_in_part_is_forecast_and_not_learnt_from():
    days = pd.date_range("2020-01-20", "2023-04-30")
    log = pd.DataFrame({"shop": "a", "month": days, "units": 1.0})
    options = {"frequency": "monthly", "repeats": "sum"}
    is_known = log.month <= "2023-04-10"
    new_shop = log[is_known].tail(2).assign(shop="b")
    forecaster = fitted(pd.concat([log[is_known], new_shop]), gaps="zero", **options)
    assert forecaster.history().units.min() == 28
    assert forecaster.predict_frame().month[0] == pd.Timestamp("2023-04-01")
    assert "would be short: 2020-01-01 and 2023-04-01" in notes(forecaster)
    finished = fitted(log[is_known], **options).update(log[~is_known])
    assert finished.history().units.iloc[-1] == 30
