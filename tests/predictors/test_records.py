"""A row as a dict or a series gets the answer that it gets in a frame."""

import datetime
import json
import pickle
from decimal import Decimal

import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import consonant as cn
from consonant import nonconformity as nc
from tests.helpers import with_unlike_rows

N_TRAINING = 240


def homes(n_rows=N_TRAINING + 6):
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "area": random.normal(100, 20, n_rows).round(2),
            "rooms": random.integers(1, 6, n_rows),
            "town": pd.Categorical(random.choice(["b", "c", "a"], n_rows), ["c", "a", "b"]),
            "garden": random.random(n_rows) < 0.5,
            "sold": pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(n_rows), "D"),
        },
        index=[f"home {k}" for k in range(n_rows)],
    )
    X.loc[X.index[1::5], "area"] = np.nan
    price = X.area.fillna(90) + 9 * X.rooms + 30 * X.town.cat.codes + random.normal(size=n_rows)
    return X, price


X, PRICE = homes()
OLD, NEW = X[:N_TRAINING], X[N_TRAINING:]
Y = PRICE[:N_TRAINING]
IS_DEAR = Y.median() < Y


def as_json(frame):
    """As another program sends it, with its keys in another order and one that is not needed."""
    rows = json.loads(frame.to_json(orient="records", date_format="iso"))
    return [{"note": [1, 2]} | dict(reversed(row.items())) for row in rows]


def ridge():
    return make_pipeline(nc.TableEncoder(), Ridge())


def logistic():
    return make_pipeline(nc.TableEncoder(), StandardScaler(), LogisticRegression())


def answers(model, rows):
    """What each method that takes new rows gives."""
    event = {True} if hasattr(model, "classes_") else cn.above(150)
    calls = {
        "predict": lambda: model.predict(rows),
        "predict_region": lambda: model.predict_region(rows, 0.2).to_frame(),
        "predict_contour": lambda: model.predict_contour(rows).region(0.3).to_frame(),
        "predict_frame": lambda: model.predict_frame(rows, 0.2),
        "label_probabilities": lambda: model.label_probabilities(rows),
        "predict_proba": lambda: model.predict_proba(rows),
        "predict_bounds": lambda: model.predict_bounds(rows),
        "model_scores": lambda: model.model_scores(rows),
        "plausibility": lambda: model.plausibility(rows),
        "scores": lambda: model.scores(rows),
        "strange_columns": lambda: list(map(str, model.strange_columns(rows))),
    }
    if not isinstance(model, cn.JointRegressor):
        calls["event_probability"] = lambda: model.event_probability(rows, event)
    if isinstance(model, cn.InductiveRegressor | cn.InductiveClassifier):
        calls["select"] = lambda: model.select(rows, event, 0.5).p_values
        calls["event_scores"] = lambda: model.event_scores(rows, event)
    if isinstance(model, cn.InductiveRegressor):
        calls["predict_distribution"] = lambda: model.predict_distribution(rows).quantile(0.5)
    return {
        name: np.asarray(call()).tolist() for name, call in calls.items() if hasattr(model, name)
    }


MODELS = {
    "inductive": lambda: cn.InductiveRegressor(ridge(), random_state=0).fit(OLD, Y),
    "by town": lambda: cn.InductiveRegressor(ridge(), mondrian="town", random_state=0).fit(OLD, Y),
    "labels": lambda: cn.InductiveClassifier(logistic(), random_state=0).fit(OLD, IS_DEAR),
    "cross": lambda: cn.CrossRegressor(ridge(), 2, random_state=0).fit(OLD, Y),
    "transductive": lambda: cn.TransductiveRegressor(ridge()).fit(OLD, Y),
    "joint": lambda: cn.JointRegressor(ridge(), random_state=0).fit(OLD, np.c_[Y, -Y]),
    "dated": lambda: cn.DatedRegressor(cn.InductiveRegressor(ridge(), random_state=0), "sold").fit(
        OLD, Y
    ),
    "Venn-Abers": lambda: cn.VennAbersClassifier(logistic(), random_state=0).fit(OLD, IS_DEAR),
    "threshold": lambda: cn.ThresholdClassifier(logistic(), recall=0.8, random_state=0).fit(
        OLD, IS_DEAR
    ),
    "multi-label": lambda: cn.MultiLabelClassifier(logistic(), random_state=0).fit(
        OLD, np.c_[IS_DEAR, Y > 130]
    ),
    "outliers": lambda: cn.OutlierDetector(random_state=0).fit(OLD),
}


