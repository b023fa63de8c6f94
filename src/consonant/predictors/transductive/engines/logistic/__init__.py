"""The engine for `LogisticRegression`.

`_fit` finds the optimum on any rows, by Newton's method. `_descent` steps from the optimum on the
old rows toward that with each of the `_candidates`, many at once. `_bounds` says how far they may
still be from it, and `_ranks` stops as soon as that settles the rank.
"""

from ._engine import LogisticEngine, LogisticFollower, LogisticMarginEngine
from ._settings import require_optimum, require_plain_settings

__all__ = [
    "LogisticEngine",
    "LogisticFollower",
    "LogisticMarginEngine",
    "require_optimum",
    "require_plain_settings",
]
