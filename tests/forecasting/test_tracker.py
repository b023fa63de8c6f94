import copy

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

import consonant as cn
from tests.forecasting import plain
from tests.forecasting.test_promise import LEVELS
from tests.helpers import assert_consistent


def ends_of(tracker, outcomes, forecasts, alpha=0.1, side=None):
    """(low, high) × periods × rows."""
    forecasts = np.broadcast_to(forecasts, (*np.shape(outcomes), tracker.horizon))
    steps = zip(outcomes, forecasts, strict=True)
    regions = [tracker.step(y, f, side).region(alpha) for y, f in steps]
    return np.array([(region.low, region.high) for region in regions]).swapaxes(0, 1)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def warmed(n_series=3, horizon=2, **options):
    tracker = cn.ForecastTracker(horizon, **options)
    ends_of(tracker, 5 + noise(30, n_series), 5)
    return tracker


def test_a_batch_equals_each_series_worked_out_plainly():
    t = np.arange(90)
    shocks = noise(90, 3)
    outcomes = np.column_stack(
        [
            np.where(np.isin(t, [7, 30, 31]), np.nan, 14 + shocks[:, 0] * (1 + t % 3)),  # biased
            10 + np.convolve(shocks[:, 1], 0.9**t)[:90] + 500 * (t == 60),  # with an echo, a slip
            10 + shocks[:, 2] * np.select([t < 25, t < 65], [1, 1e-3], 50),  # with two breaks
        ]
    )
    forecasts = 10 + 1e-4 * noise(90, 3, 2, seed=1)
    tracker = cn.ForecastTracker(2, season=3)
    contours = [tracker.step(*pair) for pair in zip(outcomes, forecasts, strict=True)]
    for series in range(3):
        expected = plain.tracked(outcomes[:, series], forecasts[:, series], 3, LEVELS)
        for contour, by_horizon in list(zip(contours, expected, strict=True))[1:]:
            for row, (centre, ends) in enumerate(by_horizon, 2 * series):
                assert contour.best[row] == pytest.approx(centre, rel=1e-9)
                for alpha in LEVELS[[0, 6, -1]]:
                    region = contour.region(alpha)
                    found = (region.low[row], region.high[row])
                    assert found == pytest.approx((ends[alpha, -1], ends[alpha, 1]), rel=1e-7)


@pytest.mark.parametrize("alpha", [0.02, 0.1, 0.5])
def test_coverage_is_near_the_level_from_both_sides(alpha):
    walks = noise(400, 60).cumsum(axis=0)
    low, high = ends_of(cn.ForecastTracker(3), walks, walks[:, :, None], alpha)
    for h in (1, 3):
        later = walks[50 + h :]
        is_missed = (later < low[50:-h, h - 1 :: 3]) | (later > high[50:-h, h - 1 :: 3])
        assert 0.6 * alpha < is_missed.mean() < 1.1 * alpha


@pytest.mark.parametrize("side", ["upper", "lower"])
def test_a_one_sided_bound_spends_all_its_misses_on_that_side(side):
    y = noise(300, 60)
    low, high = ends_of(cn.ForecastTracker(1), y, 0, 0.05, side)
    open_end, bound, sign = (low, high, 1) if side == "upper" else (high, low, -1)
    assert (open_end == -sign * np.inf).all()
    assert 0.04 < np.mean(sign * y[51:] > sign * bound[50:-1]) < 0.055


def test_until_an_error_is_known_regions_are_the_whole_line():
    tracker = cn.ForecastTracker(2)
    for y in (None, np.nan):
        assert tracker.step(y, [1, 2]).region(0.5).intervals == [[(-np.inf, np.inf)]] * 2
    assert np.isfinite(tracker.step(3, [1, 2]).region(0.001).size).all()


def test_a_missing_forecast_has_no_interval_and_spoils_no_other():
    region = warmed(1).step(5, [np.nan, 5]).region()
    assert np.isinf(region.size).tolist() == [True, False]


def test_no_interval_sees_its_own_outcome():
    y = np.abs(10 * noise(60, 2)).round()
    changed = y.copy()
    changed[40:] = -0.5 - 1000 * y[40:]
    options = {"season": 4, "bounds": "auto", "integer": "auto"}
    before, after = (ends_of(cn.ForecastTracker(3, **options), each, 8) for each in (y, changed))
    np.testing.assert_array_equal(before[:, :40], after[:, :40])
    assert (before[:, 40] != after[:, 40]).any()


@pytest.mark.parametrize("unit", [2.0**-900, 2.0**900, -1.0])
def test_a_change_of_units_only_rescales(unit):
    y = 20 + noise(80, 2).cumsum(axis=0)
    ends = ends_of(cn.ForecastTracker(3, season=4), y, 19)
    rescaled = ends_of(cn.ForecastTracker(3, season=4), unit * y, unit * 19)
    np.testing.assert_array_equal(rescaled, np.sort(unit * ends, axis=0))


@pytest.mark.parametrize("factor", [30, 1e3, 1e6])
@pytest.mark.parametrize("bias", [0, 5])
def test_intervals_follow_a_collapse_of_the_errors(factor, bias):
    y = noise(380, 20)
    y[:300] = factor * (y[:300] + bias)
    low, high = ends_of(cn.ForecastTracker(3), y, 0)
    assert np.median((high - low)[370]) < 1.5 * 2 * 1.645


