"""Intervals for what comes next in a series, with a bound on their misses over time."""

__all__: list[str] = []
