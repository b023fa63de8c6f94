"""The tables and pictures of a page, as the template takes them."""

from __future__ import annotations

import base64
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .. import __version__
from .._common.arrays import Array
from .._common.messages import require
from ..evaluation import Evaluation
from ..imprecise import Contour, JointSpace, LabelSpace, NumberSpace, OutcomeSpace, percent
from ..plot import picture
from ..tables import Piece, displayed

if TYPE_CHECKING:
    import pandas as pd


class Grid(NamedTuple):
    header: list[str]
    rows: list[list[str]]


class Figure(NamedTuple):
    caption: str
    image: str


class Probabilities(NamedTuple):
    """The answer to "Can the probabilities be believed?"."""

    image: str
    log_loss: str
    brier_score: str


@dataclass(frozen=True)
class Coverage:
    """The answer to "Was the promise kept?"."""

    is_held_out: bool
    curve: str
    overall: Grid
    by_category: Grid | None
    probabilities: Probabilities | None


def answers_grid(answers: Piece) -> Grid:
    rows = zip(*answers.cells(), strict=True)
    return Grid(answers.header, [list(map(displayed, row)) for row in rows])


def regions_grid(contour: Contour, levels: list[float]) -> Grid:
    """A single contour's region at each level."""
    rows = []
    for level in levels:
        region = contour.region(level)
        rows.append([f"{percent(level)}%", region.describe(), displayed(float(region.size))])
    return Grid(["coverage", "region", "size"], rows)


def coverage_of(evaluation: Evaluation, levels: list[float], is_held_out: bool) -> Coverage:
    """The curve has all the evaluation's levels, and the tables only those asked for."""
    asked = evaluation.at_levels(levels)
    by_category = None
    if isinstance(evaluation.outcome_space, LabelSpace) or "category" in evaluation.rows:
        by_category = _coverage_grid(asked.coverage_by())
    curve = embedded(picture(evaluation, "svg"))
    measures = asked.to_frame()
    probabilities = None
    if "log_loss" in measures:
        image = embedded(picture(asked.reliability(), "svg"))
        scores = (f"{measures[name].iloc[0]:.3g}" for name in ("log_loss", "brier_score"))
        probabilities = Probabilities(image, *scores)
    return Coverage(is_held_out, curve, _coverage_grid(measures), by_category, probabilities)


def contour_figure(caption: str, contour: Contour, target: str, alpha: float) -> Figure:
    return Figure(caption, embedded(picture(contour, "svg", target, alpha=alpha)))


def telling_rows(sizes: Array) -> dict[int, str]:
    """The positions of up to three rows that span the regions' sizes, with a word for each."""
    order = np.argsort(sizes, kind="stable").tolist()
    # Where one row is several of these, the later word stays.
    words = {
        order[-1]: "the least certain",
        order[len(order) // 2]: "typical",
        order[0]: "the most certain",
    }
    return dict(reversed(words.items()))


def sizes_image(sizes: Array, space: OutcomeSpace) -> str:
    is_whole = isinstance(space, NumberSpace) and space.is_whole
    has_labels = isinstance(space, LabelSpace)
    is_joint = isinstance(space, JointSpace)
    return embedded(picture(sizes, "svg", labels=has_labels, whole=is_whole, volumes=is_joint))


def _coverage_grid(measures: pd.DataFrame) -> Grid:
    table = measures.reset_index()
    categories = ["category"] if "category" in table else []
    rows = [
        [
            f"{percent(line['alpha'])}%",
            *(displayed(line[name]) for name in categories),
            f"{line['rows']:,.0f}",
            f"{line['coverage']:.1%}",
            f"{line['coverage_low']:.1%} to {line['coverage_high']:.1%}",
            displayed(line["mean_size"]),
        ]
        for line in table.to_dict("records")
    ]
    header = ["promised", *categories, "rows", "covered", "likely range (95%)", "mean size"]
    return Grid(header, rows)


def embedded(svg: bytes) -> str:
    """As the source of an image, in which a browser runs no script."""
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def rendered(template: str, **context: object) -> str:
    """A template of this package, filled in. The users' text in it is escaped."""
    jinja2 = require("jinja2", "plot")
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    html: str = environment.get_template(template).render(**context, version=__version__)
    return html
