"""The rows that matter, as tables."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from ..data import is_missing
from ..imprecise import NumberSpace
from ..tables import EXACT_INTEGERS, Digits, as_text, displayed, may_be_years, tidy
from ._blocks import Block, Grid, Heading
from ._findings import Findings
from ._rows import RowList, Rows, by_target
from ._subject import Subject
from ._words import capitalised, counted, failed, joined, passed, quoted, share, shortened

Columns: TypeAlias = list[tuple[str, list[str]]]

_MOST_OWN_COLUMNS = 3
_MOST_TARGETS = 6
_LABEL_IN_SET = re.compile(r"(?:\\.|[^|])+", re.DOTALL)
_ESCAPE = re.compile(r"\\([\\|])")
_LONG_DECIMAL = re.compile(r"-?\d{1,15}\.\d{8,}")


def blocks(subject: Subject, findings: Findings) -> list[Block]:
    found: list[Block] = []
    counts = {pick.name: pick.n_rows for pick in findings.picks}
    titles: dict[frozenset[int], str] = {}  # of the lists so far, by their rows
    for each in findings.lists:
        title, text = introduction(subject, each)
        first_title = titles.setdefault(frozenset(each.rows.numbers.tolist()), title)
        if each.kind == "widest" and first_title != title:
            found += [Heading(title), f"{text} They are the same rows as {first_title.lower()}."]
            continue
        if counts.get(each.kind, 0) > len(each.rows):
            text += f" These are {len(each.rows)} of {counted(counts[each.kind], 'row')}."
        own = own_columns(each.rows, _telling_columns(subject, each.rows, findings))
        numbers = ("Row", [str(number) for number in each.rows.numbers])
        grid = grid_of([numbers, *own, *answer_columns(subject, each)], each.rows)
        found += [text, grid] if each.kind == "all" else [Heading(title), text, grid]
    if found:
        found.append("Rows are numbered as in the file, and only a few of its columns are shown.")
    return [*found, *event_key(subject, findings.lists)]


def introduction(subject: Subject, each: RowList) -> tuple[str, str]:
    """A list's title, and a sentence on how its rows were chosen."""
    answer = subject.answer
    widest = "longest shortlists" if subject.has_labels else "widest ranges"
    if subject.side is not None:
        widest = "bounds that lie furthest from their best guess"
    far = "lowest" if subject.side == "lower" else "highest"
    worst = "most confidently" if subject.has_labels else "by the most"
    if each.label is not None:
        worst += f", with any that are {quoted(each.label)} first"
    return {
        "all": ("", "There are few enough to show them all."),
        "next": ("The next period", "The first forecast of each series, the largest first."),
        "soonest": ("The next periods", "The first of the forecasts."),
        "selected": ("The selected", "The likeliest come first."),
        "flagged": ("The flagged", "The likeliest come first."),
        "likeliest": ("The riskiest", f"Those most likely to be {_event(subject, each)}."),
        "furthest": ("The riskiest", f"Those whose {answer} reaches {far}."),
        "widest": ("The least certain", f"Those with the {widest}."),
        "missed": ("The worst misses", f"Those whose {answer} missed the truth {worst}."),
    }[each.kind]


def _event(subject: Subject, each: RowList) -> str:
    return quoted(each.label if subject.event is None else subject.event)


def event_key(subject: Subject, lists: Sequence[RowList]) -> list[Block]:
    rated = [each.rows for each in lists if each.rows.ruling is not None]
    if not rated:
        return []
    estimate = "" if rated[0].probability is None else "The chance is an estimate. "
    return [
        f"{estimate}The verdict says whether all of the {subject.level} {subject.answer} is"
        f" {quoted(subject.event)} (ruled in), none of it is (ruled out), or only a part"
        f" (undecided). A verdict is wrong only where the {subject.answer} misses."
    ]


def _telling_columns(subject: Subject, rows: Rows, findings: Findings) -> list[int]:
    """One that may name the rows, one that has gone wrong, those that matter, and the first."""
    positions = {tidy(name).casefold(): at for at, name in enumerate(rows.cells.header)}
    mattering = {} if findings.effects is None else findings.effects.by_column
    wanted = [
        *findings.other_columns[:1],
        *findings.unlike_columns[:1],
        *mattering,
        *rows.cells.header,
    ]
    keys = dict.fromkeys(tidy(name).casefold() for name in wanted)
    targets = {tidy(name).casefold() for name in subject.targets}
    found = [positions[key] for key in keys if key in positions and key not in targets]
    return found[:_MOST_OWN_COLUMNS]


def own_columns(rows: Rows, positions: Sequence[int]) -> Columns:
    cells = rows.cells.cells()
    return [(shortened(rows.cells.header[at]), list(map(_own_cell, cells[at]))) for at in positions]


