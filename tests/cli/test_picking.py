"""--select, --recall and --precision."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import consonant as cn

QUICK = "--learner linear --score AbsError"
TRAINED = "predict new.csv --train old.csv --target y --event >3"


@pytest.fixture
def tables(run, rng):
    """Whole outcomes that follow x, and a label for those above 3. NEW is sorted by x."""
    x = rng.normal(size=1600).round(3)
    table = pd.DataFrame({"x": x, "y": (4 * x + rng.normal(size=1600)).round()})
    table["high"] = np.where(table["y"] > 3, "yes", "no")
    old, new = table[:1200], table[1200:].sort_values("x")
    old[["x", "y"]].to_csv("old.csv", index=False)
    old[["x", "high"]].to_csv("labels.csv", index=False)
    new.to_csv("new.csv", index=False)
    return new


def marked(result, name):
    return (result.table[name].str.lower() == "true").to_numpy()


def test_rows_are_selected_from_the_whole_table(run, tables, short_pieces):
    run(f"fit old.csv --target y {QUICK} --out m")
    expected = cn.load("m").select(tables[["x"]], cn.above(3), 0.2)
    assert expected.n_selected > 50
    for source in ("--model m", f"--train old.csv --target y {QUICK}"):
        result = run(f"predict new.csv {source} --event >3 --select 0.2")
        assert result.table.columns[-1] == "selected"
        assert marked(result, "selected").tolist() == expected.mask.tolist()
        assert f"selected: {expected.n_selected} of 400 rows. On average, at most 20%" in result.err
        n_right = np.sum(expected.mask & (tables["y"] > 3))
        assert f"happened in {n_right} of the {expected.n_selected} selected" in result.err


def test_rows_are_selected_from_the_whole_folder(run, tables):
    run(f"fit old.csv --target y {QUICK} --out m")
    Path("in").mkdir()
    for name, rows in {"a": slice(310), "b": slice(0), "c": slice(310, None)}.items():
        tables[rows].to_parquet(f"in/{name}.parquet", index=False)
    question = "--model m --event >3 --select 0.2 --recall 0.8"
    whole = run(f"predict new.csv {question}")
    assert run(f"predict in {question} --workers 1 --out out").code == 0
    for name in ("selected", "flagged"):
        assert pd.read_parquet("out")[name].tolist() == marked(whole, name).tolist()


@pytest.mark.parametrize(
    "source",
    ["old.csv --target y --event >3 --score AbsError", "labels.csv --target high --event yes"],
    ids=["numbers", "labels"],
)
def test_flags_keep_a_recall_or_a_precision(run, tables, source):
    happened = (tables["y"] > 3).to_numpy()
    command = f"predict new.csv --train {source} --learner linear"
    for_recall = run(f"{command} --recall 0.9")
    flagged = marked(for_recall, "flagged")
    assert flagged[happened].mean() >= 0.9 and flagged[~happened].mean() < 0.25
    assert "at least 90% of the rows with the event get flagged" in for_recall.err
    flagged = marked(run(f"{command} --precision 0.7"), "flagged")
    assert happened[flagged].mean() >= 0.7 and flagged[happened].mean() > 0.7


@pytest.mark.parametrize(("option", "flag"), [("--recall", True), ("--precision", False)])
@pytest.mark.parametrize("event", [">15", ">99"])
def test_no_such_threshold_is_an_answer(run, line, option, flag, event):
    Path("new.csv").write_text("x\n1\n9\n")
    result = run(f"predict new.csv --train old.csv --target y --event {event} {option} 0.99")
    assert marked(result, "flagged").tolist() == [flag, flag]
    assert "No threshold can" in result.err and "method: inductive" in result.err


def test_too_few_rows_to_select_are_counted(run, line):
    Path("new.csv").write_text("x\n1\n9.9\n")
    result = run(f"predict new.csv --train old.csv --target y --event >15 --select 0.1 {QUICK}")
    assert not marked(result, "selected").any()
    assert "needs at least 19 calibration rows" in result.err


def test_the_terminal_shows_the_column(run, tables, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "200")
    assert run(f"{TRAINED} --select 0.2 {QUICK}").out.split("\n")[0].count("selected") == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--select 10", "between 0 and 1"),
        ("--recall 1", "between 0 and 1"),
        ("--recall 0.9 --precision 0.9", "not both"),
        ("--select 0.1 --method cross", "--method cross"),
        ("--recall 0.9 --group x", "independent rows"),
        ("--select 0.1 --within x", "--within"),
        ("--select 0.1 --target x", "one target"),
    ],
)
def test_a_wrong_combination_is_refused_before_any_table_is_read(run, options, cause):
    run(f"{TRAINED} {options}").refused(cause)


def test_what_no_proof_covers_is_refused(run, line):
    run("predict old.csv --train old.csv --target y --select 0.1").refused("--event")
    run("predict old.csv --target y --event >3 --select 0.1").refused("--train")
    run("fit old.csv --target y --out m")
    run("predict old.csv --model m --event >3 --recall 0.9").refused("--method inductive")


def test_later_rows_are_refused_unless_time_is_turned_off(run, tables):
    old = pd.read_csv("old.csv")
    old.assign(day=pd.date_range("2020-01-01", periods=1200)).to_csv("old.csv", index=False)
    command = f"{TRAINED} --select 0.2 {QUICK}"
    tables.assign(day="2021-01-01").to_csv("new.csv", index=False)
    assert marked(run(command), "selected").any()
    tables.assign(day="2024-01-01").to_csv("new.csv", index=False)
    run(command).refused("--time none")
    assert marked(run(f"{command} --time none"), "selected").any()
