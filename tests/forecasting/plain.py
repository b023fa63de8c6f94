"""The tracker and the smoothers for one series, a number at a time, from sums over plain lists."""

import math
from itertools import product

import numpy as np
from scipy import stats


def faded(terms, memory):
    """The total weight and the weighted mean of the terms, oldest first."""
    weights = [(1 - 1 / memory) ** age for age in reversed(range(len(terms)))]
    total = sum(weights)
    return total, sum(w * term for w, term in zip(weights, terms, strict=True)) / (total or 1)


def between(value, low, high):
    return min(max(value, low), high)


def ratio(top, bottom):
    return between(top / bottom, 0.05, 20) if bottom else 1.0


def kept(evidence, needed):
    return 1 - needed / evidence if evidence > needed else 0.0


class Horizon:
    def __init__(self, h, season, levels):
        self.h = h
        self.issued = {}
        self.debts = {(alpha, side): 0.0 for alpha in levels for side in (-1, 1)}
        self.record = self.surprise = 0.0
        self.places = [[] for _ in range(season)]
        self.calm = self.wild = self.last_break = self.n_judged = 0
        self.calm_needed = max(20, season)
        self.forget()

    def forget(self):
        self.sizes, self.levels, self.biases, self.products, self.squares = [], [], [], [], []
        self.losses = [[] for _ in range(6)]
        self.applied = 0.0

    def is_break(self, given_error, error):
        usual = faded(self.sizes, 400)[1] if self.sizes else math.nan
        if abs(given_error) < usual / 8:
            self.calm += 1
        else:
            self.calm_needed = max(self.calm_needed, 3 * self.calm)
            self.calm = 0
        self.wild = self.wild + 1 if abs(error) > 10 * usual else 0
        if self.calm < self.calm_needed and self.wild < self.h + 3:
            return False
        self.calm = self.wild = 0
        return True

    def learn(self, t, y):
        """Gives the error less the bias, or 0 if there is none."""
        if math.isnan(y) or t - self.h not in self.issued:
            return 0.0
        f, centre, ends, candidates, scale, earlier = self.issued[t - self.h]
        self.n_judged += bool(ends)
        for (alpha, side), end in ends.items():
            debt = self.debts[alpha, side] + (side * y > side * end) - alpha / 2
            self.debts[alpha, side] = max(debt, -60 * math.sqrt(alpha / 2 * self.h))
        self.record = max(self.record, abs(y - centre))
        if t - self.h < self.last_break:
            centre = f
        if self.is_break(y - f, y - centre):
            self.forget()
            self.last_break = t
            centre = f
        recent = faded(self.sizes, 10)[1]
        usual = max(faded(self.sizes, 400)[1], recent)
        self.surprise = abs(y - centre) - 2 * max([usual, *(candidates or [])])
        ceiling = 10 * usual or math.inf
        error = between(y - centre, -ceiling, ceiling)
        unbiased = error + centre - f - self.applied
        if scale:
            for losses, candidate in zip(self.losses, candidates, strict=True):
                losses.append(math.log(candidate / candidates[0]) + min(abs(error) / candidate, 8))
            self.products.append(earlier * between(unbiased / scale, -10, 10))
            self.squares.append(earlier**2)
        if recent and len(self.places) > 1:
            self.places[t % len(self.places)].append(min(abs(error) / recent, 4))
        self.sizes.append(abs(error))
        self.levels.append(abs(f))
        self.biases.append(error + centre - f)
        return unbiased

    def scale(self, t, f, horizons):
        n, own = faded(self.sizes, 400)
        shorter = [faded(horizon.sizes, 400) for horizon in horizons[: self.h]]
        guesses = [size * math.sqrt(self.h / h) for h, (_, size) in enumerate(shorter, 1)]
        borrowed = np.average(guesses, weights=[count for count, _ in shorter])
        n_borrowed = 4 * self.h * (399 / 400) ** len(self.sizes)
        mean = np.average([own, borrowed], weights=[n, n_borrowed])
        first = horizons[0]
        one = faded(first.sizes, 400)[1]
        level = faded(self.levels, 400)[1]
        factors = [
            1,
            ratio(faded(first.sizes, 10)[1], one),
            ratio(abs(f) + level / 10, 1.1 * level),
        ]
        count, usual = faded(self.places[(t + self.h) % len(self.places)], 20)
        factors += [factor * (count * usual + 5) / (count + 5) for factor in factors]
        losses = [math.prod(faded(terms, 400)) for terms in self.losses]
        weights = [math.exp(0.15 * (min(losses) - loss) / math.sqrt(self.h)) for loss in losses]
        scale = mean * np.average(factors, weights=weights) * (1 + 4 / (n + n_borrowed))
        return max(scale, 0.8 * first.surprise), [mean * factor for factor in factors]

    def issue(self, t, f, horizons, latest_error, quantiles):
        if not horizons[0].sizes:
            self.issued[t] = (f, f, {}, None, None, None)
            return f, {}
        scale, candidates = self.scale(t, f, horizons)
        n, bias = faded(self.biases, 400)
        self.applied = bias * kept((bias / scale) ** 2 * n / self.h, 6)
        products = math.prod(faded(self.products, 400))
        slope = products / (math.prod(faded(self.squares, 400)) + 1)
        centre = f + self.applied + slope * kept(slope * products, 12) * latest_error
        ends = {}
        for side in (-1, 1):
            radius = 0
            for alpha, z in sorted(quantiles.items(), reverse=True):
                used = self.debts[alpha, side] / (60 * math.sqrt(alpha / 2 * self.h))
                own = max(z * scale, 2 * self.record)
                if used <= -1:
                    own = 0
                elif used < 1:
                    first = horizons[0]
                    excess = first.debts[alpha, side] / math.sqrt(alpha / 2 * (first.n_judged + 10))
                    widening = 0.2 * used / (1 - used**2) + 0.7 * max(excess - 1.5, 0)
                    own = between(scale * (z + (1 + z) * widening), 0, own)
                radius = max(radius, own)
                ends[alpha, side] = centre + side * radius
        earlier = between(latest_error / scale, -10, 10)
        self.issued[t] = (f, centre, ends, candidates, scale, earlier)
        return centre, ends


