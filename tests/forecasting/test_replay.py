import numpy as np
import pandas as pd
import polars as pl
import pytest

import consonant as cn

MONTHS = pd.date_range("2020-01-31", periods=60, freq="ME")
Y = np.random.default_rng(0).normal(size=(60, 2)).cumsum(axis=0)


def backtest(cutoffs=range(40), horizons=(1, 2, 3)):
    """As statsforecast's `cross_validation` writes it, around the naive forecast."""
    rows = [
        (name, MONTHS[cutoff + h], MONTHS[cutoff], Y[cutoff + h, k], Y[cutoff, k])
        for k, name in enumerate("ab")
        for cutoff in cutoffs
        for h in horizons
    ]
    return pd.DataFrame(rows, columns=["unique_id", "ds", "cutoff", "y", "Naive"])


@pytest.mark.parametrize("every", [1, 3])
def test_it_equals_stepping_by_hand_and_can_go_on(every):
    cutoffs = range(0, 40, every)
    by_hand = cn.ForecastTracker(3)
    expected = []
    for t in range(43):
        forecasts = np.repeat(Y[t] if t in cutoffs else [np.nan] * 2, 3).reshape(2, 3)
        high = by_hand.step(Y[t], forecasts).region().high.reshape(2, 3)
        expected += [high] if t in cutoffs else []

    tracker = cn.ForecastTracker(3)
    shuffled = backtest(cutoffs).sample(frac=1, random_state=0)
    answers = tracker.replay(shuffled).predict_frame()
    assert answers.index.equals(shuffled.index)
    np.testing.assert_array_equal(answers.sort_index().high_90, np.swapaxes(expected, 0, 1).ravel())
    assert tracker.series_.unique_id.tolist() == ["a", "b"]
    regions = [each.step(Y[43], np.ones((2, 3))).region() for each in (tracker, by_hand)]
    assert regions[0].intervals == regions[1].intervals


def test_rows_with_no_cutoff_are_forecasts_from_the_last_outcome():
    dated = backtest([42]).assign(y=np.nan)
    answers = [
        cn.ForecastTracker(3).replay(pd.concat([backtest(), future])).predict_frame().tail(6)
        for future in (dated, dated.drop(columns=["cutoff", "y"]))
    ]
    assert answers[1].horizon.tolist() == [1, 2, 3] * 2
    assert np.isfinite(answers[1].high_90).all()
    assert answers[1].high_90.tolist() == answers[0].high_90.tolist()


def test_the_backtest_counts_the_rows_that_had_an_interval_and_an_outcome():
    replay = cn.ForecastTracker(3).replay(pd.concat([backtest(), backtest([42]).assign(y=np.nan)]))
    rows = replay.predict_frame(0.5).query("horizon == 2 and y.notna() and high_50 < 1e9")
    line = replay.backtest([0.1, 0.5]).set_index(["alpha", "horizon"]).loc[0.5, 2]
    assert line.forecasts == len(rows) == 78
    assert line.coverage == rows.y.between(rows.low_50, rows.high_50).mean()
    assert line.mean_width == pytest.approx((rows.high_50 - rows.low_50).mean())


def test_series_that_end_apart_are_each_as_they_are_alone():
    table = backtest().query("unique_id == 'a' or cutoff < '2022-01-01'")
    together = cn.ForecastTracker(3, season=4).replay(table).predict_frame()
    for _, rows in table.groupby("unique_id"):
        alone = cn.ForecastTracker(3, season=4).replay(rows, series=None, forecast="Naive")
        np.testing.assert_allclose(together.low_90[rows.index], alone.predict_frame().low_90)


def test_a_backtest_with_no_one_step_forecasts_gets_intervals():
    contour = cn.ForecastTracker(3).replay(backtest(horizons=[3])).predict_contour()
    assert np.isfinite(contour.region().size[3:40]).all()


@pytest.mark.parametrize(
    "written",
    [
        pl.from_pandas,
        lambda table: table.set_index("unique_id"),
        lambda table: table.astype({"ds": str, "cutoff": str}),
        lambda table: table.assign(**{"Naive-lo-90": 0, "Naive-hi-90": 1}),
    ],
)
def test_other_ways_to_write_it(written):
    tables = (backtest(), written(backtest()))
    plain, other = (cn.ForecastTracker(3).replay(table).predict_frame() for table in tables)
    assert other.high_90.tolist() == plain.high_90.tolist()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (backtest().assign(Theta=1.0), "forecast=: one of 'Naive', 'Theta'"),
        (backtest().drop(columns="Naive"), "no column of forecasts"),
        (backtest().drop(columns="cutoff"), "no column 'cutoff'"),
        (backtest(horizons=[0, 1]), "have seen their outcomes"),
        (backtest(horizons=[1, 4]), "up to 4 periods ahead"),
        (backtest([0, 1, 1]), "'a' has two forecasts"),
        (backtest().assign(y=range(240)), "two different outcomes"),
        (backtest().head(0), "no rows"),
    ],
)
def test_a_faulty_table_is_refused(table, message):
    with pytest.raises(ValueError, match=message):
        cn.ForecastTracker(3).replay(table)
