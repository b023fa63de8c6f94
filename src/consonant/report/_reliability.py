"""Whether the probabilities came true as often as they said."""

from __future__ import annotations

from ..evaluation import Reliability
from . import _pictures
from ._blocks import Picture, Pictures, Section
from ._findings import Findings
from ._subject import Subject
from ._words import counted, quoted, shortened

_TITLE = "Can the probabilities be believed?"
_FEWEST_ROWS = 100
_HOW_TO_READ = (
    "Of the rows that are given a chance of 20%, about 20% should come true, so the points should"
    " lie near the dashed line. A long bar means that few rows were given that chance."
)


def section(subject: Subject, findings: Findings) -> Section:
    for check in filter(None, (findings.check, findings.trial)):
        if check.reliability is None or len(check.sample) < _FEWEST_ROWS:
            continue
        is_of_event = check.source == "new" and subject.event is not None
        rated = quoted(subject.event) if is_of_event else shortened(check.reliability.subject)
        lead = [f"From {check.which_rows}. {_totals(check.reliability, rated)}", _HOW_TO_READ]
        picture = Picture(f"The chance of {rated}", _pictures.reliability(check.reliability))
        return Section(_TITLE, [Pictures(lead, [picture])])
    return Section(_TITLE, [])


def _totals(reliability: Reliability, rated: str) -> str:
    bands = reliability.to_frame()
    expected, seen = bands["rows"] @ bands[["probability", "observed"]]
    return (
        f"The chances foretold {rated} in about {expected:,.0f} of"
        f" {counted(int(bands['rows'].sum()), 'row')}, and it came in {seen:,.0f}."
    )
