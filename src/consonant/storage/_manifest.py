"""A model as named members of bytes: the manifest, and the binary members that it names."""

from __future__ import annotations

import copy
import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from ..calibration import VennAbersClassifier
from ..evaluation import Monitor
from ..forecasting import Forecaster, ForecastTracker
from ..outliers import OutlierDetector
from ..predictors import Predictor, Transductive
from ..risk import MultiLabelClassifier, RiskPredictor, ThresholdClassifier
from ._libraries import Origin, versions_for
from ._types import FORMAT_VERSION, OURS, ModelFileError
from .checks import SelfCheck, record_check, run_check, without_unused_values
from .codecs import Decoder, Encoder, SkopsMember, skops_member_names

MANIFEST = "manifest.json"
# A small zip file can unpack to any size. Parsed JSON takes several times the memory of its text,
# so the manifest has a lower limit of its own.
_UNPACKED_LIMIT = 4 * 10**9
_MANIFEST_LIMIT = 500 * 10**6

# Which contours and regions a predictor gives is known only at run time. With `Any` for them, a
# type checker lets the caller read `low` or `sets` without a cast.
Model: TypeAlias = (
    Predictor[Any, Any]
    | VennAbersClassifier
    | ThresholdClassifier
    | MultiLabelClassifier
    | OutlierDetector
    | Forecaster
    | ForecastTracker
    | Monitor
)
MODEL_CLASSES = (
    Predictor,
    VennAbersClassifier,
    ThresholdClassifier,
    MultiLabelClassifier,
    OutlierDetector,
    Forecaster,
    ForecastTracker,
    Monitor,
)
_CHECKABLE = (Predictor, RiskPredictor, OutlierDetector)
# The command line's account of the training table. It is JSON, whose shape is that package's.
Schema: TypeAlias = dict[str, Any]


def to_members(model: Model, schema: Mapping[str, object] | None) -> dict[str, bytes]:
    """The members of a fitted model's file, with the manifest first."""
    # A forecaster holds its answers and no learner, so it has nothing to hide or to check.
    self_check = None
    if isinstance(model, _CHECKABLE):
        model = without_unused_values(model)
        self_check = record_check(model)
    elif isinstance(model, VennAbersClassifier):
        model = copy.copy(model)
        model.conformal_ = without_unused_values(model.conformal_)
        self_check = record_check(model.conformal_)
    elif isinstance(model, Monitor):
        model = copy.copy(model)
        model.model = without_unused_values(model.model)
        self_check = record_check(model.model)
    encode = Encoder()
    manifest = {
        "format": "consonant",
        "format_version": FORMAT_VERSION,
        "libraries": versions_for(model),
        "schema": schema,
        "predictor": encode(model),
    }
    manifest["check"] = None if self_check is None else encode(self_check.to_data())
    return {MANIFEST: json.dumps(manifest, allow_nan=False).encode(), **encode.members}


def from_members(
    read: Callable[[str], bytes], trusted: set[str] | None, check: bool
) -> tuple[Model, Schema | None]:
    """`read` gives a member by its name. With `trusted` None, every type is trusted."""
    manifest = json.loads(read(MANIFEST))
    origin = Origin(manifest["format_version"], manifest["libraries"])
    _refuse_newer_format(origin)
    # Trust is settled for the whole file before any object is built.
    skops_members = {
        name: SkopsMember.of(read(name), _UNPACKED_LIMIT)
        for name in set(skops_member_names(manifest["predictor"]))
    }
    if trusted is not None:
        _require_trust(skops_members.values(), trusted, origin)

    decode = Decoder(read, skops_members, origin)
    model = decode(manifest["predictor"])
    if not isinstance(model, MODEL_CLASSES) or not model.__sklearn_is_fitted__():
        raise ModelFileError("it holds no fitted predictor")
    schema = manifest["schema"]
    # The command line's transductive models hold rows alone: whatever trains on them is valid.
    holds_rows_alone = schema is not None and isinstance(model, Transductive)
    checked = part_that_answers(model)
    if check and isinstance(checked, _CHECKABLE) and not holds_rows_alone:
        recorded = decode(manifest.get("check"))  # version 1 has no such key
        self_check = None if recorded is None else SelfCheck.from_data(recorded)
        run_check(checked, self_check, origin)
    return model, schema


def part_that_answers(model: Model) -> Model:
    if isinstance(model, Monitor):
        return model.model
    return model.conformal_ if isinstance(model, VennAbersClassifier) else model


def check_sizes(sizes: Mapping[str, int]) -> None:
    """`sizes` are those of the members, unpacked."""
    if sum(sizes.values()) > _UNPACKED_LIMIT or sizes.get(MANIFEST, 0) > _MANIFEST_LIMIT:
        raise ModelFileError(
            f"a model file is limited to {_UNPACKED_LIMIT:,} bytes unpacked, {_MANIFEST_LIMIT:,} of"
            " them text"
        )


def _refuse_newer_format(origin: Origin) -> None:
    if origin.format_version > FORMAT_VERSION:
        raise ModelFileError(
            f"it has format version {origin.format_version}, and this consonant reads up to "
            f"{FORMAT_VERSION}: upgrade consonant"
        )


def _require_trust(members: Iterable[SkopsMember], trusted: set[str], origin: Origin) -> None:
    needed = {name for member in members for name in member.untrusted_types()}
    if untrusted := sorted(needed - set(map(_under_todays_path, trusted))):
        # A type that a library has since moved or dropped is unknown to skops too.
        libraries = {name.partition(".")[0] for name in untrusted}
        versions = origin.version_clause() if "sklearn" in libraries else ""
        raise ModelFileError(
            f"it holds types that are not trusted by default: {untrusted}; if you trust them, "
            f"name them in load(trusted=[...]) or with --trust{versions}"
        )


def _under_todays_path(name: str) -> str:
    """A bound method of ours is trusted under its class's module, which may since have moved."""
    owner, _, method = name.rpartition(".")
    module, _, class_name = owner.rpartition(".")
    if module.partition(".")[0] != "consonant" or class_name not in OURS:
        return name
    kind = OURS[class_name].kind
    return f"{kind.__module__}.{kind.__name__}.{method}"
