"""What each column of answers is, by the names that `answer_columns` gives."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from ..writers._piece import Piece

# A target's name may come first, and a name that clashed with one of the user's has a number last.
_PREDICTION = re.compile(r"(?:.*_)?prediction(?:_\d+)?", re.DOTALL)
_LOW = re.compile(r"(?:.*_)?low_[\d.e-]+(?:_\d+)?", re.DOTALL)
_PROBABILITY = re.compile(r"(lower_probability|upper_probability|probability|p_value)(?:_\d+)?")

_YEARS = range(1500, 2201)


def may_be_years(predictions: Iterable[object]) -> bool:
    """Tell whether to write a target with no comma. Other numbers of that size lose little by it.

    Parameters
    ----------
    predictions : iterable of int or float
        Only an int can be a year.

    Returns
    -------
    bool
        Whether all are from 1500 to 2200.
    """
    return all(isinstance(cell, int) and cell in _YEARS for cell in predictions)


@dataclass(frozen=True)
class Target:
    """The positions of one target's prediction, and of its low and high end at each level."""

    prediction: int
    intervals: list[tuple[int, int]] = field(default_factory=list)

    @property
    def positions(self) -> list[int]:
        return [self.prediction, *(at for ends in self.intervals for at in ends)]


@dataclass(frozen=True)
class AnswerRoles:
    """A prediction with no interval after it is a label."""

    targets: list[Target]
    labels: list[int]
    probabilities: dict[int, str]  # each with its name, less any number

    @classmethod
    def of(cls, piece: Piece) -> Self:
        predicted: list[Target] = []
        probabilities = {}
        for at in range(piece.n_inputs, len(piece.header)):
            name = piece.header[at]
            if _PREDICTION.fullmatch(name):
                predicted.append(Target(at))
            elif predicted and _LOW.fullmatch(name):
                predicted[-1].intervals.append((at, at + 1))
            elif found := _PROBABILITY.fullmatch(name):
                probabilities[at] = found[1]
        targets = [target for target in predicted if target.intervals]
        labels = [target.prediction for target in predicted if not target.intervals]
        return cls(targets, labels, probabilities)
