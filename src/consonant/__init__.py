"""Conformal prediction that returns the whole plausibility contour."""

import lazy_loader

__version__ = "0.9.0"

# The exports are listed in __init__.pyi, and each loads on first use,
# so that `consonant --help` does not wait for scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