def tracked(outcomes, forecasts, season, levels):
    """Yields, for each period, each horizon's centre and its ends by level and side."""
    quantiles = {alpha: stats.t(8).isf(alpha / 2) / stats.t(8).expect(abs) for alpha in levels}
    horizons = [Horizon(h + 1, season, levels) for h in range(forecasts.shape[1])]
    for t, y in enumerate(outcomes):
        latest_error, *_ = [horizon.learn(t, y) for horizon in horizons]
        yield [
            horizon.issue(t, f, horizons, latest_error, quantiles)
            for horizon, f in zip(horizons, forecasts[t], strict=True)
        ]


def _smoothed(x, m, horizon, a, b, g):
    """Origins × horizons, for a series with no gaps."""
    level, slope, season = x[0], 0.0, [0.0] * m
    forecasts = []
    for t in range(len(x)):
        slope *= 0.98
        error = x[t] - (level + slope + season[t % m])
        level += slope + max(a, 1 / (t + 1)) * error
        slope += a * b * error
        if g and t >= m:
            season[t % m] += max(g, 1 / (t // m + 1)) * (1 - 0.9 * a) * error
        if g and t in (m - 1, 2 * m - 1):
            rise = (np.mean(x[m : 2 * m]) - np.mean(x[:m])) / m if t > m else 0.0
            flat = x[: t + 1] + rise * (t - np.arange(t + 1))
            season = list(flat.reshape(-1, m).mean(axis=0) - flat.mean())
            level = flat.mean() + a * (x[t] - flat.mean() - season[-1])
            slope = rise if b else 0.0
        steps = range(1, horizon + 1)
        damped = [sum(0.98**k for k in range(1, h + 1)) for h in steps]
        forecasts.append([level + slope * damped[h - 1] + season[(t + h) % m] for h in steps])
    return np.array(forecasts)


def blended(y, m, horizon):
    """The forecasts from the end of a series with no gaps or slips."""
    gains = list(
        product([0.01, 0.1, 0.3, 0.6, 1], [0, 0.03, 0.2], [0, 0.15, 0.5] if m > 1 else [0])
    )
    smoothers = [_smoothed(y, m, horizon, *each) for each in gains]
    smoothers += [_smoothed(np.cbrt(y), m, horizon, *each) ** 3 for each in gains]

    def losses(h):
        return np.array([math.prod(faded(np.abs(y[h:] - f[:-h, h - 1]), 70)) for f in smoothers])

    return [
        np.average([f[-1, h - 1] for f in smoothers], weights=(losses(h) + losses(1)) ** -16.0)
        for h in range(1, horizon + 1)
    ]
