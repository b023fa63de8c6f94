"""pandas' frames and series, a column at a time. The index is not kept."""

from __future__ import annotations

import datetime
import zoneinfo
from typing import TYPE_CHECKING

import pandas as pd

from .._json import Json, Node, expect
from .._types import ModelFileError

if TYPE_CHECKING:
    from ._decoder import Decoder
    from ._encoder import Encoder


def encode_series(series: pd.Series, encode: Encoder) -> Node:
    return {"type": "series", "name": encode(series.name), **_encode_column(series, encode)}


def decode_series(node: Node, decode: Decoder) -> object:
    return _decode_column(node, decode).rename(decode(node["name"]))


def encode_frame(frame: pd.DataFrame, encode: Encoder) -> Node:
    columns = [_encode_column(column, encode) for _, column in frame.items()]
    node: Node = {"type": "pandas", "names": encode(list(frame.columns)), "columns": columns}
    return node if columns else {**node, "n_rows": len(frame)}


def decode_frame(node: Node, decode: Decoder) -> object:
    columns = [_decode_column(column, decode) for column in expect(node["columns"], list)]
    if not columns:
        return pd.DataFrame(index=range(expect(node["n_rows"], int)))
    return pd.concat(columns, axis=1, keys=decode.items(node["names"]))


def _encode_column(column: pd.Series, encode: Encoder) -> Node:
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return {
            "dtype": "category",
            "categories": encode(dtype.categories.to_series()),
            "ordered": bool(dtype.ordered),
            "values": encode(column.cat.codes.to_numpy()),
        }
    if isinstance(dtype, pd.DatetimeTZDtype):
        in_utc = column.dt.tz_convert(None).to_numpy()
        return {"dtype": "zoned", "zone": _encode_zone(dtype.tz), "values": encode(in_utc)}
    if isinstance(dtype, pd.ArrowDtype):
        import pyarrow as pa

        return {"dtype": "arrow", "values": encode(pa.table({"values": pa.array(column)}))}
    if isinstance(dtype, pd.PeriodDtype):
        return {"dtype": str(dtype), "values": encode(column.dt.start_time.to_numpy())}
    if isinstance(dtype, pd.IntervalDtype):
        return {"dtype": "interval", "values": encode(column.to_numpy(dtype=object))}
    return {"dtype": str(dtype), "values": encode(column.to_numpy())}


def _decode_column(node: Node, decode: Decoder) -> pd.Series:
    dtype = expect(node["dtype"], str)
    values = decode(node["values"])
    if dtype == "category":
        categories = pd.Index(decode(node["categories"]))
        is_ordered = node.get("ordered", False)  # version 1 has no such key
        return pd.Series(pd.Categorical.from_codes(values, categories, is_ordered))
    if dtype == "zoned":
        in_utc = pd.Series(values).dt.tz_localize("UTC")
        return in_utc.dt.tz_convert(_decode_zone(node["zone"]))
    if dtype == "arrow":
        import pyarrow as pa

        table: pa.Table = expect(values, pa.Table)
        return pd.Series(pd.arrays.ArrowExtensionArray(table["values"]))
    if dtype.startswith("period"):
        return pd.Series(values).dt.to_period(pd.PeriodDtype(dtype).freq)
    if dtype == "str":  # before pandas 3, this type would spell a gap as "nan"
        return pd.Series(values)
    if "dateutil/" in dtype:  # which pandas would open as a file
        raise ModelFileError(f"it names a file as the type of a column: {dtype}")
    return pd.Series(values, dtype=dtype)


def _encode_zone(zone: datetime.tzinfo) -> str | float:
    """Its name in zoneinfo or pytz, or else its seconds ahead of UTC."""
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    if name:
        return str(name)
    offset = zone.utcoffset(None) or datetime.timedelta()
    return offset.total_seconds()


def _decode_zone(zone: Json) -> str | datetime.tzinfo:
    if isinstance(zone, int | float):
        return datetime.timezone(datetime.timedelta(seconds=zone))
    # Only a true zone passes: pandas would open a file's name.
    return zoneinfo.ZoneInfo(expect(zone, str)).key
