"""Predictors for tables with dates, whose new rows may come after all the training rows."""

__all__: list[str] = []
