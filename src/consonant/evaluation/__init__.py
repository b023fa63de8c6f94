"""Measuring predictors, and testing the assumption behind them."""

from ._evaluate import compare, evaluate
from ._martingale import Martingale, martingale
from ._results import Comparison, Evaluation

__all__ = ["Comparison", "Evaluation", "Martingale", "compare", "evaluate", "martingale"]
