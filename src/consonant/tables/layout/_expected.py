"""What is known of a table before it is read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Expected:
    """What is known of a table before it is read, which helps to find it within its file.

    Parameters
    ----------
    names : sequence of str
        Columns that its header should hold.
    has_new_rows : bool, default=False
        Whether its rows are to be answered. The rest is what training has shown of such a table.
    categories : mapping of str to frozenset of str, optional
        The keys of each text column's categories, by the key of its name.
    header : sequence of str, default=()
        The training table's columns in their order, which name those of a table with no header.
    targets : sequence of str, default=()
        Those of them that new rows may lack.
    has_header : bool, optional
        What the user said of the training table's header.
    """

    names: Sequence[str]
    has_new_rows: bool = False
    categories: Mapping[str, frozenset[str]] = field(default_factory=dict)
    header: Sequence[str] = ()
    targets: Sequence[str] = ()
    has_header: bool | None = None
