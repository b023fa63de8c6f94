"""Regions keep their rows' names, and turn into strict JSON."""

import datetime
import json
import math
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression, Ridge

import consonant as cn
from consonant._common.intervals import Intervals
from tests.helpers import regression

FEATURES, Y = regression(120)
X = pd.DataFrame(FEATURES, columns=list("abc"), index=[f"row {k}" for k in range(120)])
NEW = X[100:104]
MODELS = {
    "numbers": lambda: cn.InductiveRegressor(Ridge(), random_state=0).fit(X, Y),
    "counts": lambda: cn.CrossRegressor(Ridge(), integer=True, random_state=0).fit(X, Y.round()),
    "labels": lambda: cn.InductiveClassifier(LogisticRegression(), random_state=0).fit(X, Y > 0),
    "targets": lambda: cn.JointRegressor(Ridge(), random_state=0).fit(X, np.c_[Y, X.a]),
}


def strictly(text):
    return json.loads(text, parse_constant=pytest.fail)


def names(result):
    return result.to_frame().index.tolist()


@pytest.mark.parametrize("kind", MODELS)
def test_a_frames_index_follows_its_rows(kind):
    model = MODELS[kind]()
    contour = model.predict_contour(NEW, "anchor")
    region = model.predict_region(NEW)
    assert names(region) == names(contour.region(0.2)) == NEW.index.tolist()
    assert names(region[-1]) == names(contour[3].region()) == ["row 103"]
    assert names(region[[2, 0]]) == ["row 102", "row 100"]
    assert names(contour[1:][np.array([False, True, False])].region()) == ["row 102"]
    assert [row["index"] for row in strictly(region.to_json())] == NEW.index.tolist()
    assert strictly(region[1].to_json()) == region.to_dicts()[1]

    assert names(model.predict_region(NEW.iloc[2])) == ["row 102"]
    assert model.predict_frame(NEW.iloc[2]).index.tolist() == ["row 102"]
    assert model.predict_region(NEW.iloc[2].to_dict()).index is None
    assert model.predict_region([]).to_json() == "[]"


def test_what_is_read_from_a_contour_keeps_the_index():
    numbers = MODELS["numbers"]().predict_contour(NEW)
    labels = MODELS["labels"]().predict_contour(NEW)
    targets = MODELS["targets"]().predict_contour(NEW)
    losses = {"wait": [0, 5], "act": [1, 1]}
    for result in [
        labels,
        labels.anchored([True] * 4),
        labels.decide(losses),
        labels.credal_set().decide(losses),
        labels.credal_set().ihdr(),
        numbers.cut(0.3),
        numbers.one_end("upper").region(),
        numbers.decide({"insure": 1, "risk it": abs}),
        targets.marginal(1).region(),
    ]:
        assert names(result) == NEW.index.tolist()
    assert names(labels.credal_set()[2].decide(losses)) == ["row 102"]
    assert names(labels.credal_set().with_index(list("wxyz")).ihdr()) == list("wxyz")


def test_a_selection_keeps_the_index():
    assert names(MODELS["numbers"]().select(NEW, cn.above(0), 0.5)) == NEW.index.tolist()
    detector = cn.OutlierDetector(random_state=0).fit(X)
    assert names(detector.select(NEW, fdr=0.5)) == NEW.index.tolist()


def test_a_series_keeps_its_name_for_a_model_of_polars():
    model = cn.InductiveRegressor(Ridge(), random_state=0).fit(pl.from_pandas(X), Y)
    assert names(model.predict_region(NEW.iloc[0])) == ["row 100"]
    assert model.predict_region(pl.from_pandas(NEW)).index is None


def test_an_index_of_several_levels_is_kept_whole():
    levels = [[7, 7, 8, 8], pd.to_datetime(["2024-01-31", None, "2024-01-31", "2024-02-01"])]
    index = pd.MultiIndex.from_arrays(levels, names=["shop", "day"])
    region = MODELS["numbers"]().predict_region(NEW.set_axis(index))
    pd.testing.assert_index_equal(region[1:].to_frame().index, index[1:])
    assert [row["index"] for row in region[:2].to_dicts()] == [
        [7, "2024-01-31T00:00:00"],
        [7, None],
    ]


def test_rows_may_be_named_afterwards():
    region = MODELS["numbers"]().predict_region(NEW)
    assert names(region.with_index([5, 6, 7, 8])) == [5, 6, 7, 8]
    assert "index" not in region.with_index(None).to_dicts()[0]
    assert names(region) == NEW.index.tolist()
    with pytest.raises(ValueError, match="index has 1 names, but there are 4 rows"):
        region.with_index([5])


def numeric_region(pieces):
    low, high = np.array(pieces or [(np.nan, np.nan)], dtype=float).T
    return cn.NumericRegion(Intervals(low[None], high[None]), single=True)