@pytest.mark.parametrize("name", MODELS)
@with_unlike_rows
def test_every_predictor_answers_a_row_as_it_does_in_a_frame(name, tmp_path):
    model = MODELS[name]()
    one = answers(model, NEW[1:2])
    assert one
    assert answers(model, as_json(NEW)[1]) == one
    assert answers(model, NEW.iloc[1]) == one
    cn.save(model, tmp_path / "model")
    loaded = cn.load(tmp_path / "model")
    assert answers(loaded, as_json(NEW)) == answers(model, NEW)


@with_unlike_rows
def test_dicts_calibrate_a_model_and_find_their_categories():
    later, prices = homes(400)
    later, prices = later[N_TRAINING:], prices[N_TRAINING:]
    from_dicts = MODELS["by town"]().calibrate(as_json(later), prices)
    from_frame = MODELS["by town"]().calibrate(later, prices)
    assert answers(from_dicts, NEW) == answers(from_frame, NEW)
    assert from_dicts.categories_for(as_json(NEW)).tolist() == NEW.town.tolist()
    assert MODELS["inductive"]().categories_for(NEW) is None


@pytest.fixture(scope="module")
def model():
    return MODELS["inductive"]()


@pytest.mark.parametrize(
    "form",
    [
        as_json,
        lambda frame: tuple(frame.to_dict("records")),
        lambda frame: frame.to_dict("list"),
        lambda frame: frame.to_dict("series"),
        lambda frame: {name: frame[name].to_numpy() for name in frame},
        lambda frame: [row for _, row in frame.iterrows()],
    ],
)
def test_the_learner_gets_the_training_frames_columns_and_types(model, form):
    restored = model.score_input(form(NEW))
    pd.testing.assert_frame_equal(restored.reset_index(drop=True), NEW.reset_index(drop=True))


def booster(library):
    if library == "lightgbm":
        import lightgbm

        return lightgbm.LGBMRegressor(n_estimators=20, min_child_samples=5, verbose=-1)
    if library == "xgboost":
        import xgboost

        return xgboost.XGBRegressor(n_estimators=20, enable_categorical=True)
    import catboost

    settings = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
    return catboost.CatBoostRegressor(20, cat_features=("town", "rooms"), **settings)


@pytest.mark.parametrize("library", ["lightgbm", "xgboost", "catboost"])
def test_a_booster_reads_a_lone_rows_category_as_in_training(library):
    old, new = OLD.drop(columns="sold"), NEW.drop(columns="sold")
    model = cn.InductiveRegressor(booster(library), random_state=0).fit(old, Y)
    singly = [model.predict(row)[0] for row in as_json(new)]
    np.testing.assert_allclose(singly, model.nonconformity_.model.predict(new), rtol=1e-6)
    by_town = [model.predict(as_json(new)[0] | {"town": town})[0] for town in "cab"]
    assert by_town == sorted(set(by_town))


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_a_booster_takes_a_gap_in_any_column(library):
    old = OLD.drop(columns="sold")
    model = cn.InductiveRegressor(booster(library), random_state=0).fit(old, Y)
    gaps = pd.DataFrame(np.nan, [0], old.columns).astype({"town": old.town.dtype})
    assert model.predict(dict.fromkeys(old)) == model.predict(gaps)


def restored(training, rows):
    """The frame that a learner gets for these rows."""
    model = cn.InductiveRegressor(DummyRegressor(), random_state=0).fit(
        training, np.arange(len(training))
    )
    return model.score_input(rows)


