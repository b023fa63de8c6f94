"""Events: sets of outcomes that a contour or a credal set can rate."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..._common.arrays import Array, just_above, just_below
from ..._common.intervals import Intervals
from ...data import as_labels, as_numbers, known_positions, listed
from ._by_label import are_numbers


class Event(ABC):
    """A set of outcomes, the same for all rows or one for each.

    `above`, `below` and `between` make events, and every region is one. Combine them with ``|``
    (or), ``&`` (and) and ``~`` (not). Wherever an event is asked for, a set of labels or one label
    will do too.

    Examples
    --------
    >>> (above(3) & below(5)) | {0}
    ((above(3) & below(5)) | {0})
    """

    @abstractmethod
    def on_line(self) -> Intervals:
        """Write the event in the form in which a contour on numbers reads it.

        Returns
        -------
        Intervals
            A union of closed intervals: one for all rows, or one for each.

        Raises
        ------
        TypeError
            If the event is about labels that are not numbers.
        """

    def on_labels(self, labels: Array) -> Array:
        """Write the event in the form in which a contour on labels reads it.

        Parameters
        ----------
        labels : array of shape (n_labels,)
            All the labels.

        Returns
        -------
        bool array of shape (1, n_labels) or (n_samples, n_labels)
            Whether each label is in the event: for all rows, or for each.

        Raises
        ------
        TypeError
            If the event is a range, and the labels are not numbers.
        ValueError
            If the event holds an unknown label.
        """
        if not are_numbers(labels):
            raise TypeError(
                f"the outcomes are the labels {listed(labels)}, so the event must be a set of them"
            )
        return self.on_line().contains(labels[None, :].astype(float))

    def on_unseen(self) -> Array:
        """Tell whether the event holds a label that was never seen, whichever that may be.

        Returns
        -------
        array of shape (1,) or (n_samples,)
            1 for yes, 0 for no, and ½ where it depends on the label, as it does for a range. On
            this scale "not" is 1 − x, "or" is the maximum, and "and" the minimum.
        """
        return np.full(1, 0.5)

    def named_numbers(self) -> Array:
        """List the numbers that the event was written with.

        `on_line` has the next float in place of an open end, and this tells the two apart.

        Returns
        -------
        array of shape (n_numbers,)
            Those of all the rows, in any order.
        """
        pieces = self.on_line()
        return np.append(pieces.low, pieces.high)

    def for_rows(self, rows: Array, n_samples: int) -> Event:
        """Select some rows of an event on numbers.

        Parameters
        ----------
        rows : array of int
            Their positions.
        n_samples : int
            How many rows there are.

        Returns
        -------
        Event
            With one set of outcomes for each of them.
        """
        pieces = self.on_line().broadcast(n_samples).take(rows)
        return _Range(pieces, repr(self), self.named_numbers())

    def __bool__(self) -> bool:
        raise TypeError("combine events with |, & and ~, not with or, and, not")

    def __invert__(self) -> Event:
        return _Complement(self)

    def __or__(self, other: EventLike) -> Event:
        return _Union(self, as_event(other))

    def __and__(self, other: EventLike) -> Event:
        return _Intersection(self, as_event(other))

    __ror__ = __or__
    __rand__ = __and__


# An event, a collection of outcomes, or one outcome.
EventLike: TypeAlias = Event | Iterable[Hashable] | Hashable


def above(threshold: ArrayLike) -> Event:
    """The event ``y > threshold``.

    Parameters
    ----------
    threshold : float or array-like of shape (n_samples,)
        One for all rows, or one for each.

    Returns
    -------
    Event
        It leaves the threshold out. For ``y >= threshold``, use ``~below(threshold)``.

    Examples
    --------
    >>> above(3) | ~between(-1, 5)
    (above(3) | ~between(-1, 5))
    """
    bound = _checked_bound(threshold)
    return _Range(Intervals.one(just_above(bound), np.inf), f"above({_shown(bound)})", bound)


def below(threshold: ArrayLike) -> Event:
    """The event ``y < threshold``.

    Parameters
    ----------
    threshold : float or array-like of shape (n_samples,)
        One for all rows, or one for each.

    Returns
    -------
    Event
        It leaves the threshold out. For ``y <= threshold``, use ``~above(threshold)``.

    Examples
    --------
    >>> below([10, 20, 30])
    below(<3 rows>)
    """
    bound = _checked_bound(threshold)
    return _Range(Intervals.one(-np.inf, just_below(bound)), f"below({_shown(bound)})", bound)


def between(low: ArrayLike, high: ArrayLike) -> Event:
    """The event ``low <= y <= high``.

    Parameters
    ----------
    low, high : float or array-like of shape (n_samples,)
        The ends, each one for all rows or one for each. A row whose ends are crossed gets the
        empty event.

    Returns
    -------
    Event
        It holds both ends.

    Raises
    ------
    ValueError
        If both ends are plain numbers, and they are crossed.

    Examples
    --------
    >>> between(0, 2.5)
    between(0, 2.5)
    """
    start = _checked_bound(low)
    end = _checked_bound(high)
    if start.ndim == end.ndim == 0 and start > end:
        raise ValueError(f"between({start:g}, {end:g}) is empty: give the lower end first")
    text = f"between({_shown(start)}, {_shown(end)})"
    return _Range(Intervals.one(start, end), text, np.append(start, end))


def as_event(event: EventLike) -> Event:
    """Make an event of some labels, so that it can be combined with others.

    Parameters
    ----------
    event : event, collection of outcomes, or one outcome
        An event passes through.

    Returns
    -------
    Event
        The same outcomes.

    Examples
    --------
    >>> ~as_event({"cat"})
    ~{'cat'}
    """
    if isinstance(event, Event):
        return event
    values = np.atleast_1d(as_labels(event))
    if values.ndim != 1:
        raise ValueError("an event is a set of labels, a region, or above(), below() or between()")
    looks_like_interval = len(values) == 2 and isinstance(event, tuple | list)
    return _Outcomes(values, looks_like_interval)


def _checked_bound(value: ArrayLike) -> Array:
    bound = as_numbers(value)
    if bound.ndim > 1:
        raise ValueError(f"a bound is one number or one for each row, not shape {bound.shape}")
    return bound


def _shown(bound: Array) -> str:
    return f"<{len(bound)} rows>" if bound.ndim else f"{bound:.12g}"


@dataclass(frozen=True, repr=False, eq=False)
class _Range(Event):
    intervals: Intervals
    text: str
    bounds: Array

    def named_numbers(self) -> Array:
        return self.bounds.ravel()

    def on_line(self) -> Intervals:
        return self.intervals

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False, eq=False)
class _Outcomes(Event):
    """Outcomes that are listed one by one."""

    values: Array
    looks_like_interval: bool  # written as (a, b) or [a, b]

    def on_line(self) -> Intervals:
        if self.looks_like_interval:
            raise TypeError("for an interval use between(a, b); for just two values, a set {a, b}")
        if not are_numbers(self.values):
            raise TypeError("the outcomes are numbers: use above(), below() or between()")
        # The NaN is padding, so that even the empty set has a column.
        points = np.append(as_numbers(self.values), np.nan)[None, :]
        return Intervals.merged(points, points)

    def on_labels(self, labels: Array) -> Array:
        mask = np.zeros((1, len(labels)), dtype=bool)
        mask[0, known_positions(labels, self.values)] = True
        return mask

    def on_unseen(self) -> Array:
        return np.zeros(1)

    def __repr__(self) -> str:
        return "{" + listed(self.values) + "}"


@dataclass(frozen=True, repr=False, eq=False)
class _Complement(Event):
    event: Event

    def on_line(self) -> Intervals:
        return ~self.event.on_line()

    def on_labels(self, labels: Array) -> Array:
        return ~self.event.on_labels(labels)

    def on_unseen(self) -> Array:
        return 1 - self.event.on_unseen()

    def named_numbers(self) -> Array:
        return self.event.named_numbers()

    def __repr__(self) -> str:
        return f"~{self.event!r}"


@dataclass(frozen=True, repr=False, eq=False)
class _Union(Event):
    left: Event
    right: Event

    def on_line(self) -> Intervals:
        return self.left.on_line() | self.right.on_line()

    def on_labels(self, labels: Array) -> Array:
        return np.asarray(self.left.on_labels(labels) | self.right.on_labels(labels))

    def on_unseen(self) -> Array:
        return np.asarray(np.maximum(self.left.on_unseen(), self.right.on_unseen()))

    def named_numbers(self) -> Array:
        return np.append(self.left.named_numbers(), self.right.named_numbers())

    def __repr__(self) -> str:
        return f"({self.left!r} | {self.right!r})"


@dataclass(frozen=True, repr=False, eq=False)
class _Intersection(Event):
    left: Event
    right: Event

    def on_line(self) -> Intervals:
        return self.left.on_line() & self.right.on_line()

    def on_labels(self, labels: Array) -> Array:
        return np.asarray(self.left.on_labels(labels) & self.right.on_labels(labels))

    def on_unseen(self) -> Array:
        return np.asarray(np.minimum(self.left.on_unseen(), self.right.on_unseen()))

    def named_numbers(self) -> Array:
        return np.append(self.left.named_numbers(), self.right.named_numbers())

    def __repr__(self) -> str:
        return f"({self.left!r} & {self.right!r})"
