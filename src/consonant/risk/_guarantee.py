"""What a threshold promises."""

from __future__ import annotations

from dataclasses import dataclass

from ..predictors import Guarantee


@dataclass(frozen=True, kw_only=True)
class RiskGuarantee(Guarantee):
    """What is promised of a recall or a precision. It depends on no level alpha.

    Parameters
    ----------
    kind : {"risk"}
        The only kind.
    within : tuple, default=()
        Always empty.
    grouped : bool, default=False
        Whether the rows came in groups, so that the promise is for a row of a new group.
    conditions : tuple of str, default=()
        What is assumed besides the likeness of old and new rows.
    pools_rare_labels : bool, default=False
        Always False.
    conditional : tuple, default=()
        Always empty.
    claim : str
        The promise, with no full stop.

    Examples
    --------
    >>> import consonant as cn
    >>> print(cn.ThresholdClassifier("precomputed", recall=0.9).guarantee.sentence)
    With 90% confidence, at least 90% of the new rows that are positive get flagged.
    """

    claim: str

    def _promise(self, coverage: str) -> str:
        return f"{self.claim}{self._scope()}."
