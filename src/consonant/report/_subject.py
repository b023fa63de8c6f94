"""What a page is about, and the words that it uses for that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .._common.sides import Side
from ..imprecise import JointSpace, LabelSpace, OutcomeSpace, percent
from ..predictors import Guarantee
from ._words import joined, quoted, shortened


@dataclass(frozen=True)
class Subject:
    """What every page tells of.

    Parameters
    ----------
    targets : list of str
        The names of what is predicted. A model from Python knows none.
    outcome_space : OutcomeSpace
        Whether that is a label, a number or several numbers.
    guarantee : Guarantee
        What the regions promise.
    levels : list of float
        The miss rates that were asked for. The sentences and the pictures are at the first.
    notes : sequence of str
        What was done to get the result, as the terminal says it.
    cautions : sequence of str, default=()
        What to beware of, in plain sentences.
    event : str, optional
        The event that the probabilities are for, as the user wrote it.
    side : {"upper", "lower"}, optional
        The side of the bounds, if they have just one.
    """

    targets: list[str]
    outcome_space: OutcomeSpace
    guarantee: Guarantee
    levels: list[float]
    notes: Sequence[str]
    cautions: Sequence[str] = ()
    event: str | None = None
    side: Side | None = None

    @property
    def alpha(self) -> float:
        """The first of the levels."""
        return self.levels[0]

    @property
    def level(self) -> str:
        """Its coverage, such as "90%"."""
        return f"{percent(self.alpha)}%"

    @property
    def target(self) -> str:
        """What is predicted, for a sentence."""
        return joined(list(map(shortened, self.targets))) or "the outcome"

    @property
    def quoted_target(self) -> str:
        """The same, to begin a sentence with."""
        return joined(list(map(quoted, self.targets))) or "The outcome"

    @property
    def has_labels(self) -> bool:
        """Whether the outcomes are labels."""
        return isinstance(self.outcome_space, LabelSpace)

    @property
    def is_joint(self) -> bool:
        """Whether there are several targets."""
        return isinstance(self.outcome_space, JointSpace)

    @property
    def answer(self) -> str:
        """What a region is called."""
        if self.has_labels:
            return "shortlist"
        return "range" if self.side is None else f"{self.side} bound"

    @property
    def pledge(self) -> str:
        """What the level is called: it is only an aim where no proof stands behind it."""
        is_proved = self.guarantee.is_average_over_rows and self.guarantee.kind != "cross"
        return "promise" if is_proved else "aim"

    @property
    def what_is_given(self) -> str:
        """What each row gets, for a sentence."""
        often = f"{self.level} of the time"
        if self.has_labels:
            return f"a best guess, and a shortlist of labels that should hold the true one {often}"
        if self.is_joint:
            return f"a best guess and a range for each, which should all hold at once {often}"
        if self.side is not None:
            bound = "an upper bound" if self.side == "upper" else "a lower bound"
            return f"a best guess, and {bound} that the true value should keep to {often}"
        return f"a best guess, and a range that should hold the true value {often}"
