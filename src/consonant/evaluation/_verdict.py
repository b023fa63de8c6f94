"""Whether coverage on some rows falls short of the promise by more than chance explains."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from ..data import frame
from ..imprecise import percent

if TYPE_CHECKING:
    import pandas as pd

# The chance that a sound model is said to break its promise, over all the lines together.
FALSE_VERDICT = 0.01
# Rows are too few to judge if chance alone could bring coverage under this part of the promise.
TELLING_PART = 0.75
# Misses that are this many times those allowed get no tick, though a test has not convicted them.
MANY_MORE_MISSES = 1.5
POSITION = "position"  # the scope of a line for the last rows of a table
TOO_FEW = "These rows, or those that calibrated the model, are too few to judge by."
CALIBRATION_LUCK = "Unlucky calibration rows may explain that, and more of them would then mend it."


@dataclass(frozen=True)
class CoverageLine:
    """How often the regions at one level held the outcome, among all rows or some of them.

    Parameters
    ----------
    alpha : float
        The miss rate.
    scope : str or None
        None for all rows. Otherwise "label", "category", the name of a column, or "position" for
        the last rows of a table.
    name : object
        The label or the category; None for all rows.
    rows, covered : int
        How many rows there are, and how many of them were covered.
    coverage : float
        The share covered. Where rows come in groups, each group counts equally.
    low, high : float
        A 95% Clopper–Pearson interval for it.
    mean_size : float
        That of the regions.
    lowest_by_chance : float
        The least coverage that the luck of the calibration rows and of these rows would explain.
    is_promised : bool
        Whether the promise covers these rows by themselves, and not only as a part of all rows.
    falls_short : bool
        Whether the coverage is under `lowest_by_chance`.
    """

    alpha: float
    scope: str | None
    name: object
    rows: int
    covered: int
    coverage: float
    low: float
    high: float
    mean_size: float
    lowest_by_chance: float
    is_promised: bool
    falls_short: bool

    @property
    def is_conclusive(self) -> bool:
        """Whether it falls short, or has rows enough that a serious shortfall would have shown."""
        return self.falls_short or self.lowest_by_chance >= TELLING_PART * (1 - self.alpha)

    @property
    def is_low(self) -> bool:
        """Whether coverage is well under the promise, and only its calibration's luck spares it."""
        misses_many = 1 - self.coverage > MANY_MORE_MISSES * self.alpha
        return misses_many and self.high < 1 - self.alpha and not self.falls_short

    @property
    def is_of_last_rows(self) -> bool:
        """Whether it is for the end of a table, and not for a column that is named "position"."""
        return self.scope == POSITION and not self.is_promised

    @property
    def _where(self) -> str:
        if self.scope is None:
            return ""
        if self.is_of_last_rows:
            return "at the end of the table, "
        if self.scope in ("label", "category"):
            return f"for the {self.scope} {self.name!r}, "
        return f"where {self.scope} is {self.name!r}, "

    def __str__(self) -> str:
        finding = (
            f"{self._where}the {percent(self.alpha)}% regions covered {self.coverage:.1%} of"
            f" {self.rows:,} rows"
        )
        if self.falls_short:
            return f"{finding}, and chance explains no less than {self.lowest_by_chance:.1%}"
        return finding


@dataclass(frozen=True, repr=False)
class Verdict:
    """Whether the promise was kept on rows whose outcomes are known. It prints in words.

    A sound model is said to have broken it with a chance of at most 1%. `Evaluation.verdict` makes
    these.

    Parameters
    ----------
    lines : tuple of CoverageLine
        At each level, one for all rows, and one for each label and each category. There are none if
        no outcome is known.

    Examples
    --------
    >>> import consonant as cn
    >>> model = cn.InductiveRegressor("precomputed").calibrate([0] * 99, range(1, 100))
    >>> cn.evaluation.measure(model.predict_contour([0] * 200), range(200)).verdict()
    The promise was broken: the 90% regions covered 45.5% of 200 rows, and chance explains no less
    than 79.0%.
    """

    lines: tuple[CoverageLine, ...]

    @property
    def is_broken(self) -> bool:
        """Whether coverage falls short anywhere that it is promised."""
        return any(line.is_promised for line in self.shortfalls)

    @property
    def is_conclusive(self) -> bool:
        """Whether the promise is broken, or the rows are enough to say that it was kept."""
        overall = [line for line in self.lines if line.scope is None]
        return self.is_broken or any(line.is_conclusive for line in overall)

    @property
    def shortfalls(self) -> list[CoverageLine]:
        """The lines that fall short: those for all rows, then the promised, each worst first."""
        short = (line for line in self.lines if line.falls_short)
        return sorted(
            short, key=lambda line: (line.scope is not None, not line.is_promised, line.coverage)
        )

    @property
    def doubts(self) -> list[CoverageLine]:
        """The promised lines that are low: those for all rows, then the others, the worst first."""
        low = (line for line in self.lines if line.is_promised and line.is_low)
        return sorted(low, key=lambda line: (line.scope is not None, line.coverage))

    def overall(self, alpha: float | None = None) -> CoverageLine:
        """Give the line for all rows.

        Parameters
        ----------
        alpha : float, optional
            One of the levels. By default the first.

        Returns
        -------
        CoverageLine
            Its `scope` is None.
        """
        for line in self.lines:
            if line.scope is None and alpha in (None, line.alpha):
                return line
        raise ValueError("no rows were measured at that level")

    def to_frame(self) -> pd.DataFrame:
        """Give the lines as a table.

        Returns
        -------
        pandas.DataFrame
            With a column for each field of `CoverageLine`.
        """
        return frame([asdict(line) for line in self.lines])

    def __repr__(self) -> str:
        if not self.lines:
            return "No outcome is known, so the promise cannot be judged."
        if self.is_broken:
            return f"The promise was broken: {self.shortfalls[0]}."
        overall = self.overall()
        doubt = next(iter(self.doubts), None)
        if doubt is not None and doubt.scope is None:
            sentences = [f"The promise is in doubt: {doubt}.", CALIBRATION_LUCK]
        elif not self.is_conclusive:
            return f"{TOO_FEW} So far, {overall}."
        else:
            sentences = [f"The promise was kept: {overall}."]
            if doubt is not None:
                sentences += [f"But {doubt}.", CALIBRATION_LUCK]
        if self.shortfalls:
            sentences.append(f"It is an average, though: {self.shortfalls[0]}.")
        return " ".join(sentences)
