"""Redraw the manual's pictures: `python docs/images/draw.py`, from the repository's root.

Each picture is drawn from the examples of its page, so that the two agree. figure_2.png comes
from examples/paper.py, and report.png is a screenshot of the top of a report, 1,000 px wide.
"""

import doctest
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from matplotlib import pyplot
from matplotlib.ticker import PercentFormatter

from consonant.data import split_off

HERE = Path(__file__).parent
BLUE, PALE, GREY, RED = "#2166ac", "#a9c9e6", "#9aa5b1", "#c0392b"
ALPHA = 0.1
STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "figure.constrained_layout.use": True,
    "font.size": 11,
    "legend.frameon": False,
}


def run_examples(page):
    """Give the variables that a page's examples leave behind."""
    text = (HERE.parent / page).read_text("utf-8")
    variables = {}
    for block in re.findall(r"```pycon\n(.*?)```", text, re.DOTALL):
        for example in doctest.DocTestParser().get_examples(block):
            exec(example.source, variables)
    return SimpleNamespace(**variables)


def how_it_works():
    page = run_examples("index.md")
    flippers = page.X["flipper_length_mm"].to_numpy()
    masses = page.y.to_numpy()
    predictions = page.model.predict(page.X)
    split = split_off(
        page.model.calibration_size, np.asarray(masses), None, page.model.random_state
    )
    region = page.contour[0].region(ALPHA)
    reach = region.size / 2
    figure, (train, calibrate, predict) = pyplot.subplots(1, 3, figsize=(11, 3.7))

    train.scatter(flippers[split.train], masses[split.train], 8, GREY, label="trains the line")
    train.scatter(flippers[split.held], masses[split.held], 12, BLUE, label="held out")
    order = flippers.argsort()
    train.plot(flippers[order], predictions[order], color="black")
    train.set(title="1. Train", xlabel="flipper length (mm)", ylabel="mass (g)")
    train.legend(loc="upper left", handletextpad=0, borderaxespad=0)

    errors = np.abs(masses - predictions)[split.held]
    calibrate.hist(errors, bins=np.arange(0, errors.max() + reach / 8, reach / 8), color=BLUE)
    calibrate.axvline(reach, color=RED, linestyle="--")
    calibrate.annotate(
        f" 90% are\n within {reach:.0f} g",
        (reach, 0.8),
        xycoords=("data", "axes fraction"),
        color=RED,
    )
    calibrate.locator_params(axis="y", integer=True)
    calibrate.set(
        title="2. Calibrate", xlabel="score: size of the error (g)", ylabel="held-out penguins"
    )

    page.contour[0].plot(predict, alpha=ALPHA)
    predict.get_legend().remove()
    centre = (region.low + region.high) / 2
    predict.text(centre, 0.14, f"90% region\n{centre:,.0f} ± {reach:.0f} g", ha="center")
    predict.text(predict.get_xlim()[0], ALPHA + 0.02, f" α = {ALPHA}", color=RED, size="small")
    predict.set(title="3. Predict: the contour", xlabel="mass of a new penguin (g)")
    return figure


def widths():
    page = run_examples("guides/intervals.md")
    predictors = {"One width": page.plain, "ScaledError": page.scaled, "CQR": page.quantiles}
    grid = pd.DataFrame({"area": np.linspace(30, 200, 200)})
    houses = page.X_test[:800]
    prices = page.y_test[:800]
    figure, panels = pyplot.subplots(1, 3, figsize=(11, 3.5), sharey=True)
    for ax, (title, predictor) in zip(panels, predictors.items(), strict=True):
        band = predictor.predict_region(grid, ALPHA)
        covered = predictor.predict_region(houses, ALPHA).contains(prices)
        ax.fill_between(grid["area"], band.low, band.high, color=PALE, label="90% interval")
        ax.scatter(houses["area"][covered], prices[covered], 3, BLUE)
        ax.scatter(houses["area"][~covered], prices[~covered], 14, RED, marker="x", label="missed")
        ax.set(title=title, xlabel="area")
    panels[0].set_ylabel("price")
    panels[0].legend(loc="upper left")
    return figure


def rare_label():
    page = run_examples("guides/label-sets.md")
    predictors = {"All labels together": page.model, "mondrian=True": page.by_label}
    labels = list(page.centres)
    figure, panels = pyplot.subplots(1, 2, figsize=(8, 2.8), sharey=True)
    for ax, (title, predictor) in zip(panels, predictors.items(), strict=True):
        covered = predictor.predict_region(page.X_test, ALPHA).contains(page.y_test)
        bars = ax.bar(
            labels, [covered[page.y_test == label].mean() for label in labels], color=PALE
        )
        ax.bar_label(bars, fmt="{:.0%}", label_type="center")
        ax.axhline(1 - ALPHA, color=RED, linestyle="--")
        ax.set_title(title)
    panels[0].set_ylabel("coverage")
    panels[0].set_yticks([0, 0.5, 1 - ALPHA])
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def coverage():
    page = run_examples("guides/checking.md")
    figure, ax = pyplot.subplots(figsize=(4.8, 3.8))
    page.result.plot(ax)
    return figure


def forecast():
    page = run_examples("guides/forecasting.md")
    figure, ax = pyplot.subplots(figsize=(8, 3.4))
    page.forecaster.plot(ax, series="Harbour")
    return figure


def reliability():
    page = run_examples("guides/probabilities.md")
    figure, ax = pyplot.subplots(figsize=(4.8, 3.8))
    page.result.reliability().plot(ax)
    return figure


def distribution():
    page = run_examples("guides/distributions.md")
    figure, ax = pyplot.subplots(figsize=(5.6, 3.2))
    page.demand[0].plot(ax).set_xlabel("ices")
    return figure


def joint():
    page = run_examples("guides/several-targets.md")
    figure, ax = pyplot.subplots(figsize=(5.6, 4))
    page.contour.plot(ax, y=page.Y[:1])
    return figure


def monitor():
    page = run_examples("guides/monitoring.md")
    figure, ax = pyplot.subplots(figsize=(7, 3.4))
    page.monitor.plot(ax)
    return figure


if __name__ == "__main__":
    pyplot.rcParams.update(STYLE)
    pictures = (
        how_it_works,
        widths,
        rare_label,
        coverage,
        forecast,
        reliability,
        distribution,
        joint,
        monitor,
    )
    for draw in pictures:
        draw().savefig(HERE / f"{draw.__name__.replace('_', '-')}.png", dpi=100)
