"""Whether the promise was kept: the headline, the answer in words, and the weak parts."""

from __future__ import annotations

from collections.abc import Sequence

from ..evaluation import CoverageLine, Verdict
from ..imprecise import percent
from ._blocks import Headline
from ._findings import Check, Findings
from ._subject import Subject
from ._words import counted, joined, quoted, share, shortened

_MOST_NAMED = 3
_UNREMARKED_GAP = 0.0005  # which rounding hides
_KEPT = {"promise": "The promise was kept", "aim": "The aim was met"}
_BROKEN = {"promise": "The promise was broken", "aim": "The aim was missed"}
LOW = "Low, but may be chance"
NO_CHANCE = "Chance cannot explain so many misses."


def question(subject: Subject) -> str:
    return "Was the promise kept?" if subject.pledge == "promise" else "Was the aim met?"


def _low_overall(verdict: Verdict) -> CoverageLine | None:
    return next((line for line in verdict.doubts if line.scope is None), None)


def _says_something(verdict: Verdict) -> bool:
    return verdict.is_conclusive or _low_overall(verdict) is not None


def headline(subject: Subject, findings: Findings) -> Headline:
    """The rows' own outcomes decide. A trial on other rows never earns them a "kept"."""
    check = findings.check
    if not findings.n_rows:
        return Headline("plain", "The table has no rows")
    if check is not None and _says_something(check.verdict):
        return _judged(subject, check, findings)
    if findings.unlike_columns:
        return Headline("doubt", "Some of the data is unlike the old, so answers may be wrong")
    if findings.trial is not None and findings.trial.verdict.is_broken:
        return Headline("bad", f"{_BROKEN[subject.pledge]} in a trial on past rows")
    if findings.are_learnt:
        return Headline("doubt", "The table holds the rows that the model learnt from")
    if _are_most_unlimited(findings):
        return Headline("doubt", f"Most {subject.answer}s are unlimited, and say nothing")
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
    if (low := _low_overall(verdict)) is not None:
        held = f"the {percent(low.alpha)}% {subject.answer}s held only {share(low.coverage)}"
        return Headline("doubt", f"The {subject.pledge} is in doubt: {held}")
    kept = _KEPT[subject.pledge]
    if verdict.shortfalls:
        return Headline("doubt", f"{kept} overall, but fails for {_parts(verdict.shortfalls)}")
    if _has_weak_slice(check):
        return Headline("doubt", f"{kept} overall, but fails for some kinds of row")
    if _are_most_unlimited(findings):
        return Headline("doubt", f"{kept}, but most {subject.answer}s are unlimited")
    if findings.unlike_columns:
        return Headline("doubt", f"{kept} so far, but some of the data is unlike the old")
    return Headline("good", kept)


def _has_weak_slice(check: Check) -> bool:
    return check.worst_slice is not None and check.worst_slice.falls_short


def _are_most_unlimited(findings: Findings) -> bool:
    return findings.sizes is not None and findings.sizes.n_unbounded > findings.n_rows / 2


def answer(subject: Subject, findings: Findings) -> str:
    check, trial = findings.check, findings.trial
    if not findings.n_rows:
        return "There is nothing to judge."
    if findings.are_learnt:
        text = "Only new rows can tell, since the model has seen the outcomes of the old."
    elif check is None:
        text = "Not known yet: these rows came without their true outcomes."
    elif _says_something(check.verdict):
        return _conclusion(subject, check) + _unchecked(check, findings.n_rows)
    else:
        text = f"Too few rows to judge. {_count(subject, check, check.verdict.overall())}"
    if trial is None:
        return text
    line = _failing_overall(trial.verdict) or trial.verdict.overall()
    finding = ", which falls short" if line.falls_short else ""
    return (
        f"{text} In a separate trial on {counted(line.rows, 'past row')}, the"
        f" {percent(line.alpha)}% {subject.answer}s held {share(line.coverage)} of the"
        f" time{finding}."
    )


def _failing_overall(verdict: Verdict) -> CoverageLine | None:
    return next((line for line in verdict.shortfalls if line.scope is None), None)


def _unchecked(check: Check, n_rows: int) -> str:
    n_others = n_rows - check.verdict.overall().rows
    return f" The outcome of {counted(n_others, 'other row')} is not known yet." if n_others else ""


def _conclusion(subject: Subject, check: Check) -> str:
    verdict = check.verdict
    overall = verdict.overall()
    if not verdict.is_broken:
        if (low := _low_overall(verdict)) is not None:
            return f"Perhaps not. {_count(subject, check, low)} That is low, but may be chance."
        is_under = overall.coverage < 1 - overall.alpha - _UNREMARKED_GAP
        chance = " A gap of that size can be chance." if is_under else ""
        yes = "Yes, overall." if verdict.shortfalls or _has_weak_slice(check) else "Yes."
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
    """The weak parts of the table, by the rows' own outcomes; and by the trial, if they are few."""
    check, trial = findings.check, findings.trial
    own = [] if check is None else _weak_parts(subject, check, int(check.verdict.is_broken))
    if trial is None or (check is not None and check.verdict.is_conclusive):
        return own
    texts = _weak_parts(subject, trial, n_told=0)
    return [*own, *(f"In a trial on past rows: {text[0].lower()}{text[1:]}" for text in texts)]


def _weak_parts(subject: Subject, check: Check, n_told: int) -> list[str]:
    """`n_told` of the shortfalls are in the answer already."""
    verdict = check.verdict
    failing = _failing_overall(verdict)
    if failing is not None and not any(_is_sound(line, failing.alpha) for line in verdict.lines):
        return []  # the parts would only repeat that all rows fail
    parts = [line for line in verdict.shortfalls[n_told:] if line.scope is not None]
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


def _is_sound(line: CoverageLine, alpha: float) -> bool:
    return line.alpha == alpha and line.is_conclusive and not line.falls_short


def _part(line: CoverageLine) -> str:
    if line.is_of_last_rows:
        return f"{line.name} rows"
    if line.scope in ("label", "category"):
        return f"the {line.scope} {quoted(line.name)}"
    return f"{shortened(line.scope)} {quoted(line.name)}"


def _parts(lines: Sequence[CoverageLine]) -> str:
    names = list(dict.fromkeys(map(_part, lines)))
    if len(names) > _MOST_NAMED:
        return f"{names[0]} and {len(names) - 1:,} others"
    return joined(names)
