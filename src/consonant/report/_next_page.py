"""The page for the next value of a column."""

from __future__ import annotations

import numpy as np

from .._common.arrays import Array
from ..imprecise import Contour, LabelRegion, NumericRegion, percent
from ..tables import shown_width
from . import _pictures
from ._blocks import Bar, Bars, Block, Grid, Headline, Opening, Picture, Pictures, Section, rendered
from ._row_tables import shown_answer
from ._subject import Subject
from ._words import capitalised, counted, joined, named, quoted, share

_USUAL_LEVELS = (0.05, 0.1, 0.2, 0.5)
_MOST_LABELS = 15
_MOST_IN_HEADLINE = 3


def next_value_page(
    subject: Subject,
    contour: Contour,
    prediction: object,
    past: Array,
    *,
    probability: float | None = None,
    ruling: str | None = None,
) -> str:
    """Explain the next value of a column.

    Parameters
    ----------
    subject : Subject
        The column, the promise, the levels and the notes.
    contour : NumericContour or LabelContour
        The next value's.
    prediction : float or label
        The best guess.
    past : array of shape (n_samples,)
        The values that it comes from.
    probability : float, optional
        That of the subject's event.
    ruling : str, optional
        Whether the region rules that event in or out, in words.

    Returns
    -------
    str
        The HTML.
    """
    levels = sorted({*subject.levels, *_USUAL_LEVELS})
    regions = {level: contour.region(level) for level in levels}
    region = regions[subject.alpha]
    assert isinstance(region, LabelRegion | NumericRegion)
    guess, answer = _in_words(subject, region, prediction)
    headline = Headline("plain", f"The next {subject.target} should be {answer}")
    if isinstance(region, LabelRegion) and region.size > _MOST_IN_HEADLINE:
        some = f"one of {region.size:,} labels"
        headline = Headline("plain", f"The next {subject.target} should be {some}")
    if _says_nothing(region):
        headline = Headline("doubt", f"Little can be ruled out for the next {subject.target}")

    answers = {
        "What was predicted?": (
            f"The next {subject.target}, from {counted(len(past), 'past value')}. The best guess is"
            f" {guess}. The {subject.answer} that should hold it {subject.level} of the time is:"
            f" {answer}."
        ),
        "How precise is it?": f"{_size(region)} No other column was used to narrow it.",
        "Was the promise kept?": "Not known until the next value comes.",
    }
    if probability is not None:
        answers[f"Will it be {quoted(subject.event)}?"] = (
            f"The chance is about {share(probability)}. By the {subject.level} {subject.answer},"
            f" that is {ruling}."
        )
    cautions = [
        *subject.cautions,
        "The promise holds only if the next value is like the past ones, with no trend or season.",
    ]
    lines = [
        [f"{percent(level)}%", _in_words(subject, each, prediction)[1]]
        for level, each in regions.items()
        if isinstance(each, LabelRegion | NumericRegion)
    ]
    sections = [
        Section("What were the past values?", _past(subject, region, prediction, past)),
        Section(
            "What if you need to be more sure, or less?",
            [Grid(["Holds this often", capitalised(subject.answer)], lines)],
        ),
    ]
    opening = Opening(headline, answers, cautions)
    return rendered(f"The next {subject.target}", subject, opening, sections)


def _in_words(
    subject: Subject, region: LabelRegion | NumericRegion, prediction: object
) -> tuple[str, str]:
    """The best guess, and the region."""
    if isinstance(region, NumericRegion):
        assert isinstance(prediction, float | int)
        return shown_answer(subject, prediction, float(region.low), float(region.high))
    kept = sorted(region.labels[region.mask].tolist(), key=lambda label: label != prediction)
    names = list(map(quoted, kept))
    if region.includes_unseen:
        names.append("a label not seen so far")
    return quoted(prediction), joined(names, "or")


def _says_nothing(region: LabelRegion | NumericRegion) -> bool:
    if isinstance(region, NumericRegion):
        return bool(np.isinf(region.size))
    return bool(region.mask.all() and (len(region.labels) > 1 or region.includes_unseen))


def _size(region: LabelRegion | NumericRegion) -> str:
    if isinstance(region, LabelRegion):
        return f"The shortlist holds {region.size:,} of {counted(len(region.labels), 'label')}."
    if np.isinf(region.size):
        return "The range is unlimited, since there are too few past values."
    return f"The range is about {shown_width(float(region.high - region.low))} wide."


def _past(
    subject: Subject, region: LabelRegion | NumericRegion, prediction: object, past: Array
) -> list[Block]:
    if isinstance(region, NumericRegion):
        assert isinstance(prediction, float | int)
        picture = _pictures.past_values(past, float(region.low), float(region.high), prediction)
        caption = f"Past values of {subject.target}, and the {subject.level} range for the next"
        text = "The taller the mark, the more often such a value came. The band is the range."
        return [Pictures([text], [Picture(caption, picture)])]
    labels, counts = np.unique(past, return_counts=True)
    if len(labels) == 1:
        return [f"Every one was {quoted(labels.tolist()[0])}."]
    commonest = np.argsort(-counts, kind="stable")[:_MOST_LABELS]
    bars = []
    for label, count in zip(labels[commonest].tolist(), counts[commonest], strict=True):
        is_out = label not in region
        name = f"{named(label)} (ruled out)" if is_out else named(label)
        bars.append(Bar(name, count, share(count / len(past)), is_muted=is_out))
    text = "The share of the past values that had each label."
    if len(labels) > _MOST_LABELS:
        text += f" These are the {_MOST_LABELS} commonest of {len(labels):,}."
    return [text, Bars(bars)]
