"""`--min`, `--max` and `--integer`, and the limits that are found without them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Self

from .._common.arrays import Array
from ..imprecise import End, Integer, JointSpace, NumberSpace, OutcomeSpace
from ..tables import Notes, ReadOptions, Schema, number_readings
from ._options import Limits

_NO_LIMIT = ("none", "inf", "+inf", "-inf")


@dataclass(frozen=True)
class GivenLimits:
    """The options as a regressor takes them. Whatever they leave open is "auto"."""

    low: End = "auto"
    high: End = "auto"
    integer: Integer = "auto"

    @classmethod
    def of(cls, options: Limits, schema: Schema) -> Self:
        reading = ReadOptions(decimal=schema.decimal)

        def end(text: str | None, option: str) -> End:
            found = end_of(text, option, reading, "auto")
            is_share = text is not None and "%" in text and schema.target_holds_fractions
            return found / 100 if is_share and isinstance(found, float) else found

        low = end(options.min, "--min")
        high = end(options.max, "--max")
        refuse_crossed(low, high)
        return cls(low, high, "auto" if options.integer is None else options.integer)

    @property
    def bounds(self) -> tuple[End, End]:
        return self.low, self.high

    def check(self, y: Array, row_numbers: Array, name: str | None) -> None:
        """Refuse outcomes that the user has said to be impossible."""
        low = self.low if isinstance(self.low, float) else -math.inf
        high = self.high if isinstance(self.high, float) else math.inf
        faults = {f"below --min {low:.15g}": y < low, f"above --max {high:.15g}": y > high}
        if self.integer is True:
            faults["not whole, as --integer says,"] = y % 1 > 0
        for fault, is_at_fault in faults.items():
            if is_at_fault.any():
                at = is_at_fault.argmax()
                raise ValueError(
                    f"{name!r} is {fault} in {is_at_fault.sum():,} of {len(y):,} rows; the first is"
                    f" row {row_numbers[at]:,}, with {y[at]:.15g}"
                )


def end_of(text: str | None, option: str, reading: ReadOptions, otherwise: End) -> End:
    if text is None:
        return otherwise
    if text.casefold() == "auto":
        return "auto"
    if text.casefold() in _NO_LIMIT:
        return None
    readings = number_readings(text)
    if not readings:
        raise ValueError(f"{option} must be a number, auto or none, not {text!r}")
    if reading.decimal is None and "," in text and len(set(readings.values())) > 1:
        raise ValueError(f"{option} {text} could be read in two ways: write it without the comma")
    return float(readings.get(reading.decimal or "point", min(readings.values())))


def refuse_crossed(low: End, high: End) -> None:
    if isinstance(low, int | float) and isinstance(high, int | float) and low >= high:
        raise ValueError(f"--min must be below --max, and {low:g} is not below {high:g}")


def note_limits(space: OutcomeSpace, notes: Notes, can_lift: bool = True) -> None:
    """Say what the answers keep to, and which options undo whatever was guessed."""
    if isinstance(space, JointSpace):
        for target, own in zip(space.targets, space.spaces, strict=True):
            _note_limits_of(f"answers for {target!r}", own, notes, can_lift)
    elif isinstance(space, NumberSpace):
        _note_limits_of("answers", space, notes, can_lift)


def _note_limits_of(answers: str, space: NumberSpace, notes: Notes, can_lift: bool) -> None:
    if space == NumberSpace():
        return
    given = space.possible
    is_guessed = {
        "--min none": space.low != given.low,
        "--max none": space.high != given.high,
        "--no-integer": space.is_whole != given.is_whole,
    }
    text = f"{answers} are {space.describe()}"
    if space.is_learnt:
        text += ", as the training outcomes suggest"
    if space.is_learnt and can_lift:
        text += f" (to lift that: {' '.join(filter(is_guessed.get, is_guessed))})"
    notes.add(text)
