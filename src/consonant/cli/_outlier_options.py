"""The options of `consonant outliers`. The docstring is the text of `--help`."""

from __future__ import annotations

from dataclasses import dataclass, field

from cyclopts import Parameter

from ._options import Names


@Parameter(name="*", group="Finding outliers")
@dataclass(frozen=True, kw_only=True)
class Screening:
    """
    Parameters
    ----------
    fdr
        The share of the flagged rows that may be false alarms, on average.
    drop
        Leave this column out. May be repeated.
    keep
        Judge this column's values even if it seems to be an identifier or the time. May be
        repeated.
    seed
        Seeds the choice of the training rows that are held out.
    """

    fdr: float = 0.1
    drop: Names = field(default_factory=list)
    keep: Names = field(default_factory=list)
    seed: int = 0
