"""Whether the promise was kept: the headline, the answer in words, and the table behind them."""

from __future__ import annotations

from collections.abc import Sequence

from ..evaluation import CoverageLine, Verdict
from ..imprecise import percent
from ._blocks import Block, Grid, Heading, Headline
from ._findings import Check, Findings
from ._subject import Subject
from ._words import capitalised, counted, failed, joined, named, passed, quoted, share, shortened

_MOST_LINES = 15
_MOST_NAMED = 3
_UNREMARKED_GAP = 0.0005  # which rounding hides
_KEPT = {"promise": "The promise was kept", "aim": "The aim was met"}
_BROKEN = {"promise": "The promise was broken", "aim": "The aim was missed"}
_ROWS = {
    "new": "The rows whose outcome is known",
    "held out": "A trial on past rows",
    "time order": "A trial on the latest past rows",
}
_HOW = {
    "new": "These rows came with their true outcome, which played no part in their answers.",
    "held out": "Each past row was answered by a model that had learnt only from other rows.",
    "time order": "Each row was answered by a model that had learnt only from earlier dates.",
}
NO_CHANCE = "Chance cannot explain so many misses."
HOW_JUDGED = (
    "A line falls short only if the luck of its rows, and of the rows that calibrated the model,"
    " cannot explain its misses; a sound model is said to break its promise at most once in 100"
    " reports. A likely range is a 95% Clopper–Pearson interval."
)


def question(subject: Subject) -> str:
    return "Was the promise kept?" if subject.pledge == "promise" else "Was the aim met?"


def headline(subject: Subject, findings: Findings) -> Headline:
    """The rows' own outcomes decide. A trial on other rows never earns them a "kept"."""
    check = findings.check
    if check is not None and check.verdict.is_conclusive:
        return _judged(subject, check, findings)
    if findings.unlike_columns:
        return Headline("doubt", "Some of the data is unlike the old, so answers may be wrong")
    if findings.trial is not None and findings.trial.verdict.is_broken:
        return Headline("bad", f"{_BROKEN[subject.pledge]} in a trial on past rows")
    if findings.are_learnt:
        return Headline("doubt", "These are the rows that the model learnt from")
    if check is not None:
        return Headline("plain", f"Too few outcomes are known to judge the {subject.pledge}")
    return Headline("plain", f"The {subject.pledge} cannot be checked until the outcomes are known")


def _judged(subject: Subject, check: Check, findings: Findings) -> Headline:
    verdict = check.verdict
    if verdict.is_broken:
        broken = [line for line in verdict.shortfalls if line.is_promised]
        if broken[0].scope is None:
            return Headline("bad", _BROKEN[subject.pledge])
        return Headline("bad", f"{_BROKEN[subject.pledge]} for {_parts(broken)}")
    kept = _KEPT[subject.pledge]
    if verdict.shortfalls:
        return Headline("doubt", f"{kept} overall, but fails for {_parts(verdict.shortfalls)}")
    if check.worst_slice is not None and check.worst_slice.falls_short:
        return Headline("doubt", f"{kept} overall, but fails for some kinds of row")
    if findings.sizes is not None and findings.sizes.n_unbounded > findings.n_rows / 2:
        return Headline("doubt", f"{kept}, but most {subject.answer}s are unlimited")
    if findings.unlike_columns:
        return Headline("doubt", f"{kept} so far, but some of the data is unlike the old")
    return Headline("good", kept)


def answer(subject: Subject, findings: Findings) -> str:
    check, trial = findings.check, findings.trial
    if findings.are_learnt:
        text = "These rows cannot tell, since the model has seen their outcomes."
    elif check is None:
        text = "Not known yet: these rows came without their true outcomes."
    elif check.verdict.is_conclusive:
        return _conclusion(subject, check) + _unchecked(check, findings.n_rows)
    else:
        text = f"Too few rows to judge. {_count(subject, check, check.verdict.overall())}"
    if trial is None:
        return text
    line = trial.verdict.overall()
    finding = ", which falls short" if line.falls_short else ""
    return (
        f"{text} In a separate trial on {counted(line.rows, 'past row')}, the {subject.answer}s"
        f" held {share(line.coverage)} of the time{finding}."
    )


def _unchecked(check: Check, n_rows: int) -> str:
    n_others = n_rows - check.verdict.overall().rows
    return f" The outcome of {counted(n_others, 'other row')} is not known yet." if n_others else ""


def _conclusion(subject: Subject, check: Check) -> str:
    verdict = check.verdict
    overall = verdict.overall()
    if not verdict.is_broken:
        is_under = overall.coverage < 1 - overall.alpha - _UNREMARKED_GAP
        chance = " A gap of that size can be chance." if is_under else ""
        yes = "Yes, overall." if verdict.shortfalls else "Yes."
        return f"{yes} {_count(subject, check, overall)}{chance}{_weakest(verdict)}"
    worst = verdict.shortfalls[0]
    if worst.scope is None:
        return f"No. {_count(subject, check, worst)} {NO_CHANCE}"
    held = share(verdict.overall(worst.alpha).coverage)
    return f"No. {_shortfall(subject, worst)} {NO_CHANCE} Over all rows, they held {held}."


