"""The bound on misses, on sequences that are out to break it."""

import numpy as np
import pytest

import consonant as cn

HORIZON = 4
N_STEPS = 1500
LEVELS = np.array(
    [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, *np.arange(3, 10) / 10]
)
rng = np.random.default_rng(0)
t = np.arange(N_STEPS)
noise = rng.normal(size=N_STEPS)
FIXED = {
    "cauchy": rng.standard_cauchy(N_STEPS),
    "jumps": noise + 1e6 * (t // 300 % 2),
    "spells": noise * 1e6 ** (t // 200 % 2),
    "ramp": 3.0 * t,
    "growth": 1.02**t,
    "constant": np.full(N_STEPS, 0.1),
    "sparse": rng.poisson(0.03, N_STEPS) * 50.0,
    "slip": np.where(t == 2, 1e9, noise),
    "gaps": np.where(rng.random(N_STEPS) < 0.3, np.nan, noise),
    "two values": rng.choice([-1.0, 1.0], N_STEPS),
    "skewed": rng.lognormal(0, 2, N_STEPS),
}
# Each steps just past an end that is due: its side, level and horizon. Those that are `sly` stay
# inside whenever that would be a shock, and so use up nearly all the allowance. Some first
# lie low until a start, to build up credit.
CHASERS = [
    (side, alpha, h, sly, start)
    for side, alpha, h in [(1, 0.1, 1), (0, 0.1, 4), (1, 0.9, 2), (0, 0.01, 1), (1, 0.5, 3)]
    for sly, start in [(False, 0), (True, 0), (True, 900)]
]
NAMES = [*FIXED, *map(str, CHASERS)]


def chased(chaser, step, ends, centres, records):
    side, alpha, h, sly, start = chaser
    if step < 10:
        return 1000 * noise[step]
    end = ends[step - h, side, np.argmin(abs(LEVELS - alpha)), h - 1]
    centre = centres[step - h, h - 1]
    y = np.nextafter(end, np.inf if side else -np.inf)
    is_too_far = abs(y - centre) > (2 * records[step - h, h - 1] if sly else 1e280)
    return centre if is_too_far or step < start else y


@pytest.fixture(scope="module")
def run():
    """Outcomes, ends, centres and records at issue, by period; the series come last."""
    n_series = len(NAMES)
    y = np.empty((N_STEPS, n_series))
    ends = np.empty((N_STEPS, 2, len(LEVELS), HORIZON, n_series))
    centres = np.empty((N_STEPS, HORIZON, n_series))
    records = np.zeros((N_STEPS, HORIZON, n_series))
    tracker = cn.ForecastTracker(HORIZON, season=7)
    for step in range(N_STEPS):
        y[step, : len(FIXED)] = [values[step] for values in FIXED.values()]
        for k, chaser in enumerate(CHASERS, len(FIXED)):
            y[step, k] = chased(chaser, step, ends[..., k], centres[..., k], records[..., k])
        for h in range(1, min(HORIZON, step) + 1):
            errors = abs(y[step] - centres[step - h, h - 1])
            records[step, h - 1] = np.fmax(records[step - 1, h - 1], errors)
        contour = tracker.step(y[step], np.zeros((n_series, HORIZON)))
        centres[step] = contour.best.reshape(n_series, HORIZON).T
        for at, alpha in enumerate(LEVELS):
            region = contour.region(alpha)
            ends[step, :, at] = np.reshape([region.low, region.high], (2, -1, HORIZON)).mT
    return y, ends, centres, records


def shares_of_allowance(run, series, h):
    """For each side and level: in a run from the start, and in any run."""
    y, ends, centres, records = (values[..., series] for values in run)
    judged = np.flatnonzero(~np.isnan(y[h:]) & np.isfinite(ends[:-h, 0, 0, h - 1]))
    outcomes = y[judged + h, None]
    low, high = ends[judged, :, :, h - 1].swapaxes(0, 1)
    is_shock = abs(outcomes - centres[judged, h - 1, None]) > 2 * records[judged, h - 1, None]
    excess = np.cumsum(([outcomes < low, outcomes > high] & ~is_shock) - LEVELS / 2, axis=1)
    in_any_run = excess - np.minimum.accumulate(np.minimum(excess, 0), axis=1)
    budget = 60 * np.sqrt(LEVELS / 2 * h)
    return excess.max(axis=1) / (budget + h), in_any_run.max(axis=1) / (2 * budget + h)


@pytest.mark.xdist_group("promise")
class TestHostileSequences:
    @pytest.mark.parametrize("series", range(len(NAMES)), ids=NAMES)
    def test_the_bound_holds_at_every_level_side_horizon_and_run(self, run, series):
        for h in range(1, HORIZON + 1):
            assert np.max(shares_of_allowance(run, series, h)) <= 1

    def test_the_chasers_come_close_to_it(self, run):
        from_start, _ = shares_of_allowance(run, NAMES.index(str((1, 0.1, 1, True, 0))), 1)
        assert from_start.max() > 0.85

    def test_intervals_are_finite_and_nested_around_the_centre(self, run):
        y, ends, centres, _ = run
        first_error = 1 + np.argmax(~np.isnan(y[1:]), axis=0).max()
        low, high = ends[first_error:].swapaxes(0, 1)
        assert np.isfinite([low, high]).all()
        assert (np.diff(low, axis=1) >= 0).all()
        assert (np.diff(high, axis=1) <= 0).all()
        assert (low[:, -1] <= centres[first_error:]).all()
        assert (centres[first_error:] <= high[:, -1]).all()


def test_the_bound_holds_on_counts_that_chase_their_rounded_ends():
    tracker = cn.ForecastTracker(1, bounds="auto", integer="auto")
    y = np.array([500.0, 500.0])
    # One large error sets the record, so that nothing from 0 to 1,000 is a shock.
    for outcome in [500, 900, *(500 + np.round(3 * noise[:40]))]:
        tracker.step([outcome] * 2, [500, 500])
    n_misses = np.zeros(2)
    for _ in range(600):
        region = tracker.step(y, [500, 500]).region(0.1)
        y = np.clip([region.low[0] - 1, region.high[1] + 1], 0, 1000)
        n_misses += ~region.contains(y)
    assert (n_misses > 5).all()
    assert (
        n_misses <= tracker.guarantee.most_misses(600, 0.05, side="upper", from_start=False)
    ).all()


def test_the_guarantee_gives_the_bound_and_its_limits():
    guarantee = cn.ForecastTracker(12).guarantee
    assert guarantee.kind == "over_time"
    assert guarantee.most_misses(100, 0.1, 1) == int(10 + 2 * 60 * 0.05**0.5 + 2)
    assert guarantee.most_misses(0, 0.1, 4, from_start=False) == int(4 * 60 * 0.2**0.5 + 8)
    assert guarantee.most_misses(100, 0.05, side="upper") == int(5 + 60 * 0.05**0.5 + 1)
    assert "29 more one step ahead (117 at 12 steps)" in guarantee.at(0.1)
    for text in (guarantee.at(0.1), guarantee.sentence, str(guarantee)):
        assert "not the promise for exchangeable rows" in text
        assert "short series" in text
