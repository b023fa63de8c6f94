"""What a person reads on a terminal, beside what a pipe gets."""

import re
import sys

import numpy as np
import pytest

import consonant as cn
from consonant.cli._coverage_text import print_coverage
from tests.cli.tables import PREDICT, write
from tests.helpers import with_unlike_rows

EVALUATE = "evaluate old.csv --target y --learner linear"


@pytest.fixture
def show(run, monkeypatch):
    """Runs a command as on a terminal of 80 columns, and gives what it prints there."""

    def show(command):
        with monkeypatch.context() as patch:
            patch.setattr(sys.stdout, "isatty", lambda: True)
            patch.setenv("TERM", "dumb")
            patch.setenv("COLUMNS", "80")
            result = run(command)
        assert result.code == 0, result.err
        return result.out

    return show


@pytest.fixture
def prices(run, rng):
    x = rng.uniform(1, 9, 400)
    write("old.csv", x=x, y=1e5 * x + rng.normal(0, 2e4, 400))
    write("new.csv", x=[2, 8])


def in_one_line(text):
    return " ".join(text.split())


def test_a_terminal_shows_rounded_intervals_around_a_pipes_full_ones(run, show, prices):
    full = run(PREDICT).answers.astype(float).to_numpy()
    lines = show(PREDICT).splitlines()[2:]
    shown = np.array([line.replace(",", "").split()[1:] for line in lines], dtype=float)
    assert (full % 1).all() and not (shown % 1000).any()
    assert (shown[:, 1] < full[:, 1]).all() and (shown[:, 2] > full[:, 2]).all()
    assert np.abs(shown - full).max() < 1000


def test_levels_that_do_not_fit_go_on_below_and_no_number_is_folded(show, prices):
    levels = "--confidence 50 --confidence 80 --confidence 90 --confidence 95"
    text = show(f"{PREDICT} --event >500000 {levels}")
    assert len(re.findall(r"\b\d{3},\d{3}\b", text)) == 2 * (8 + text.count("prediction"))
    assert text.count("prediction") > 1 and text.count("verdict_") == 4


def test_a_forecast_stops_at_a_limit_that_is_not_round(run, show, rng):
    write("old.csv", period=np.arange(80), y=np.minimum(rng.uniform(-200, 400, 80), 254.5))
    text = show("forecast old.csv --target y --horizon 1 --max 254.5")
    assert text.split()[-1] == "254.5"


def test_evaluate_leads_with_coverage_and_size_and_leaves_the_rest_to_a_pipe(run, show, prices):
    measures = run(EVALUATE).table.iloc[0].astype(float)
    text = in_one_line(show(EVALUATE))
    assert text.startswith(
        f"On held-out rows, the 90% ranges held the true value {measures['coverage']:.1%} of the"
        f" time, and were {round(measures['mean_size'], -2):,.0f} wide on average. The promise was"
        " kept."
    )
    assert "interdecile_mean" in measures and "_" not in text


def test_a_rare_label_that_is_missed_reads_as_a_shortfall(run, show, rng):
    write("old.csv", x=rng.normal(size=1000), y=np.where(np.arange(1000) % 20, "No", "Yes"))
    text = show(f"{EVALUATE} --pooled")
    assert "coverage is uneven. For the label 'Yes'" in in_one_line(text)
    assert re.findall(r"(\w+) .*falls short", text) == ["Yes"]
    assert "short" not in show(EVALUATE)


@pytest.mark.parametrize(
    ("outcomes", "is_promised", "words"),
    [
        (
            range(200),
            True,
            "were 180 wide on average. The promise was broken.",
        ),
        (range(200), False, "Coverage falls short."),
        ([1, 2], True, "too few to judge"),
    ],
)
def test_a_verdict_in_words(capsys, outcomes, is_promised, words):
    model = cn.InductiveRegressor("precomputed").calibrate([0] * 99, range(1, 100))
    result = cn.evaluation.measure(model.predict_contour([0] * len(outcomes)), outcomes)
    print_coverage(result.verdict(), result.outcome_space, is_promised=is_promised)
    text = in_one_line(capsys.readouterr().out)
    assert words in text and "kept" not in text


@pytest.mark.parametrize("targets", ["--target y", "--target y --target z"])
def test_a_prediction_stops_at_limits_that_are_not_round(run, show, rng, targets):
    y, z = rng.uniform(-200, 400, (2, 200)).clip(1.5, 254.5)
    write("old.csv", x=rng.normal(size=200), y=y, z=z)
    write("new.csv", x=[0])
    text = show(f"predict new.csv --train old.csv {targets} --min 1.5 --max 254.5 --learner linear")
    assert text.split()[-2:] == ["1.5", "254.5"]


@with_unlike_rows
def test_a_label_that_only_its_calibrations_luck_spares_is_marked(capsys):
    chances = np.linspace(0.5, 0.99, 1000)
    labels = np.where(np.arange(1000) % 40, "ok", "fraud")

    def table(chance_of_truth, labels):
        fraud = np.where(labels == "fraud", chance_of_truth, 1 - chance_of_truth)
        return np.c_[fraud, 1 - fraud]

    model = cn.InductiveClassifier("precomputed", mondrian=True)
    model.calibrate(table(chances, labels), labels, classes=["fraud", "ok"])
    new = np.repeat(["fraud", "fraud", "ok"], [30, 90, 880])
    contour = model.predict_contour(table(np.repeat([0.1, 0.95], [30, 970]), new))
    result = cn.evaluation.measure(contour, new)
    print_coverage(result.verdict(), result.outcome_space)
    text = capsys.readouterr().out
    assert "in doubt for some. For the label 'fraud'" in in_one_line(text)
    assert re.findall(r"(\w+) .* low\b", text) == ["fraud"]
    assert "But for the label 'fraud'" in str(result.verdict())
