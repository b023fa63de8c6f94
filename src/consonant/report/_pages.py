"""The page for each kind of result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from .._common.arrays import Array
from .._common.sides import Side
from ..evaluation import Evaluation
from ..imprecise import (
    Contour,
    JointSpace,
    LabelRegion,
    LabelSpace,
    NumericContour,
    NumericRegion,
    OutcomeSpace,
    percent,
)
from ..predictors import Guarantee
from ..tables import Piece
from ._sections import (
    Coverage,
    Figure,
    Grid,
    answers_grid,
    contour_figure,
    coverage_of,
    regions_grid,
    rendered,
    sizes_image,
    telling_rows,
)

# An evaluation that also has these levels, from 80% down, gives a curve and not a lone point.
CURVE_LEVELS = [tenths / 10 for tenths in range(2, 10)]

_USUAL_LEVELS = (0.05, 0.1, 0.2, 0.5)
_LISTED_ROWS = 25


@dataclass(frozen=True)
class Subject:
    """What every page tells of.

    Parameters
    ----------
    target : str
        The name of what is predicted.
    guarantee : Guarantee
        What the regions promise.
    levels : list of float
        The miss rates that were asked for. The promise and the pictures are at the first.
    notes : sequence of str
        What was done to get the result.
    """

    target: str
    guarantee: Guarantee
    levels: list[float]
    notes: Sequence[str]

    @property
    def alpha(self) -> float:
        """The first of the levels."""
        return self.levels[0]


@dataclass
class _Page:
    """What the template shows. It leaves out any section that is empty here."""

    title: str
    outcome_space: OutcomeSpace
    n_rows: int | None = None  # of new rows
    n_past: int | None = None  # of values that a next one is predicted from
    answers: Grid | None = None
    event: str | None = None
    side: Side | None = None
    coverage: Coverage | None = None
    sizes: str | None = None
    shows_unseen: bool = False  # whether some set holds "(other)"
    regions: Grid | None = None
    contours: list[Figure] = field(default_factory=list)


def prediction_page(
    subject: Subject,
    answers: Piece,
    contour: Contour,
    row_numbers: Array,
    *,
    event: str | None = None,
    side: Side | None = None,
    evaluation: Evaluation | None = None,
    is_held_out: bool = False,
) -> str:
    """Explain the answers for a table of new rows.

    Parameters
    ----------
    subject : Subject
        The target, the promise, the levels and the notes.
    answers : Piece
        The first rows of the output, of which a screenful is listed.
    contour : NumericContour or LabelContour
        One for each of those rows.
    row_numbers : array of shape (n_samples,)
        Their numbers in their file.
    event : str, optional
        The event that the probability and the verdicts are for, as the user wrote it.
    side : {"upper", "lower"}, optional
        The side of the bounds, if they have just one.
    evaluation : Evaluation, optional
        Coverage at the subject's levels, and best at `CURVE_LEVELS` too.
    is_held_out : bool, default=False
        Whether that was measured on the training table, and not on the new rows.

    Returns
    -------
    str
        The HTML.
    """
    page = _Page(
        f"Predictions of {subject.target}",
        contour.outcome_space,
        n_rows=len(row_numbers),
        answers=answers_grid(answers.head(_LISTED_ROWS)),
        event=event,
        side=side,
    )
    if page.n_rows:
        region = contour.region(subject.alpha)
        page.shows_unseen = isinstance(region, LabelRegion) and bool(np.any(region.includes_unseen))
        sizes = np.asarray(region.size)
        if side is None:
            page.sizes = sizes_image(sizes, contour.outcome_space)
        elif isinstance(region, NumericRegion):  # how far each bound lies from its prediction
            assert isinstance(contour, NumericContour)
            sizes = np.abs(
                (region.high if side == "upper" else region.low) - np.asarray(contour.best)
            )
        for at, word in telling_rows(sizes).items():
            caption = f"Row {row_numbers[at]:,} of the file: {word}"
            page.contours.append(
                contour_figure(caption, contour[at], subject.target, subject.alpha)
            )
    if evaluation is not None:
        page.coverage = coverage_of(evaluation, subject.levels, is_held_out)
    return _rendered(page, subject)


def evaluation_page(
    subject: Subject, evaluation: Evaluation, examples: Contour, row_numbers: Array
) -> str:
    """Explain how well a table's target can be predicted.

    Parameters
    ----------
    subject : Subject
        The target, the promise, the levels and the notes.
    evaluation : Evaluation
        Held-out rows at the subject's levels, and best at `CURVE_LEVELS` too.
    examples : NumericContour or LabelContour
        Those of a few rows, which are all drawn.
    row_numbers : array of shape (n_examples,)
        Those rows' numbers in their file.

    Returns
    -------
    str
        The HTML.
    """
    rows = evaluation.at_levels(subject.alpha).rows
    page = _Page(
        f"How well {subject.target} can be predicted",
        evaluation.outcome_space,
        coverage=coverage_of(evaluation, subject.levels, is_held_out=True),
        sizes=sizes_image(rows["size"].to_numpy(), evaluation.outcome_space),
        shows_unseen=bool(np.any(rows.get("includes_unseen", False))),
        contours=[
            contour_figure(f"Row {number:,} of the file", contour, subject.target, subject.alpha)
            for number, contour in zip(row_numbers, examples, strict=True)
        ],
    )
    return _rendered(page, subject)


def next_value_page(
    subject: Subject, answers: Piece, contour: Contour, n_past: int, *, event: str | None = None
) -> str:
    """Explain the next value of a column.

    Parameters
    ----------
    subject : Subject
        The column, the promise, the levels and the notes.
    answers : Piece
        The one row of output.
    contour : NumericContour or LabelContour
        The next value's.
    n_past : int
        How many values it comes from.
    event : str, optional
        The event that the probability and the verdicts are for, as the user wrote it.

    Returns
    -------
    str
        The HTML.
    """
    title = f"The next {subject.target}"
    page = _Page(
        title,
        contour.outcome_space,
        n_past=n_past,
        answers=answers_grid(answers),
        event=event,
        regions=regions_grid(contour, sorted({*subject.levels, *_USUAL_LEVELS})),
        contours=[contour_figure(title, contour, subject.target, subject.alpha)],
    )
    return _rendered(page, subject)


def _rendered(page: _Page, subject: Subject) -> str:
    return rendered(
        "page.html",
        **vars(page),
        subject=subject,
        has_labels=isinstance(page.outcome_space, LabelSpace),
        is_joint=isinstance(page.outcome_space, JointSpace),
        level=percent(subject.alpha),
    )
