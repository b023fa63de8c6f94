"""Preprocessing that treats the candidate as it treats every other row.

Refitting fits the transformer on all n + 1 rows. If it ignores y, the features do not depend on
the candidate outcome, so an engine can take them as given. They may still depend on the new row:

- `_fixed` knows the transformers that learn nothing, so that no row changes them.
- `_columnwise` works out what a row does to scalers, imputers and one-hot encoders, without
  fitting them. It gives the `Moves` that an engine can follow.
- `_fitted` fits any other transformer again, for each new row.
"""

from ._columnwise import Columnwise
from ._fitted import Preprocessing, are_equal
from ._moves import Layout, Moves

__all__ = ["Columnwise", "Layout", "Moves", "Preprocessing", "are_equal"]
