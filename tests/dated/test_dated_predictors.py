"""Later rows get a backtest or the forecaster, and other rows get what they always did."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

import consonant as cn
from consonant.data import TableEncoder
from consonant.dated import DatedClassifier, DatedRegressor
from consonant.evaluation import evaluate_in_time_order
from tests.dated.made_up import cut, kernel_classifier, line, shops, trees
from tests.helpers import with_unlike_rows

pytestmark = pytest.mark.filterwarnings("ignore:some rows lie further ahead")

X, Y = shops()
OLD, OLD_Y, NEW, NEW_Y = cut(X, Y, 4)
MIXED = X.sample(60, random_state=0)


@pytest.fixture(scope="module")
def model():
    return DatedRegressor(trees(), "date").fit(OLD, OLD_Y)


def ends(model, rows, **options):
    region = model.predict_region(rows, **options)
    return np.column_stack([region.low, region.high])


@with_unlike_rows
def test_later_rows_are_covered_by_intervals_that_say_something():
    covered, before, widths = [], [], []
    for seed in range(4):
        old, old_y, new, new_y = cut(*shops(seed, n_months=72), 10)
        region = DatedRegressor(trees(), "date").fit_lazily(old, old_y).predict_region(new)
        covered.append(region.contains(new_y).mean())
        widths.append(region.size.mean())
        before.append(trees().fit(old, old_y).predict_region(new).contains(new_y).mean())
    assert np.mean(before) < 0.8
    assert 0.88 < np.mean(covered) < 0.99
    assert np.mean(widths) < 6.5  # one who knew the model would need about 4


@with_unlike_rows
@pytest.mark.parametrize("value", [np.inf, -np.inf])
def test_an_infinite_feature_gives_a_wide_region_and_not_an_empty_one(value):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"date": pd.date_range("2020-01-01", periods=120), "x": rng.random(120)})
    learner = make_pipeline(TableEncoder(), HistGradientBoostingRegressor(max_iter=3))
    model = DatedRegressor(cn.InductiveRegressor(learner, random_state=0), "date")
    model.fit_lazily(X, 9 * X["x"] + rng.normal(size=120))
    (size,) = model.predict_region({"date": "2020-05-05", "x": value}).size
    assert 1e6 < size < np.inf


def test_a_mixed_batch_keeps_what_one_calibration_row_adds():
    """A few outcomes break the learnt limits, which raises the least p-value above that."""
    y = np.maximum(np.round(OLD_Y), 0) + 0.0
    model = DatedRegressor(trees().set_params(integer="auto"), "date").fit(OLD, y)
    model.calibrate(NEW, np.round(np.abs(NEW_Y)) + 0.5 * (np.arange(len(NEW)) == 0))
    alone = model.predict_contour(OLD[:1]).floor
    assert np.all(alone.value > alone.step)
    assert model.predict_contour(pd.concat([OLD[:1], NEW[:1]])).floor.step[0] == alone.step


def test_a_young_tables_months_do_not_take_its_trend_over():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"date": pd.date_range("2020-01-01", periods=120), "x": rng.random(120)})
    y = np.arange(120) + rng.normal(size=120)
    region = DatedRegressor(trees(), "date").fit_lazily(X[:100], y[:100]).predict_region(X[100:])
    assert region.contains(y[100:]).mean() >= 0.8
    assert region.size.mean() < 6


def test_rows_within_the_dates_get_the_wrapped_predictors_answers(model):
    plain = trees().fit(OLD, OLD_Y)
    assert np.array_equal(ends(model, OLD), ends(plain, OLD))
    assert model.guarantee_for(model.routes(OLD)) == plain.guarantee
    undated = NEW.assign(date=pd.NaT)
    assert set(model.routes(undated)) == {"within"}


@pytest.mark.parametrize("wrapped", [trees(), trees(cn.CrossRegressor)])
@pytest.mark.parametrize("columns", [["date", "shop", "price"], ["date", "shop"]])
def test_an_answer_does_not_depend_on_its_batch(wrapped, columns):
    model = DatedRegressor(wrapped, "date").fit_lazily(OLD[columns], OLD_Y)
    rows = pd.concat([NEW[::9], OLD[::90], NEW[:1].assign(shop="other")])[columns]
    assert len(set(model.routes(rows))) == 3
    settings = {"alpha": [0.1, 0.5], "event": cn.above(80)}
    alone = pd.concat([model.predict_frame(rows[k : k + 1], **settings) for k in range(len(rows))])
    pd.testing.assert_frame_equal(model.predict_frame(rows, **settings), alone)
    assert np.array_equal(model.predict(rows), alone["prediction"])
    together = model.predict_contour(rows)
    assert together[0].steps()[2].max() == together[-2].steps()[2].max() == 1


def test_the_order_of_the_training_rows_does_not_matter(model):
    order = np.random.default_rng(0).permutation(len(OLD))
    shuffled = DatedRegressor(trees(), "date").fit_lazily(OLD.iloc[order], OLD_Y[order])
    assert np.allclose(ends(shuffled, NEW), ends(model, NEW))


def test_a_change_of_units_only_rescales(model):
    rescaled = DatedRegressor(trees(), "date").fit_lazily(OLD, 1024 * OLD_Y)
    assert np.allclose(ends(rescaled, NEW), 1024 * ends(model, NEW), rtol=1e-4)


def test_a_lead_beyond_the_backtest_widens_and_warns():
    rng = np.random.default_rng(0)
    old = pd.DataFrame({"week": np.arange(20).repeat(30), "x": rng.random(600)})
    model = DatedRegressor(line(), "week").fit_lazily(old, old["x"] + rng.normal(size=600))
    with pytest.warns(cn.ConformalWarning, match="further ahead"):
        sizes = model.predict_region(pd.DataFrame({"week": [20, 29, 59, 179], "x": 0.5})).size
    assert np.all(np.diff(sizes) > 0)
    assert sizes[2] > 1.9 * sizes[1]


def test_an_unseen_series_is_calibrated_on_held_out_series():
    X, y = shops(n_shops=60, n_months=12)
    is_known = X["shop"].str[1:].astype(int).to_numpy() < 30
    old, old_y, *_ = cut(X[is_known], y[is_known], 2)
    *_, new, new_y = cut(X[~is_known], y[~is_known], 2)
    model = DatedRegressor(line(), "date").fit_lazily(old, old_y)
    assert set(model.routes(new)) == {"new series"}
    region = model.predict_region(new)
    assert region.contains(new_y).mean() > 0.8
    assert region.size.mean() < 80  # shops' levels have sd 10


def test_a_bare_table_gets_the_forecasters_answers_at_each_rows_lead():
    is_kept = ~((OLD["shop"] == "s3") & (OLD["date"] > "2022-09-01")).to_numpy()  # it ends early
    old = OLD[is_kept].drop(columns="price").assign(month=lambda rows: rows["date"].dt.month)
    model = DatedRegressor(trees(), "date").fit_lazily(old, OLD_Y[is_kept])
    forecaster = cn.Forecaster(5).fit(
        old.assign(y=OLD_Y[is_kept]), time="date", target="y", series="shop"
    )
    expected = forecaster.predict_frame().sample(frac=1, random_state=0)
    rows = expected.assign(month=expected["date"].dt.month)
    answers = model.predict_frame(rows)
    pd.testing.assert_frame_equal(answers, expected[answers.columns])
    assert model.guarantee_for(model.routes(rows)).kind == "over_time"

    too_far = rows[:1].assign(date=pd.Timestamp("2200-01-01"))
    assert model.routes(too_far).tolist() == ["backtest"]
    assert np.isfinite(ends(model, too_far)).all()


def test_short_series_and_far_leads_leave_each_forecast_with_its_own_series_and_date():
    months = pd.date_range("2015-01-01", periods=60, freq="MS")
    lengths = {"a": 2, "b": 60, "c": 3, "d": 60}
    old = pd.concat(pd.DataFrame({"date": months[-n:], "shop": k}) for k, n in lengths.items())
    y = old["shop"].map({"a": 1, "b": 10, "c": 100, "d": 1000}) * (old["date"].dt.month + 0.5)
    model = DatedRegressor(line(), "date").fit_lazily(old, y)
    new = pd.DataFrame({"date": pd.to_datetime(["2023-07", "2020-02"]), "shop": ["b", "d"]})
    np.testing.assert_allclose(model.predict(new), [75, 2500], rtol=0.01)
    with pytest.warns(cn.ConformalWarning, match="stricter than any level"):
        model.predict_region(new, 1e-4)


def test_a_lone_series_is_not_taken_for_another():
    is_first = (OLD["shop"] == "s0").to_numpy()
    model = DatedRegressor(line(), "date").fit(OLD[is_first][["date", "shop"]], OLD_Y[is_first])
    assert model.routes(NEW[:2]).tolist() == ["forecast", "new series"]
    with pytest.warns(cn.ConformalWarning, match="too few rows"):
        assert np.isinf(model.predict_region(NEW[:2]).size).tolist() == [False, True]


def test_categories_are_calibrated_apart():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"period": np.arange(30).repeat(60), "x": rng.random(1800)})
    by = rng.choice(["calm", "wild"], 1800)
    y = X["period"] + rng.normal(size=1800) * np.where(by == "wild", 10, 1)
    model = DatedRegressor(line(), "period").fit_lazily(X[:1500], y[:1500], by=by[:1500])
    region = model.predict_region(X[1500:], by=by[1500:])
    covered = pd.Series(region.contains(y[1500:])).groupby(by[1500:]).mean()
    assert covered.between(0.85, 0.995).all()
    assert "within each category" in model.guarantee_for(["backtest"]).at(0.1)


@pytest.mark.parametrize("mondrian", [False, True])
@with_unlike_rows
def test_sets_of_labels_allow_for_a_boundary_that_wanders(mondrian):
    covered, before, sizes = [], [], []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame({"period": np.arange(24).repeat(60), "x": rng.normal(size=1440)})
        boundary = rng.normal(0, 0.2, 24).cumsum().repeat(60)
        y = np.where(X["x"] + rng.normal(0, 0.3, 1440) > boundary, "a", "b")
        model = DatedClassifier(kernel_classifier(mondrian=mondrian), "period").fit(
            X[:1200], y[:1200]
        )
        region = model.predict_region(X[1200:])
        covered.append(region.contains(y[1200:]).mean())
        sizes.append(region.size.mean())
        before.append(model.within_.predict_region(X[1200:]).contains(y[1200:]).mean())
    assert np.mean(before) < 0.85
    assert np.mean(covered) > 0.87
    assert np.mean(sizes) < 1.6

    rows = pd.DataFrame({"period": [3, 20, 23, 29, 90, 9000], "x": 0.0})
    together = model.p_values(rows)
    assert np.array_equal(together, np.vstack([model.p_values(rows[k : k + 1]) for k in range(6)]))
    with pytest.warns(cn.ConformalWarning, match="too few rows"):
        assert model.predict_region(rows).size[-1] == 2


def test_two_dates_are_enough_and_one_is_refused():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"year": np.repeat([2020, 2021, 2022], 200), "x": rng.random(600)})
    y = 10 * X["x"] + 3 * (X["year"] - 2020) + rng.normal(size=600)
    region = DatedRegressor(trees(), "year").fit_lazily(X[:400], y[:400]).predict_region(X[400:])
    assert region.contains(y[400:]).mean() > 0.9
    assert np.isfinite(region.size).all()
    with pytest.raises(ValueError, match="two different values"):
        DatedRegressor(trees(), "year").fit(X[:200], y[:200])


def test_too_few_rows_give_the_whole_line_and_a_constant_gives_a_point():
    X = pd.DataFrame({"year": range(2000, 2031), "x": np.arange(31) % 4 / 7})
    for n_rows in (3, 8):
        model = DatedRegressor(line(cn.TransductiveRegressor), "year").fit(X[:n_rows], X.x[:n_rows])
        with pytest.warns(cn.ConformalWarning, match="too few rows"):
            assert model.predict_region(X[30:]).size == np.inf
    for value in (0.0, 0.1):
        model = DatedRegressor(line(), "year").fit(X[:30], np.full(30, value))
        region = model.predict_region(X[30:])
        assert region.contains([value]) and region.size < 1e-6


def test_a_doubtful_date_counts_only_when_more_rows_pass_it_than_chance_explains():
    rng = np.random.default_rng(0)
    days = pd.Timestamp("1950-01-01") + pd.to_timedelta(rng.integers(20_000, size=400), "D")
    X = pd.DataFrame({"joined": days, "x": rng.random(400)})
    model = cn.recommend(X[:300], X["x"][:300]).fit_lazily(X[:300], X["x"][:300])
    new = X[300:].copy()
    new.iloc[:3, 0] = pd.Timestamp("2006-01-01")
    assert set(model.routes(new)) == {"within"}
    assert set(model.routes(new[:3])) == {"backtest"}


def test_a_gap_or_a_stray_among_the_training_dates_hides_no_later_row():
    old = OLD.copy()
    old.loc[5, "date"] = pd.Timestamp("2205-01-01")
    old.loc[6, "date"] = pd.NaT
    old.loc[7:15, "date"] = pd.Timestamp("2204-01-01")
    with pytest.warns(cn.ConformalWarning, match="lies far from all the others: 10"):
        model = DatedRegressor(trees(), "date").fit_lazily(old, OLD_Y)
    assert set(model.routes(NEW)) == {"backtest"}
    assert model.predict_region(NEW).contains(NEW_Y).mean() > 0.85


def test_later_rows_are_promised_nothing(model):
    assert "at least" not in str(model.guarantee_for(model.routes(NEW)))
    both = model.guarantee.at(0.1)
    assert "no promise" in both
    assert "within the training dates: on average" in both
    with pytest.raises(ValueError, match="only for rows within"):
        model.predict_region(NEW, delta=0.1)


@pytest.mark.parametrize("columns", [["date", "shop", "price"], ["date", "shop"]])
def test_a_saved_model_gives_the_same_answers(columns, tmp_path):
    learner = cn.nonconformity.AbsError(cn.recipes.SCORES["AbsError"].build("linear").learner)
    model = DatedRegressor(cn.InductiveRegressor(learner, random_state=0), "date").fit_lazily(
        OLD[columns], OLD_Y
    )
    rows = pd.concat([MIXED, NEW[:2].assign(shop="other")])
    expected = model.predict_frame(rows)
    cn.save(model, tmp_path / "dated.model")
    for copy in (cn.load(tmp_path / "dated.model"), pickle.loads(pickle.dumps(model))):
        pd.testing.assert_frame_equal(copy.predict_frame(rows), expected)


def test_a_file_checks_the_learner_for_later_rows(tmp_path, monkeypatch):
    model = DatedRegressor(cn.TransductiveRegressor(line().nonconformity), "date").fit(OLD, OLD_Y)
    cn.save(model, tmp_path / "dated.model")
    monkeypatch.setattr(Ridge, "predict", lambda self, X: np.zeros(len(X)))
    with pytest.raises(ValueError, match="no longer gives the answers"):
        cn.load(tmp_path / "dated.model")


def test_polars_gives_what_pandas_does(model):
    other = DatedRegressor(trees(), "date").fit_lazily(pl.from_pandas(OLD), OLD_Y)
    assert np.allclose(ends(other, pl.from_pandas(NEW)), ends(model, NEW))
    assert len(model.predict_frame(NEW[:0])) == 0


def test_bad_input_is_named(model):
    with pytest.raises(NotFittedError):
        DatedRegressor(trees(), "date").predict(NEW)
    with pytest.raises(ValueError, match="no column 'day'"):
        DatedRegressor(trees(), "day").fit(OLD, OLD_Y)
    with pytest.raises(TypeError, match="must be a frame"):
        DatedRegressor(trees(), "date").fit(np.ones((9, 2)), range(9))
    with pytest.raises(TypeError, match="precomputed"):
        DatedRegressor(cn.InductiveRegressor("precomputed"), "date").fit(OLD, OLD_Y)
    with pytest.raises(ValueError, match="held dates in training"):
        model.predict(NEW.assign(date=7))


def test_time_order_shows_what_shuffling_hides():
    X, y = shops(n_shops=4, n_months=80)
    assert cn.evaluate(trees(), X, y).accuracy() > 0.85
    assert evaluate_in_time_order(trees(), X, y, time="date").accuracy() < 0.8
    result = evaluate_in_time_order(DatedRegressor(trees(), "date"), X, y)
    assert result.accuracy() > 0.85
    assert sorted(result.rows["row"]) == list(range(4 * 56, 4 * 80))


@pytest.mark.parametrize("name", ["date", None])
@pytest.mark.parametrize("as_periods", [False, True])
def test_an_index_of_dates_is_the_time(name, as_periods, tmp_path):
    def indexed(rows):
        rows = rows.set_index("date").rename_axis(name)
        return rows.to_period("M") if as_periods else rows

    old, new = indexed(OLD[-72:]), indexed(NEW)
    model = cn.recommend(old, OLD_Y[-72:]).fit(old, OLD_Y[-72:])
    assert set(model.routes(new)) == {"backtest"}
    cn.save(model, tmp_path / "model")
    answers = cn.load(tmp_path / "model").predict_frame(new)
    assert answers.index.equals(new.index)
    assert ((answers.low_90 <= NEW_Y) & (answers.high_90 >= NEW_Y)).mean() > 0.85
    with pytest.warns(cn.ConformalWarning, match="taken to lie within the training dates"):
        assert set(model.routes(new.reset_index(drop=True))) == {"within"}


@pytest.mark.parametrize("written", [lambda dates: dates.dt.date, lambda dates: dates.astype(str)])
def test_one_level_of_an_index_may_be_the_time(written):
    def indexed(rows):
        return rows.assign(date=written(rows["date"])).set_index(["shop", "date"])

    model = cn.recommend(indexed(OLD), OLD_Y).fit_lazily(indexed(OLD), OLD_Y)
    assert set(model.routes(indexed(NEW))) == {"backtest"}


def test_a_row_far_beyond_an_unordered_date_is_later_in_any_batch():
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 2000, 300), unit="D")
    log = pd.DataFrame({"joined": days, "x": rng.random(300)})
    model = DatedRegressor(line(), "joined", guessed=True).fit_lazily(log, log["x"])
    beyond = log[:2].assign(joined=days.max() + pd.to_timedelta([3, 900], unit="D"))
    assert model.routes(pd.concat([log[:50], beyond]))[-2:].tolist() == ["within", "backtest"]


def test_a_year_in_no_order_is_the_time_only_if_the_outcomes_move_with_it():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"year": rng.integers(2005, 2019, 300), "x": rng.random(300)})
    noise = rng.normal(size=300)
    assert isinstance(cn.recommend(rows, noise), cn.InductiveRegressor)
    assert cn.recommend(rows, noise + rows["year"] / 5).time == "year"
