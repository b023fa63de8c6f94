"""Transformers that learn nothing from the rows that they are fitted on."""

from __future__ import annotations

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import Binarizer, FunctionTransformer, Normalizer, PolynomialFeatures

# In place of a transformer, a step may be None, "passthrough" or "drop".
_FIXED_STEPS = (type(None), str, FrozenEstimator, PolynomialFeatures, Normalizer, Binarizer)


def is_fixed(step: BaseEstimator) -> bool:
    """By exact type: a subclass may learn anything, even from y."""
    if type(step) is Pipeline:
        return all(is_fixed(part) for _, part in step.steps)
    if type(step) is FeatureUnion:
        return all(is_fixed(part) for _, part in step.transformer_list)
    if type(step) is ColumnTransformer:
        parts = [step.remainder, *(part for _, part, _ in step.transformers)]
        return all(map(is_fixed, parts)) and not picks_by_the_data(step)
    if type(step) is FunctionTransformer:
        return _works_cell_by_cell(step.func)
    return type(step) in _FIXED_STEPS


def picks_by_the_data(transformer: ColumnTransformer) -> bool:
    """Whether a user's function chooses any of its columns."""
    selectors = (selector for _, _, selector in transformer.transformers)
    return any(
        callable(selector) and type(selector) is not make_column_selector for selector in selectors
    )


def _works_cell_by_cell(func: object) -> bool:
    """Any other function may look at the whole table."""
    return func is None or (isinstance(func, np.ufunc) and func.signature is None)
