"""What the HTML page says, and what it takes to make it."""

import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from consonant.cli.reporting import _digest, _shuffling, _trial
from consonant.cli.reporting._leaders import Leaders
from consonant.cli.reporting._no_columns import plain_set_size, plain_size
from consonant.evaluation import CoverageLine, Verdict
from consonant.imprecise import NumberSpace
from consonant.predictors import Guarantee, Predictor
from consonant.report import LISTED_ROWS, Check, Findings, Rows, Subject, prediction_page
from consonant.report._backtest import records_of
from consonant.report._sizes import comparison
from consonant.tables import Piece
from tests.cli.pages import Page
from tests.cli.tables import write

LINEAR = "--target y --learner linear --score AbsError"
TRAINED = f"predict new.csv --train old.csv {LINEAR} --report r.html"
SAVED = "predict new.csv --model m --report r.html"
LABELS = "predict new.csv --train old.csv --target y --learner linear --report r.html"
HELD = "How often did"


def prices(rng, n_rows):
    """`size` matters most, `age` a little, and `noise` and `shop` not at all."""
    size, age, noise = rng.normal(size=(3, n_rows))
    y = 100 + 10 * size + 3 * age + rng.normal(size=n_rows)
    shop = rng.choice(["north", "south"], n_rows)
    return pd.DataFrame({"noise": noise, "age": age, "size": size, "shop": shop, "y": y})


def loans(rng, n_rows):
    debt, noise = rng.normal(size=(2, n_rows))
    y = np.where(debt + rng.normal(size=n_rows) / 2 > 1.7, "bad", "good")
    return pd.DataFrame({"noise": noise, "debt": debt, "y": y})


def save(**tables):
    for name, table in tables.items():
        table.to_csv(f"{name}.csv", index=False)


def test_a_kept_promise_reads_as_one_in_plain_words(run, rng):
    new = prices(rng, 400)
    save(old=prices(rng, 3000), new=new)
    low, high = run(TRAINED).table[["low_90", "high_90"]].to_numpy(float).T
    page = Page()
    assert (page.tone, page.headline) == ("good", "The promise was kept")
    assert f"{np.sum((low <= new.y) & (new.y <= high))} of 400 rows" in page.opening
    ours, plain = map(float, page.bars("How precise").values())
    assert ours == pytest.approx(np.mean(high - low), rel=0.005)
    assert plain == pytest.approx(2 * 1.645 * np.sqrt(110), rel=0.1)
    assert not re.search(r"alpha|conformal|calibrat|exchangeab|region|cover|--", page.opening)
    assert "trial" not in page.text


@pytest.mark.parametrize("command", [TRAINED, SAVED], ids=["trained", "saved"])
def test_all_the_new_rows_decide_though_the_first_are_sound(run, rng, command, monkeypatch):
    monkeypatch.setattr(_digest, "SAMPLED_ROWS", 200)
    new = prices(rng, 3500)
    new.loc[2100:, "y"] *= 1.6
    save(old=prices(rng, 600), new=new)
    run(f"fit old.csv {LINEAR} --out m")
    n_covered = re.search(r"\(([\d,]+) of 3,500 rows\)", run(command).err)[1]
    page = Page()
    assert (page.tone, page.headline) == ("bad", "The promise was broken")
    assert f"No. The range held the truth in {n_covered} of 3,500 rows" in page.opening
    assert page.table(HELD)["Finding"] == ["✕ Broken"]
    assert "trial" not in page.text


def test_a_broken_category_is_named(run, rng):
    new = prices(rng, 600)
    new.loc[new.index[:60], "shop"] = "east"
    new.loc[new.index[:25], "y"] += 20
    old = prices(rng, 1500)
    old.loc[old.index[:500], "shop"] = "east"
    save(old=old, new=new)
    run(f"{TRAINED} --by shop")
    page = Page()
    assert page.headline == "The promise was broken for the category “east”"
    table = page.table(HELD)
    findings = dict(zip(table["Which rows"], table["Finding"], strict=True))
    assert findings.pop("Category: east") == "✕ Broken"
    assert set(findings.values()) == {"✓ Kept"}


