"""What Venn–Abers promises, and of which numbers."""

from __future__ import annotations

from dataclasses import dataclass

from ..predictors import Guarantee


@dataclass(frozen=True, kw_only=True)
class CalibrationGuarantee(Guarantee):
    """What is promised of a `VennAbersClassifier`'s probabilities. It depends on no level.

    A probability is *calibrated* if, among all the rows that are given p, a share p have the label.
    That is an average over rows, and does not make p the chance for any one of them.

    Parameters
    ----------
    kind : {"calibrated"}
        The only kind.
    within : tuple, default=()
        Always empty.
    grouped : bool, default=False
        Whether the rows came in groups, so that the promise is for a row of a new group.
    conditions : tuple of str, default=()
        What is assumed besides the likeness of old and new rows.
    pools_rare_labels : bool, default=False
        Always False.
    conditional : tuple of str, default=()
        Always empty.
    has_folds : bool, default=False
        Whether the pair spans those of several folds.

    Examples
    --------
    >>> print(CalibrationGuarantee(kind="calibrated").sentence)
    For each label, p1 if the row has it and p0 if not is perfectly calibrated; ...
    """

    has_folds: bool = False

    def _promise(self, coverage: str) -> str:
        promise = "p1 if the row has it and p0 if not is perfectly calibrated"
        if self.grouped or self.has_folds:
            promise = f"a perfectly calibrated probability lies between p0 and p1{self._scope()}"
        return (
            f"For each label, {promise}; the pair does not bound the row's true chance, and"
            " predict_proba, which merges it, is an estimate."
        )
