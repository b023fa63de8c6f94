"""How wide the answers are, beside those that know no columns."""

from __future__ import annotations

import math

import numpy as np

from .._common.arrays import Array
from ..tables import shown_width
from . import _pictures
from ._blocks import Bar, Bars, Block, Picture, Pictures
from ._findings import Sizes
from ._subject import Subject
from ._words import counted, share

QUESTION = "How precise is it?"

_NO_GAIN_FROM = 0.95  # the ratio of the sizes, with the columns and without
_FAR_LARGER = 2
_LARGER = {"narrower": "wider", "shorter": "longer", "smaller": "larger", "tighter": "looser"}
_LARGEST_SET_APART = 5
_FEWEST_FOR_BARS = 30  # rows


def answer(subject: Subject, sizes: Sizes) -> str:
    if math.isnan(sizes.mean):
        return f"Not at all: every {subject.answer} is unlimited."
    mean = shown_width(sizes.mean)
    those = f"{subject.answer}s that have limits" if sizes.n_unbounded else f"{subject.answer}s"
    if subject.has_labels:
        text = f"The shortlists hold {mean} {'label' if mean == '1' else 'labels'} on average."
    elif subject.side is not None:
        text = f"The {those} average {mean}."
    elif subject.is_joint:
        text = f"A row's ranges, multiplied together, have a size of {mean} on average."
    else:
        text = f"The {those} are {mean} wide on average."
    if sizes.without_columns is None:
        return f"{text} Too few outcomes are at hand to say what knowing no columns would give."
    plain = f"Knowing none of the columns, that would be {shown_width(sizes.without_columns)}"
    if subject.side is not None:
        return f"{text} {plain} for every row."
    return f"{text} {plain}, {comparison(sizes.mean, sizes.without_columns, _smaller(subject))}."


def _smaller(subject: Subject) -> str:
    if subject.has_labels:
        return "shorter"
    return "smaller" if subject.is_joint else "narrower"


def comparison(size: float, yardstick: float, smaller: str) -> str:
    if size * _NO_GAIN_FROM > yardstick > 0:
        excess = "far" if size > _FAR_LARGER * yardstick else f"{size / yardstick - 1:.0%}"
        return f"so these are {excess} {_LARGER[smaller]}"
    if size >= yardstick:
        return f"so these are no {smaller}"
    if size >= _NO_GAIN_FROM * yardstick:
        return f"so these are hardly {smaller}"
    gain = min(1 - size / yardstick, 0.99) if size else 1
    return f"so these are {gain:.0%} {smaller}"


def cautions(subject: Subject, sizes: Sizes, n_rows: int) -> list[str]:
    texts = []
    if sizes.n_unbounded:
        texts.append(
            f"For {sizes.n_unbounded:,} of {counted(n_rows, 'row')} the {subject.answer} is"
            " unlimited, and says nothing: there were too few past rows like them."
        )
    plain = sizes.without_columns
    least = 1 if subject.has_labels else 0  # no answer can be more precise than that
    if subject.side is None and plain and plain > least and sizes.mean >= _NO_GAIN_FROM * plain:
        texts.append(
            f"One {subject.answer} for all rows could be about as precise as these, or more."
        )
    return texts


def blocks(subject: Subject, sizes: Sizes) -> list[Block]:
    found = _beside_no_columns(subject, sizes)
    if subject.has_labels:
        return [*found, *_set_sizes(sizes.sample)]
    title = "size of the ranges together" if subject.is_joint else "width of the range"
    if subject.side is not None:
        title = "distance from the best guess to the bound"
    picture = _pictures.widths(sizes.sample, title)
    if picture is None:
        return found
    lead = [*found, "The picture shows how much the precision differs from row to row."]
    return [Pictures(lead, [Picture("Some rows are more certain than others", picture)])]


def _beside_no_columns(subject: Subject, sizes: Sizes) -> list[Block]:
    plain = sizes.without_columns
    if subject.side is not None or not plain or math.isnan(sizes.mean):
        return []
    measure = "size" if subject.is_joint else "width"
    if subject.has_labels:
        measure = "length"
    bars = [
        Bar("These answers", sizes.mean, shown_width(sizes.mean)),
        Bar("Knowing no columns", plain, shown_width(plain), is_muted=True),
    ]
    return [
        f"The average {measure} of the {subject.level} {subject.answer}s, beside the least that"
        " would do if every row got the same one, chosen with hindsight. Smaller is better, so long"
        " as the answers hold.",
        Bars(bars),
    ]


def _set_sizes(sizes: Array) -> list[Block]:
    if len(sizes) < _FEWEST_FOR_BARS:
        return []
    if not np.ptp(sizes):
        return [f"The shortlists hold {counted(int(sizes[0]), 'label')} each."]
    # With many labels, each bar takes sizes up to twice those of the last.
    doublings = 2 ** np.ceil(np.log2(np.maximum(sizes, 1)))
    bands = sizes if sizes.max() <= _LARGEST_SET_APART else np.minimum(sizes, 1) * doublings
    bars = []
    for band in np.unique(bands):
        within = sizes[bands == band]
        least, most = int(within.min()), int(within.max())
        name = counted(most, "label") if least == most else f"{least:,} to {most:,} labels"
        bars.append(Bar(name, len(within), share(len(within) / len(sizes))))
    return [
        "The share of rows with each length of shortlist. One label is a clear answer, and more"
        " mean that the model cannot tell between them.",
        Bars(bars),
    ]
