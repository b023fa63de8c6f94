"""The monitor: its ranks and bets against plain oracles, its false alarms, and its power."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad
from sklearn.datasets import load_diabetes
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

import consonant as cn
from consonant.evaluation.monitoring._capital import _BETS, AlarmRule, Capital, _payoffs
from consonant.evaluation.monitoring._running_coverage import coverage_bounds
from consonant.evaluation.monitoring._urn import Urn


def calibrated(errors, **options):
    return cn.InductiveRegressor("precomputed").calibrate(np.zeros(len(errors)), errors, **options)


def fed(monitor, errors, **options):
    return monitor.update(np.zeros(len(errors)), errors, **options)


def ranks_in_urn(calibration, new, uniform):
    p_values = np.array([(1 + np.sum(calibration >= score)) for score in new])
    size = len(calibration) + 1
    return Urn.empty().rank_and_add(p_values / size, np.full(len(new), 1 / size), uniform, 1.0)


def test_ranks_are_uniform_and_independent_over_every_order():
    """Three calibration scores and three new ones: each of the 4 × 5 × 6 places is as likely."""
    mass = np.zeros((4, 5, 6))
    for order in permutations(range(6)):
        scores = np.array(order)
        ends = [ranks_in_urn(scores[:3], scores[3:], np.full(3, end)) for end in (0.0, 1.0)]
        first, stop = np.rint(np.array(ends) * mass.shape).astype(int)
        box = tuple(map(slice, first, stop))
        mass[box] += 1 / mass[box].size
    assert mass == pytest.approx(np.full(mass.shape, 6.0))


def test_a_rank_brackets_the_one_among_all_the_scores():
    rng = np.random.default_rng(0)
    calibration, new = rng.normal(size=63), rng.normal(size=300)
    least = ranks_in_urn(calibration, new, np.zeros(300))
    most = ranks_in_urn(calibration, new, np.ones(300))
    for row, score in enumerate(new):
        before = np.r_[calibration, new[:row]]
        n_stranger = np.sum(before > score)
        assert least[row] * (len(before) + 1) <= n_stranger + 1e-9
        assert most[row] * (len(before) + 1) >= n_stranger + 1 - 1e-9
        same_gap = np.searchsorted(np.sort(calibration), new[: row + 1])
        width = (most[row] - least[row]) * (len(before) + 1)
        assert width == pytest.approx(np.sum(same_gap == same_gap[-1]))


@pytest.mark.parametrize("bet", range(len(_BETS)))
def test_no_bet_gains_on_uniform_ranks_or_from_a_milder_rank(bet):
    breaks = [1e-4, 0.02, 0.1, 0.25, 0.5]
    mean, _ = quad(lambda rank: _payoffs(np.array([rank]))[0, bet], 0, 1, points=breaks)
    assert 0.75 < mean <= 1 + 1e-9
    assert np.all(np.diff(_payoffs(np.linspace(0, 1, 5000))[:, bet]) <= 0)


@pytest.mark.parametrize("is_bounded", [True, False])
def test_the_capital_is_that_of_the_plain_recursion(is_bounded):
    ranks = np.random.default_rng(0).random(2500) ** 1.5
    capital = np.zeros(len(_BETS))
    expected = []
    for n_earlier, payoff in enumerate(_payoffs(ranks)):
        to_come = np.log(20) / np.log(20 + n_earlier + np.arange(2))
        capital = (capital + 0.5 * (to_come[0] - to_come[1] if is_bounded else 1)) * payoff
        expected.append(capital.mean())
        if expected[-1] >= 100:
            capital[:] = 0
    evidence = Capital.empty().bet_on(ranks, AlarmRule(100, is_bounded), share=0.5)
    assert np.sum(evidence >= 100) > 3
    assert evidence == pytest.approx(expected, rel=1e-8)


def test_no_row_raises_an_alarm_alone():
    model = calibrated(np.arange(1.0, 5000))
    for options in ({"false_alarm": 0.5}, {"mean_interval": 100}):
        assert fed(model.monitor(**options), [1e9]).alarm() is None
        assert fed(model.monitor(**options), [1e9] * 3).alarm() == 1


SCORES = {
    "continuous": lambda rng, n: rng.normal(size=n),
    "tied": lambda rng, n: rng.poisson(0.4, n).astype(float),
}


@pytest.mark.parametrize("draw", SCORES.values(), ids=SCORES)
def test_false_alarms_keep_their_bound_over_ten_thousand_rows(draw):
    """With 30 calibration rows, a test that forgot their luck would fail most runs."""
    rng = np.random.default_rng(0)
    monitors = [
        fed(calibrated(draw(rng, 30)).monitor(false_alarm=0.2, random_state=run), draw(rng, 10_000))
        for run in range(40)
    ]
    assert sum(monitor.alarm() is not None for monitor in monitors) <= 0.2 * 40
    assert max(monitor.to_frame()["evidence"].max() for monitor in monitors) > 1


def test_rows_drawn_with_the_monitors_own_seed_raise_no_alarm():
    model = calibrated(1.0 * (np.random.default_rng(1).random(300) < 0.2))
    errors = 1.0 * (np.random.default_rng(0).random(3000) < 0.2)
    assert fed(model.monitor(random_state=0), errors).alarm() is None


def test_a_very_small_chance_of_a_false_alarm_is_not_shown_as_none():
    model = calibrated(np.arange(1.0, 100))
    assert model.monitor().guarantee.endswith("at most 1%.")
    assert model.monitor(false_alarm=1e-7).guarantee.endswith("at most 0.00001%.")


def test_false_alarms_come_at_about_the_stated_interval():
    rng = np.random.default_rng(0)
    monitor = fed(
        calibrated(rng.normal(size=99)).monitor(mean_interval=200), rng.normal(size=40_000)
    )
    assert 200 <= 40_000 / monitor.to_frame()["alarm"].sum() < 500


@pytest.mark.parametrize("n_healthy", [0, 10_000])
def test_outcomes_that_are_too_large_raise_an_alarm_within_a_hundred_rows(n_healthy):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000 + n_healthy + 100, 2))
    y = 10 + X @ [2, 1] + 2 * rng.normal(size=len(X))
    y[-100:] *= 1.6
    for seed in range(5):
        model = cn.InductiveRegressor(LinearRegression(), random_state=seed).fit(X[:1000], y[:1000])
        alarm = model.monitor().update(X[1000:], y[1000:]).alarm()
        assert n_healthy < alarm < n_healthy + 100


def test_a_rise_in_errors_is_found_though_scores_take_two_values():
    rng = np.random.default_rng(0)
    monitor = calibrated(1.0 * (rng.random(500) < 0.12)).monitor()
    assert fed(monitor, 1.0 * (rng.random(200) < 0.45)).alarm() is not None


def test_errors_that_shrink_raise_no_alarm():
    rng = np.random.default_rng(0)
    assert fed(calibrated(rng.normal(size=200)).monitor(), rng.normal(size=500) / 3).alarm() is None


def rare_label_table(rng, n_rows, share=0.04):
    y = np.where(rng.random(n_rows) < share, "fraud", "fine").astype(object)
    return (rng.normal(size=n_rows) + 3 * (y == "fraud"))[:, None], y


@pytest.fixture(scope="module")
def by_label():
    model = cn.InductiveClassifier(LogisticRegression(), mondrian=True, random_state=0)
    return model.fit(*rare_label_table(np.random.default_rng(0), 6000))


def test_a_rare_label_that_goes_wrong_is_named(by_label):
    X, y = rare_label_table(np.random.default_rng(1), 1000)
    assert by_label.monitor().update(X, y).alarm() is None
    X[y == "fraud"] -= 2
    assert "for the label 'fraud'" in repr(by_label.monitor().update(X, y))


@pytest.mark.filterwarnings("ignore::consonant.ConformalWarning")
def test_more_of_a_label_is_no_alarm_but_a_new_label_is(by_label):
    X, y = rare_label_table(np.random.default_rng(1), 1000, share=0.5)
    assert by_label.monitor().update(X, y).alarm() is None
    y[::10] = "refund"
    assert "for labels never seen" in repr(by_label.monitor().update(X, y))


def test_a_small_category_that_goes_wrong_is_named():
    rng = np.random.default_rng(0)
    shops = np.where(rng.random(4000) < 0.03, "kiosk", "mall")
    errors = rng.normal(size=4000)
    model = calibrated(errors[:3000], by=shops[:3000])
    new = errors[3000:] * np.where(shops[3000:] == "kiosk", 6, 1)
    assert "for the category 'kiosk'" in repr(fed(model.monitor(), new, by=shops[3000:]))


PREDICTORS = {
    "cross": lambda: cn.CrossRegressor(Ridge(), random_state=0),
    "transductive": lambda: cn.TransductiveRegressor(Ridge()),
    "conditional": lambda: cn.InductiveRegressor(Ridge(), conditional=[0], random_state=0),
    "joint": lambda: cn.JointRegressor(Ridge(), random_state=0),
}


@pytest.mark.parametrize("name", PREDICTORS)
def test_other_predictors_are_quiet_until_their_outcomes_change(name):
    rng = np.random.default_rng(0)
    X = rng.random((1300, 2))
    y = 10 + X + rng.normal(size=X.shape)
    y[-100:] *= 1.6
    y = y if name == "joint" else y[:, 0]
    monitor = PREDICTORS[name]().fit(X[:800], y[:800]).monitor().update(X[800:], y[800:])
    assert 400 < monitor.alarm() < 450
    assert ("not proved" in monitor.guarantee) == (name != "joint")


def test_a_subject_counts_once_however_its_rows_arrive():
    rng = np.random.default_rng(0)
    model = calibrated(rng.normal(size=400), groups=np.arange(400) // 2)
    with pytest.raises(ValueError, match="pass groups="):
        fed(model.monitor(), [0.0])
    monitor = fed(model.monitor(), [0.1, *[9.0] * 50], groups=["b", *["a"] * 50])
    fed(monitor, [9.0] * 50, groups=["a"] * 50)
    assert (monitor.alarm(), monitor.coverage, monitor.n_rows) == (None, 0.5, 101)


@pytest.mark.parametrize(
    "spellings", [(7, 7.0), (np.datetime64("2024-01-31"), pd.Timestamp("2024-01-31"))], ids=repr
)
def test_a_subject_is_known_again_in_another_type(spellings):
    monitor = calibrated(np.arange(1.0, 100)).monitor()
    for subject, error in zip(spellings, [1.0, 500.0], strict=True):
        fed(monitor, [error], groups=[subject])
    assert monitor.coverage == 1


def test_the_coverage_interval_holds_at_every_row_even_under_drift():
    rng = np.random.default_rng(0)
    n_rows = np.arange(1, 3001)
    chances = np.linspace(0.95, 0.5, 3000)
    mean_so_far = chances.cumsum() / n_rows
    n_failed = 0
    for _ in range(100):
        low, high = coverage_bounds((rng.random(3000) < chances).cumsum(), n_rows)
        n_failed += np.any((mean_so_far < low) | (mean_so_far > high))
    assert n_failed <= 5
    assert high[-1] - low[-1] < 0.065


def test_batches_and_a_file_change_nothing(tmp_path):
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    model = cn.InductiveRegressor(Ridge(), mondrian="sex", random_state=0).fit(X[:300], y[:300])
    X, y = X[300:], y[300:] * 2.5
    whole = model.monitor(alpha=0.2).update(X, y, groups=np.arange(142) % 130)
    monitor = model.monitor(alpha=0.2)
    for rows in np.split(np.arange(142), [1, 2, 2, 70]):
        monitor.update(X.iloc[rows], y.iloc[rows], groups=rows % 130)
        cn.save(monitor, tmp_path / "watch.model")
        monitor = cn.load(tmp_path / "watch.model")
    pd.testing.assert_frame_equal(monitor.to_frame(), whole.to_frame())
    assert repr(monitor) == repr(whole)
    table = whole.to_frame()
    assert table["covered"].tolist() == model.predict_region(X, 0.2).contains(y).tolist()
    first, second = np.flatnonzero(table["alarm"])[:2]
    assert (whole.alarm(), whole.alarm(since=first + 1), whole.alarm(142)) == (first, second, None)


@pytest.mark.parametrize("form", [pd.Series.to_dict, pd.Series.copy], ids=["dict", "series"])
def test_one_rows_targets_are_matched_by_name(form):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 1))
    Y = pd.DataFrame(rng.normal([0, 100], size=(200, 2)), columns=["small", "large"])
    model = cn.JointRegressor(Ridge(), random_state=0).fit(X, Y)
    assert model.monitor().update([[0]], form(pd.Series({"large": 100, "small": 0}))).coverage == 1


def test_a_row_of_no_weight_is_bet_on_like_any_other():
    model = calibrated(np.arange(1.0, 100), weights=np.ones(99))
    monitor = fed(model.monitor(), [500.0] * 5, weights=np.zeros(5))
    assert monitor.alarm() is not None


def test_a_monitor_keeps_the_model_that_it_was_made_for():
    model = calibrated(np.arange(1.0, 100))
    monitor = model.monitor()
    model.calibrate(np.zeros(99), np.arange(1.0, 100) * 10)
    assert fed(monitor, [500.0]).coverage == 0


def test_refused_rows_leave_it_as_it_was():
    monitor = fed(calibrated(np.arange(1.0, 100)).monitor(), [1.0, 2.0])
    before = monitor.to_frame()
    for outcomes in ([1.0, np.nan], [1.0], ["a", "b"]):
        with pytest.raises(ValueError, match="y"):
            monitor.update([0, 0], outcomes)
    pd.testing.assert_frame_equal(monitor.to_frame(), before)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"false_alarm": 5}, "false_alarm is a chance"),
        ({"mean_interval": 0.01}, "mean_interval is a number of rows"),
        ({"false_alarm": 0.1, "mean_interval": 1000}, "not both"),
        ({"alpha": 90}, "use 0.1"),
        ({"random_state": None}, "whole number"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        calibrated(np.arange(1.0, 100)).monitor(**options)


def test_an_unfitted_model_has_no_monitor():
    with pytest.raises(NotFittedError):
        cn.InductiveRegressor(Ridge()).monitor()


@pytest.mark.parametrize("n_rows", [0, 1, 5000])
def test_the_plot_shows_the_alarm_and_does_not_grow(n_rows):
    from matplotlib.figure import Figure

    monitor = fed(calibrated(np.arange(1.0, 100)).monitor(), np.full(n_rows, 500.0))
    ax = monitor.plot(Figure().add_subplot())
    lines = {line.get_label(): line.get_xdata() for line in ax.lines}
    assert len(lines["so far"]) == min(n_rows, 2000)
    assert lines.get("alarm", [None])[0] == monitor.alarm()