def _own_cell(cell: object) -> str:
    """As it was written, unless it is the 17 digits of some calculation."""
    text = as_text(cell)
    if _LONG_DECIMAL.fullmatch(text):
        return displayed(float(text))
    return "" if is_missing(cell) else shortened(text.removesuffix(" 00:00:00"))


def grid_of(columns: Columns, rows: Rows) -> Grid:
    header = [name for name, _ in columns]
    missed = [] if rows.covered is None else np.flatnonzero(rows.covered == 0).tolist()
    is_telling = len(missed) < len(rows)  # where all are marked, none stands out
    lines = list(zip(*(cells for _, cells in columns), strict=True))
    return Grid(header, lines, missed if is_telling else [])


def answer_columns(subject: Subject, each: RowList) -> Columns:
    rows = each.rows
    columns: Columns = []
    if rows.probability is not None:
        columns.append((f"Chance of {_event(subject, each)}", list(map(share, rows.probability))))
    if rows.ruling is not None:
        columns.append(("Verdict", rows.ruling.tolist()))
    columns += (
        _label_columns(subject, rows) if subject.has_labels else _number_columns(subject, rows)
    )
    if each.kind != "missed" and rows.covered is not None and not np.isnan(rows.covered).all():
        words = np.select(
            [rows.covered == 1, rows.covered == 0], [passed("held"), failed("missed")], ""
        )
        columns.append(("Result", words.tolist()))
    if each.kind == "all":
        for name, mask in rows.marks.items():
            columns.append((capitalised(name), np.where(mask, "yes", "no").tolist()))
    return columns


def _label_columns(subject: Subject, rows: Rows) -> Columns:
    columns = [("Best guess", list(map(shortened, rows.prediction.tolist())))]
    if rows.sets is None:
        columns.append(("Labels in shortlist", [f"{size:,.0f}" for size in rows.size]))
    else:
        columns.append((f"{subject.level} shortlist", list(map(shortlist, rows.sets))))
    if rows.y is not None and any(truths := list(map(_own_cell, rows.y.tolist()))):
        columns.append(("True label", truths))
    return columns


def shortlist(written: str) -> str:
    """From a set as a file has it."""
    labels = [shortened(_ESCAPE.sub(r"\1", label)) for label in _LABEL_IN_SET.findall(written)]
    return joined(labels, "or") or "none"


def _number_columns(subject: Subject, rows: Rows) -> Columns:
    assert rows.low is not None and rows.high is not None
    columns: Columns = []
    by_targets = list(zip(*map(by_target, (rows.prediction, rows.low, rows.high)), strict=True))
    for at, numbers in enumerate(by_targets[:_MOST_TARGETS]):
        prefix = f"{shortened(subject.targets[at])}: " if subject.is_joint else ""
        guesses, ranges = zip(
            *(shown_answer(subject, *row) for row in zip(*numbers, strict=True)), strict=True
        )
        columns.append((f"{prefix}Best guess", list(guesses)))
        columns.append((f"{prefix}{subject.level} {subject.answer}", list(ranges)))
        if rows.y is not None and np.isfinite(y := by_target(rows.y)[at]).any():
            columns.append((f"{prefix}True value", list(map(Digits(None).nearest, y.tolist()))))
    if _are_years(subject, rows):
        return [(name, [text.replace(",", "") for text in texts]) for name, texts in columns]
    return columns


def _are_years(subject: Subject, rows: Rows) -> bool:
    space = subject.outcome_space
    is_whole = isinstance(space, NumberSpace) and space.is_whole
    return is_whole and may_be_years(map(_as_whole, rows.prediction.tolist()))


def shown_answer(subject: Subject, prediction: float, low: float, high: float) -> tuple[str, str]:
    """The best guess and the range, with the digits that its width supports."""
    space = subject.outcome_space
    if not isinstance(space, NumberSpace):
        space = NumberSpace()
    digits = Digits.of([(low, high)], prediction, (space.low, space.high))
    if space.is_whole:
        prediction, low, high = map(_as_whole, (prediction, low, high))
    guess = digits.nearest(prediction)
    has_low = np.isfinite(low) and subject.side != "upper"
    has_high = np.isfinite(high) and subject.side != "lower"
    if has_low and has_high:
        return guess, " to ".join(dict.fromkeys([digits.low(low), digits.high(high)]))
    if has_low:
        return guess, f"{digits.low(low)} or more"
    if has_high:
        return guess, f"{digits.high(high)} or less"
    return guess, "none" if np.isnan(low) else "unlimited"


def _as_whole(value: float) -> float:
    return int(value) if float(value).is_integer() and abs(value) < EXACT_INTEGERS else value
