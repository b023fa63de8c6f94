import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook
from sklearn.ensemble import HistGradientBoostingRegressor

import consonant as cn
from consonant.tables import _read
from tests.helpers import PENGUINS, ROOT

NEW = ROOT / "examples" / "new_penguins.csv"
QUICK = "--learner linear --score AbsError"
COMMAND = [sys.executable, "-m", "consonant"]


@pytest.fixture(autouse=True)
def penguins(run):
    shutil.copy(PENGUINS, "p.csv")
    shutil.copy(NEW, "new.csv")


def test_the_main_job_for_numbers(run):
    command = "predict new.csv --train p.csv --target body_mass_g --alpha 0.1 --alpha 0.025 --event"
    result = run(command, "> 4400")
    assert list(result.answers) == [
        "prediction",
        "low_90",
        "high_90",
        "low_97.5",
        "high_97.5",
        "lower_probability",
        "upper_probability",
        "probability",
    ]
    answers = result.answers.astype(float)
    assert (
        np.diff(answers[["low_97.5", "low_90", "prediction", "high_90", "high_97.5"]]) > 0
    ).all()
    assert answers.upper_probability[0] == 1 and answers.lower_probability[2] == 0
    for said in ("regression", "have no 'body_mass_g': 2", "observed coverage of the 90% regions"):
        assert said in result.err
    pd.read_csv("new.csv").drop(columns="body_mass_g").to_csv("new.csv", index=False)
    assert run(command, "> 4400").answers.equals(result.answers), (
        "the target in NEW is not a feature"
    )
    assert not run(command, "> 4400", "--seed", 1).answers.equals(result.answers)


def test_the_task_can_be_overridden(run):
    assert "set_90" in run("predict new.csv --train p.csv --target year --event >2007").answers
    assert (
        "low_90"
        in run(f"predict new.csv --train p.csv --target year --task regression {QUICK}").answers
    )


TARGETS = {"classification": "species", "regression": "body_mass_g"}
RECIPES = [
    (TARGETS[entry.task], f"--score {name}")
    for name, entry in cn.recipes.SCORES.items()
    if name != "SVMDistance"  # which takes two labels only
]
RECIPES += [
    ("sex", "--score svm-distance"),
    ("species", "--method cross --learner forest --by species"),
    ("species", "--method transductive"),
    ("species", "--method transductive --learner linear"),
    ("body_mass_g", "--method transductive --by sex"),
    ("body_mass_g", f"--method cross {QUICK} --group flipper_length_mm"),
]


@pytest.mark.parametrize(("target", "options"), RECIPES)
def test_a_saved_model_gives_the_same_answers_and_needs_no_skops(run, target, options):
    pd.read_csv("p.csv")[::4].to_csv("p.csv", index=False)
    assert run(f"fit p.csv --target {target} {options} --out m").code == 0
    assert run("predict new.csv --model m").answers.equals(
        run(f"predict new.csv --train p.csv --target {target} {options}").answers
    )
    assert b".skops" not in Path("m").read_bytes()


def test_models_pass_between_python_and_the_command_line(run):
    run(f"fit p.csv --target body_mass_g {QUICK} --out m")
    expected = run("predict new.csv --model m").answers.astype(float)
    model = cn.load("m")
    np.testing.assert_allclose(model.predict_frame(pd.read_csv("new.csv")), expected)
    cn.save(model, "again")
    assert run("predict new.csv --model again").answers.astype(float).equals(expected)


def test_a_python_model_with_boolean_and_category_columns(run):
    table = pd.read_csv("p.csv").dropna().astype({"island": "category"})
    X = table[["island", "bill_depth_mm"]].assign(male=table.sex == "male")
    model = cn.InductiveRegressor(HistGradientBoostingRegressor(max_iter=9)).fit(
        X, table.body_mass_g
    )
    cn.save(model, "m")
    X.to_csv("x.csv", index=False)
    np.testing.assert_allclose(
        run("predict x.csv --model m").answers.astype(float), model.predict_frame(X)
    )


def test_a_long_file_is_read_in_pieces(run, monkeypatch):
    command = f"predict p.csv --train p.csv --target body_mass_g {QUICK}"
    whole = run(command)
    monkeypatch.setattr(_read, "_PIECE_CELLS", 1)
    pieces = run(command)
    assert pieces.err == whole.err and pieces.table.iloc[:, :8].equals(whole.table.iloc[:, :8])
    np.testing.assert_allclose(pieces.answers.astype(float), whole.answers.astype(float))
    with open("p.csv") as source:
        Path("bad.csv").write_text(source.read() + "Adelie,Dream,oops,1,1,1,male,2009\n")
    Path("out.csv").write_text("earlier")
    run(f"predict bad.csv --train p.csv --target body_mass_g {QUICK} --out out.csv").refused(
        "row 346"
    )
    assert Path("out.csv").read_text() == "earlier" and not list(Path().glob(".unfinished*"))