@pytest.mark.parametrize(
    ("pieces", "low", "high", "intervals"),
    [
        ([(1, 2.5)], 1, 2.5, [[1, 2.5]]),
        ([(-math.inf, math.inf)], None, None, [[None, None]]),
        ([], None, None, []),
        ([(-math.inf, 1), (2, math.inf)], None, None, [[None, 1], [2, None]]),
    ],
)
def test_empty_unbounded_and_split_regions_are_told_apart(pieces, low, high, intervals):
    assert strictly(numeric_region(pieces).to_json()) == {
        "low": low,
        "high": high,
        "intervals": intervals,
        "integer": False,
        "approximate": False,
        "empty": not pieces,
    }


@given(st.lists(st.floats(allow_nan=False), unique=True, max_size=8))
def test_json_loses_no_digit_of_a_region(ends):
    ends = sorted(ends)
    pieces = list(zip(ends[::2], ends[1::2], strict=False))
    written = strictly(numeric_region(pieces).to_json())["intervals"]
    assert pieces == [
        (-math.inf if low is None else low, math.inf if high is None else high)
        for low, high in written
    ]


def test_counts_have_whole_ends():
    model = cn.InductiveRegressor("precomputed", bounds=(0, None), integer=True)
    model.calibrate([0.5] * 9, range(1, 10))
    assert model.predict_region([3], 0.2)[0].to_json().startswith('{"low": 0, "high": 10, ')
    [bound] = model.predict_region([30], 0.2, side="lower").to_dicts()
    assert bound["integer"]
    assert bound["high"] is None


@pytest.mark.parametrize(
    ("label", "written"),
    [
        (np.int64(3), 3),
        (np.float32(0.5), 0.5),
        (np.True_, True),
        (np.str_('"é"'), '"é"'),
        (math.inf, "inf"),
        (Decimal("1.10"), "1.10"),
        (datetime.date(2024, 1, 31), "2024-01-31"),
        (np.datetime64("2024-01-31T09:30", "ns"), "2024-01-31T09:30:00"),
        (pd.Timestamp("2024-01-31", tz="UTC"), "2024-01-31T00:00:00+00:00"),
        (np.timedelta64(90, "m"), "P0DT1H30M0S"),
        (pd.Interval(0, 1), "(0, 1]"),
    ],
)
def test_any_label_is_written(label, written):
    region = cn.LabelRegion(np.array([[True]]), np.array([label], dtype=object))
    [found] = strictly(region.to_json())[0]["labels"]
    assert (found, type(found)) == (written, type(written))


def test_a_set_of_only_unseen_labels_is_not_empty():
    contour = cn.LabelContour([[0.05, 0.05]] * 2, ["(other)", "b"], unseen=[0.5, 0.0])
    assert contour.region(0.1).to_dicts() == [
        {"labels": [], "includes_unseen": True, "empty": False},
        {"labels": [], "includes_unseen": False, "empty": True},
    ]


@pytest.mark.parametrize("shape", ["box", "ellipsoid"])
def test_json_is_enough_to_tell_what_a_joint_region_holds(shape):
    targets = pd.DataFrame({"y": Y, "z": Y + X.a.to_numpy() ** 2})
    contour = cn.JointRegressor(Ridge(), shape, random_state=0).fit(X, targets).predict_contour(NEW)
    region = contour.region(0.2)[1]
    written = strictly(region.to_json())
    assert written["targets"] == ["y", "z"]
    points = np.random.default_rng(0).uniform(region.low - 1, region.high + 1, (300, 2))
    is_in = ((written["low"] <= points) & (points <= written["high"])).all(axis=1)
    if ellipsoid := written["ellipsoid"]:
        offsets = (points - ellipsoid["centre"]) @ ellipsoid["whitening"]
        is_in &= np.linalg.norm(offsets, axis=1) <= ellipsoid["radius"]
    np.testing.assert_array_equal(is_in, region.contains(points))
    assert 0 < is_in.mean() < 1

    everything = strictly(contour.cut(0.001)[0].to_json())
    assert (everything["high"], everything["ellipsoid"]) == ([None, None], None)
    assert not everything["empty"]
    assert strictly(contour.cut(1)[0].to_json())["empty"]


def test_distributions_keep_the_index():
    distributions = MODELS["numbers"]().predict_distribution(NEW)
    assert distributions[1:].index.tolist() == NEW.index[1:].tolist()


def test_a_dict_of_series_keeps_their_index_and_is_refused_if_they_disagree():
    model = MODELS["numbers"]()
    columns = NEW.to_dict("series")
    assert names(model.predict_region(columns)) == NEW.index.tolist()
    # The two frames lie differently in memory, so a matrix product may round its last bit apart.
    answers = model.predict_frame(columns)
    pd.testing.assert_frame_equal(answers, model.predict_frame(NEW), rtol=1e-13, atol=1e-13)
    with pytest.raises(ValueError, match="series with different indexes"):
        model.predict(columns | {"b": NEW["b"][::-1]})