def test_a_rare_label_that_is_missed_is_marked_though_it_has_no_promise(run, rng):
    save(old=loans(rng, 2000), new=loans(rng, 2000))
    run(f"{LABELS} --pooled")
    page = Page()
    assert page.headline == "The promise was kept overall, but fails for the label “bad”"
    assert "✕ Falls short" in page.table(HELD)["Finding"]
    assert len(page.pictures("Can the probabilities")) == 1
    assert set(page.table("The worst misses")["True label"]) == {"bad"}


def test_three_rows_are_too_few_to_judge_or_for_a_histogram(run, rng):
    save(old=prices(rng, 300), new=prices(rng, 3))
    run("predict new.csv --train old.csv --target y --learner linear --report r.html")
    page = Page()
    assert page.headline == "Too few outcomes are known to judge the promise"
    assert re.search(r"in \d of 3 rows .* a separate trial on 300 past rows", page.opening)
    assert page.table("A trial on past rows")["Rows"] == ["300"]
    assert page.pictures("How precise") == []
    assert page.rows("Which rows matter") == [0, 1, 2]


def test_equal_widths_get_no_histogram_and_no_list(run, rng):
    save(old=prices(rng, 300), new=prices(rng, 200))
    run(TRAINED)
    assert Page().pictures("How precise") == [] and "The least certain" not in Page().text


def test_a_model_is_not_judged_by_the_rows_that_it_learnt_from(run, rng):
    save(old=prices(rng, 200))
    run(f"predict old.csv --train old.csv {LINEAR} --report r.html")
    assert Page().headline == "The table holds the rows that the model learnt from"


def test_a_saved_model_is_not_judged_by_its_training_table_with_more_rows_added(run, rng):
    table = prices(rng, 700)
    save(old=table[:600], new=table)
    run(f"fit old.csv {LINEAR} --out m")
    run(SAVED)
    page = Page()
    assert page.headline == "The table holds the rows that the model learnt from"
    assert "flatter" in page.opening


def test_wrong_units_lead_the_page_without_any_outcome(run, rng):
    new = prices(rng, 200).drop(columns="y")
    save(old=prices(rng, 600), new=new.assign(size=new["size"] * 50 + 200))
    run(f"fit old.csv {LINEAR} --out m")
    run(SAVED)
    page = Page()
    assert page.tone == "doubt" and "unlike the old" in page.headline
    assert "'size'" in page.opening and "'age'" not in page.opening


def test_a_column_that_gives_the_outcome_away_is_a_caution(run, rng):
    old = prices(rng, 200)
    save(old=old.assign(tax=old.y / 5))
    run(f"evaluate old.csv {LINEAR} --report r.html")
    assert "The column 'tax' gives 'y' away." in Page().opening


def test_rows_in_time_order_decide_an_evaluation(run, rng):
    days = pd.date_range("2024-01-01", periods=300).astype(str)
    write("old.csv", day=days, x=rng.normal(size=300), y=np.arange(300) + rng.normal(size=300))
    measures = run(f"evaluate old.csv {LINEAR} --report r.html").table
    page = Page()
    n_covered = round(90 * float(measures.time_order_coverage[0]))
    assert f"in {n_covered} of 90 trial rows" in page.opening
    assert "Was the aim met?" in page.opening
    assert page.table("A trial on past rows")["Rows"] == ["300"]


def test_the_lists_are_those_of_the_whole_output(run, rng, short_pieces):
    new = prices(rng, 400)
    new["y"] += rng.normal(size=400) * (new["size"] + 3)
    old = prices(rng, 600)
    old["y"] += rng.normal(size=600) * (old["size"] + 3)
    save(old=old, new=new)
    table = run(f"{LABELS} --event >105 --select 0.2").table
    low, high, chance = table[["low_90", "high_90", "probability"]].to_numpy(float).T

    def first(keys):
        return sorted(range(400), key=lambda at: -keys[at])[:LISTED_ROWS]

    page = Page()
    is_selected = (table.selected == "True").to_numpy()
    assert page.rows("The selected")[:LISTED_ROWS] == first(np.where(is_selected, chance, -1))
    assert f"{is_selected.sum()} of 400 rows, for their chance of being “>105”" in page.opening
    assert page.rows("The least certain") == first(high - low)
    assert page.rows("The worst misses") == first(np.maximum(low - new.y, new.y - high))


