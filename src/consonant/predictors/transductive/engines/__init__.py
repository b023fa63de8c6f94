"""Engines that give full conformal prediction's answer without refitting.

Refitting trains a score on the n old rows and a candidate, which is a new row with a trial
outcome, and counts the old rows that score at least what the candidate does. An engine works out
from one fit on the old rows how each score would change, for every candidate at once.

`_choice` picks the engine, `_building` puts it behind its `preprocessing`, and `_route` sends each
new row its way. A `_follower` allows for what that row does to a scaler. The engines themselves are
in `linear`, `logistic` and `neighbours`, each beside its derivation. An engine that rounding could
lead astray raises `NoEngineError`, and refitting takes over.
"""

from ._building import exact_route, extended_route
from ._choice import can_update
from ._engine import NoEngineError, TooLargeError
from ._route import Exact

__all__ = ["Exact", "NoEngineError", "TooLargeError", "can_update", "exact_route", "extended_route"]