MOMENT = datetime.datetime(2024, 1, 31, 9, 30, 0, 250)
# Each type, with a value of it and the way that JSON has that value.
TYPES = {
    "float": (pa.float64(), 3.0, 3),
    "single float": (pa.float32(), 0.5, "0.5"),
    "whole": (pa.int32(), 3, 3.0),
    "long code": (pa.int64(), 2**53 + 1, 2**53 + 1),
    "truth": (pa.bool_(), True, True),
    "text": (pa.string(), "02134", "02134"),
    "code": (pa.string(), "2134", 2134),
    "decimal": (pa.decimal128(6, 2), Decimal("1.10"), 1.1),
    "date": (pa.date32(), MOMENT.date(), "2024-01-31"),
    "moment": (pa.timestamp("us"), MOMENT, "2024-01-31T09:30:00.000250"),
    "moment from a browser": (pa.timestamp("us"), MOMENT, "2024-01-31T09:30:00.000250Z"),
    "zoned": (pa.timestamp("us", "Asia/Tokyo"), MOMENT, "2024-01-31T10:30:00.000250+01:00"),
    "local": (pa.timestamp("us", "Asia/Tokyo"), MOMENT, "2024-01-31T18:30:00.000250"),
    "duration": (pa.duration("us"), datetime.timedelta(hours=26), "P1DT2H"),
    "time of day": (pa.time64("us"), datetime.time(9, 30), "09:30:00"),
    "category": (pa.dictionary(pa.int32(), pa.string()), "a", "a"),
}
NULLABLE = {
    pa.float64(): pd.Float64Dtype(),
    pa.uint8(): pd.UInt8Dtype(),
    pa.int32(): pd.Int32Dtype(),
    pa.int64(): pd.Int64Dtype(),
    pa.bool_(): pd.BooleanDtype(),
    pa.string(): pd.StringDtype(),
}
LIBRARIES = {
    "arrow": lambda table: table,
    "polars": pl.from_arrow,
    "pandas": lambda table: table.to_pandas(),
    "pandas on arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "nullable pandas": lambda table: table.to_pandas(types_mapper=NULLABLE.get),
}


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("name", TYPES)
def test_a_value_from_json_gets_its_columns_type(name, library):
    arrow_type, value, in_json = TYPES[name]
    training = LIBRARIES[library](pa.table({"c": pa.array([value] * 40, arrow_type)}))
    found = restored(training, {"c": in_json})
    assert type(found) is type(training)
    assert found.equals(training[:1])
    with_gap = restored(training, [{"c": in_json}, {"c": None}])
    assert pd.isna(nw.from_native(with_gap)["c"].to_list()).tolist() == [False, True]


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("value", [2.5, 300, -1, 1e30])
def test_a_number_that_its_columns_type_cannot_hold_is_kept(library, value):
    training = LIBRARIES[library](pa.table({"c": pa.array([1] * 40, pa.uint8())}))
    found = restored(training, [{"c": 1}, {"c": value}])
    assert nw.from_native(found)["c"].to_list() == [1, value]


@pytest.mark.parametrize(
    ("categories", "in_json", "codes"),
    [
        (["z", "a"], ["a", None, "new", "z"], [1, -1, 2, 0]),
        ([30, 10], [10.0, "30", 20], [1, 0, 2]),
        (["30", "10"], [10, "30"], [1, 0]),
        ([True, False], [False, "true"], [1, 0]),
        (pd.to_datetime(["2024-02-01", "2024-01-01"]), ["2024-01-01", "2025-01-01"], [1, 2]),
        (pd.interval_range(0, 2), ["(1, 2]", "(0, 1]"], [1, 0]),
    ],
)
def test_categories_keep_their_codes_and_a_new_one_comes_last(categories, in_json, codes):
    training = pd.DataFrame({"c": pd.Categorical.from_codes([0, 1] * 20, categories, True)})
    found = restored(training, [{"c": value} for value in in_json])["c"]
    assert found.cat.codes.tolist() == codes
    assert found.cat.ordered


