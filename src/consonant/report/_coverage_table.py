"""How often the answers held, as a table: overall, by label and by category."""

from __future__ import annotations

from ..evaluation import CoverageLine, Verdict
from ..imprecise import percent
from ..tables import shown_shares
from ._blocks import Block, Grid, Heading
from ._findings import Findings
from ._promise import LOW
from ._subject import Subject
from ._words import capitalised, failed, joined, named, passed, share, shortened

_MOST_LINES = 15
# A saved model knows only its whole training table, so the page cannot vouch that rows are new.
_HOW = {
    "new": "Each answer was checked against its row's true outcome.",
    "held out": "Each past row was answered by a model that had learnt only from other rows.",
    "time order": "Each row was answered by a model that had learnt only from earlier dates.",
}
HOW_JUDGED = (
    "Rows fall short only if their own luck, and that of the rows that calibrated the model, cannot"
    " explain their misses; a sound model is said to break its promise at most once in 100 reports."
    " So few calibration rows, or few groups, can leave many new rows too few to judge. A likely"
    " range is a 95% Clopper–Pearson interval."
)


def blocks(subject: Subject, findings: Findings) -> list[Block]:
    """A table for each check, under its own name."""
    checks = [check for check in (findings.check, findings.trial) if check is not None]
    found: list[Block] = []
    for check in checks:
        if findings.trial is not None:
            found.append(Heading(capitalised(check.which_rows)))
        found.append(f"{_HOW[check.source]} The {subject.pledge} is {_levels(subject)}.")
        found += _coverage_table(subject, check.verdict)
    return found


def _levels(subject: Subject) -> str:
    return joined([f"{percent(alpha)}%" for alpha in subject.levels], "or")


def _coverage_table(subject: Subject, verdict: Verdict) -> list[Block]:
    """All rows at each level; then the shortfalls; then the first level's low and large parts."""
    overall = [line for line in verdict.lines if line.scope is None]
    short = [line for line in verdict.shortfalls if line.scope is not None]
    others = [
        line
        for line in verdict.lines
        if line.scope is not None and line.alpha == subject.alpha and not line.falls_short
    ]
    parts = [*short, *sorted(others, key=lambda line: not line.is_low)]
    lines = [*overall, *parts[:_MOST_LINES]]
    header = ["Which rows", "Rows", "Held", "Likely range", "Finding"]
    rows = [
        [
            _row_name(line) + (f", at {percent(line.alpha)}%" if len(overall) > 1 else ""),
            f"{line.rows:,}",
            share(line.coverage),
            shown_shares(line.low, line.high),
            _finding(subject, line),
        ]
        for line in lines
    ]
    failures = [at for at, line in enumerate(lines) if line.falls_short]
    found: list[Block] = [Grid(header, rows, failures)]
    if unlisted := parts[_MOST_LINES:]:
        n_short = sum(line.falls_short for line in unlisted)
        found.append(
            f"Of {len(unlisted):,} more that are not listed, {n_short or 'none'} fell short."
        )
    if any(line.falls_short and not line.is_promised for line in lines):
        found.append(
            f"A part that “falls short” has no {subject.pledge} of its own, and so breaks none."
            " It is badly served all the same."
        )
    return found


def _row_name(line: CoverageLine) -> str:
    if line.scope is None:
        return "All rows"
    if line.is_of_last_rows:
        return capitalised(f"{line.name} rows")
    scope = capitalised(line.scope) if line.scope in ("label", "category") else line.scope
    return f"{shortened(scope)}: {named(line.name)}"


def _finding(subject: Subject, line: CoverageLine) -> str:
    is_promise = line.is_promised and subject.pledge == "promise"
    if line.falls_short:
        return failed("Broken") if is_promise else failed("Falls short")
    if line.is_low:
        return LOW
    if not line.is_conclusive:
        return "Too few to judge"
    return passed("Kept") if is_promise else passed("Met")
