"""Objects to plain data."""

import datetime
import hashlib
import inspect
import io
import math
from dataclasses import fields
from typing import Any

import numpy as np
from scipy import sparse

from .._common.labels import is_missing
from .._common.rows import as_frame
from ..nonconformity import ScaledError
from ..nonconformity._error_forest import ErrorForest
from ..predictors._transductive import Transductive
from ._trees import Trees
from ._types import ESTIMATORS, RECORDS

_NAMES = {kind: name for name, kind in (ESTIMATORS | RECORDS).items()}


class Encoder:
    """Turns a value into JSON, and collects the binary members that the JSON names."""

    def __init__(self) -> None:
        self.members: dict[str, bytes] = {}

    def __call__(self, value: Any) -> Any:
        if isinstance(value, np.generic) and value.dtype.kind in "iufbU":
            value = value.item()
        if value is None or type(value) in (bool, int, str):
            return value
        if type(value) is float:
            return value if math.isfinite(value) else {"type": "float", "value": str(value)}
        if type(value) is list:
            return [self(item) for item in value]
        if type(value) in (tuple, range):
            return {"type": "tuple", "items": self(list(value))}
        if type(value) is dict:
            return {"type": "dict", "keys": self(list(value)), "values": self(list(value.values()))}
        if isinstance(value, datetime.date):
            kind = "datetime" if isinstance(value, datetime.datetime) else "date"
            return {"type": kind, "value": value.isoformat()}
        if isinstance(value, Trees):
            return {
                "type": "trees",
                "member": self._add(value.data, "treelite"),
                "float32": value.single_precision,
            }
        if type(value) in _NAMES:
            return self._object(value)
        return self._table(value) or self._foreign(value)

    def _object(self, value: Any) -> dict[str, Any]:
        name = _NAMES[type(value)]
        if name in RECORDS:
            return {
                "type": name,
                "params": {field.name: self(getattr(value, field.name)) for field in fields(value)},
            }
        if isinstance(value, Transductive) and value.__sklearn_is_fitted__():
            value._current()
        # Defaults are left out, so that a parameter which scikit-learn later drops does no harm.
        params = {
            key: self(getattr(value, key))
            for key, parameter in inspect.signature(type(value)).parameters.items()
            if not (
                type(value).__module__.startswith("sklearn")
                and _is_default(getattr(value, key), parameter.default)
            )
        }
        state = {
            key: item
            for key, item in vars(value).items()
            if key.endswith("_") and not key.startswith("_")
        }
        # The forests that we grow ourselves must not tie the file to a scikit-learn version.
        if isinstance(value, ErrorForest):
            state["trees_"] = Trees.of(state["trees_"])
        if isinstance(value, ScaledError) and "companions_" in state:
            state["companions_"] = [Trees.of(trees) for trees in state["companions_"]]
        return {
            "type": name,
            "params": params,
            "state": {key: self(item) for key, item in state.items()},
        }

    def _table(self, value: Any) -> dict[str, Any] | None:
        if isinstance(value, np.ndarray) and value.dtype.hasobject:
            items = [
                (
                    None
                    if np.ndim(item) == 0 and not isinstance(item, float) and is_missing(item)
                    else item
                )
                for item in value.flat
            ]
            return {"type": "objects", "shape": list(value.shape), "items": self(items)}
        if isinstance(value, np.ndarray):
            buffer = io.BytesIO()
            np.save(buffer, value, allow_pickle=False)
            return {"type": "array", "member": self._add(buffer.getvalue(), "npy")}
        if sparse.issparse(value):
            table = value.tocsr()
            return {
                "type": "csr",
                "shape": list(table.shape),
                "parts": self([table.data, table.indices, table.indptr]),
            }
        if hasattr(value, "iloc") and value.ndim == 1:
            return {"type": "series", "name": self(value.name), **self._pandas_column(value)}
        if hasattr(value, "iloc"):
            columns = [self._pandas_column(column) for _, column in value.items()]
            return {"type": "pandas", "names": self(list(value.columns)), "columns": columns}
        if (frame := as_frame(value)) is not None:
            data = frame.to_native()
            library = type(data).__module__.split(".")[0]
            return {"type": library, "member": self._add(_arrow_bytes(data, library), "arrow")}
        return None

    def _pandas_column(self, column: Any) -> dict[str, Any]:
        if column.dtype == "category":
            return {
                "dtype": "category",
                "categories": self(column.cat.categories.to_numpy()),
                "values": self(column.cat.codes.to_numpy()),
            }
        return {"dtype": str(column.dtype), "values": self(column.to_numpy())}

    def _foreign(self, value: Any) -> dict[str, Any]:
        import skops.io

        try:
            data = skops.io.dumps(value)
            # A lambda or a local class is written without complaint, and could never be read.
            skops.io.loads(data, trusted=skops.io.get_untrusted_types(data=data))
        except Exception as error:
            raise ValueError(
                f"{value!r} cannot be saved ({error}); functions and classes must be importable by"
                " name"
            ) from error
        return {"type": "skops", "member": self._add(data, "skops")}

    def _add(self, data: bytes, ending: str) -> str:
        name = f"{hashlib.sha256(data).hexdigest()[:24]}.{ending}"
        self.members[name] = data
        return name


def _is_default(value: Any, default: Any) -> bool:
    return type(value) is type(default) and bool(value == default)


def _arrow_bytes(frame: Any, library: str) -> bytes:
    buffer = io.BytesIO()
    if library == "polars":
        frame.write_ipc(buffer)
    else:
        from pyarrow import feather

        feather.write_feather(frame, buffer)
    return buffer.getvalue()