def test_the_riskiest_are_those_likeliest_to_have_the_rare_label(run, rng):
    save(old=loans(rng, 1500), new=loans(rng, 900))
    chance = run(f"{LABELS} --event bad").table.probability.to_numpy(float)
    run(LABELS)
    assert chance[Page().rows("The riskiest")].tolist() == sorted(chance)[::-1][:LISTED_ROWS]


@given(
    st.lists(st.lists(st.sampled_from([0.0, 1.0, 2.0, np.inf, np.nan]), max_size=6), max_size=5),
    st.integers(1, 4),
)
def test_leaders_are_the_first_of_a_stable_sort(pieces, count):
    leaders = Leaders(count)
    start = 0
    for keys in map(np.array, pieces):
        numbers = start + np.arange(len(keys))
        leaders.offer(keys, Rows(numbers, Piece([], []), keys, keys).take)
        start += len(keys)
    keys = [key for piece in pieces for key in piece]
    entering = [at for at, key in enumerate(keys) if not np.isnan(key)]
    kept = [] if leaders.rows is None else leaders.rows.numbers.tolist()
    assert kept == sorted(entering, key=lambda at: -keys[at])[:count]


@pytest.mark.parametrize("has_outcomes", [True, False])
@pytest.mark.parametrize("method", ["inductive", "transductive"])
def test_a_saved_model_names_its_columns_and_its_yardstick(run, rng, has_outcomes, method):
    new = prices(rng, 200)
    save(old=prices(rng, 600), new=new if has_outcomes else new.drop(columns="y"))
    run(f"fit old.csv {LINEAR} --method {method} --out m")
    run(SAVED)
    page = Page()
    effects = page.bars("Which columns matter")
    assert list(effects)[:2] == ["size", "age"]
    assert {effects["noise"], effects["shop"]} <= {"none seen", "1%"}
    assert ("error of the predictions" in page.text) == has_outcomes
    assert float(page.bars("How precise")["Knowing no columns"]) == pytest.approx(34.5, rel=0.15)


def test_a_yardstick_that_cannot_be_had_is_left_out(run, rng):
    save(old=prices(rng, 200), new=prices(rng, 40).drop(columns="y"))
    run(f"fit old.csv {LINEAR} --method cross --out m")
    run(SAVED)
    assert "Too few outcomes are at hand" in Page().opening


def test_the_columns_of_a_wide_table_are_found_by_blocks(run, rng, monkeypatch):
    monkeypatch.setattr(_shuffling, "_MOST_SHUFFLES", 5)
    table = pd.DataFrame(rng.normal(size=(500, 30))).add_prefix("x")
    table["y"] = 3 * table.x7 + table.x29 + rng.normal(size=500) / 3
    save(old=table[:300], new=table[300:])
    run(TRAINED)
    in_batches = Page().bars("Which columns matter")
    assert list(in_batches)[:2] == ["x7", "x29"]
    monkeypatch.setattr(_shuffling, "_CELLS_IN_A_CALL", 1)
    run(TRAINED)
    assert Page().bars("Which columns matter") == in_batches


def test_wild_outcomes_are_drawn_at_the_edge(run, rng):
    new = prices(rng, 100)
    new.loc[:1, "y"] = [1e308, -1e308]
    save(old=prices(rng, 200), new=new)
    assert run(TRAINED).code == 0
    assert "the wildest values are drawn at the edge" in Page().text