def test_guards(run):
    table = pd.read_csv("p.csv", dtype=str)
    table = table.assign(
        ring=[f"{k:05}" for k in range(344)],
        code=table.species.str[0],
        species=table.species + "|x",
    )
    table.to_csv("t.csv", index=False)
    table[:2].assign(island="Mars").to_csv("n.csv", index=False)
    result = run(
        "predict n.csv --train t.csv --target species --learner linear --event", r"adelie\|x"
    )
    for said in (
        "'ring' is left out: it only identifies rows",
        "'code' gives 'species' away",
        "'island' was not seen in training: 2",
    ):
        assert said in result.err
    assert result.table.loc[0, ["ring", "set_90", "upper_probability"]].tolist() == [
        "00000",
        r"Adelie\|x",
        "1.0",
    ]


def test_every_output_format_keeps_text_as_text(run):
    cells = ["=1+1", "-1", "@x", "007", "-2+3", "a\rb"]
    pd.read_csv("p.csv")[:6].assign(**{"=note": cells}).to_csv("n.csv", index=False, quoting=1)
    for ending in ("csv", "xlsx", "parquet", "jsonl"):
        assert (
            run(
                f"predict n.csv --train p.csv --target body_mass_g {QUICK} --alpha 0.001 --out"
                f" o.{ending}"
            ).code
            == 0
        )
    assert pd.read_csv("o.csv", dtype=str)["'=note"].tolist() == [
        "'=1+1",
        "-1",
        "'@x",
        "007",
        "'-2+3",
        "a\rb",
    ]
    assert [
        row[8]
        for row in CalamineWorkbook.from_path("o.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    ][:6] == ["=note", *cells[:5]]
    assert pd.read_parquet("o.parquet")["=note"].tolist() == cells
    first = json.loads(Path("o.jsonl").read_text().splitlines()[0])
    assert (first["=note"], first["year"], first["high_99.9"]) == ("=1+1", 2007, "inf")


def test_a_terminal_gets_a_table_in_which_markup_is_text(run, monkeypatch):
    Path("t.csv").write_text("kind\n" + "[bold]a\x1b[31m\n" * 30 + "b\n" * 10)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = run("next t.csv --column kind").out
    assert r"[bold]a\x1b[31m" in shown and "█" * 40 in shown and "\x1b[31m" not in shown
    assert "set_90" in run("predict new.csv --train p.csv --target species --learner linear").out
    assert "coverage" in run("evaluate p.csv --target species --learner linear").out


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("predict new.csv", "--train"),
        ("predict nowhere.csv --train p.csv --target sex", "nowhere.csv: No such file"),
        ("predict new.csv --train p.csv --target sex --alpha 90", "use 0.1"),
        ("predict new.csv --train p.csv --target sex --event cat", "not one of the labels"),
        ("predict new.csv --train p.csv --target sex --drop nothing", "no column 'nothing'"),
        ("predict new.csv --train p.csv --target sex --score AbsError", "not one for labels"),
        ("predict new.csv --train p.csv --target sex --out ./p.csv", "would replace"),
        ("predict new.csv --train p.csv --target sex --out o.doc", "must end in"),
        ("predict new.csv --train p.csv --target sex --task regression", "not a number"),
        ("predict new.csv --model p.csv", "not a consonant model file"),
        ("predict new.csv --model m --seed 3", "--seed is for training"),
        ("predict new.csv --train p.csv --target sex --nonsense", "--nonsense"),
    ],
)
def test_bad_input_exits_2_with_one_line(run, command, cause):
    run(command).refused(cause)


def test_a_missing_extra_is_named(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "xlsxwriter", None)
    run("next p.csv --column sex --out o.xlsx").refused('pip install ".[excel]"')


def test_evaluate_reports_coverage_and_row_order(run):
    result = run(f"evaluate p.csv --target body_mass_g {QUICK} --by species --alpha 0.2")
    assert result.table.category.tolist() == ["", "Adelie", "Chinstrap", "Gentoo"]
    assert (
        float(result.table.coverage[0]) == pytest.approx(0.8, abs=0.06)
        and "do not look exchangeable" in result.err
    )
    pd.read_csv("p.csv").sample(frac=1, random_state=0).to_csv("p.csv", index=False)
    assert (
        "no sign that later rows differ" in run(f"evaluate p.csv --target body_mass_g {QUICK}").err
    )


