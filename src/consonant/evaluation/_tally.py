"""Counting covered rows over the pieces of a table, for a `Verdict` on them all."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from .._common.arrays import Array
from ..data import frame, stacked
from ..imprecise import Contour, LabelContour, Region
from ._allowance import most_misses
from ._row_measures import stratum_columns
from ._summary import clopper_pearson
from ._verdict import FALSE_VERDICT, CoverageLine, Verdict

if TYPE_CHECKING:
    import pandas as pd

_LINE = ["alpha", "scope", "name", "is_promised"]  # what tells one line of a verdict from another
# Rows that agree in these are added up. `category` and `label` name the stratum that ranks them.
_KEYS = [*_LINE, "category", "label", "unit"]
_SUMS = ["rows", "covered", "size", "step"]
_ALL = ""  # in place of a key that does not part the rows
_MOST_PARTS_APART = 32


class CoverageTally:
    """Counts how often regions held the outcome: overall, by label and by category.

    Its memory grows with the labels, categories and groups, and not with the rows.
    """

    def __init__(self) -> None:
        self._parts: list[pd.DataFrame] = []

    def observe(
        self,
        contour: Contour,
        regions: Mapping[float, Region],
        y: Array,
        *,
        categories: Array | None = None,
        groups: Array | None = None,
        conditional: Mapping[str, Array] | None = None,
    ) -> None:
        """Count some rows.

        Parameters
        ----------
        contour : NumericContour or LabelContour
            The rows' contours.
        regions : dict of float to region
            Their regions, by level.
        y : array of shape (n_samples,)
            Their outcomes, with no gaps.
        categories : array of shape (n_samples,), optional
            Their Mondrian categories.
        groups : array of shape (n_samples,), optional
            Their subjects, each of which counts once.
        conditional : dict of str to array, optional
            Further columns, within whose categories the promise holds.
        """
        columns = stratum_columns(contour, y)
        if isinstance(contour, LabelContour):
            columns["y"] = y
        if categories is not None:
            columns["category"] = categories
        if groups is not None:
            columns["unit"] = groups
        for alpha, region in regions.items():
            at_level = {"alpha": alpha, "covered": region.contains(y), "size": region.size}
            self.count(frame(columns | at_level), conditional=conditional)

    def count(
        self,
        lines: pd.DataFrame,
        *,
        promises_categories: bool = True,
        conditional: Mapping[str, Array] | None = None,
    ) -> None:
        """Count rows that have been measured already.

        Parameters
        ----------
        lines : pandas.DataFrame
            As in `Evaluation.rows`, with ``y`` only for labels, and ``unit`` only for groups.
        promises_categories : bool, default=True
            Whether each ``category`` was calibrated apart.
        conditional : dict of str to array, optional
            As in `observe`.
        """
        is_apart = lines.get("label_apart", False)
        rows = lines[["alpha", "covered", "size", "step"]].assign(
            rows=1,
            category=lines.get("category", _ALL) if promises_categories else _ALL,
            label=lines["y"].astype(object).where(is_apart, _ALL) if np.any(is_apart) else _ALL,
            unit=lines.get("unit", _ALL),
        )
        scopes: list[tuple[str, object, object]] = [(_ALL, _ALL, True)]
        if "y" in lines:
            scopes.append(("label", lines["y"], is_apart))
        if "category" in lines:
            scopes.append(("category", lines["category"], promises_categories))
        scopes += [(column, names, True) for column, names in (conditional or {}).items()]
        for scope, names, is_promised in scopes:
            self._parts.append(
                _summed(rows.assign(scope=scope, name=names, is_promised=is_promised))
            )
        self._merge_if_many()

    def include(self, other: CoverageTally) -> None:
        """Add the counts of other rows.

        Parameters
        ----------
        other : CoverageTally
            Those of another part of the table.
        """
        self._parts += other._parts
        self._merge_if_many()

    def verdict(self) -> Verdict:
        """Judge all the rows so far.

        Returns
        -------
        Verdict
            Its levels are in the order in which they were first counted.
        """
        if not self._parts:
            return Verdict(())
        by_line = dict(iter(self._merged().groupby(_LINE, sort=False, dropna=False)))
        families = [_family(scope, is_promised) for _, scope, _, is_promised in by_line]
        chances = {family: FALSE_VERDICT / 2 / families.count(family) for family in set(families)}
        lines = [
            _judged(cells, chances[family])
            for cells, family in zip(by_line.values(), families, strict=True)
        ]
        return Verdict(_in_order(lines))

    def _merge_if_many(self) -> None:
        if len(self._parts) > _MOST_PARTS_APART:
            self._parts = [self._merged()]

    def _merged(self) -> pd.DataFrame:
        return _summed(stacked(self._parts, ignore_index=True))


def _summed(rows: pd.DataFrame) -> pd.DataFrame:
    cells = rows.groupby(_KEYS, sort=False, dropna=False)[_SUMS].sum().reset_index()
    # As objects, the label 1 does not become 1.0 beside another scope's names.
    return cells.astype(dict.fromkeys(["name", "category", "label", "unit"], object))


def _family(scope: str, is_promised: bool) -> str:
    """The lines of one family share half of `FALSE_VERDICT` among them.

    A line that is not promised breaks no promise, so the other two halves make up the whole.
    """
    if scope == _ALL:
        return "overall"
    return "promised" if is_promised else "not promised"


def _judged(cells: pd.DataFrame, chance: float) -> CoverageLine:
    """From the cells of one line. `chance` is that of a false shortfall."""
    alpha, scope, name, is_promised = cells[_LINE].iloc[0]
    n_rows = int(cells["rows"].sum())
    n_units, hits = _units_and_hits(cells)
    sizes, steps = _strata(cells)
    allowed = most_misses(n_units, alpha, sizes, steps, chance)
    low, high = clopper_pearson(hits, n_units - hits)
    return CoverageLine(
        alpha=float(alpha),
        scope=None if scope == _ALL else scope,
        name=None if scope == _ALL else _plain(name),
        rows=n_rows,
        covered=int(cells["covered"].sum()),
        coverage=hits / n_units,
        low=float(low),
        high=float(high),
        mean_size=float(cells["size"].sum() / n_rows),
        lowest_by_chance=1 - allowed / n_units,
        is_promised=bool(is_promised),
        falls_short=n_units - hits > allowed,
    )


def _units_and_hits(cells: pd.DataFrame) -> tuple[int, float]:
    """A group is one unit, and is a hit by the share of its rows that were covered."""
    is_alone = cells["unit"] == _ALL
    alone = cells[is_alone]
    groups = cells[~is_alone].groupby("unit", sort=False)[["rows", "covered"]].sum()
    n_units = alone["rows"].sum() + len(groups)
    hits = alone["covered"].sum() + (groups["covered"] / groups["rows"]).sum()
    return int(n_units), float(hits)


def _strata(cells: pd.DataFrame) -> tuple[Array, Array]:
    """Each one's number of rows, and their mean step."""
    strata = cells.groupby(["category", "label"], sort=False, dropna=False)[["rows", "step"]].sum()
    sizes = strata["rows"].to_numpy()
    return sizes, strata["step"].to_numpy() / sizes


def _plain(name: object) -> object:
    return name.item() if isinstance(name, np.generic) else name


def _in_order(lines: Iterable[CoverageLine]) -> tuple[CoverageLine, ...]:
    """Levels and scopes as they came, and within a scope the most rows first."""
    blocks: dict[tuple[float, str | None], list[CoverageLine]] = {}
    for line in lines:
        blocks.setdefault((line.alpha, line.scope), []).append(line)
    levels = list(dict.fromkeys(alpha for alpha, _ in blocks))
    return tuple(
        line
        for key in sorted(blocks, key=lambda key: levels.index(key[0]))
        for line in sorted(blocks[key], key=lambda line: (-line.rows, str(line.name)))
    )
