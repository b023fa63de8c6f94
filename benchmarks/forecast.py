"""Forecast intervals beside the rolling quantile, MAPIE and statsmodels' ETS.

Every method but ETS gets the same point forecasts, less those from the first max(1.5 seasons, 6)
origins. At horizons 1, H / 2 and H, scoring starts once w = clip(T / 5, 20, 200) errors are known.
Interval scores are averaged over time, and their ratios geometrically over series, horizons and
sets. An infinite end is put at the largest past error.
"""

import warnings

import numpy as np
import pandas as pd
from common import report, timed
from mapie.regression import TimeSeriesRegressor
from scipy.stats import gmean
from series import monthly_sets, other_sets, six_sets
from sklearn.linear_model import LinearRegression
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

import consonant as cn
from consonant.forecasting._smoothers import SmootherBlend

ALPHA = 0.1
ACI_STEP = 0.005
IDENTITY = LinearRegression().fit([[0.0], [1.0]], [0.0, 1.0])
N_CUTS = 400
ETS_ORIGINS = 24  # in each set, shared among its series


def interval_score(y, low, high):
    return high - low + 2 / ALPHA * (np.maximum(low - y, 0) + np.maximum(y - high, 0))


def point_forecasts(y, season, horizon):
    """Origins × horizons."""
    blend = SmootherBlend(horizon, 1, season)
    forecasts = np.array([blend.step(outcome)[:, 0] for outcome in y[:, None]])
    forecasts[: max(season + season // 2, 6)] = np.nan
    return forecasts


def tracked(y, forecasts, season):
    """(low, high) × origins × horizons."""
    tracker = cn.ForecastTracker(forecasts.shape[1], season)
    regions = [tracker.step(*pair).region(ALPHA) for pair in zip(y, forecasts, strict=True)]
    return np.array([(region.low, region.high) for region in regions]).swapaxes(0, 1)


# The peers take one horizon's forecasts f beside their outcomes y. Row i is issued when the rows up
# to i − h are known, so the first to be scored is w + h − 1.


def rolling_quantile(f, y, h, w):
    windows = np.lib.stride_tricks.sliding_window_view(np.abs(y - f)[:-h], w)
    rank = -(-(w + 1) * 9 // 10)
    radii = np.sort(windows, axis=1)[:, rank - 1]
    return f[w + h - 1 :] - radii, f[w + h - 1 :] + radii


class Mapie:
    def __init__(self, method, f, y):
        self.method = method
        self.model = TimeSeriesRegressor(IDENTITY, method=method, cv="prefit").fit(f[:, None], y)

    def learn(self, f, y):
        if self.method == "aci":
            self.model.adapt_conformal_inference(f[:, None], y, ACI_STEP, 1 - ALPHA)
        self.model.update(f[:, None], y)

    def interval(self, f):
        _, ends = self.model.predict(
            f[:, None], confidence_level=1 - ALPHA, allow_infinite_bounds=True
        )
        return ends[0, :, 0]


def mapie(method, f, y, h, w):
    peer = Mapie(method, f[:w], y[:w])
    ends = []
    for known in range(w, len(y) - h + 1):
        issued = f[known + h - 1 : known + h]
        low, high = peer.interval(issued)
        largest = np.abs(y - f)[:known].max()
        low = low if np.isfinite(low) else issued[0] - largest
        high = high if np.isfinite(high) else issued[0] + largest
        ends.append((low, high))
        peer.learn(f[known : known + 1], y[known : known + 1])
    return np.transpose(ends)


def measured(y, season, horizon):
    """For each horizon scored: our coverage, and each score over the rolling quantile's."""
    forecasts = point_forecasts(y, season, horizon)
    ours = tracked(y, forecasts, season)
    start = np.flatnonzero(~np.isnan(forecasts[:, 0]))[0]
    w = int(np.clip(len(y) // 5, 20, 200))
    for h in (1, horizon // 2, horizon):
        pairs = (forecasts[start:-h, h - 1], y[start + h :])
        scored = pairs[1][w + h - 1 :]
        low, high = ours[:, start + w + h - 1 : -h, h - 1]
        ends = {
            "ours": (low, high),
            "aci": mapie("aci", *pairs, h, w),
            "enbpi": mapie("enbpi", *pairs, h, w),
        }
        base = interval_score(scored, *rolling_quantile(*pairs, h, w)).mean()
        ratios = {name: interval_score(scored, *pair).mean() / base for name, pair in ends.items()}
        yield {"h": h, "coverage": np.mean((low <= scored) & (scored <= high)), **ratios}


def around_given_forecasts(title, sets, has_targets):
    def target(text):
        return text if has_targets else None

    lines = [
        {"set": name, **line}
        for name, found in sets.items()
        for y in found.series
        for line in measured(y, found.season, found.horizon)
    ]
    table = pd.DataFrame(lines)
    by_set = table.groupby("set", sort=False)[["ours", "aci", "enbpi"]].agg(gmean)
    coverage = table.groupby(["set", "h"])["coverage"].mean()
    print(f"-- {title}")
    for name, line in by_set.iterrows():
        peers = f"MAPIE {line.aci:.3f} and {line.enbpi:.3f}; covers {coverage[name].mean():.3f}"
        report(
            f"{name}: score over the rolling quantile's", line.ours, "", target("<= 1.02"), peers
        )
    ours, *peers = gmean(by_set)
    report("all: score over the rolling quantile's", ours, "", target("<= 0.88"))
    report("all: score over MAPIE's better method", ours / min(peers), "", target("<= 0.88"))
    for bound in (">= 0.885", "<= 0.915"):
        report("mean coverage", coverage.mean(), "", target(bound))
    report("least coverage of a set and horizon", coverage.min(), "", target(">= 0.84"))


def forecast_ends(histories, season, horizon):
    """(low, high) × histories × horizons, from the whole forecaster."""
    table = pd.concat(
        pd.DataFrame({"id": k, "t": np.arange(len(y)), "y": y}) for k, y in enumerate(histories)
    )
    forecaster = cn.Forecaster(horizon, season=season).fit(table, time="t", target="y", series="id")
    region = forecaster.predict_contour().region(ALPHA)
    return np.reshape([region.low, region.high], (2, len(histories), horizon))


def short_cuts(series, n_cuts):
    """Histories of 3 to 7 years, each with the year that followed."""
    rng = np.random.default_rng(1)
    long_enough = [y for y in series if len(y) >= 96]
    for _ in range(n_cuts):
        y = long_enough[rng.integers(len(long_enough))]
        length = rng.integers(36, 85)
        end = rng.integers(length, len(y) - 11)
        yield y[end - length : end], y[end : end + 12]


def short_series():
    print("-- Monthly series of 3 to 7 years")
    for name, series in monthly_sets().items():
        histories, futures = zip(*short_cuts(series, N_CUTS), strict=True)
        low, high = forecast_ends(histories, 12, 12)
        coverage = np.mean((low <= futures) & (futures <= high), axis=0)
        detail = f"mean {coverage.mean():.3f}"
        report(f"{name}: least coverage of a horizon", coverage.min(), "", ">= 0.85", detail)


def ets_ends(y, season, horizon):
    """The ETS model of least AICc, with its own intervals."""
    shapes = [("add", None)]
    if season > 1:
        shapes += [("add", "add"), ("mul", "mul")] if y.min() > 0 else [("add", "add")]
    fits = [
        ETSModel(
            pd.Series(y), error, trend, trend is not None, seasonal, season if seasonal else None
        ).fit(disp=False)
        for error, seasonal in shapes
        for trend in (None, "add")
    ]
    best = min(fits, key=lambda fit: np.nan_to_num(fit.aicc, nan=np.inf))
    return best.get_prediction(len(y), len(y) + horizon - 1).pred_int(ALPHA).to_numpy().T


def long_cuts(found):
    """Origins spread through the second half of each series."""
    n_origins = -(-ETS_ORIGINS // len(found.series))
    for y in found.series:
        for end in np.linspace(len(y) // 2, len(y) - found.horizon, n_origins).astype(int):
            yield y[:end], y[end : end + found.horizon]


def beside_ets(title, cases):
    print(f"-- The whole forecaster beside ETS, on {title}")
    ratios = []
    for name, (cuts, season) in cases.items():
        histories, futures = zip(*cuts, strict=True)
        futures = np.array(futures)
        horizon = futures.shape[1]
        ours = forecast_ends(histories, season, horizon)
        theirs = np.swapaxes([ets_ends(y, season, horizon) for y in histories], 0, 1)
        # In units of each history's mean change over a season, so that no series outweighs others.
        units = np.array([np.abs(y[season:] - y[:-season]).mean() for y in histories])[:, None]
        scores = [np.mean(interval_score(futures, *ends) / units) for ends in (ours, theirs)]
        covered = [np.mean((low <= futures) & (futures <= high)) for low, high in (ours, theirs)]
        ratios.append(scores[0] / scores[1])
        detail = f"covers {covered[0]:.3f}, and ETS {covered[1]:.3f}"
        report(f"{name}: score over ETS's", ratios[-1], "", None, detail)
    report("all: score over ETS's", gmean(ratios), "", "<= 1")


def seconds_for_a_step(n_series, horizon, n_steps):
    """With the region read, as MAPIE's is."""
    outcomes = np.random.default_rng(0).normal(size=(n_steps, n_series))
    forecasts = np.zeros((n_series, horizon))
    tracker = cn.ForecastTracker(horizon, season=12)

    def run():
        for y in outcomes:
            tracker.step(y, forecasts).region(ALPHA)

    return timed(run)[0] / n_steps


def speed():
    print("-- Speed")
    y = np.random.default_rng(0).normal(size=400)
    f = np.zeros(400)
    peer = min(timed(lambda m=m: mapie(m, f, y, 1, 200))[0] / 200 for m in ("aci", "enbpi"))
    for n_series, horizon, n_steps, target in [
        (1000, 12, 30, ">= 100"),
        (1, 12, 300, ">= 1"),
        (1, 1, 300, ">= 1"),
    ]:
        seconds = seconds_for_a_step(n_series, horizon, n_steps)
        detail = f"{1e3 * seconds:.2f} ms a step; MAPIE {1e3 * peer:.2f} ms each"
        case = f"a step for {n_series:,} series x {horizon} horizons, over MAPIE's"
        report(case, peer * n_series * horizon / seconds, "x", target, detail)


def after_a_collapse():
    print("-- After the errors fall by a million")
    noise = np.random.default_rng(0).normal(size=(1100, 100))
    noise[:1000] *= 1e6
    tracker = cn.ForecastTracker(1)
    widths = [np.median(tracker.step(y, np.zeros(100)).region(ALPHA).size) for y in noise]
    for n_steps in (30, 100):
        report(f"width after {n_steps} steps, over the ideal", widths[999 + n_steps] / (2 * 1.645))


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # again, since importing statsmodels turns its own on
    speed()
    after_a_collapse()
    around_given_forecasts("The six sets", six_sets(), has_targets=True)
    around_given_forecasts("Six other sets", other_sets(), has_targets=False)
    short_series()
    for title, sets in (("the six sets", six_sets()), ("six other sets", other_sets())):
        beside_ets(title, {name: (long_cuts(found), found.season) for name, found in sets.items()})
    cuts = {name: (short_cuts(series, 60), 12) for name, series in monthly_sets().items()}
    beside_ets("short monthly series", cuts)
