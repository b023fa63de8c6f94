"""Cutoffs that keep the promise within overlapping groups, and under linear shifts."""
