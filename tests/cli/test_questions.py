"""The probability column and its verdict, one-sided bounds, and several targets."""

import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import consonant as cn
from tests.cli.pages import Page
from tests.helpers import PENGUINS
from tests.storage.kept_predictors import KEPT

TWO_TARGETS = "--target body_mass_g --target flipper_length_mm"


def write_loans(rng, n_old):
    """About 5% default. Gives the new rows' true chances."""
    balance = rng.normal(size=n_old + 600)
    chances = expit(2 * balance - 4.5)
    default = np.where(rng.random(len(balance)) < chances, "Yes", "No")
    table = pd.DataFrame({"balance": balance.round(3), "default": default})
    table[:n_old].to_csv("old.csv", index=False)
    table[n_old:].to_csv("new.csv", index=False)
    return chances[n_old:]


def write_demand(rng, n_old):
    price = rng.uniform(1, 3, size=n_old + min(4 * n_old, 1000)).round(2)
    table = pd.DataFrame(
        {"price": price, "demand": (60 - 10 * price + rng.exponential(8, len(price))).round()}
    )
    table[:n_old].to_csv("old.csv", index=False)
    table[n_old:].to_csv("new.csv", index=False)
    return table["demand"][n_old:].to_numpy()


@pytest.mark.parametrize(("n_old", "error"), [(4000, 0.025), (190, 0.06)])
def test_a_risk_can_be_sorted_and_believed(run, rng, n_old, error):
    chances = write_loans(rng, n_old)
    result = run("predict new.csv --train old.csv --target default --event Yes")
    assert result.table.columns[-3:].tolist() == [
        "lower_probability",
        "upper_probability",
        "probability",
    ]
    assert np.abs(result.table["probability"].astype(float) - chances).mean() < error
    assert "Venn–Abers" in result.err
    run("fit old.csv --target default --out risk.model")
    assert run("predict new.csv --model risk.model --event Yes").out == result.out


@pytest.mark.parametrize(
    ("n_old", "source"), [(1500, "predictive distribution"), (70, "an estimate")]
)
def test_a_number_gets_a_probability(run, rng, n_old, source):
    y = write_demand(rng, n_old)
    result = run("predict new.csv --train old.csv --target demand --event", "> 50")
    chances = result.table["probability"].astype(float)
    assert np.mean((chances - (y > 50)) ** 2) < 0.85 * np.var(y > 50)
    assert source in result.err


def test_one_table_is_answered_by_models_that_have_not_seen_its_rows(run, rng):
    """The outcome is noise, which a model can only have learnt by heart."""
    table = pd.DataFrame(rng.normal(size=(1200, 4)).round(3), columns=list("abcd"))
    table["late"] = rng.choice(["no", "yes"], 1200)
    table.loc[[3, 700], "late"] = None
    table.to_csv("all.csv", index=False)

    def gap(result):
        answers = result.table.astype({"probability": float})
        assert (
            answers["a"].astype(float).equals(table["a"]) and answers["probability"].notna().all()
        )
        return answers.groupby("late")["probability"].mean().diff()["yes"]

    alone = run("predict all.csv --target late --event yes --report r.html")
    assert abs(gap(alone)) < 0.01
    assert "of 1,198 rows" in alone.err and "no outcome are answered" in alone.err
    assert "Can the probabilities be believed" in Path("r.html").read_text()
    assert "leave out --train" in run("predict all.csv --train all.csv --target late").err


@pytest.mark.parametrize("n_rows", [60, 300])
def test_one_table_with_a_label_that_one_part_alone_has(run, rng, n_rows):
    labels = np.append(np.arange(n_rows - 1) % 2, 7)
    table = pd.DataFrame({"x": labels + rng.normal(size=n_rows), "y": labels})
    table.to_csv("all.csv", index=False)
    chances = run("predict all.csv --target y --event 7").table["probability"].astype(float)
    assert len(chances) == n_rows and chances.mean() < 0.1


def test_one_table_of_counts_groups_and_dates(run, rng):
    days = pd.date_range("2024-01-01", periods=60).repeat(8)
    table = pd.DataFrame({"day": days, "shop": np.arange(480) % 120, "price": rng.random(480)})
    table["sold"] = pd.Series(rng.poisson(30 - 20 * table["price"]), dtype="Int64")[:-8]
    table.to_csv("all.csv", index=False)
    result = run("predict all.csv --target sold --group shop --score AbsError --side upper")
    assert result.table["high_90"].str.isdecimal().all()
    assert "8 of 480 rows come after" in result.err
    covered = result.table["high_90"][:-8].astype(int) >= table["sold"][:-8]
    assert 0.85 < covered.mean() < 0.96


def test_targets_too_wide_for_a_terminal_get_a_table_each(run, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "dumb")
    monkeypatch.setenv("COLUMNS", "80")
    new = PENGUINS.with_name("new_penguins.csv")
    result = run(f"predict {new} --train {PENGUINS} {TWO_TARGETS} --target bill_length_mm")
    headers = [line.split() for line in result.out.splitlines() if "prediction" in line]
    assert headers == [["species", "prediction", "low_90", "high_90"]] * 3
    assert "all the targets at once" in result.err


