"""How an event's columns are shown to a person."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from .._common.arrays import Array
from ..imprecise import percent
from ..ranking import exceeds
from ..tables import Piece, shown_probability

_RATING = re.compile(r"(?:lower_|upper_)?probability(?:_\d+)?")  # a name that clashes gets a number


def what_a_verdict_means(alpha: float) -> str:
    return (
        f"a verdict says whether the {percent(alpha)}% region lies within the event or outside it;"
        " for how likely the event is, read probability"
    )


def with_verdicts(piece: Piece, levels: list[float]) -> Piece:
    """The probability before the prediction, and a verdict at each level in place of the pair.

    A pair such as (0, 0.69) looks like a chance, and is none. Files keep it.
    """
    answers = range(piece.n_inputs, len(piece.header))
    ratings = [at for at in answers if _RATING.fullmatch(piece.header[at])]
    if not ratings:
        return piece
    lower, upper, *probability = ratings
    names = [piece.header[at] for at in probability]
    columns = [piece.columns[at].map(shown_probability) for at in probability]
    for level in levels:
        names.append(f"verdict_{percent(level)}")
        words = rulings(piece.columns[lower].to_numpy(), piece.columns[upper].to_numpy(), level)
        columns.append(pd.Series(words, dtype=object))

    start = next(at for at in answers if piece.header[at].startswith("prediction"))
    rest = [at for at in answers if at >= start and at not in ratings]
    return replace(
        piece,
        header=[*piece.header[:start], *names, *(piece.header[at] for at in rest)],
        columns=[*piece.columns[:start], *columns, *(piece.columns[at] for at in rest)],
        whole=tuple(at + len(names) for at in piece.whole),
    )


def rulings(lower: Array, upper: Array, alpha: float) -> Array:
    """An event is ruled in if the region lies within it, and ruled out if they do not meet."""
    is_out = ~exceeds(upper, alpha)
    is_in = lower >= 1 - alpha
    words = np.select([is_in & ~is_out, is_out & ~is_in], ["ruled in", "ruled out"], "undecided")
    return np.asarray(words, dtype=object)
