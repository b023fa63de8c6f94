"""Array idioms shared by the numerical code."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
# One value for all the rows, or an array with one for each.
Numbers: TypeAlias = float | Array
Integers: TypeAlias = int | Array
PerRow = TypeVar("PerRow")

LARGEST_FLOAT = float(np.finfo(float).max)

# Work on rows × something goes in pieces of about this many numbers: 2 MB, which stay in cache.
CHUNK_CELLS = 1 << 18

_RUNS_A_ROUND = 128
_LATER_RUNS = np.arange(1, _RUNS_A_ROUND)[:, None]
# Fewer values than this are searched for as they come.
_FEWEST_WORTH_SORTING = 256


def frozen(array: ArrayLike) -> Array:
    """A read-only view."""
    view: Array = np.asarray(array).view()
    view.setflags(write=False)
    return view


def just_above(values: ArrayLike) -> Array:
    """The next float up: ``y > t`` is ``y >= just_above(t)``."""
    with np.errstate(over="ignore", under="ignore"):
        return np.asarray(np.nextafter(values, np.inf))


def just_below(values: ArrayLike) -> Array:
    """The next float down: ``y < t`` is ``y <= just_below(t)``."""
    with np.errstate(over="ignore", under="ignore"):
        return np.asarray(np.nextafter(values, -np.inf))


def last_true(holds: Callable[[Array], ArrayLike], low: ArrayLike, high: ArrayLike) -> Array:
    """For each element, the largest integer in [low, high] at which `holds`.

    `holds` must turn false at most once, and is taken to be true at `low`.
    """
    low = np.asarray(low)
    high = np.asarray(high)
    # The answer stays in [low, high], and each round at least halves high − low, rounding down.
    widest = int(np.max(high - low, initial=0))
    for _ in range(widest.bit_length()):
        middle = (low + high + 1) >> 1
        is_true = holds(middle)
        # An element that is settled has middle = low, and must not step below it.
        high = np.where(is_true, high, np.maximum(middle - 1, low))
        low = np.where(is_true, middle, low)
    return np.asarray(low)


def last_true_of_few(holds: Callable[[Array], Array], low: Integers, high: Integers) -> Array:
    """`last_true` for a short vector, in fewer rounds: `holds` gets many tries × elements."""
    found = np.asarray(low)
    n_left = int(np.asarray(high - low).max(initial=0)) + 1
    # The answer is one of the `n_left` integers from `found` on. A round cuts them into runs, and
    # tries the first of each run but the first. Those that hold say which run it is in.
    while n_left > 1:
        n_left = -(-n_left // _RUNS_A_ROUND)
        tries = np.minimum(found + n_left * _LATER_RUNS, high)
        found = np.minimum(found + n_left * holds(tries).sum(axis=0), high)
    return found


def positions_in(rising: Array, values: Array) -> Array:
    """`np.searchsorted`. Searching in order is kinder to the cache, and pays for the sort."""
    is_worth_sorting = len(values) >= _FEWEST_WORTH_SORTING
    order = np.argsort(values) if is_worth_sorting else slice(None)
    positions = np.empty(len(values), dtype=np.intp)
    positions[order] = np.searchsorted(rising, values[order])
    return positions


def unique_rows(table: Array) -> tuple[Array, Array]:
    """The first row of each kind, and each row's kind.

    Rows are compared as opaque bytes, which is far quicker than `unique` with ``axis=0``.
    """
    keys = np.ascontiguousarray(table).view(f"V{table.shape[1] * table.itemsize}").ravel()
    order = np.argsort(keys, kind="stable")
    # `unique` would copy the table three times, so neighbours in this order meet a chunk at a time.
    starts_kind = np.ones(len(keys), dtype=bool)
    for part in chunks(len(order[1:]), table.shape[1]):
        starts_kind[1:][part] = keys[order[1:][part]] != keys[order[:-1][part]]
    kind_of_row = np.empty_like(order)
    kind_of_row[order] = np.cumsum(starts_kind) - 1
    return order[starts_kind], kind_of_row


def chunks(rows: int, width: int, cells: int = CHUNK_CELLS) -> Iterator[slice]:
    """Slices of rows with about `cells` numbers in each; one empty slice when there are no rows."""
    step = max(1, cells // max(width, 1))
    starts = range(0, max(rows, 1), step)
    return (slice(start, min(start + step, rows)) for start in starts)


def positions_by_code(codes: Array) -> Iterator[tuple[int, Array]]:
    """Each distinct integer with the positions that hold it."""
    if len(codes) and codes.min() == codes.max():
        return iter([(codes[0].item(), np.arange(len(codes)))])
    order = np.argsort(codes, kind="stable")
    distinct, first = np.unique(codes[order], return_index=True)
    positions = np.split(order, first[1:])  # with no codes, this still has one part
    return zip(distinct.tolist(), positions, strict=False)


def unroll(lengths: Array) -> tuple[Array, Array]:
    """For runs of these lengths laid end to end: each item's run, and its place in that run."""
    run = np.repeat(np.arange(len(lengths)), lengths)
    starts = np.cumsum(lengths) - lengths
    return run, np.arange(len(run)) - starts[run]


def has_axes(values: object) -> bool:
    """``np.ndim(values) > 0``, without making an array of a plain number to find that out."""
    return not isinstance(values, int | float) and np.ndim(values) > 0  # type: ignore[arg-type]


def per_row(values: PerRow, rows: Array | slice) -> PerRow:
    """Select rows of a value that is either one for each row or one for all."""
    return values[rows] if has_axes(values) else values  # type: ignore[index]