@pytest.mark.parametrize("gap", [None, np.nan])
def test_a_gap_is_spelt_as_the_encoder_learnt_it(gap):
    training = pd.DataFrame({"c": pd.Series(["a", gap] * 30, dtype=object)})
    learner = make_pipeline(OneHotEncoder(), Ridge())
    model = cn.InductiveRegressor(learner, random_state=0).fit(training, [0, 9] * 30)
    assert (
        model.predict({"c": None}) == model.predict({"c": np.nan}) == model.predict(training[1:2])
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"area": "large"}, "'area' takes a number, but has 'large'"),
        ({"area": [1, 2]}, r"'area' takes a number, but has \[1, 2\]"),
        ({"area": 10**400}, "'area' takes a number"),
        ({"area": "1e999"}, "'area' takes a number"),
        ({"rooms": ""}, "'rooms' takes a number.*None for a gap"),
        ({"town": {"name": "a"}}, "'town' takes text"),
        ({"garden": "maybe"}, "'garden' takes true or false"),
        ({"garden": 2}, "'garden' takes true or false"),
        ({"sold": "01/02/2024"}, "'sold' takes a date"),
        ({"sold": "2024-02-30"}, "'sold' takes a date"),
        ({"sold": 1706693400000}, "'sold' takes a date"),
    ],
)
def test_a_value_of_another_kind_is_refused_by_its_columns_name(model, change, message):
    row = as_json(NEW)[0]
    with pytest.raises(ValueError, match=message):
        model.predict_region(row | change)
    with pytest.raises(ValueError, match="in row 1;"):
        model.predict_region([row, row | change])


def test_rows_of_another_shape_are_refused(model):
    row = as_json(NEW)[0]
    short = {name: value for name, value in row.items() if name != "rooms"}
    for rows, message in [
        (short, "X lacks the column 'rooms'"),
        (NEW.iloc[0].drop("rooms"), "X lacks the column 'rooms'"),
        ([row, short], "row 1 lacks the column 'rooms'"),
        ({}, "X lacks the column 'area', 'rooms'"),
        ([row, [1, 2]], "row 1 must be a dict"),
        (NEW.to_dict("list") | {"rooms": [1]}, "equally long, but have 1, 6"),
        (pd.concat([NEW.iloc[0], NEW.iloc[0, :1]]), "more than one value for 'area'"),
        (NEW["area"], "X is a vector"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.predict(rows)


@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist])
def test_a_dict_is_refused_where_the_columns_had_no_names(form):
    model = cn.InductiveRegressor(Ridge(), random_state=0).fit(form(OLD[["rooms"]].to_numpy()), Y)
    with pytest.raises(ValueError, match="fitted without column names"):
        model.predict({"rooms": 3})


def test_numbered_columns_take_a_series_or_the_text_keys_of_json():
    training = pd.DataFrame(np.c_[OLD.rooms, OLD.garden])
    model = cn.InductiveRegressor(Ridge(), random_state=0).fit(training, Y)
    expected = model.predict(training[:1])
    assert model.predict(training.iloc[0][::-1]) == model.predict(as_json(training)[0]) == expected
    assert model.predict(training[:1].rename(columns=str).to_dict("list")) == expected


@pytest.mark.parametrize("name", ["estimate", 0])
def test_a_series_of_precomputed_predictions_is_still_many_rows(name):
    model = cn.InductiveRegressor("precomputed").calibrate(pd.DataFrame({name: Y}), Y + 1)
    assert model.predict(pd.Series([5.0, 6.0])).tolist() == [5, 6]
    assert model.predict({name: 5}).tolist() == [5]


def test_a_dict_of_lists_is_one_row_where_every_cell_is_a_list():
    training = pd.DataFrame({"tags": [["a"], ["b", "c"]] * 20})
    assert restored(training, {"tags": ["a", "b"]})["tags"].tolist() == [["a", "b"]]
    found = restored(training.assign(n=1), {"tags": [["a"], ["b"]], "n": [1, 2]})
    assert found.to_dict("list") == {"tags": [["a"], ["b"]], "n": [1, 2]}


@pytest.mark.parametrize("form", [list, pd.Series])
def test_a_learner_of_dicts_gets_them_as_they_are(form):
    rows = OLD[["rooms", "town"]].to_dict("records")
    learner = make_pipeline(DictVectorizer(), Ridge())
    model = cn.InductiveRegressor(learner, random_state=0).fit(form(rows), Y)
    sparse_row = {"rooms": 2}
    expected = model.nonconformity_.model.predict([sparse_row, rows[0]])
    np.testing.assert_array_equal(model.predict([sparse_row, rows[0]]), expected)
    assert model.predict(sparse_row) == expected[0]


