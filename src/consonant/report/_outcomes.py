"""Predictions beside what happened."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np

from ..tables import shown_width
from . import _pictures
from ._blocks import Block, Grid, Picture, Pictures, Section
from ._findings import Check, Findings
from ._rows import Rows, by_target
from ._subject import Subject
from ._words import joined, named, quoted, share, shortened

_FEWEST_TO_COMPARE = 20  # rows
_MOST_TARGETS_DRAWN = 6
_MOST_LABELS = 12
_MOST_LABELS_WARNED_OF = 4


def comparison_section(subject: Subject, findings: Findings) -> Section:
    check = _fullest_check(findings)
    if check is None or len(check.sample) < _FEWEST_TO_COMPARE:
        return Section("What do the answers look like?", _ranges(subject, findings.sample))
    title = "How do the predictions compare with what happened?"
    source = f"From {check.which_rows}."
    if subject.has_labels:
        return Section(title, _confusion(source, check.confusion))
    return Section(title, _scatter(source, subject, check.sample))


def _fullest_check(findings: Findings) -> Check | None:
    """The rows' own outcomes, unless they are only a handful."""
    check = findings.check
    if check is not None and len(check.sample) >= _FEWEST_TO_COMPARE:
        return check
    return findings.trial or check


def _ranges(subject: Subject, rows: Rows | None) -> list[Block]:
    if rows is None or rows.low is None or rows.high is None or len(rows) < 2:
        return []
    pictures = []
    for at, name in enumerate(_captions(subject)):
        ends = by_target(rows.low)[at], by_target(rows.high)[at]
        y = None if rows.y is None else by_target(rows.y)[at]
        picture = _pictures.ranges(by_target(rows.prediction)[at], *ends, y, subject.answer)
        pictures.append(Picture(name, picture))
    text = f"Each bar is one row's {subject.level} {subject.answer}."
    return [Pictures([text + _drawn(rows, _pictures.MOST_RANGES)], pictures)]


def _drawn(rows: Rows, most: int) -> str:
    return f" The picture has {most} rows, taken at random." if len(rows) > most else ""


def _captions(subject: Subject) -> list[str]:
    return [shortened(name) for name in subject.targets[:_MOST_TARGETS_DRAWN]] or ["The outcome"]


def _scatter(source: str, subject: Subject, rows: Rows) -> list[Block]:
    assert rows.y is not None and rows.covered is not None
    pictures = []
    errors = []
    for at, name in enumerate(_captions(subject)):
        prediction, y = by_target(rows.prediction)[at], by_target(rows.y)[at]
        error = shown_width(float(np.median(np.abs(prediction - y))))
        picture = _pictures.against_outcomes(prediction, y, rows.covered == 1)
        is_cut = _pictures.is_reined_in(prediction, y)
        caption = f"{name} (the wildest values are drawn at the edge)" if is_cut else name
        pictures.append(Picture(caption, picture))
        errors.append(f"{error} of the true {name}" if subject.targets else f"{error} of the truth")
    text = (
        "Each mark is a row, and the nearer the dashed line, the better its best guess. A"
        f" cross is a row whose {subject.answer} missed.{_drawn(rows, _pictures.MOST_POINTS)}"
    )
    return [
        Pictures(
            [f"{source} Half of the best guesses were within {joined(errors)}.", text], pictures
        )
    ]


def label_cautions(findings: Findings) -> list[str]:
    """A high share of right guesses can hide a label that is hardly ever guessed."""
    check = _fullest_check(findings)
    if check is None:
        return []
    guesses = _guesses_by_label(check.confusion)
    if len(guesses) > _MOST_LABELS_WARNED_OF:
        return []
    # A label that the shortlists miss as well has a graver caution.
    held = [
        line.name for line in check.verdict.lines if line.scope == "label" and not line.falls_short
    ]
    return [
        f"The best guess alone finds only {counts[label] / counts.total():.0%} of the rows that"
        f" are {quoted(label)}. To find them, go by the shortlist."
        for label, counts in guesses.items()
        if label in held
        and counts.total() >= _FEWEST_TO_COMPARE
        and counts[label] < counts.total() / 2
    ]


def _guesses_by_label(
    confusion: Mapping[tuple[object, object], int],
) -> dict[object, Counter[object]]:
    """The commonest label first."""
    guesses: defaultdict[object, Counter[object]] = defaultdict(Counter)
    for (label, prediction), count in confusion.items():
        guesses[label][prediction] += count
    return dict(sorted(guesses.items(), key=lambda pair: (-pair[1].total(), str(pair[0]))))


def _confusion(source: str, confusion: Mapping[tuple[object, object], int]) -> list[Block]:
    """A line for each label, since a square of them would not fit a page."""
    guesses = _guesses_by_label(confusion)
    labels = list(guesses)
    n_rows = sum(confusion.values())
    accuracy = sum(guesses[label][label] for label in labels) / n_rows
    text = (
        f"{source} The single best guess was right in {share(accuracy)} of them. Always guessing"
        f" {quoted(labels[0])} would be right in {share(guesses[labels[0]].total() / n_rows)}."
    )
    if len(labels) > _MOST_LABELS:
        text += f" These are the {_MOST_LABELS} commonest of {len(labels):,} labels."
    header = ["True label", "Rows", "Guessed right", "Most often taken for"]
    return [
        text,
        Grid(header, [_guesses(label, guesses[label]) for label in labels[:_MOST_LABELS]]),
    ]


def _guesses(label: object, guesses: Counter[object]) -> list[str]:
    n_rows = guesses.total()
    wrong = sorted(guesses.keys() - {label}, key=lambda guess: (-guesses[guess], str(guess)))
    mistake = f"{named(wrong[0])} ({share(guesses[wrong[0]] / n_rows)})" if wrong else ""
    return [named(label), f"{n_rows:,}", share(guesses[label] / n_rows), mistake]
