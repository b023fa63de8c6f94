import numpy as np
import pandas as pd
import pytest


@pytest.mark.parametrize("is_uneven", [True, False])
def test_evaluate_names_a_slice_that_falls_short(run, rng, is_uneven):
    region = rng.choice(["North", "South", "East", "West"], 1500)
    noise = rng.normal(size=1500) * np.where((region == "North") & is_uneven, 4, 1)
    x = rng.normal(size=1500)
    pd.DataFrame({"x": x, "region": region, "y": x + noise}).to_csv("t.csv", index=False)
    result = run("evaluate t.csv --target y --learner linear --score AbsError")
    assert len(result.table) == 1
    assert "coverage by the size of the 90% regions: " in result.err
    assert (
        "warning: coverage is uneven: where region is North, the 90%" in result.err
    ) == is_uneven
    assert ("worst slice: no clear shortfall" in result.err) != is_uneven


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (["2020-01-01", "2020-02-01", "2020-03-01", "2020-04-01"], "when is after 2020-03-01"),
        (["1:10:00", "1:20:00", "1:30:00", "1:40:00"], "when is above 0 days 01:30:00"),
    ],
)
def test_times_in_a_slice_are_written_as_times(run, rng, values, words):
    when = rng.choice(values, 1000)
    y = rng.normal(size=1000) * np.where(when == values[-1], 5, 1)
    when[::100] = ""
    pd.DataFrame({"when": when, "y": y}).to_csv("t.csv", index=False)
    result = run("evaluate t.csv --target y --learner linear --score AbsError --time none")
    assert f"where {words}, " in result.err
