"""A model file's check of itself: what the trained scores said of the mock rows when it was saved.

Calibration holds only for the very function that was calibrated. A library can change that
function while every stored number stays the same.
"""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..._common.arrays import Array
from ..._common.parts import library_of
from ...data import count_rows
from ...predictors import Transductive
from .._json import expect
from .._libraries import Origin, learner_libraries
from .._state import stored_parts
from .._types import ModelFileError
from ._known_changes import has_changed_logistic_regression
from ._outputs import Checkable, Outputs, outputs_on, outputs_or_none

# About 100 steps of single precision, so that such a model passes on another processor.
_TOLERANCE = 1e-5
# A solver that is run again may stop elsewhere within its own tolerance, which is often 1e-4.
_TOLERANCE_WHEN_REFITTED = 1e-3
# Training their learners writes no file.
_KNOWN_LIBRARIES = {"consonant", "sklearn", "numpy", "scipy", *sys.stdlib_module_names}


@dataclass(frozen=True)
class SelfCheck:
    """The positions of the mock rows that the model takes, and its outputs on them."""

    rows: Array
    outputs: Outputs

    def to_data(self) -> dict[str, object]:
        outputs = {"centres": self.outputs.centres, "scores": self.outputs.scores}
        return {"rows": self.rows, "outputs": outputs}

    @classmethod
    def from_data(cls, data: object) -> Self:
        fields = expect(data, dict)
        outputs = fields["outputs"]
        return cls(fields["rows"], Outputs(outputs["centres"], outputs["scores"]))


def record_check(predictor: Checkable) -> SelfCheck | None:
    """None if the predictor cannot be run on mock rows, or answers differently each time."""
    if predictor.mock_rows_ is None or _may_touch_files(predictor):
        return None
    rows = np.arange(count_rows(predictor.mock_rows_))
    outputs = outputs_or_none(predictor, rows)
    if outputs is None:
        rows = np.array([row for row in range(len(rows)) if _takes_row(predictor, row)])
        outputs = outputs_or_none(predictor, rows) if len(rows) else None
    if outputs is None:
        return None
    again = outputs_or_none(predictor, rows)
    if again is None or not outputs.agree_with(again, _tolerance(predictor)):
        return None
    return SelfCheck(rows, outputs)


def run_check(predictor: Checkable, check: SelfCheck | None, origin: Origin) -> None:
    """Raise ModelFileError unless the loaded predictor can be trusted to answer as it did."""
    if check is not None and predictor.mock_rows_ is not None and not _may_touch_files(predictor):
        _require_same_outputs(predictor, check, origin)
    elif origin.format_version == 1:  # which had no check, so this is all that can be done
        if has_changed_logistic_regression(predictor, origin):
            reason = "scikit-learn has changed the probabilities that its LogisticRegression gives"
            raise _refusal(reason, origin)
    elif learner_libraries(predictor).intersection(origin.changed_libraries()):
        raise _refusal("it cannot check that its answers are unchanged", origin)


def _require_same_outputs(predictor: Checkable, check: SelfCheck, origin: Origin) -> None:
    try:
        outputs = outputs_on(predictor, check.rows)
    except Exception as error:
        raise _refusal(f"it no longer runs ({error})", origin) from error
    if not check.outputs.agree_with(outputs, _tolerance(predictor)):
        raise _refusal("it no longer gives the answers that it gave when saved", origin)


def _refusal(reason: str, origin: Origin) -> ModelFileError:
    return ModelFileError(
        f"{reason}{origin.version_clause()}. Install what it needs, or fit the model again"
    )


def _takes_row(predictor: Checkable, row: int) -> bool:
    return outputs_or_none(predictor, np.array([row])) is not None


def _tolerance(predictor: Checkable) -> float:
    return _TOLERANCE_WHEN_REFITTED if isinstance(predictor, Transductive) else _TOLERANCE


def _may_touch_files(predictor: Checkable) -> bool:
    """Loading must open no file that the model names.

    A text vectoriser may take each row as a file's name. A transductive predictor would have to
    train its learner, and other libraries' learners have settings that name files.
    """
    if isinstance(predictor, Transductive):
        libraries = {library_of(part) for part in stored_parts(predictor.nonconformity_)}
        if not libraries <= _KNOWN_LIBRARIES:
            return True
    return any(str(vars(part).get("input")) == "filename" for part in stored_parts(predictor))
