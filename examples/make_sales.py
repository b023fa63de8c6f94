"""Write sales.csv: six years of made-up monthly sales in three shops."""

from pathlib import Path

import numpy as np
import pandas as pd

# Each shop's first level, its growth a month, the size of its season, and its best month.
SHOPS = {
    "Harbour": (420, 0.004, 0.30, 7),
    "Market": (260, 0.008, 0.20, 12),
    "Station": (90, 0, 0.1, 9),
}

rng = np.random.default_rng(0)
months = pd.period_range("2020-01", "2025-12", freq="M")
tables = []
for shop, (level, growth, swing, peak) in SHOPS.items():
    trend = level * (1 + growth) ** np.arange(len(months))
    season = 1 + swing * np.cos(2 * np.pi * (months.month - peak) / 12)
    units = rng.poisson(trend * season)
    tables.append(pd.DataFrame({"month": months, "shop": shop, "units": units}))
sales = pd.concat(tables).sort_values(["month", "shop"])
sales.to_csv(Path(__file__).with_name("sales.csv"), index=False)
