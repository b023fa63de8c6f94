"""Plain data to objects. Only the types in `_types`, and those that the user trusts, are built."""

import datetime
import io
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import sklearn
from scipy import sparse

from ..predictors._transductive import Transductive
from ._trees import Trees
from ._types import ESTIMATORS, RECORDS, TRUSTED


class ModelFileError(ValueError):
    """The message says what is wrong with the file."""


class Decoder:
    def __init__(
        self, read: Callable[[str], bytes], trusted: Iterable[str], saved_with: str
    ) -> None:
        self.read, self.trusted, self.saved_with = read, {*TRUSTED, *trusted}, saved_with

    def __call__(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self(item) for item in node]
        if not isinstance(node, dict):
            return node
        match node["type"]:
            case "float":
                return float(node["value"])
            case "tuple":
                return tuple(self(node["items"]))
            case "dict":
                return dict(zip(self(node["keys"]), self(node["values"]), strict=True))
            case "date":
                return datetime.date.fromisoformat(node["value"])
            case "datetime":
                return datetime.datetime.fromisoformat(node["value"])
            case "trees":
                return Trees(self.read(node["member"]), node["float32"])
            case "skops":
                return self._foreign(self.read(node["member"]))
            case name if name in ESTIMATORS or name in RECORDS:
                return self._object(node)
        return self._table(node)

    def _object(self, node: dict[str, Any]) -> Any:
        params = {key: self(item) for key, item in node["params"].items()}
        value = (ESTIMATORS | RECORDS)[node["type"]](**params)
        for key, item in node.get("state", {}).items():
            if key.startswith("_") or not key.endswith("_"):
                raise KeyError(key)
            vars(value)[key] = self(item)
        if isinstance(value, Transductive) and value.__sklearn_is_fitted__():
            value._prepare()
        return value

    def _table(self, node: dict[str, Any]) -> Any:
        import pandas as pd

        match node["type"]:
            case "array":
                return np.load(io.BytesIO(self.read(node["member"])), allow_pickle=False)
            case "objects":
                return np.fromiter(self(node["items"]), dtype=object).reshape(node["shape"])
            case "csr":
                table = sparse.csr_matrix(tuple(self(node["parts"])), shape=node["shape"])
                table.check_format()
                return table
            case "series":
                return self._pandas_column(node).rename(self(node["name"]))
            case "pandas":
                return pd.concat(
                    map(self._pandas_column, node["columns"]), axis=1, keys=self(node["names"])
                )
            case "polars":
                import polars

                return polars.read_ipc(self.read(node["member"]))
            case "pyarrow":
                from pyarrow import feather

                return feather.read_table(io.BytesIO(self.read(node["member"])))
        raise ModelFileError(
            f"it holds a {node['type']!r}, which this version does not know: upgrade consonant"
        )

    def _pandas_column(self, node: dict[str, Any]) -> Any:
        import pandas as pd

        if node["dtype"] == "category":
            return pd.Series(
                pd.Categorical.from_codes(self(node["values"]), self(node["categories"]))
            )
        # Before pandas 3, the type "str" would spell a gap as "nan".
        return pd.Series(
            self(node["values"]), dtype=None if node["dtype"] == "str" else node["dtype"]
        )

    def _foreign(self, data: bytes) -> Any:
        import skops.io

        needed = skops.io.get_untrusted_types(data=data)
        if unknown := sorted(set(needed) - self.trusted):
            raise ModelFileError(
                f"it holds types that are not trusted by default: {unknown}; if you trust them, "
                "name them in load(trusted=[...]) or with --trust"
            )
        try:
            return skops.io.loads(data, trusted=needed)
        except Exception as error:
            raise ModelFileError(
                f"a learner in it does not load ({error}); it needs scikit-learn {self.saved_with},"
                f" and this is {sklearn.__version__}"
            ) from error