def _weakest(verdict: Verdict) -> str:
    """All rows together say little of a rare label, though it may be the one that matters."""
    alpha = verdict.overall().alpha
    parts = [line for line in verdict.lines if line.scope is not None and line.alpha == alpha]
    parts = [line for line in parts if line.is_promised]
    if len(parts) < 2 or verdict.shortfalls:
        return ""
    judged = [line for line in parts if line.is_conclusive]
    text = ""
    if len(judged) > 1 and any(line.coverage < 1 for line in judged):
        weakest = min(judged, key=lambda line: line.coverage)
        text = f" It held least often for {_part(weakest)} ({share(weakest.coverage)})."
    if unjudged := [line for line in parts if not line.is_conclusive]:
        text += f" The rows are too few to judge it for {_parts(unjudged)}."
    return text


def _count(subject: Subject, check: Check, line: CoverageLine) -> str:
    rows = counted(line.rows, "row" if check.source == "new" else "trial row")
    is_weighed = share(line.coverage) != share(line.covered / line.rows)
    rate = share(line.coverage) + (", if each group counts once" if is_weighed else "")
    return (
        f"The {subject.answer} held the truth in {line.covered:,} of {rows} ({rate}), against"
        f" {'a promise' if subject.pledge == 'promise' else 'an aim'} of {percent(line.alpha)}%."
    )


def _shortfall(subject: Subject, line: CoverageLine) -> str:
    return (
        f"For {_part(line)}, the {percent(line.alpha)}% {subject.answer}s held the truth in only"
        f" {line.covered:,} of {counted(line.rows, 'row')} ({share(line.coverage)})."
    )


def cautions(subject: Subject, findings: Findings) -> list[str]:
    """The weak parts of the table, by the check that decides, or else by the trial."""
    check, trial = findings.check, findings.trial
    if check is not None and (check.verdict.is_conclusive or trial is None):
        return _weak_parts(subject, check, n_told=int(check.verdict.is_broken))
    if trial is None:
        return []
    texts = _weak_parts(subject, trial, n_told=0)
    return [f"In a trial on past rows: {text[0].lower()}{text[1:]}" for text in texts]


def _weak_parts(subject: Subject, check: Check, n_told: int) -> list[str]:
    shortfalls = check.verdict.shortfalls
    if shortfalls and shortfalls[0].scope is None:
        return []  # with all rows failing, the parts would only repeat that
    parts = shortfalls[n_told:]
    texts = [_shortfall(subject, line) for line in parts[:_MOST_NAMED]]
    if len(parts) > _MOST_NAMED:
        texts.append(f"They also fall short for {_parts(parts[_MOST_NAMED:])}.")
    weak = check.worst_slice
    if weak is not None and weak.falls_short:
        texts.append(
            f"Where {shortened(weak.description)}, the {subject.answer}s held the truth only"
            f" {weak.coverage:.0%} of the time, against {weak.coverage_elsewhere:.0%} elsewhere."
        )
    return texts


def _part(line: CoverageLine) -> str:
    if line.scope in ("label", "category"):
        return f"the {line.scope} {quoted(line.name)}"
    return f"{shortened(line.scope)} {quoted(line.name)}"


def _parts(lines: Sequence[CoverageLine]) -> str:
    names = list(dict.fromkeys(map(_part, lines)))
    if len(names) > _MOST_NAMED:
        return f"{names[0]} and {len(names) - 1:,} others"
    return joined(names)


def blocks(subject: Subject, findings: Findings) -> list[Block]:
    """A table for each check, under its own name."""
    checks = [check for check in (findings.check, findings.trial) if check is not None]
    found: list[Block] = []
    for check in checks:
        if findings.trial is not None:
            found.append(Heading(_ROWS[check.source]))
        found.append(f"{_HOW[check.source]} The {subject.pledge} is {_levels(subject)}.")
        found += _coverage_table(subject, check.verdict)
    return found


def _levels(subject: Subject) -> str:
    return joined([f"{percent(alpha)}%" for alpha in subject.levels], "or")


def _coverage_table(subject: Subject, verdict: Verdict) -> list[Block]:
    """All rows at each level; then the shortfalls, and the largest parts at the first level."""
    overall = [line for line in verdict.lines if line.scope is None]
    short = [line for line in verdict.shortfalls if line.scope is not None]
    others = [
        line
        for line in verdict.lines
        if line.scope is not None and line.alpha == subject.alpha and not line.falls_short
    ]
    parts = [*short, *others]
    lines = [*overall, *parts[:_MOST_LINES]]
    header = ["Which rows", "Rows", "Held", "Likely range", "Finding"]
    rows = [
        [
            _row_name(line) + (f", at {percent(line.alpha)}%" if len(overall) > 1 else ""),
            f"{line.rows:,}",
            share(line.coverage),
            f"{share(line.low)} to {share(line.high)}",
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
    scope = capitalised(line.scope) if line.scope in ("label", "category") else line.scope
    return f"{shortened(scope)}: {named(line.name)}"


def _finding(subject: Subject, line: CoverageLine) -> str:
    is_promise = line.is_promised and subject.pledge == "promise"
    if line.falls_short:
        return failed("Broken") if is_promise else failed("Falls short")
    if not line.is_conclusive:
        return "Too few to judge"
    return passed("Kept") if is_promise else passed("Met")
