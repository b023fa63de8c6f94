import io
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

FAULTS = {3: ("price", 99999.0), 60: ("town", "Atlantis"), 61: ("area", None), 110: ("price", 1.0)}
COMMAND = "outliers new.csv --train old.csv"


def flats(start, n):
    rng = np.random.default_rng(start)
    area = rng.lognormal(4, 0.4, n).round(1)
    return pd.DataFrame(
        {
            "id": np.arange(start, start + n),
            "listed": pd.date_range("2020-01-01", periods=start + n, freq="6h")[start:].date,
            "remark": [f"flat {i}, with a view" for i in range(start, start + n)],
            "town": rng.choice(["Ely", "Rye", "Hull"], n),
            "floor": np.where(rng.random(n) < 0.1, np.nan, rng.integers(6, size=n)),
            "area": area,
            "price": (area * rng.lognormal(2, 0.05, n)).round(2),
        }
    )


def write(faults=FAULTS, n_old=1000, n_new=120):
    flats(0, n_old).to_csv("old.csv", index=False)
    new = flats(3000, n_new)
    for row, (column, value) in faults.items():
        new.loc[row, column] = value
    new.to_csv("new.csv", index=False)
    return new


def flagged(result):
    table = result.table
    return table[table.outlier == "True"].strange_columns.to_dict()


def test_faults_are_flagged_and_named_with_nothing_set(run):
    new = write()
    result = run(COMMAND)
    assert list(result.table) == [*new, "p_value", "outlier", "strange_columns"]
    found = flagged(result)
    assert {row: found.get(row) for row in FAULTS} == {row: FAULTS[row][0] for row in FAULTS}
    assert len(found) <= len(FAULTS) + 1
    assert (result.table.strange_columns != "").sum() == len(found)
    assert "at most 10%" in result.err and "row 5 (price)" in result.err
    assert "'id', 'remark'" in result.err and "'remark' was not seen" not in result.err


def test_pieces_and_a_pipe_give_the_answers_of_the_whole_file(run, request, monkeypatch):
    write()
    whole = run(COMMAND)
    request.getfixturevalue("short_pieces")
    assert run(COMMAND) == whole
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("new.csv").read_bytes())))
    assert run("outliers - --train old.csv") == whole


def test_a_lone_fault_is_named_and_flagged_from_the_rows_that_the_note_asks_for(run):
    faults = {3: FAULTS[3]}
    write(faults, n_old=200, n_new=20)
    result = run(COMMAND)
    assert not flagged(result) and result.table.strange_columns[3] == "price"
    assert "may yet be usual: row 5 (price)" in result.err and "calibration" not in result.err
    n_needed = int(re.search(r"at least (\d+) training rows", result.err)[1])
    write(faults, n_needed - 1, n_new=20)
    assert not flagged(run(COMMAND))
    write(faults, n_needed, n_new=20)
    assert flagged(run(COMMAND)) == {3: "price"}


def test_a_higher_rate_flags_more(run):
    write({3: FAULTS[3]}, n_old=200, n_new=20)
    assert 3 in flagged(run(COMMAND, "--fdr", 0.2))


def test_a_column_that_has_changed_is_pointed_out_and_can_be_dropped(run):
    write({}).assign(town="Bath").to_csv("new.csv", index=False)
    assert "use --drop 'town'" in run(COMMAND).err
    assert not flagged(run(COMMAND, "--drop", "Town"))


def test_a_kept_identifier_is_judged(run):
    write({})
    assert set(flagged(run(COMMAND, "--keep", "ID")).values()) == {"id"}


def test_a_column_that_new_lacks_is_left_out(run):
    write().drop(columns="floor").to_csv("new.csv", index=False)
    result = run(COMMAND)
    assert "'floor' is left out" in result.err and 3 in flagged(result)


def test_a_terminal_gets_the_strangest_rows_first(run, monkeypatch, short_pieces):
    write()
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "dumb")
    result = run(COMMAND)
    numbers = [int(line.split()[0]) for line in result.out.splitlines()[2:]]
    assert numbers[0] == 5 and {row + 2 for row in FAULTS} <= set(numbers)
    assert f"the strangest {len(numbers)} of 120 rows" in result.err


@pytest.mark.parametrize("name", ["out.xlsx", "out.parquet", "out.jsonl"])
def test_the_answers_can_be_written_and_read_in_other_formats(run, name):
    write()
    assert run(COMMAND, "--out", name).code == 0
    if name == "out.jsonl":
        assert pd.read_json(name, lines=True).outlier[3]
    else:
        again = run("outliers", name, "--train", "old.csv").table
        assert again.p_value.astype(float).tolist() == pytest.approx(
            again.p_value_2.astype(float).tolist()
        )


def test_no_new_rows_give_a_header(run):
    write({}, n_old=40, n_new=0)
    assert list(run(COMMAND).table)[-2:] == ["outlier", "strange_columns"]


def test_a_table_against_itself_is_warned_of(run):
    write()
    result = run("outliers new.csv --train new.csv")
    assert "may be missed" in result.err and "row 5 (price)" in result.err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("outliers new.csv", "--train"),
        ("outliers - --train -", "not both"),
        (f"{COMMAND} --fdr 10", "between 0 and 1"),
        (f"{COMMAND} --drop nothing", "no column 'nothing'"),
        (f"{COMMAND} --out old.csv", "would replace"),
        ("outliers old.csv --train new.csv", "at least 4 rows"),
    ],
)
def test_bad_input_is_refused(run, words, cause):
    write({}, n_old=40, n_new=3)
    run(words).refused(cause)


@pytest.mark.parametrize("name", ["new.csv", "new.xlsx"])
def test_a_cell_that_is_no_number_or_date_is_flagged_and_kept(run, name):
    new = write({}).astype(object)
    faults = {5: ("floor", "top"), 40: ("listed", "31/02/2024"), 90: ("price", "on request")}
    for row, (column, value) in faults.items():
        new.loc[row, column] = value
    new.to_csv("new.csv", index=False)
    new.to_excel("new.xlsx", index=False)
    result = run(f"outliers {name} --train old.csv")
    found = flagged(result)
    for row, (column, value) in faults.items():
        assert found[row].startswith(column)
        assert result.table.loc[row, column] == value
