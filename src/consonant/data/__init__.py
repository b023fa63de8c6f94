"""Stage 1: rows, labels, input checks, splits and the encoder.

`values/` reads single cells, `containers/` handles X in any library's type, and `checks/` refuses
bad input. None of the three loads scikit-learn or pandas on import, so that the command line can
refuse a bad table at once. `times/` reads dates, and finds the calendar of a column of them.
"""

import lazy_loader

# The exports are listed in __init__.pyi, and each loads on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
