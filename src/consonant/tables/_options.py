"""What the user says of a table. Nothing heavy is imported here, since `--help` loads it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from .._common.tasks import Task

DecimalMark: TypeAlias = Literal["point", "comma"]
DateOrder: TypeAlias = Literal["dmy", "mdy"]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How a file is written. Whatever is left open is found from the file.

    Parameters
    ----------
    sheet : str, optional
        The sheet of a workbook.
    encoding : str, optional
        The encoding of a text file.
    delimiter : str, optional
        What separates its cells: one character, or "tab".
    header : bool, optional
        Whether the columns have names.
    decimal : {"point", "comma"}, optional
        The decimal mark, for numbers that could be read either way.
    dates : {"dmy", "mdy"}, optional
        The order of day and month, for dates that could be read either way.
    missing : list of str, default=[]
        Further spellings of a gap.
    text : list of str, default=[]
        Columns to read as text, with every cell as it is spelt.
    """

    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    decimal: DecimalMark | None = None
    dates: DateOrder | None = None
    missing: list[str] = field(default_factory=list)
    text: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Roles:
    """What the columns of a training table are for. Any that is not named may be a feature.

    Parameters
    ----------
    target : str
        The column to predict.
    other_targets : sequence of str, default=()
        Further columns of numbers, to predict together with it.
    task : {"classification", "regression"}, optional
        Whether it holds labels or numbers; inferred by default.
    drop : sequence of str, default=()
        Columns to leave out.
    keep : sequence of str, default=()
        Columns to use even if they seem only to identify rows.
    group : str, optional
        The column of repeated subjects.
    by : str, optional
        The column whose categories are calibrated apart, which may be the target.
    time : str, optional
        The column that says when each row was recorded.
    estimates : sequence of str, default=()
        The column of the user's own estimates, or those of the labels' probabilities, each as
        ``COL`` or ``COL=LABEL``. No time is then looked for.
    widths_adapt : bool, optional
        Whether the other columns are read beside an estimate of a number. By default they are,
        unless the table is small.
    within : sequence of str, default=()
        Features that the promise is to hold within. They are kept, and reach any model.
    """

    target: str
    other_targets: Sequence[str] = ()
    task: Task | None = None
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    group: str | None = None
    by: str | None = None
    time: str | None = None
    estimates: Sequence[str] = ()
    widths_adapt: bool | None = None
    within: Sequence[str] = ()
