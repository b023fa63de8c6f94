"""The page for forecasts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..forecasting import Forecaster, recent_failure
from ..imprecise import percent
from ..plot import fan_panels
from ..tables import shown_width
from . import _pictures, _row_tables, _sizes
from ._backtest import Record, records_of
from ._blocks import (
    Bar,
    Bars,
    Block,
    Grid,
    Heading,
    Headline,
    Opening,
    Picture,
    Pictures,
    Section,
    rendered,
)
from ._findings import Sizes
from ._promise import LOW, NO_CHANCE
from ._rows import RowList
from ._subject import Subject
from ._words import counted, failed, joined, passed, share, shortened

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_INNER_LEVEL = 0.5  # of the darker band that makes a lone interval a fan
_HOW_JUDGED = (
    "Past forecasts that were made h periods ahead overlap, so every h of them count as one. A line"
    " falls short if a binomial test on that count rejects the aim, with a chance of 1% shared"
    " among the lines. Series that move together make such a finding likelier. A naive range is"
    " set with hindsight, by the series' own recent errors."
)
_WIDE_IF_MISSING = 0.4  # of the share that is allowed


def forecast_page(
    subject: Subject, forecaster: Forecaster, sizes: Sizes, lists: Sequence[RowList]
) -> str:
    """Give the verdict on the forecasts of one series or many.

    Parameters
    ----------
    subject : Subject
        The target, the promise, the levels and the notes.
    forecaster : Forecaster
        Its history is drawn, and its backtest judged.
    sizes : Sizes
        Of the intervals, beside those of a naive forecast.
    lists : sequence of RowList
        The forecasts that matter.

    Returns
    -------
    str
        The HTML.
    """
    backtest = forecaster.backtest(subject.levels, subject.side).query("forecasts > 0")
    overall, by_horizon = records_of(backtest)
    n_series = len(forecaster.series_)
    naive = "repeats the last season" if forecaster.season_ > 1 else "repeats the last value"
    each_series = f" in each of {n_series:,} series" if n_series > 1 else ""
    answers = {
        "What was predicted?": (
            f"{subject.quoted_target}, for {counted(forecaster.horizon, 'coming period')}"
            f"{each_series}. Each forecast is {subject.what_is_given}."
        ),
        _sizes.QUESTION: _precision(subject, sizes, overall, naive),
        "Was the aim met?": _track_record(subject, overall),
    }
    cautions = [*subject.cautions, *_cautions(subject, sizes, overall, by_horizon, n_series)]
    headline = _headline(subject, sizes, overall, by_horizon)
    if failure := recent_failure(forecaster, subject.alpha, subject.side):
        cautions.insert(0, f"Something may have changed: {failure}.")
        if headline.tone != "bad":
            headline = Headline("doubt", "The latest forecasts missed their aim")
    sections = [
        Section("What comes next?", _fans(subject, forecaster)),
        Section("How did past forecasts fare?", _past_forecasts(overall, by_horizon, naive)),
        Section("Which forecasts matter?", _tables(subject, lists, n_series)),
    ]
    opening = Opening(headline, answers, cautions)
    technical: list[Block] = [_HOW_JUDGED]
    if len(backtest) > len(by_horizon):
        technical += [Heading("Each level and horizon"), _whole_backtest(backtest, subject)]
    return rendered(f"Forecasts of {subject.target}", subject, opening, sections, technical)


def _headline(
    subject: Subject, sizes: Sizes, overall: list[Record], by_horizon: list[Record]
) -> Headline:
    if any(record.falls_short for record in overall):
        return Headline("bad", "Past forecasts missed their aim")
    if short := [record for record in by_horizon if record.falls_short]:
        return Headline("bad", f"Past forecasts missed their aim {_ahead(short)}")
    if low := next((record for record in overall if record.is_low), None):
        held = f"past {percent(low.alpha)}% {subject.answer}s held only {share(low.coverage)}"
        return Headline("doubt", f"The aim is in doubt: {held}")
    if sizes.n_unbounded > len(sizes.sample) / 2:
        return Headline("doubt", f"Most {subject.answer}s are unlimited: the history is too short")
    if overall and overall[0].is_conclusive:
        return Headline("good", "Past forecasts met their aim")
    return Headline("plain", "The history is too short to judge the forecasts")


def _ahead(records: list[Record]) -> str:
    horizons = joined([record.horizons for record in records])
    return f"{horizons} {'period' if horizons == '1' else 'periods'} ahead"


def _precision(subject: Subject, sizes: Sizes, overall: list[Record], naive: str) -> str:
    sentences = []
    if np.isnan(sizes.mean):
        sentences.append(f"Every {subject.answer} is unlimited.")
    elif subject.side is not None:
        sentences.append(f"The bounds lie {shown_width(sizes.mean)} from the guess on average.")
    else:
        sentences.append(f"The ranges are {shown_width(sizes.mean)} wide on average.")
    if sizes.without_columns is not None:
        tighter = "narrower" if subject.side is None else "tighter"
        sentences.append(
            f"For a naive forecast, which {naive}, that would be"
            f" {shown_width(sizes.without_columns)},"
            f" {_sizes.comparison(sizes.mean, sizes.without_columns, tighter)}."
        )
    if overall:
        sentences.append(
            f"Past best guesses were off by {shown_width(overall[0].error)} on average, and naive"
            f" ones by {shown_width(overall[0].naive_error)}."
        )
    return " ".join(sentences)


def _track_record(subject: Subject, overall: list[Record]) -> str:
    if not overall:
        return "Not known: the series are too short for any past forecast to be checked."
    record = max(overall, key=lambda each: (each.falls_short, each.is_low))
    count = (
        f"Of {counted(record.n_forecasts, 'forecast')} made from earlier dates, the"
        f" {subject.answer} held the truth in {share(record.coverage)}, against an aim of"
        f" {percent(record.alpha)}%."
    )
    if record.falls_short:
        return f"No. {count} {NO_CHANCE}"
    if record.is_low:
        return f"Perhaps not. {count} That is low, but may be chance."
    if not record.is_conclusive:
        return f"Too few to judge. {count}"
    if round(record.coverage, 3) < round(1 - record.alpha, 3):
        return f"Yes, overall. {count} A gap of that size can be chance."
    if 1 - record.coverage < _WIDE_IF_MISSING * record.alpha:
        return f"Yes, overall. {count} They have erred on the safe side."
    return f"Yes, overall. {count}"


def _cautions(
    subject: Subject, sizes: Sizes, overall: list[Record], by_horizon: list[Record], n_series: int
) -> list[str]:
    texts = []
    n_rows = len(sizes.sample)
    if sizes.n_unbounded:
        texts.append(
            f"For {sizes.n_unbounded:,} of {counted(n_rows, 'forecast')} the {subject.answer} is"
            " unlimited, and says nothing: their history is too short."
        )
    if short := [record for record in by_horizon if record.falls_short]:
        worst = min(record.coverage for record in short)
        texts.append(f"At {_ahead(short)}, past forecasts held as seldom as {share(worst)}.")
    if overall and overall[0].error > overall[0].naive_error:
        texts.append("The best guesses have been no better than the naive ones.")
    if overall and n_series > 1:
        texts.append("The past record is that of all the series together. One may have done worse.")
    return [
        *texts,
        f"The {subject.level} is a rate over a long run. It is no promise for one forecast, for a"
        " total of several, or for a change that the history gives no sign of.",
    ]


def _fans(subject: Subject, forecaster: Forecaster) -> list[Block]:
    levels = subject.levels
    if len(levels) == 1 and subject.side is None and subject.alpha < _INNER_LEVEL:
        levels = [subject.alpha, _INNER_LEVEL]
    panels = fan_panels(forecaster, _pictures.new_axes, levels, subject.side)
    nameless = "(missing)" if forecaster.series_columns_ else subject.target
    pictures = [_fan(name or nameless, ax) for name, ax in panels]
    text = "The black line is the recent past, and the blue line the best guess."
    text += f" Each shaded {subject.answer} should hold as often as its key says."
    if len(panels) < len(forecaster.series_):
        text += f" These are the {len(panels)} largest of {len(forecaster.series_):,} series."
    return [Pictures([text], pictures)]


def _fan(name: str, ax: Axes) -> Picture:
    """The caption and the text say what the titles, and most of the legend, would."""
    ax.set_title("", loc="left")
    ax.set_ylabel("")
    for line in ax.lines:
        line.set_label(None)
    for band in ax.collections:
        band.set_label(str(band.get_label()).split()[0])
    _pictures.tidy_ticks(ax.yaxis)
    ax.tick_params(axis="x", labelsize="medium")
    return Picture(shortened(name), _pictures.embedded(ax))


def _past_forecasts(overall: list[Record], by_horizon: list[Record], naive: str) -> list[Block]:
    if not overall:
        return []
    records = [*overall, *(by_horizon if len(by_horizon) > 1 else [])]
    rows = [
        [
            record.horizons + (f", at {percent(record.alpha)}%" if len(overall) > 1 else ""),
            f"{record.n_forecasts:,}",
            share(record.coverage),
            _finding(record),
            shown_width(record.error),
            shown_width(record.naive_error),
        ]
        for record in records
    ]
    header = ["Ahead", "Cases", "Held", "Finding", "Error", "Naive error"]
    failures = [at for at, record in enumerate(records) if record.falls_short]
    error, naive_error = overall[0].error, overall[0].naive_error
    bars = [
        Bar("These forecasts", error, shown_width(error)),
        Bar("Naive forecasts", naive_error, shown_width(naive_error), is_muted=True),
    ]
    return [
        "Forecasts were made from past dates, without sight of what came after, and then compared"
        f" with it. A useful one has a smaller average error than the naive one, which {naive}.",
        Bars(bars),
        "By how many periods they looked ahead:",
        Grid(header, rows, failures),
    ]


def _whole_backtest(backtest: pd.DataFrame, subject: Subject) -> Grid:
    measures = {"Average error": "mean_abs_error", "Naive error": "naive_abs_error"}
    if subject.side is None:
        measures["Width"] = "mean_width"
    rows = [
        [
            f"{percent(line['alpha'])}%",
            f"{line['horizon']:,}",
            share(line["coverage"]),
            *(shown_width(line[name]) for name in measures.values()),
        ]
        for line in backtest.to_dict("records")
    ]
    return Grid(["Aim", "Ahead", "Held", *measures], rows)


def _finding(record: Record) -> str:
    if record.falls_short:
        return failed("Falls short")
    if record.is_low:
        return LOW
    return passed("Met") if record.is_conclusive else "Too few to judge"


def _tables(subject: Subject, lists: Sequence[RowList], n_series: int) -> list[Block]:
    found: list[Block] = []
    for each in lists:
        title, text = _row_tables.introduction(subject, each)
        if each.kind == "next" and len(each.rows) < n_series:
            text += f" These are {len(each.rows)} of {n_series:,} series."
        own = _row_tables.own_columns(each.rows, range(len(each.rows.cells.header)))
        grid = _row_tables.grid_of([*own, *_row_tables.answer_columns(subject, each)], each.rows)
        found += [text, grid] if each.kind == "all" else [Heading(title), text, grid]
    return [*found, *_row_tables.event_key(subject, lists)]
