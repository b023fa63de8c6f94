"""Picking rows with a limit on false discoveries."""

from ..nonconformity import SUMMARY_PARTS
from ._benjamini_hochberg import benjamini_hochberg, check_fdr, rows_to_select
from ._evidence import Evidence
from ._kept_rows import KeptRows, ProfilesT
from ._profiles import LabelProfiles, NumberProfiles, Profiles, least_among
from ._selection import Selection

# What a model file holds, by the names in the format.
STORED_PARTS: dict[str, type] = {
    "KeptRows": KeptRows,
    "LabelProfiles": LabelProfiles,
    "NumberProfiles": NumberProfiles,
    **SUMMARY_PARTS,
}

__all__ = [
    "STORED_PARTS",
    "Evidence",
    "KeptRows",
    "LabelProfiles",
    "NumberProfiles",
    "Profiles",
    "ProfilesT",
    "Selection",
    "benjamini_hochberg",
    "check_fdr",
    "least_among",
    "rows_to_select",
]