def test_they_follow_an_explosion_and_forget_a_wild_first_error():
    y = noise(140, 40)
    y[100:, :20] *= 1e6
    y[1, 20:] = 1e9
    low, high = ends_of(cn.ForecastTracker(1), y, 0)
    assert np.mean((low[110:-1] <= y[111:]) & (y[111:] <= high[110:-1])) > 0.85
    assert np.median((high - low)[40, 20:]) < 1.5 * 2 * 1.645


def test_the_calm_runs_of_sparse_sales_are_no_collapse():
    y = np.random.default_rng(0).poisson(0.08, (600, 30))
    _, high = ends_of(cn.ForecastTracker(1), y, 0.001, alpha=0.002)
    assert np.mean(high[200:] < 0.1) < 0.03


def test_a_clear_bias_is_removed_and_a_sound_forecast_is_left():
    tracker = cn.ForecastTracker(1)
    low, high = ends_of(tracker, noise(300, 2) + np.array([0, 20]), 0)
    assert tracker.predict_contour().best == pytest.approx([0, 20], abs=0.2)
    assert (high - low)[-1] == pytest.approx(3.4, rel=0.25)


def test_the_contour_agrees_with_its_regions_and_events():
    contour = warmed().predict_contour()
    assert_consistent(contour)
    assert (contour(contour.best) == 1).all()
    assert (contour.upper_probability(cn.above(1e9)) == 0.001).all()
    assert contour.region(1).is_empty.all()
    low, high = contour.credal_set().quantile_bounds(0.5)
    assert ((low < contour.best) & (contour.best < high)).all()
    assert_consistent(warmed().predict_contour("upper"))


def test_a_level_between_two_has_the_stricter_one_unless_it_is_named():
    usual = warmed().predict_contour()
    assert usual.region(0.07).intervals == usual.region(0.05).intervals
    named = warmed(alpha=[0.07, 1e-4])
    assert (named.predict_contour().region(0.07).size < usual.region(0.05).size).all()
    assert (named.predict_contour("upper").region(0.07).high < usual.region(0.1).high).all()
    assert np.isfinite(named.predict_contour().region(1e-4).size).all()
    with pytest.warns(cn.ConformalWarning, match="stricter than any level"):
        assert np.isinf(usual.region(1e-4).size).all()


def test_limits_take_no_possible_outcome_out():
    y = np.random.default_rng(0).poisson(0.7, (40, 5))
    low, high = ends_of(cn.ForecastTracker(1), y[:3], 0.7)
    whole = ends_of(cn.ForecastTracker(1, bounds=(0, 9), integer=True), y[:3], 0.7)
    assert (whole[0] == np.maximum(np.ceil(low - 0.5), 0)).all()
    assert (whole[1] == np.minimum(np.floor(high + 0.5), 9)).all()


@pytest.mark.parametrize(
    ("y", "forecasts", "side", "message"),
    [
        ([1, 2], np.ones((3, 2)), None, "one outcome for each of the 3 series"),
        ([1, 2, 3], np.ones((2, 3)), None, r"shape \(series, 2\)"),
        ([1, 2], np.ones((2, 2)), None, "3 are being tracked"),
        ([1, 2, np.inf], np.ones((3, 2)), None, "y has a value that is infinite"),
        ([1, 2, "many"], np.ones((3, 2)), None, "y must hold numbers"),
        ([1, 2, -3], np.ones((3, 2)), None, "below the lower limit of 0"),
        ([1, 2, 3], np.ones((3, 2)), "top", "side must be"),
    ],
)
def test_a_bad_step_is_refused_and_changes_nothing(y, forecasts, side, message):
    tracker = warmed(bounds=(0, None))
    untouched = copy.deepcopy(tracker)
    with pytest.raises(ValueError, match=message):
        tracker.step(y, forecasts, side)
    later = np.full((3, 3), 6)
    np.testing.assert_array_equal(ends_of(tracker, later, 5), ends_of(untouched, later, 5))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"horizon": 0}, "from 1 to 1,000"),
        ({"horizon": 1001}, "from 1 to 1,000"),
        ({"horizon": 1.5}, "whole number"),
        ({"horizon": 1, "season": 0}, "the season"),
        ({"horizon": 1, "bounds": (3, 1)}, "must be below"),
        ({"horizon": 1, "bounds": 0}, "bounds must be"),
        ({"horizon": 1, "integer": "yes"}, "integer must be"),
        ({"horizon": 1, "alpha": 90}, "share of misses"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        cn.ForecastTracker(**options).step(1, [1])
    with pytest.raises(NotFittedError):
        cn.ForecastTracker(1).predict_contour()


def test_pandas_labels_are_matched_where_they_name_the_series():
    forecasts = pd.DataFrame({"next": [1.0, 100.0]}, index=["a", "b"])
    tracker = cn.ForecastTracker(1)
    tracker.step(None, forecasts)
    tracker.step(pd.Series({"b": 100.0, "a": 1.0}), forecasts[::-1])
    region = tracker.step(pd.Series([1.0, 100.0], index=[17, 18]), forecasts).region()
    assert region.intervals == [[(1, 1)], [(100, 100)]]
    with pytest.raises(ValueError, match="no series is named 'A'"):
        tracker.step(pd.Series({"b": 100.0, "A": 1.0}), forecasts)


def test_a_saved_tracker_goes_on_as_if_it_had_never_stopped(tmp_path):
    tracker = warmed(season=4, bounds=(0, None), alpha=[0.07])
    cn.save(tracker, tmp_path / "tracker")
    later = 9 + noise(10, 3)
    resumed = ends_of(cn.load(tmp_path / "tracker"), later, 5)
    np.testing.assert_array_equal(resumed, ends_of(tracker, later, 5))