def test_a_report_runs_the_model_on_no_more_rows_as_the_table_grows(run, rng, monkeypatch):
    monkeypatch.setattr(_digest, "SAMPLED_ROWS", 200)
    save(old=prices(rng, 300))
    run(f"fit old.csv {LINEAR} --out m")
    n_rows = []
    score_input = Predictor.score_input

    def counted(self, X):
        n_rows.append(len(X))
        return score_input(self, X)

    monkeypatch.setattr(Predictor, "score_input", counted)
    extra, sizes = [], []
    for length in (1000, 8000):
        save(new=prices(rng, length))
        run("predict new.csv --model m")
        alone = sum(n_rows)
        run(SAVED)
        extra.append(sum(n_rows) - 2 * alone)
        n_rows.clear()
        sizes.append(Path("r.html").stat().st_size)
    assert 0 < extra[0] == extra[1] and sizes[1] < 1.1 * sizes[0]


def test_a_trial_takes_a_part_of_a_long_table(run, rng, monkeypatch):
    monkeypatch.setattr(_trial, "_MOST_ROWS", 200)
    save(old=prices(rng, 600), new=prices(rng, 1).drop(columns="y"))
    run(TRAINED)
    assert "a separate trial on 200 past rows" in Page().opening


@given(st.lists(st.integers(0, 30), min_size=10, max_size=14), st.sampled_from([0.1, 0.3, 0.5]))
def test_the_plain_width_is_that_of_the_shortest_interval(values, alpha):
    widths = [
        high - low
        for low, high in combinations(sorted(values), 2)
        if sum(low <= value <= high for value in values) >= (1 - alpha) * len(values) - 1e-9
    ]
    assert plain_size(np.array(values, dtype=float), alpha, None) == min(widths)


def test_the_plain_set_holds_every_label_that_has_a_promise():
    y = np.array([*"a" * 85, *"b" * 10, *"c" * 4, "d"])
    assert plain_set_size(y, 0.2, []) == 1
    assert plain_set_size(y, 0.1, []) == 2
    assert plain_set_size(y, 0.25, ["a", "b"]) == 3
    assert plain_set_size(None, 0.1, []) is None


def test_a_forecast_is_measured_against_the_naive_one(run, rng):
    y = np.tile([0.0, 50, 20, 90], 50) + rng.normal(size=200)
    write("old.csv", t=np.arange(200), y=y)
    run("forecast old.csv --time t --target y --horizon 4 --season 4 --report r.html")
    page = Page()
    naive = float(re.search(r"last season, that would be ([\d.]+),", page.opening)[1])
    error = np.quantile(np.abs(y[4:] - y[:-4]), 0.9, method="inverted_cdf")
    assert naive == pytest.approx(2 * error, abs=0.005)
    assert page.headline == "Past forecasts met their aim"
    assert len(page.pictures("What comes next")) == 1


def test_forecasts_that_kept_missing_read_as_a_failure(run):
    write("old.csv", t=np.arange(40), y=(-3.0) ** np.arange(40))
    run("forecast old.csv --time t --target y --horizon 1 --season 1 --report r.html")
    page = Page()
    assert (page.tone, page.headline) == ("bad", "Past forecasts missed their aim")
    assert page.table("How did past")["Finding"] == ["✕ Falls short"]


def test_overlapping_forecasts_count_for_less():
    lines = {"alpha": 0.1, "horizon": [1, 20], "forecasts": 200, "coverage": 0.75}
    _, by_horizon = records_of(pd.DataFrame(lines).assign(mean_abs_error=1, naive_abs_error=1))
    assert [record.falls_short for record in by_horizon] == [True, False]


def test_one_new_word_among_numbered_labels_is_one_miss(run):
    labels = np.arange(90) % 3
    write("old.csv", x=labels + np.arange(90) / 200, y=labels)
    write("new.csv", x=[0.2, 1.2, 2.2, 2.2], y=[0, 1, 2, "other"])
    run("fit old.csv --target y --learner linear --out m")
    assert "75.0% (3 of 4 rows)" in run(SAVED).err
    assert "in 3 of 4 rows (75.0%)" in Page().opening
    assert Page().table("Which rows matter")["Result"] == [*["✓ held"] * 3, "✕ missed"]


