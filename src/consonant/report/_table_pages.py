"""The pages for a table: the answers for its rows, or how well its target can be predicted."""

from __future__ import annotations

from collections.abc import Sequence

from . import (
    _columns,
    _coverage_table,
    _outcomes,
    _picks,
    _promise,
    _reliability,
    _row_tables,
    _sizes,
)
from ._blocks import Block, Opening, Section, rendered
from ._findings import Findings
from ._subject import Subject
from ._words import counted, quoted


def prediction_page(subject: Subject, findings: Findings) -> str:
    """Give the verdict on the answers for a table of rows.

    Parameters
    ----------
    subject : Subject
        The target, the promise, the levels and the notes.
    findings : Findings
        What was worked out for the rows.

    Returns
    -------
    str
        The HTML.
    """
    what = (
        f"{subject.quoted_target}, for {counted(findings.n_rows, 'row')}. Each gets"
        f" {subject.what_is_given}."
    )
    if subject.event is not None:
        what += f" Each is also rated for being {quoted(subject.event)}."
    return _page(f"Predictions of {subject.target}", what, subject, findings)


def evaluation_page(subject: Subject, findings: Findings) -> str:
    """Give the verdict on how well a table's target can be predicted.

    Parameters
    ----------
    subject : Subject
        The target, the promise, the levels and the notes.
    findings : Findings
        What was worked out for the held-out rows.

    Returns
    -------
    str
        The HTML.
    """
    what = (
        f"{subject.quoted_target}, in a trial on {counted(findings.n_rows, 'past row')}. Each was"
        f" hidden from the model, and then given {subject.what_is_given}."
    )
    return _page(f"How well {subject.target} can be predicted", what, subject, findings)


def _page(title: str, what: str, subject: Subject, findings: Findings) -> str:
    sizes = findings.sizes
    answers = {"What was predicted?": what}
    if sizes is not None:
        answers[_sizes.QUESTION] = _sizes.answer(subject, sizes) + _if_too_narrow(findings)
    answers[_promise.question(subject)] = _promise.answer(subject, findings)
    for pick in findings.picks:
        answers[f"What was {pick.name}?"] = _picks.answer(subject, pick, findings.n_rows)
    opening = Opening(_promise.headline(subject, findings), answers, _cautions(subject, findings))

    coverage = _coverage_table.blocks(subject, findings)
    sections = [
        Section(f"How often did the {subject.answer}s hold the truth?", coverage),
        _outcomes.comparison_section(subject, findings),
        _reliability.section(subject, findings),
        Section("How precise are the answers?", _sizes.blocks(subject, sizes) if sizes else []),
        _columns.section(findings),
        Section("Which rows matter?", _row_tables.blocks(subject, findings)),
    ]
    technical: list[Block] = [_coverage_table.HOW_JUDGED] if coverage else []
    return rendered(title, subject, opening, sections, technical)


def _if_too_narrow(findings: Findings) -> str:
    is_failing = findings.check is not None and findings.check.verdict.overall().falls_short
    return " But they miss too often to be trusted." if is_failing else ""


def _cautions(subject: Subject, findings: Findings) -> Sequence[str]:
    texts = list(subject.cautions)
    texts += _promise.cautions(subject, findings)
    texts += _picks.cautions(subject, findings)
    texts += _outcomes.label_cautions(findings)
    if findings.sizes is not None:
        texts += _sizes.cautions(subject, findings.sizes, findings.n_rows)
    if findings.check is not None and findings.check.verdict.is_broken:
        return [*texts, "Do not act on these answers until the cause of the misses is known."]
    if not subject.guarantee.is_average_over_rows:
        return texts
    return [
        *texts,
        f"The {subject.level} is an average over many rows that are like the old ones. Any one"
        " answer may be wrong.",
    ]
