"""Limits, whole numbers, rare and new labels, and the counts of regions that say nothing."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import consonant as cn
from tests.cli.tables import PREDICT, both_ways, write

LINEAR = "--learner linear --score AbsError"


@pytest.fixture
def counts(rng):
    x = rng.uniform(0, 20, 120)
    write("old.csv", x=x, y=rng.poisson(x))
    write("new.csv", x=[0.0, 19.0])


def test_counts_are_found_and_each_guess_can_be_lifted(run, counts):
    result = both_ways(run, LINEAR)
    assert "whole numbers from 0 up" in result.err and "--min none --no-integer" in result.err
    assert result.answers.low_90[0] == "0" and result.answers.map(str.isdecimal).all(axis=None)
    assert "whole numbers from 0 up" in run("predict new.csv --model m").err
    assert "whole numbers from 0 up" in run(f"evaluate old.csv --target y {LINEAR}").err
    assert int(run(f"{PREDICT} {LINEAR} --min none").answers.low_90[0]) < 0
    assert float(run(f"{PREDICT} {LINEAR} --no-integer").answers.high_90[0]) % 1
    assert "answers are" not in run(f"{PREDICT} {LINEAR} --min -inf --no-integer").err


def test_a_guess_is_lifted_for_later_rows_too(run, rng):
    months = pd.date_range("2020-01-01", periods=36, freq="MS")
    write("old.csv", month=months, y=rng.poisson(9, 36) + np.arange(36))
    write("new.csv", month=["2023-01-01"])
    assert run(PREDICT).answers.prediction[0].isdecimal()
    assert float(run(f"{PREDICT} --no-integer").answers.prediction[0]) % 1


def test_one_end_leaves_the_other_to_be_found(run, counts):
    write("new.csv", x=[0.0, 99.0])
    answers = run(f"{PREDICT} {LINEAR} --max 50", "--event", "> 50").answers
    assert (answers.low_90[0], answers.high_90[1], answers.prediction[1]) == ("0", "50", "50")
    assert answers.upper_probability.tolist() == ["0.0", "0.0"]


@pytest.mark.parametrize("command", ["fit --out m --target", "evaluate --target", "next --column"])
def test_outcomes_outside_given_limits_are_counted(run, command):
    write("old.csv", x=range(6), y=[1, -2, 3.5, -4, 5, 6])
    command = f"{command} y old.csv"
    run(f"{command} --min 0").refused("below --min 0 in 2 of 6 rows; the first is row 3, with -2")
    run(f"{command} --max 5").refused("above --max 5 in 1 of 6 rows")
    run(f"{command} --integer").refused("not whole", "1 of 6 rows")
    run(f"{command} --min 7 --max 7").refused("--min must be below --max")
    run(f"{command} --min low").refused("must be a number")
    run(f"{command} --min 0 --task classification").refused("not for labels")


def test_a_limit_says_that_few_values_are_numbers(run):
    write("old.csv", y=[0, 1, 2] * 20)
    assert "set_90" in run("next old.csv --column y").table
    assert run("next old.csv --column y --min 0").table.iloc[0].tolist() == ["1", "0", "2"]
    run("predict old.csv --model m --max 3").refused("--max is for training")


def test_a_new_outcome_past_a_limit_is_a_miss(run, counts):
    write("new.csv", x=[1.0, 1.0], y=[-1, 1])
    assert run(f"fit old.csv --target y {LINEAR} --min 0 --out m").code == 0
    assert "(1 of 2 rows)" in run("predict new.csv --model m --report r.html").err


def test_next_is_valid_where_one_value_breaks_the_limits(run):
    y = np.array([-0.5, 0, 0, 1, 1, 2, 3, 5, 8, 13])
    for alpha, most_missed in ((0.1, 1), (0.3, 3)):
        n_missed = 0
        for i in range(10):
            write("old.csv", y=np.delete(y, i))
            _, low, high = run(f"next old.csv --column y --alpha {alpha}").table.iloc[0]
            n_missed += not float(low) <= y[i] <= float(high)
        assert 1 <= n_missed <= most_missed


def test_whole_ends_beside_infinite_ones_in_every_format(run, rng, short_pieces):
    write("old.csv", c="a", y=rng.poisson(30, 120))
    write("new.csv", c=["a"] * 60 + ["b"])
    run(f"fit old.csv --target y --by c {LINEAR} --out m")
    expected = run("predict new.csv --model m").answers.high_90
    assert expected[0].isdecimal() and expected[60] == "inf"
    for name in ("o.jsonl", "o.xlsx", "o.parquet"):
        assert run(f"predict new.csv --model m --out {name}").code == 0
    lines = Path("o.jsonl").read_text().splitlines()
    assert [repr(json.loads(line)["high_90"]) for line in lines] == expected.tolist()
    assert repr(openpyxl.load_workbook("o.xlsx").active["D2"].value) == expected[0]
    written = pd.read_parquet("o.parquet")
    assert written.high_90.tolist() == expected.astype(float).tolist()
    assert written.prediction.dtype == np.int64


@pytest.mark.parametrize("is_dated", [False, True])
def test_unseen_categories_and_unbounded_rows_are_counted(run, rng, short_pieces, is_dated):
    old = pd.DataFrame({"c": ["big"] * 200 + ["small"] * 4, "x": rng.random(204)})
    new = pd.DataFrame({"c": ["new", *["small"] * 102, *["big"] * 50, "new", "odd"], "x": 0.5})
    if is_dated:
        old["date"] = rng.permutation(pd.date_range("2025-01-01", periods=204))
        new["date"] = ["2025-03-01", "2025-07-25"] * 77 + ["2025-07-25"]
    old.assign(y=rng.normal(size=204)).to_csv("old.csv", index=False)
    new.to_csv("new.csv", index=False)
    result = run(f"{PREDICT} --by c {LINEAR}")
    assert (result.answers.high_90 == "inf").sum() == 105
    assert "'c' was not seen in training: 3\n" in result.err
    assert "105 of 155 rows is unbounded" in result.err
    assert "('small': 102, 'new': 2, 'odd': 1)" in result.err
    assert result.err.count("unbounded") == 1 and "warning: 'c'" not in result.err
    evaluated = run(f"evaluate old.csv --target y --by c {LINEAR} --time none").err
    assert "4 of 204 rows is unbounded" in evaluated and "whole space" not in evaluated


def test_a_rare_label_is_covered_unless_pooled(run, rng):
    y = np.where(rng.random(3000) < 0.06, "yes", "no")
    table = pd.DataFrame({"x": rng.normal(size=3000) + 1.5 * (y == "yes"), "y": y})
    table[:1500].to_csv("old.csv", index=False)
    table[1500:].to_csv("new.csv", index=False)
    found = {}
    for option in ("", "--pooled"):
        answers = run(f"{PREDICT} --learner linear {option}").table
        assert all(map(str.__contains__, answers.set_90, answers.prediction))
        found[option] = answers.set_90[answers.y == "yes"].str.contains("yes").mean()
    assert found["--pooled"] < 0.5 and 0.8 < found[""] < 1
    run(f"{PREDICT} --pooled --by y").refused("together")
    run("evaluate old.csv --target x --pooled").refused("--pooled is for labels")


def test_notes_on_rare_labels(run):
    write("old.csv", x=range(100, 146), y=["a"] * 40 + ["b"] * 3 + ["c"] * 3)
    write("new.csv", x=[105])
    result = both_ways(run)
    assert result.answers.set_90[0] == "a|b|c"
    assert "share one promise: 'b', 'c'" in result.err and "--pooled" in result.err
    assert "(other)" not in result.err
    assert "share one promise: 'b', 'c'" in run("evaluate old.csv --target y --folds 23").err
    assert run(f"{PREDICT} --pooled").answers.set_90[0] == "a"
    assert "share one promise" not in run(f"{PREDICT} --by y").err


def test_new_labels_are_covered(run, rng):
    x = rng.integers(2, size=300)
    y = np.array(["(other)", "b"], dtype=object)[x]
    y[::4] = [f"once {k}" for k in range(75)]
    write("old.csv", x=x[:150] + rng.random(150) / 9, y=y[:150])
    write("new.csv", x=x[150:], y=y[150:])
    result = run(f"{PREDICT} --learner linear")
    assert result.answers.set_90.str.endswith("|(other)").all()
    assert result.answers.set_90[x[150:] == 0].str.startswith("\\(other)|").all()
    assert "(other) in a set stands for" in result.err
    overall = run("evaluate old.csv --target y --learner linear --folds 2").table.iloc[0]
    assert float(overall.coverage) > 0.85 and overall.includes_unseen == "1.0"
    result = run("next old.csv --column y --event", "\\(other)")
    assert result.table.set_90[0].endswith("|(other)") and "stands for" in result.err


def test_a_declared_list_is_closed(run):
    header = "@relation r\n@attribute y {a,b,c,d}\n@data\n"
    Path("old.arff").write_text(header + "a\n" * 12 + "b\nc\n")
    assert run("next old.arff --column y").table.set_90[0] == "a|b|c|d"


def test_recommend_takes_the_same_choices():
    X, y = np.zeros((40, 1)), np.arange(40) % 2

    def settings(**options):
        model = cn.recommend(X, y, **options)
        return model.mondrian, model.pool_rare

    assert settings() == (True, True)
    assert settings(mondrian=False) == (False, True)
    assert settings(mondrian=True) == (True, False)
    assert settings(mondrian=0) == (0, True)
    model = cn.recommend(X, y, bounds=("auto", 5)).fit(X, y)
    assert model.outcome_space.describe() == "whole numbers from 0 to 5"
    with pytest.raises(ValueError, match="not for labels"):
        cn.recommend(X, y, task="classification", integer=True)


def test_labels_are_calibrated_apart_within_categories_that_have_enough_of_each(run, rng):
    y = np.where(np.arange(1500) % 11 == 0, "late", "paid")
    x = rng.normal(size=1500) + (y == "late")
    command = f"{PREDICT} --learner linear --by site"
    write("new.csv", x=[0.5], site=["a"])
    write("old.csv", x=x, site=["a", "b"] * 750, y=y)
    result = run(command)
    assert (
        "within each label and category" in result.err and result.answers.set_90[0] == "late|paid"
    )
    write("old.csv", x=x, site=np.where(y == "late", "a", ["a", "b"] * 750), y=y)
    assert "calibrated together in all rows" in run(command).err


def test_an_unseen_label_is_an_event_too(run):
    write("old.csv", y=list("aaaabbbcd"))
    answers = run("next old.csv --column y --alpha 0.5 --event (other)").answers
    assert float(answers.upper_probability[0]) == 0.3