@pytest.mark.parametrize(
    ("command", "guarantee"),
    [
        ("predict old.csv --model m", Guarantee("cross")),
        (f"evaluate old.csv {LINEAR} --method cross", Guarantee("cross")),
        (f"evaluate old.csv {LINEAR} --group y", Guarantee(grouped=True)),
        ("next old.csv --column y", Guarantee()),
    ],
)
def test_the_page_states_the_predictors_own_promise(run, line, command, guarantee):
    run(f"fit old.csv {LINEAR} --method cross --out m")
    assert run(f"{command} --alpha 0.2 --report r.html").code == 0
    page = Page()
    assert guarantee.at(0.2) in page.text and guarantee.assumes in page.text
    assert "not a guarantee for any one row" in page.text
    assert ("promise" in page.opening) == (guarantee.kind != "cross")


def line_of(n_covered, n_rows, lowest, alpha=0.1, name=None):
    coverage = n_covered / n_rows
    scope = None if name is None else "category"
    low, high = binomtest(n_covered, n_rows).proportion_ci()
    counts = (n_rows, n_covered, coverage, low, high)
    return CoverageLine(alpha, scope, name, *counts, 1, lowest, name is None, coverage < lowest)


@pytest.fixture
def page_of(tmp_path):
    """The page for the lines of the new rows' own check, and for those of a trial."""

    def check(source, lines):
        no_rows = Rows(np.zeros(0), Piece([], []), np.zeros(0), np.zeros(0))
        return Check(source, Verdict(tuple(lines)), no_rows, {}) if lines else None

    def page(own=(), trial=()):
        levels = list(dict.fromkeys(line.alpha for line in (*own, *trial)))
        subject = Subject(["y"], NumberSpace(), Guarantee(), levels, [])
        findings = Findings(200, check=check("new", own), trial=check("held out", trial))
        (tmp_path / "r.html").write_text(prediction_page(subject, findings), "utf-8")
        return Page(tmp_path / "r.html")

    return page


def test_low_coverage_gets_no_tick_though_chance_may_explain_it(page_of):
    page = page_of([line_of(152, 200, lowest=0.7)])
    assert page.tone == "doubt"
    assert page.headline == "The promise is in doubt: the 90% ranges held only 76.0%"
    assert "Perhaps not." in page.opening
    assert page.table(HELD)["Finding"] == ["Low, but may be chance"]
    assert page_of([line_of(174, 200, lowest=0.7)]).tone == "good"


def test_a_trial_that_fails_at_a_later_level_says_which(page_of):
    page = page_of(trial=[line_of(180, 200, 0.8), line_of(184, 200, 0.95, alpha=0.01)])
    assert page.tone == "bad"
    assert "the 99% ranges held 92.0% of the time, which falls short" in page.opening


def test_a_trial_does_not_hide_a_weak_part_of_a_few_new_rows(page_of):
    own = [line_of(14, 20, 0.6), line_of(0, 6, 0.4, name="east")]
    page = page_of(own, trial=[line_of(180, 200, 0.8)])
    assert "For the category “east”, the 90% ranges held the truth in only 0 of 6" in page.opening


@pytest.mark.parametrize(("n_west", "is_named"), [(90, True), (40, False)])
def test_a_part_is_blamed_for_all_the_rows_only_if_another_is_sound(page_of, n_west, is_named):
    parts = [line_of(30, 100, 0.8, name="east"), line_of(n_west, 100, 0.8, name="west")]
    page = page_of([line_of(30 + n_west, 200, 0.8), *parts])
    assert page.headline == "The promise was broken"
    assert ("“east”" in page.opening) == is_named


def test_unlimited_ranges_lead_the_page(run, rng):
    save(old=prices(rng, 6), new=prices(rng, 150))
    run(TRAINED)
    assert Page().headline == "Most ranges are unlimited, and say nothing"


def test_a_table_with_no_rows_says_so(run, rng):
    save(old=prices(rng, 60), new=prices(rng, 0))
    run(TRAINED)
    assert Page().headline == "The table has no rows"


def test_a_selection_is_told_by_its_wrong_rows_and_by_those_that_it_missed(run, rng):
    new = prices(rng, 300)
    save(old=prices(rng, 600), new=new)
    is_selected = run(f"{TRAINED} --event >105 --select 0.3").table.selected == "True"
    happened = new.y > 105
    n_right = np.sum(is_selected & happened)
    n_wrong = np.sum(is_selected & ~happened)
    page = Page()
    assert f"{n_right} turned out “>105”, and {n_wrong} (" in page.opening
    assert f"finds {n_right} of the {happened.sum()} rows known to be" in page.opening
    assert "The headline judges the ranges, and not the selected rows." in page.opening
    run(f"{TRAINED} --event >500 --select 0.3")
    assert "None of the 300 rows" in Page().opening


