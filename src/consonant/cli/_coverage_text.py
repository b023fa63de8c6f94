"""A verdict on coverage, for a person at a terminal: a few sentences, and then a short table."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..imprecise import JointSpace, LabelSpace, NumberSpace, OutcomeSpace, percent
from ..tables import displayed, shown_share, shown_shares, shown_width
from ._terminal import print_grid, print_sentences

if TYPE_CHECKING:
    from ..evaluation import CoverageLine, Verdict

_MOST_SHORTFALLS_NAMED = 3
_MOST_LINES_OF_A_SCOPE = 12
_MOST_COUNTED = 100  # whole numbers in a range; the count of more is as good as its width


def print_coverage(
    verdict: Verdict,
    space: OutcomeSpace,
    *,
    setting: str = "On new rows",
    is_promised: bool = True,
    remarks: Sequence[str] = (),
) -> None:
    """Say how often the regions held the outcome, how large they were, and whether that will do.

    `setting` opens the first sentence, and `remarks` follow the last. Without `is_promised`, as for
    rows later than the training rows, coverage is said to fall short, and no promise to be broken.
    """
    if not verdict.lines:
        print_sentences([str(verdict)])
        return
    overall = [line for line in verdict.lines if line.scope is None]
    first, *others = (_finding(line, space) for line in overall)
    findings = [f"{setting}, the {first}", *(f"The {other}" for other in others)]
    print_sentences([*findings, *_judgement(verdict, is_promised), *remarks, ""])

    shown = _shown_lines(verdict.lines)
    scopes = [displayed(scope) for scope in dict.fromkeys(line.scope for line in shown) if scope]
    corner = scopes[0] if len(scopes) == 1 else ""
    header = [corner, "rows", "promised", "coverage", "likely range", _size_heading(space), ""]
    rows = [[_subject(line, names_scope=not corner), *_measures(line)] for line in shown]
    if not any(map(_mark, shown)):
        header.pop()
        rows = [row[:-1] for row in rows]
    print_grid(header, rows)
    if n_left_out := len(verdict.lines) - len(shown):
        print_sentences([f"and {n_left_out:,} more lines; --out or a pipe gets them all"])


def _finding(line: CoverageLine, space: OutcomeSpace) -> str:
    size = shown_width(line.mean_size)
    if isinstance(space, LabelSpace):
        regions, truth = "sets", "the true label"
        extent = f"had {size} label{'' if size == '1' else 's'} on average"
    elif isinstance(space, JointSpace):
        regions, truth = "boxes", "all the true values"
        extent = f"had a mean volume of {size}"
    else:
        regions, truth = "ranges", "the true value"
        extent = f"were {size} wide on average"
        if isinstance(space, NumberSpace) and space.is_whole and line.mean_size < _MOST_COUNTED:
            extent = f"spanned {size} whole number{'' if size == '1' else 's'} on average"
    if np.isinf(line.mean_size):
        extent = "not all of them were bounded"
    return (
        f"{percent(line.alpha)}% {regions} held {truth} {shown_share(line.coverage)} of the time,"
        f" and {extent}."
    )


def _judgement(verdict: Verdict, is_promised: bool) -> list[str]:
    from ..evaluation import CALIBRATION_LUCK, TOO_FEW

    doubts = [] if verdict.is_broken else verdict.doubts
    if verdict.is_broken:
        opening = "The promise was broken." if is_promised else "Coverage falls short."
    elif doubts and doubts[0].scope is None:
        opening = "The promise is in doubt." if is_promised else "Coverage is low."
    elif not verdict.is_conclusive:
        opening = TOO_FEW
    elif verdict.shortfalls:
        opening = "That holds up over all rows, but coverage is uneven."
    elif doubts:
        opening = "That holds up over all rows, but is in doubt for some."
    else:
        opening = "The promise was kept." if is_promised else "Coverage holds up."
        if all(line.coverage < 1 - line.alpha for line in verdict.lines if line.scope is None):
            opening += " Chance explains a gap this small."
    sentences = [opening, *map(_sentence, verdict.shortfalls[:_MOST_SHORTFALLS_NAMED])]
    if doubts:
        sentences += [_sentence(doubts[0]), CALIBRATION_LUCK]
    return sentences


def _sentence(line: CoverageLine) -> str:
    text = str(line)
    return f"{text[0].upper()}{text[1:]}."


def _shown_lines(lines: Sequence[CoverageLine]) -> list[CoverageLine]:
    """Of many labels or categories: those that fall short or are low, and then the largest."""
    shown = []
    for _, scope in groupby(lines, key=lambda line: (line.alpha, line.scope)):
        short_first = sorted(scope, key=lambda line: (not line.falls_short, not line.is_low))
        shown += short_first[:_MOST_LINES_OF_A_SCOPE]
    return shown


def _size_heading(space: OutcomeSpace) -> str:
    return "mean volume" if isinstance(space, JointSpace) else "mean size"


def _measures(line: CoverageLine) -> list[str]:
    return [
        f"{line.rows:,}",
        f"{percent(line.alpha)}%" if line.is_promised else "-",
        shown_share(line.coverage),
        shown_shares(line.low, line.high),
        shown_width(line.mean_size),
        _mark(line),
    ]


def _mark(line: CoverageLine) -> str:
    if line.falls_short:
        return "falls short"
    return "low" if line.is_low else ""


def _subject(line: CoverageLine, names_scope: bool) -> str:
    if line.scope is None:
        return "(all)"
    name = "(missing)" if pd.isna(line.name) else displayed(line.name)
    return f"{displayed(line.scope)} {name}" if names_scope else name
