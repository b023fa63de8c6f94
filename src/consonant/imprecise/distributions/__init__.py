"""Predictive distributions: the chance that a number lies below any threshold."""