def test_the_probabilities_are_added_up_beside_what_came(run, rng):
    new = prices(rng, 300)
    save(old=prices(rng, 600), new=new)
    expected = run(f"{TRAINED} --event >105").table.probability.astype(float).sum()
    totals = f"in about {expected:.0f} of 300 rows, and it came in {np.sum(new.y > 105)}."
    assert totals in Page().text


@pytest.mark.parametrize(
    ("size", "words"),
    [(50, "50% narrower"), (102, "no narrower"), (130, "30% wider"), (1e9, "far wider")],
)
def test_ranges_that_are_wider_than_the_yardstick_are_called_so(size, words):
    assert comparison(size, 100, "narrower") == f"so these are {words}"


def test_a_saved_model_that_went_wrong_says_by_which_row(run, rng):
    new = prices(rng, 300)
    new.loc[200:, "y"] *= 1.6
    save(old=prices(rng, 600), new=new)
    run(f"fit old.csv {LINEAR} --out m")
    run("evaluate new.csv --model m --report r.html")
    assert re.search(r"By row 2[01]\d the errors were plainly larger", Page().opening)


def test_many_series_are_not_said_to_be_all_listed_or_each_sound(run, rng):
    names = np.repeat(["", *"bcdefghijklmn"], 40)
    y = rng.normal(size=len(names)) + 100 * (names == "")
    write("old.csv", s=names, t=[*range(40)] * 14, y=y)
    run("forecast old.csv --time t --target y --series s --horizon 3 --report r.html")
    page = Page()
    assert "These are 12 of 14 series." in page.text
    assert "One may have done worse." in page.opening
    assert "<figcaption>(missing)" in page.markup


def test_forecasts_that_are_mostly_unlimited_get_no_tick(run, rng):
    write("old.csv", s=[*"a" * 80, *"bc"], t=[*range(80), 79, 79], y=rng.normal(size=82))
    run("forecast old.csv --time t --target y --series s --horizon 2 --report r.html")
    assert Page().headline == "Most ranges are unlimited: the history is too short"


def test_a_low_backtest_gets_no_tick():
    lines = {"alpha": 0.1, "horizon": [1], "forecasts": 100, "coverage": 0.83}
    [record], _ = records_of(pd.DataFrame(lines).assign(mean_abs_error=1, naive_abs_error=1))
    assert record.is_low and not record.falls_short


def test_the_same_rows_are_not_listed_twice(run, rng):
    size = rng.uniform(1, 10, 900)
    table = pd.DataFrame({"size": size, "y": size * rng.normal(10, 2, 900)})
    save(old=table[:800], new=table[800:])
    run(f"{LABELS} --score ScaledError")
    assert "They are the same rows as the riskiest." in Page().text


@pytest.mark.parametrize("jump", [0, 30])
def test_a_long_record_does_not_hide_that_the_latest_forecasts_failed(run, rng, jump):
    y = rng.normal(size=(3, 200))
    y[:, -6:] += jump * np.array([1, -2, 4, -8, 16, -32])
    write("old.csv", s=np.repeat([*"abc"], 200), t=[*range(200)] * 3, y=y.ravel())
    result = run("forecast old.csv --time t --target y --series s --horizon 2 --report r.html")
    finding = "of the last 18 forecasts for the next period held"
    page = Page()
    assert (finding in result.err) == (finding in page.opening) == bool(jump)
    assert page.tone == ("doubt" if jump else "good")


def test_years_have_no_comma(run, rng):
    table = prices(rng, 300).eval("y = y // 1 + 1880").astype({"y": int})
    save(old=table[:290], new=table[290:])
    run(TRAINED)
    assert Page().table("Which rows matter")["True value"] == list(map(str, table.y[290:]))
