"""--within."""

import numpy as np
import pandas as pd
import pytest

import consonant as cn

QUICK = "--learner linear --score AbsError"


@pytest.fixture
def new(run, rng):
    """Errors are larger in the north, and for the young. `guess` and `chance` are estimates."""
    n = 3000
    table = pd.DataFrame(
        {
            "x": rng.normal(size=n).round(3),
            "Region": rng.choice(["north", "south"], n, p=[0.25, 0.75]),
            "age": rng.choice(["young", "old", None], n, p=[0.25, 0.65, 0.1]),
        }
    )
    spread = 1 + 4 * (table["Region"] == "north") + 4 * (table["age"] == "young")
    table["y"] = (3 * table["x"] + spread * rng.normal(size=n)).round(3)
    table["guess"] = 3 * table["x"]
    table["chance"] = 1 / (1 + np.exp(-table["guess"]))
    table["up"] = np.where(table["y"] > 0, "yes", "no")
    table[:2000].to_csv("old.csv", index=False)
    table[2000:].to_csv("new.csv", index=False)
    return table[2000:].reset_index(drop=True)


@pytest.mark.parametrize(
    "options",
    [
        f"--target y --drop up {QUICK}",
        "--target y --estimate guess --score AbsError",
        "--target up --estimate chance --pooled",
    ],
)
def test_each_of_the_overlapping_groups_is_covered(run, new, options):
    def coverages(more):
        table = run(f"predict new.csv --train old.csv {options} {more}").table
        if "set_90" in table:
            covered = np.array([a in b for a, b in zip(new["up"], table["set_90"], strict=True)])
        else:
            covered = new["y"].between(
                table["low_90"].astype(float), table["high_90"].astype(float)
            )
        return [covered[new["Region"] == "north"].mean(), covered[new["age"] == "young"].mean()]

    assert min(coverages("")) < 0.83
    assert all(0.85 < share < 0.96 for share in coverages("--within region --within age"))


def test_a_saved_model_keeps_its_groups_and_can_flag(run, new):
    options = f"--target y --drop up {QUICK} --within REGION --within x"
    assert "--within 'x' holds numbers" in run(f"fit old.csv {options} --out m").err
    assert cn.load("m").conditional == ["Region", "x"]
    new[:20].to_csv("new.csv", index=False)
    saved = run("predict new.csv --model m --event >0 --recall 0.8")
    assert (
        saved.out == run(f"predict new.csv --train old.csv {options} --event >0 --recall 0.8").out
    )
    assert "flagged" in saved.table
    run("predict new.csv --model m --event >0 --select 0.1").refused("--within")


def test_a_small_table_is_evaluated_by_the_inductive_method(run, line):
    result = run("evaluate old.csv --target y --within x --folds 2 --learner linear")
    assert result.code == 0 and "method: inductive" in result.err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--within nothing", "'nothing'"),
        ("--within y", "the target"),
        ("--within age --drop age", "left out"),
        ("--within age --group Region", "--group"),
        ("--within age --method cross", "inductive"),
        ("--within age --target x", "one --target"),
        ("--within guess --estimate guess --score AbsError", "another name"),
    ],
)
def test_a_wrong_combination_is_refused(run, new, options, cause):
    run(f"fit old.csv --target y --out m {options}").refused(cause)


def test_new_rows_need_the_column(run, new):
    new.drop(columns="age").to_csv("new.csv", index=False)
    run("predict new.csv --train old.csv --target y --within age").refused("new.csv", "'age'")


def test_one_small_group_does_not_cost_a_rare_label_its_promise(run, rng):
    y = np.where(rng.random(4000) < 0.15, "bad", "good")
    job = rng.choice(["fixed", "free", "other"], 4000, p=[0.6, 0.37, 0.03])
    table = pd.DataFrame({"x": rng.normal(size=4000) + (y == "bad"), "job": job, "y": y})
    table[:3000].to_csv("old.csv", index=False)
    table[3000:].to_csv("new.csv", index=False)
    sets = run("predict new.csv --train old.csv --target y --learner linear --within job").table
    assert 0.83 < sets.set_90[y[3000:] == "bad"].str.contains("bad").mean() < 0.98
