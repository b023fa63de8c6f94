"""Stage 3: scores become p-values, by their rank among the calibration scores."""

from ._beta_band import check_delta
from ._levels import Counts, Floor, Levels, check_alpha, check_levels, rows_needed
from ._lumps import spread_over_lumps
from ._masses import Masses
from ._p_values import count_needed, exceeds, p_value, p_value_with_more_rows
from ._ranks import PooledRanks, Ranking, Ranks
from ._signed import SignedRanking
from ._smoothed import earlier_counts, smoothed_p_values
from ._strata import Bags, Strata
from ._ties import at_least, calibration_keys, lowered, overruled, raised, typical_size
from ._venn_abers import VennAbers, merged, pooled
from ._weights import Weights
from .conditional._ranking import ConditionalRanking
from .conditional._ranks import ConditionalRanks
from .transducers._base import Transducer
from .transducers._conditional import ConditionalLabels, ConditionalNested
from .transducers._counted import Counted
from .transducers._fold_sum import FoldSum
from .transducers._grid import REFINEMENT_FITS, Grid, check_grid, default_offsets
from .transducers._joined import Joined
from .transducers._labels import LabelTransducer, PValues, RankedLabels
from .transducers._nested import Nested
from .transducers._one_end import OneEnd
from .transducers._recomputed import Recomputed
from .transducers._steps import Steps
from .transducers._with_strays import WithStrays

__all__ = [
    "REFINEMENT_FITS",
    "Bags",
    "ConditionalLabels",
    "ConditionalNested",
    "ConditionalRanking",
    "ConditionalRanks",
    "Counted",
    "Counts",
    "Floor",
    "FoldSum",
    "Grid",
    "Joined",
    "LabelTransducer",
    "Levels",
    "Masses",
    "Nested",
    "OneEnd",
    "PValues",
    "PooledRanks",
    "RankedLabels",
    "Ranking",
    "Ranks",
    "Recomputed",
    "SignedRanking",
    "Steps",
    "Strata",
    "Transducer",
    "VennAbers",
    "Weights",
    "WithStrays",
    "at_least",
    "calibration_keys",
    "check_alpha",
    "check_delta",
    "check_grid",
    "check_levels",
    "count_needed",
    "default_offsets",
    "earlier_counts",
    "exceeds",
    "lowered",
    "merged",
    "overruled",
    "p_value",
    "p_value_with_more_rows",
    "pooled",
    "raised",
    "rows_needed",
    "smoothed_p_values",
    "spread_over_lumps",
    "typical_size",
]