def test_a_learner_of_texts_takes_a_series_as_many_rows_and_a_dict_by_its_name():
    texts = pd.Series(["good film", "bad film"] * 40, name="review")
    learner = make_pipeline(CountVectorizer(), Ridge())
    model = cn.InductiveRegressor(learner, random_state=0).fit(texts, [1, 0] * 40)
    expected = model.predict(texts[:2])
    assert expected[0] > expected[1]
    np.testing.assert_array_equal(model.predict(as_json(texts[:2].to_frame())), expected)
    assert model.predict({"review": "bad film"}) == expected[1]
    assert model.score_input(texts[:0]).empty


def test_a_row_reaches_a_pipeline_that_picks_columns_by_their_type():
    encoder = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_include="category")),
        ("passthrough", make_column_selector(dtype_include="int64")),
    )
    model = cn.InductiveRegressor(make_pipeline(encoder, Ridge()), random_state=0).fit(OLD, Y)
    assert model.predict(as_json(NEW)[0]) == model.predict(NEW[:1])


def test_one_row_takes_its_category_weight_and_outcome_as_lone_values():
    model = cn.InductiveRegressor(ridge(), random_state=0)
    model.fit(OLD, Y, by=OLD.garden, weights=np.ones(N_TRAINING))
    lone = model.p_values(NEW.iloc[0], PRICE.iloc[N_TRAINING], by=True, weights=2)
    assert lone == model.p_values(NEW[:1], PRICE[N_TRAINING:][:1], by=[True], weights=[2])
    with pytest.raises(ValueError, match="by needs one value for each of 6 rows"):
        model.predict_region(as_json(NEW), by=True)


@pytest.mark.parametrize(
    ("known", "given"),
    [(["1", "2"], [2, 1]), (["1", "2"], [2.0, "1"]), (["false", "true"], [True, False])],
)
def test_a_category_that_is_known_as_text_may_be_given_as_a_code(known, given):
    model = cn.InductiveRegressor("precomputed")
    model.calibrate(np.zeros(20), np.tile([1, 5], 10), by=known * 10)
    assert model.predict_region([0, 0], by=given).high.tolist() == [5, 1]
    assert model.categories_for([0, 0], by=given).tolist() == known[::-1]
    assert model.add_calibration([0, 0], [2, 3], by=given).categories_.tolist() == known


DAYS = pd.date_range("2024-01-01", periods=2)


@pytest.mark.parametrize("has_gaps", [False, True])
@pytest.mark.parametrize(
    ("known", "given"),
    [
        ([1, 2], ["2", "1"]),
        ([0.5, 2.0], ["2", "0.50"]),
        ([False, True], ["true", "FALSE"]),
        (DAYS, ["2024-01-02", "2024-01-01T00:00:00"]),
        (DAYS.date, ["2024-01-02", "2024-01-01T00:00:00"]),
        (DAYS.tz_localize("Asia/Tokyo"), ["2024-01-01T15:00:00Z", "2024-01-01T00:00:00+09:00"]),
        (pd.to_timedelta([1, 2], "D"), ["P2D", "24 h"]),
        (pd.interval_range(0, 2), ["(1, 2]", "(0, 1]"]),
    ],
)
def test_a_category_of_any_type_may_be_given_as_text(known, given, has_gaps):
    by = pd.Series(known).reindex([0, 1] * 10)
    if has_gaps:
        by = [*by, None, None]
    model = cn.InductiveRegressor("precomputed")
    model.calibrate(np.zeros(len(by)), np.resize([1, 5], len(by)), by=by)
    categories = model.categories_.tolist()
    assert model.predict_region([0, 0], by=given).high.tolist() == [5, 1]
    with pytest.warns(cn.ConformalWarning, match="no calibration row is in the category 'other'"):
        model.predict_contour([0, 0], by=[given[0], "other"])
    assert model.add_calibration([0, 0], [2, 3], by=given).categories_.tolist() == categories