def test_people_see_the_probability_first_and_a_verdict(run, rng, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "dumb")
    monkeypatch.setenv("COLUMNS", "120")
    write_demand(rng, 600)
    Path("few.csv").write_text("price,probability\n1,a\n2,b\n3,c\n")
    asked = "predict few.csv --train old.csv --target demand --alpha 0.3 --report r.html --event"
    header, _, *lines = run(asked, "> 47").out.splitlines()
    assert header.split()[2:5] == ["probability_2", "verdict_70", "prediction"]
    assert "lower_" not in header
    verdicts = ["ruled in", "undecided", "ruled out"]
    assert all(verdict in line for verdict, line in zip(verdicts, lines, strict=True))
    shown = Page().table("Which rows matter")
    assert list(shown)[3:6] == ["Chance of “> 47”", "Verdict", "Best guess"]
    assert shown["Verdict"] == verdicts


@pytest.mark.parametrize("side", ["upper", "lower"])
def test_a_bound_on_one_side_misses_what_was_asked(run, rng, side):
    y = write_demand(rng, 2000)
    result = run(
        f"predict new.csv --train old.csv --target demand --max none --side {side} --report r.html"
    )
    low, high = result.table[["low_90", "high_90"]].astype(float).to_numpy().T
    assert (low == 0).all() if side == "upper" else np.isinf(high).all()
    assert 0.87 < np.mean((low <= y) & (y <= high)) < 0.94
    assert "warning" not in result.err
    assert f"{side} bound" in Path("r.html").read_text()


def test_a_small_table_gets_the_safe_end_of_its_interval(run, rng):
    write_demand(rng, 60)
    asked = "predict new.csv --train old.csv --target demand"
    result = run(asked, "--side", "upper")
    assert result.table["high_90"].equals(run(asked).table["high_90"])
    assert set(result.table["low_90"]) == {"0"} and "safer than was asked" in result.err


def test_next_counts_the_past_values(run):
    Path("v.csv").write_text("size,kind\n" + "".join(f"{k}.5,{'ab'[k < 2]}\n" for k in range(9)))
    assert run("next v.csv --column size --event", "> 7").table["probability"][0] == "0.25"
    chance = run("next v.csv --column kind --event b").table["probability"][0]
    assert float(chance) == pytest.approx(2.5 / 10)


def test_an_older_file_keeps_its_columns_and_names_the_remedy(run):
    with zipfile.ZipFile(KEPT / "version-4-outcomes.zip") as kept:
        kept.extractall()
    Path("new.csv").write_text("a,b,c\n0,0,0\n")
    label = cn.load("Inductive-rare.model").classes_[-1]
    result = run("predict new.csv --model Inductive-rare.model --event", label)
    assert result.table.columns[-1] == "upper_probability" and "fit the model again" in result.err
    run("predict new.csv --model Inductive-limits.model --side upper").refused("fit it again")


def test_several_targets_hold_at_once(run):
    penguins = pd.read_csv(PENGUINS).sample(frac=1, random_state=0)
    penguins.iloc[0, penguins.columns.get_loc("flipper_length_mm")] = np.nan
    penguins[:240].to_csv("old.csv", index=False)
    penguins[240:].to_csv("new.csv", index=False)
    result = run(f"predict new.csv --train old.csv {TWO_TARGETS} --report r.html")
    table = result.table.loc[:, "body_mass_g_prediction":].astype(float)
    assert table.columns[3:].tolist() == [
        f"flipper_length_mm_{name}" for name in ("prediction", "low_90", "high_90")
    ]
    Y = penguins[240:][["body_mass_g", "flipper_length_mm"]].to_numpy()
    is_covered = (table.filter(like="low").to_numpy() <= Y) & (
        table.filter(like="high").to_numpy() >= Y
    )
    n_known = np.isfinite(Y).all(axis=1).sum()
    assert f"({is_covered.all(axis=1).sum()} of {n_known} rows)" in result.err
    assert is_covered.all(axis=1).sum() > 0.8 * n_known
    assert "no 'flipper_length_mm': 1" in result.err
    assert "body_mass_g and flipper_length_mm" in Path("r.html").read_text()

    run(f"fit old.csv {TWO_TARGETS} --out both.model")
    penguins[240:].drop(columns=["body_mass_g", "flipper_length_mm"]).to_csv(
        "bare.csv", index=False
    )
    saved = run("predict bare.csv --model both.model").table
    assert saved.loc[:, "body_mass_g_prediction":].astype(float).equals(table)
    run("predict bare.csv --model both.model --event >1").refused("--event is for one target")


def test_several_targets_are_evaluated_together(run, rng):
    table = pd.DataFrame(rng.normal(size=(2500, 3)).cumsum(axis=1), columns=["x", "a", "b"])
    table.to_csv("old.csv", index=False)
    measured = run("evaluate old.csv --target a --target b --learner linear --report e.html").table
    assert float(measured["coverage"][0]) == pytest.approx(0.9, abs=0.025)
    assert 15 < float(measured["mean_size"][0]) < 22
    assert "a range for each" in Path("e.html").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--target species --side upper", "read as labels"),
        ("--target body_mass_g --target species", "'species' holds text"),
        ("--target body_mass_g --target Body_Mass_g", "twice"),
        ("--target body_mass_g --target wings", "wings"),
        (f"{TWO_TARGETS} --side upper", "--side is for one target"),
        (f"{TWO_TARGETS} --method cross", "--method cross is for one --target"),
        (f"{TWO_TARGETS} --min 200", "'flipper_length_mm' is below --min"),
    ],
)
def test_questions_that_do_not_fit(run, options, cause):
    run(f"predict {PENGUINS} --train {PENGUINS} {options}").refused(cause)
