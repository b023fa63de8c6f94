"""The rows that were selected or flagged: what is promised of them, and how they turned out."""

from __future__ import annotations

from ._findings import Findings, Pick
from ._subject import Subject
from ._words import counted, joined, quoted, share


def answer(subject: Subject, pick: Pick, n_rows: int) -> str:
    """The outcomes are told as both shares that a promise may be about."""
    event = quoted(subject.event)
    rows = counted(n_rows, "row")
    sentences = [f"{pick.n_rows:,} of {rows}, for their chance of being {event}.", pick.promise]
    # The promise for flagged rows already tells why there are none.
    if not pick.n_rows and pick.name == "selected":
        sentences = [f"None of the {rows}: the evidence for {event} is too weak."]
    if pick.n_known:
        n_wrong = pick.n_known - pick.n_right
        sentences.append(
            f"Of the {pick.n_known:,} whose outcome is known, {pick.n_right:,} turned out {event},"
            f" and {n_wrong:,} ({share(n_wrong / pick.n_known)}) did not."
        )
    if n_events := pick.n_right + pick.n_left_out:
        sentences.append(
            f"That finds {pick.n_right:,} of the {counted(n_events, 'row')} known to be {event}"
            f" ({share(pick.n_right / n_events)})."
        )
    return " ".join(sentences)


def cautions(subject: Subject, findings: Findings) -> list[str]:
    """A list can go wrong under a headline that is good."""
    names = [pick.name for pick in findings.picks if pick.n_known]
    if not names:
        return []
    return [
        f"The headline judges the {subject.answer}s, and not the {joined(names)} rows. Their own"
        " promise is for the long run, and one list may do worse."
    ]