def test_next_is_the_papers_example(run):
    Path("abc.csv").write_text("x\n" + "A\n" * 20 + "B\n" * 30 + "C\n" * 50)
    row = run("next abc.csv --column x --alpha 0.3 --event B|C --plot abc.png").table.iloc[0]
    assert (row.prediction, row.set_70, float(row.lower_probability)) == (
        "C",
        "B|C",
        pytest.approx(80 / 101),
    )
    assert Path("abc.png").read_bytes().startswith(b"\x89PNG")
    Path("five.csv").write_text("x\n1\n2\n4\n7\n11\n")
    assert (
        run("next five.csv --column x --alpha 0.5 --no-integer").out
        == "prediction,low_50,high_50\n5.0,2.0,9.5\n"
    )
    assert run("next five.csv --column x --alpha 0.5").out == "prediction,low_50,high_50\n5,2,9\n"


@pytest.mark.parametrize(
    "command",
    [
        "predict t.csv --train t.csv --target kind --learner linear",
        f"evaluate t.csv --target body_mass_g --by kind {QUICK}",
        "next t.csv --column kind",
    ],
)
def test_the_report_stands_alone_and_shows_text_as_text(run, command):
    hostile = "<script>document.title='run'</script>$\\x$"
    table = pd.read_csv("p.csv")
    table.assign(kind=table.pop("species").replace("Adelie", hostile)).to_csv("t.csv", index=False)
    assert run(f"{command} --report r.html").code == 0
    page = Path("r.html").read_text()
    assert "<script" not in page and "&lt;script&gt;" in page and "The promise" in page
    assert re.findall(r'(?:src|href)="(\w+):', page) == ["data"] * page.count("<img")
    if not (browser := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    probe = (
        "<script>onload = () => document.title = 'broken ' + [...document.images].filter(i =>"
        " !i.naturalWidth).length</script>"
    )
    Path("probed.html").write_text(probe + page)
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    shown = subprocess.run(
        [
            browser,
            *flags,
            "--user-data-dir=profile",
            "--dump-dom",
            Path("probed.html").resolve().as_uri(),
        ],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert "<title>broken 0</title>" in shown.stdout and shown.stdout.count("<script") == 1


def test_help_and_import_load_nothing_heavy():
    code = (
        "import sys; from consonant.cli import main; main(['predict', '--help']);"
        "assert not {'sklearn', 'pandas', 'numpy'} & set(sys.modules)"
    )
    assert (
        "Examples"
        in subprocess.run(
            [sys.executable, "-c", code], capture_output=True, text=True, check=True
        ).stdout
    )
    code = (
        "import sys, consonant as cn; cn.InductiveRegressor, cn.evaluate, cn.bayes;assert not"
        " {'cyclopts', 'matplotlib', 'dask', 'skops', 'treelite', 'clevercsv'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_refusal_does_not_wait_for_scikit_learn():
    Path("wide.csv").write_text("y" + ",x" * 10_001)
    commands = [
        "predict wide.csv --model m",
        "predict new.csv --train wide.csv --target y",
        "evaluate wide.csv --target y",
        "fit wide.csv --target y --out m",
        "next wide.csv --column y",
    ]
    code = (
        f"import sys, consonant.cli as c; [c.main(w.split()) for w in {commands}]; assert 'sklearn'"
        " not in sys.modules"
    )
    said = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stderr
    assert said.count("over the limit") == len(commands)


def test_a_closed_pipe_ends_quietly_and_ctrl_c_in_one_line(run):
    run(f"fit p.csv --target body_mass_g {QUICK} --out m")
    lines = Path("p.csv").read_text().splitlines(keepends=True)
    Path("long.csv").write_text(lines[0] + "".join(lines[1:]) * 3000)
    command = [*COMMAND, "predict", "long.csv", "--model", "m"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
    # A shell that starts the tests in the background makes them ignore Ctrl-C.
    with subprocess.Popen(
        [*command, "--out", "o.csv"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not list(Path().glob(".unfinished*/o.csv")) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == b"error: interrupted: o.csv was not written\n"
        assert process.wait() == 130
    assert not list(Path().glob(".unfinished*")) and not Path("o.csv").exists()


@pytest.mark.parametrize("train", ["--train old.csv", ""])
def test_rows_cut_up_for_their_many_labels_get_the_same_answers(train, run, rng, monkeypatch):
    x = rng.normal(size=60)
    pd.DataFrame({"x": x, "y": np.where(x > 0, "a", "b")}).to_csv("old.csv", index=False)
    words = f"predict old.csv {train} --target y"
    whole = run(words)
    monkeypatch.setattr("consonant.cli._answering._PIECE_CELLS", 14)
    assert len(whole.table) == 60 and run(words) == whole
