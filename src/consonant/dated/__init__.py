"""Predictors for tables with dates, whose new rows may come after all the training rows."""

from ._names import is_birth_date

__all__ = ["is_birth_date"]
