"""What `measure`, `evaluate` and `compare` return."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from numbers import Integral
from typing import TYPE_CHECKING, Self

import numpy as np

from .._common.arrays import Array
from .._common.plottable import draw
from .._common.protocols import Seed, TableLike, VectorLike
from ..data import count_rows, frame, indexable, label_codes, listed, one_per_row, stacked
from ..imprecise import LabelSpace, OutcomeSpace
from ..ranking import Levels, check_alpha
from ._martingale import Martingale, martingale
from ._reliability import Reliability
from ._size_bands import size_bands
from ._summary import coverage_columns, summary_columns
from ._tally import CoverageTally
from ._verdict import Verdict
from .slices._slice import Slice

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MOST_CATEGORY_LINES = 40
_SHOWN_AS_WHOLE_FROM = 1000  # four significant digits would soon need an exponent


class Evaluation:
    """How a predictor's regions did on rows that it had not seen. It prints as a table.

    `evaluate` and `measure` make these.

    Parameters
    ----------
    rows : pandas.DataFrame
        One line for each row and level; see below.
    outcome_space : OutcomeSpace
        Whether the outcomes are labels or numbers.
    n_samples : int
        The number of rows in the data, whether they were held out or not.
    promises_categories : bool, default=False
        Whether the rows' categories, if they have any, were calibrated apart.

    Attributes
    ----------
    rows : pandas.DataFrame
        One line for each held-out row and level. Its columns are ``alpha``; ``row``, the position
        in the data; ``unit``, the number of its group, or else ``row`` again; ``y`` and
        ``prediction``; ``category``, if there are any; ``p_value``, the raw p-value of y, and
        ``step``, what one calibration row adds to it; and the
        region's ``covered``, ``size``, ``empty`` and ``too_few_rows``. Numbers add ``low`` and
        ``high``. Labels add ``false_p_value``, ``includes_unseen``, and ``short_labels``, the
        number that have too few rows to be ruled out. If they are calibrated apart, ``label_apart``
        is whether y has a stratum of its own, and with ``pool_rare``, `evaluate` adds its opposite
        as ``rare_label``. With
        probabilities there are ``log_loss`` and ``brier_score``; and ``probability`` and
        ``happened``, of the label ``rated``, for `reliability`. Several targets have no ``y`` or
        ``prediction``.

    Examples
    --------
    >>> import consonant as cn
    >>> contour = cn.LabelContour([[1.0, 0.3], [1.0, 0.05], [0.02, 1.0]], ["cat", "dog"])
    >>> result = cn.evaluation.measure(contour, ["cat", "dog", "dog"])
    >>> result.coverage_by()["coverage"].to_dict()
    {(0.1, 'cat'): 1.0, (0.1, 'dog'): 0.5}
    """

    def __init__(
        self,
        rows: pd.DataFrame,
        outcome_space: OutcomeSpace,
        n_samples: int,
        promises_categories: bool = False,
    ) -> None:
        self.rows = rows
        self.outcome_space = outcome_space
        self._n_samples = n_samples
        self._promises_categories = promises_categories

    def verdict(self) -> Verdict:
        """Say whether the promise was kept: overall, for each label and for each category.

        A shortfall counts only if the luck of these rows, and of the calibration rows, does not
        explain it.

        Returns
        -------
        Verdict
            It prints in words, and has ``is_broken``.
        """
        lines = self.rows
        if not isinstance(self.outcome_space, LabelSpace):
            lines = lines.drop(columns="y", errors="ignore")
        if lines["unit"].equals(lines["row"]):
            lines = lines.drop(columns="unit")
        if "label_apart" in lines:  # a label is promised only if it is so in every fold
            by_label = lines.groupby("y", sort=False)["label_apart"]
            lines = lines.assign(label_apart=by_label.transform("all").astype(bool))
        tally = CoverageTally()
        tally.count(lines, promises_categories=self._promises_categories)
        return tally.verdict()

    def to_frame(self) -> pd.DataFrame:
        """Give every measure, at each level.

        Returns
        -------
        pandas.DataFrame
            One line for each alpha, with these columns:

            - ``rows``: how many were measured.
            - ``coverage``: the share of outcomes in their regions. Each group counts equally.
            - ``coverage_low``, ``coverage_high``: a 95% Clopper–Pearson interval for it, which
              treats rows, or groups, as independent.
            - ``mean_size``, ``median_size``: the regions' length, or their number of labels or
              whole numbers.
            - ``empty``: the share of regions that hold nothing.

            For numbers:

            - ``unbounded``: the share of regions of infinite length.
            - ``interval_score``: the width plus a penalty for misses; see `interval_score`.
            - ``interdecile_mean``: the mean size without the smallest and largest tenths.
            - ``mean_abs_error``: that of the point prediction.

            For labels:

            - ``single``: the share of sets that hold exactly one label.
            - ``false_p_value``: the wrong labels' mean p-value, which is the same at every level.
            - ``point_accuracy``: the share of point predictions that are right.
            - ``includes_unseen``, if any set does: the share that also hold ``(other)``, which
              the sizes do not count.
            - ``log_loss``: the mean of −ln of the true label's calibrated probability.
            - ``brier_score``: the mean squared error of those probabilities, summed over the labels
              and, for two labels, halved. Smaller is better for both, and neither depends on the
              level. `measure` has them only if it is given the probabilities.

            For several targets, a size is a volume, and the only further column is ``unbounded``.
        """
        lines = {
            alpha: summary_columns(rows, alpha, self.outcome_space)
            for alpha, rows in self.rows.groupby("alpha")
        }
        table = frame(lines.values(), index=list(lines)).rename_axis("alpha")
        if np.any(self.rows.get("includes_unseen", False)):
            table["includes_unseen"] = self.rows.groupby("alpha")["includes_unseen"].mean()
        for name in self.rows.columns.intersection(["log_loss", "brier_score"]):
            table[name] = self.rows.groupby("alpha")[name].mean()
        return table

    def at_levels(self, alpha: Levels) -> Self:
        """Keep only some of the levels.

        Parameters
        ----------
        alpha : float or sequence of float
            Levels that were measured.

        Returns
        -------
        Evaluation
            The same evaluation at those levels.
        """
        is_kept = self.rows["alpha"].isin(np.atleast_1d(alpha))
        rows = self.rows[is_kept]
        return type(self)(rows, self.outcome_space, self._n_samples, self._promises_categories)

    def coverage_by(self, categories: VectorLike | None = None) -> pd.DataFrame:
        """Give coverage and mean size within each category of rows.

        The promise is an average over all rows, and this shows who is served worse.

        Parameters
        ----------
        categories : array-like of shape (n_samples,), optional
            One for each row of the data. By default the Mondrian categories, or else the labels.

        Returns
        -------
        pandas.DataFrame
            One line for each alpha and category, with the first five columns of `to_frame`.

        Raises
        ------
        ValueError
            If none are given, and there are neither Mondrian categories nor labels.
        """
        parts = self.rows.groupby(["alpha", self._category_of_each_line(categories)], dropna=False)
        lines = {key: coverage_columns(rows) for key, rows in parts}
        table = frame(lines.values())
        table["alpha"] = [alpha for alpha, _ in lines]
        table["category"] = [category for _, category in lines]
        return table.set_index(["alpha", "category"])

    def coverage_by_size(self, n_bands: int = 5) -> pd.DataFrame:
        """Give coverage from the smallest regions to the largest.

        Small regions are the ones that get acted on, and the promise leaves them free to miss more
        than their share.

        Parameters
        ----------
        n_bands : int, default=5
            The most bands of sizes, with about as many rows each. Equal sizes share a band, and
            with so few different sizes each has its own. Unbounded regions make one more.

        Returns
        -------
        pandas.DataFrame
            One line for each alpha and band, from its ``min_size`` to its ``max_size``, with the
            first five columns of `to_frame`.

        Examples
        --------
        >>> import consonant as cn
        >>> contour = cn.LabelContour([[1.0, 0.3], [1.0, 0.05], [0.02, 1.0]], ["cat", "dog"])
        >>> result = cn.evaluation.measure(contour, ["cat", "dog", "dog"])
        >>> result.coverage_by_size()["coverage"].to_dict()
        {(0.1, 1, 1): 0.5, (0.1, 2, 2): 1.0}
        """
        if not isinstance(n_bands, Integral) or n_bands < 1:
            raise ValueError(f"n_bands must be a whole number of at least 1, not {n_bands!r}")
        lines = [
            {"alpha": alpha, "min_size": band["size"].min(), "max_size": band["size"].max()}
            | coverage_columns(band)
            for alpha, rows in self.rows.groupby("alpha")
            for _, band in rows.groupby(size_bands(rows, n_bands))
        ]
        return frame(lines).set_index(["alpha", "min_size", "max_size"])

    def worst_slice(
        self,
        X: TableLike,
        alpha: float | None = None,
        *,
        min_share: float = 0.02,
        random_state: Seed = 0,
    ) -> Slice | None:
        """Find the part of the table that is covered worst, and judge it on other rows.

        Half of the rows, or about 20,000 at most, choose up to three conditions under which misses
        gather most clearly. The other rows measure the coverage there, so the luck of the search
        does not colour it. No group is split between the two.

        Parameters
        ----------
        X : array, frame, sparse matrix or list of shape (n_samples, n_features)
            A row for each row of the data, with any numbers, text, dates and gaps. It may have
            columns that the predictor never saw. Leave out the outcome: extreme ones are always
            missed most. Of a sparse matrix, the 500 fullest columns are searched.
        alpha : float, optional
            One of the levels that were measured. It is needed if there are several.
        min_share : float, default=0.02
            The least share of the choosing rows that a slice must hold. It also needs ten of them.
        random_state : int, default=0
            Seeds the parting of the rows.

        Returns
        -------
        Slice or None
            It prints in words; ``falls_short`` is its verdict. None if there is no slice to judge,
            as with very few rows, or no misses.

        Examples
        --------
        >>> import consonant as cn
        >>> import pandas as pd
        >>> X = pd.DataFrame({"region": ["North", "South", "East", "West"] * 100})
        >>> y = np.where(X["region"] == "North", "dog", "cat")
        >>> result = cn.evaluation.measure(cn.LabelContour([1.0, 0.05], ["cat", "dog"]), y)
        >>> worst = result.worst_slice(X)
        >>> worst.description, worst.coverage, worst.falls_short
        ('region is North', 0.0, True)
        """
        from .slices._worst import find_worst_slice  # which loads pandas

        X = indexable(X)
        if count_rows(X) != self._n_samples:
            raise ValueError(f"X has {count_rows(X):,} rows, but the data had {self._n_samples:,}")
        if not 0 <= min_share < 1:
            raise ValueError(f"min_share must be at least 0 and under 1, not {min_share!r}")
        return find_worst_slice(self._lines_at(alpha), X, min_share, random_state)

    def reliability(self) -> Reliability:
        """Compare a classifier's calibrated probabilities with how often they came true.

        With two labels, they are those of the second. With more, of each row's likeliest label.

        Returns
        -------
        Reliability
            It prints as a table, and has a ``plot``.

        Raises
        ------
        TypeError
            If no probabilities were measured.
        """
        if "probability" not in self.rows:
            raise TypeError(
                "reliability is for a classifier's probabilities: use evaluate, or pass them to"
                " measure; for any other event, make a Reliability yourself"
            )
        rows = self.rows[self.rows["alpha"] == self.rows["alpha"].iloc[0]]
        rows = rows.dropna(subset="probability")  # of any fold that gave none
        rated = rows["rated"].unique()
        subject = str(rated[0]) if len(rated) == 1 else "the likeliest label"
        return Reliability(rows["probability"], rows["happened"], subject)

    def martingales(self, random_state: int = 0) -> dict[str, Martingale]:
        """Test whether the order of the rows matters, which the promise assumes it does not.

        The rows are taken in the order of the data, and only the first of each group. The tests
        are valid for shuffled folds. For a false alarm rate of 1% over both, use the threshold 200.

        Parameters
        ----------
        random_state : int, default=0
            Seeds the smoothing of the p-values.

        Returns
        -------
        dict of str to Martingale
            One test on the "outcomes", and one on the held-out "errors". Several targets have only
            the second.
        """
        rows = self.rows.sort_values("row", kind="stable").drop_duplicates("unit")
        tests = {}
        if "y" in rows:
            tests["outcomes"] = martingale(label_codes(rows["y"].to_numpy()), random_state)
        return tests | {"errors": martingale(-rows["p_value"], random_state)}

    def accuracy(self) -> float | pd.Series:
        """Give the coverage, under orange3-conformal's name for it.

        Returns
        -------
        float or pandas.Series
            A number if there is one level, and else a series by level.
        """
        return self._column("coverage")

    def median_range(self) -> float | pd.Series:
        """Give the median size of the regions.

        Returns
        -------
        float or pandas.Series
            A number if there is one level, and else a series by level.
        """
        return self._column("median_size")

    def interdecile_mean(self) -> float | pd.Series:
        """Give the mean of the widths between the 10th and 90th percentiles.

        Returns
        -------
        float or pandas.Series
            A number if there is one level, and else a series by level.

        Raises
        ------
        TypeError
            If the outcomes are labels.
        """
        if isinstance(self.outcome_space, LabelSpace):
            raise TypeError("interdecile_mean is for intervals; sets have mean_size in to_frame()")
        return self._column("interdecile_mean")

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw observed against promised coverage, with 95% intervals.

        This needs the ``plot`` extra.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes drawn on.
        """
        return draw(self, ax)

    def __repr__(self) -> str:
        summary = _as_text(self.to_frame())
        if self._default_category_column() is None:
            return summary
        by_category = self.coverage_by().to_string(
            float_format="{:.4g}".format, max_rows=_MOST_CATEGORY_LINES
        )
        return f"{summary}\n\n{by_category}"

    def _lines_at(self, alpha: float | None) -> pd.DataFrame:
        levels = self.rows["alpha"].unique()
        if alpha is None and len(levels) == 1:
            return self.rows
        if alpha is None or check_alpha(alpha) not in levels:
            raise ValueError(f"alpha must be one of the levels measured: {listed(levels)}")
        return self.rows[self.rows["alpha"] == check_alpha(alpha)]

    def _column(self, name: str) -> float | pd.Series:
        column = self.to_frame()[name]
        return float(column.iloc[0]) if len(column) == 1 else column

    def _category_of_each_line(self, categories: VectorLike | None) -> Array:
        if categories is not None:
            by_row = one_per_row(categories, self._n_samples, "categories")
            return np.asarray(by_row[self.rows["row"]])
        column = self._default_category_column()
        if column is None:
            raise ValueError("there are no labels or Mondrian categories: pass one for each row")
        return np.asarray(self.rows[column].to_numpy())

    def _default_category_column(self) -> str | None:
        if "category" in self.rows:
            return "category"
        return "y" if isinstance(self.outcome_space, LabelSpace) else None


class Comparison(Mapping[Hashable, Evaluation]):
    """Each predictor's `Evaluation`, by name, as `compare` gives them. It prints as a table.

    Parameters
    ----------
    results : dict
        An `Evaluation` for each name.
    """

    def __init__(self, results: Mapping[Hashable, Evaluation]) -> None:
        self._results = results

    def to_frame(self) -> pd.DataFrame:
        """Give every measure, for each predictor and level.

        Returns
        -------
        pandas.DataFrame
            One line for each predictor and alpha, with the columns of `Evaluation.to_frame`.
        """
        tables = {name: result.to_frame() for name, result in self.items()}
        return stacked(tables, names=["predictor"])

    def __getitem__(self, name: Hashable) -> Evaluation:
        return self._results[name]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def __repr__(self) -> str:
        return _as_text(self.to_frame())


def _as_text(table: pd.DataFrame) -> str:
    """On its side, since there are more measures than levels."""
    return str(table.T.map(_format_number).to_string())


def _format_number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= _SHOWN_AS_WHOLE_FROM else f"{value:.4g}"