@pytest.mark.parametrize(
    ("known", "given"),
    [([1, 2], ["2", "1"]), (["1", "2"], [2, 1]), (DAYS, ["2024-01-02", "2024-01-01"])],
)
def test_partial_fit_adds_to_a_category_that_is_given_in_another_type(known, given):
    by = pd.Series(known).reindex([0, 1] * 15 + [1, 0])
    whole = cn.TransductiveRegressor(ridge()).fit(OLD[:32], Y[:32], by=by)
    grown = cn.TransductiveRegressor(ridge()).fit(OLD[:30], Y[:30], by=by[:30])
    grown.partial_fit(OLD[30:32], Y[30:32], by=given)
    assert grown.categories_.tolist() == whole.categories_.tolist()
    found, expected = (model.p_values(OLD[32:34], Y[32:34], by=given) for model in (grown, whole))
    assert found.tolist() == expected.tolist()


@pytest.mark.parametrize("step", [1, -1])
def test_a_day_is_one_category_as_a_date_and_as_its_midnight(step):
    days = pd.date_range("2024-01-01", periods=3)
    known, given = [days.date, days.to_numpy()][::step]
    model = cn.InductiveRegressor("precomputed")
    model.calibrate(np.zeros(40), np.arange(40), by=np.tile(known[:2], 20))
    assert len(model.add_calibration([0, 0], [2, 3], by=given[1:]).categories_) == 3


def test_partial_fit_takes_one_row_and_its_outcome():
    singly = cn.TransductiveRegressor(ridge()).fit(OLD[:-2], Y[:-2], by=OLD.town[:-2])
    singly.partial_fit(OLD.iloc[-2], Y.iloc[-2], by=OLD.town.iloc[-2])
    singly.partial_fit(as_json(OLD)[-1], Y.iloc[-1], by=OLD.town.iloc[-1])
    pd.testing.assert_frame_equal(singly.X_.reset_index(drop=True), OLD.reset_index(drop=True))
    np.testing.assert_array_equal(singly.y_, Y)


@pytest.mark.parametrize("name", ["inductive", "dated", "Venn-Abers", "threshold", "outliers"])
@with_unlike_rows
def test_calibrate_takes_a_list_of_dicts(name):
    more, price = homes(100)
    more["rooms"] += 1
    outcomes = {"inductive": [price], "dated": [price], "outliers": []}.get(name, [price > 160])
    model = MODELS[name]()
    twin = pickle.loads(pickle.dumps(model))
    model.calibrate(as_json(more), *outcomes)
    assert answers(model, OLD[:9]) == answers(twin.calibrate(more, *outcomes), OLD[:9])


def test_a_refit_forgets_the_last_tables_types():
    model = MODELS["inductive"]()
    model.predict(NEW.iloc[0])
    copied = pickle.loads(pickle.dumps(model))
    assert copied.predict(NEW.iloc[0]) == model.predict(NEW[:1])
    model.fit(OLD.assign(rooms=OLD.rooms.astype(str)), Y)
    assert model.score_input(as_json(NEW)[0] | {"rooms": "many"})["rooms"].tolist() == ["many"]


@with_unlike_rows
def test_a_model_with_no_made_up_rows_goes_by_each_columns_kind():
    """As from a file of the first format."""
    model = MODELS["inductive"]()
    expected = model.predict(NEW)
    model.mock_rows_ = None
    np.testing.assert_array_equal(model.predict(as_json(NEW)), expected)


def test_a_dated_model_finds_a_series_time_in_its_name():
    by_date = X.set_index("sold")
    model = cn.DatedRegressor(cn.InductiveRegressor(ridge(), random_state=0), "sold").fit(
        by_date[:-6], Y
    )
    assert model.routes(by_date.iloc[-1]).tolist() == ["backtest"]
    assert model.predict_frame(by_date.iloc[-1]).equals(model.predict_frame(by_date[-1:]))


@pytest.mark.parametrize(
    "form", [as_json, lambda frame: as_json(frame)[0], lambda frame: frame.iloc[0]]
)
def test_a_forecaster_takes_in_one_row(form):
    table = pd.DataFrame({"day": X.sold, "shop": 7, "units": PRICE})[:41]
    columns = {"time": "day", "target": "units", "series": "shop"}
    updated = cn.Forecaster(2).fit(table[:40], **columns).update(form(table[40:]))
    expected = cn.Forecaster(2).fit(table, **columns).predict_frame()
    pd.testing.assert_frame_equal(updated.predict_frame(), expected)
    with pytest.raises(ValueError, match="lack the column 'units'"):
        updated.update({"day": "2021-01-01", "shop": 7})
