"""The options that commands share. Their docstrings are the text of `--help`."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from .._common.sides import Side
from .._common.tasks import Task
from ..tables import ReadOptions, Roles

Names = Annotated[list[str], Parameter(negative=(), show_default=False, allow_leading_hyphen=True)]
Limit = Annotated[str | None, Parameter(allow_leading_hyphen=True)]
Levels = Annotated[list[float], Parameter(negative=(), show_default=False)]


@Parameter(name="*", group="Reading tables")
@dataclass(frozen=True, kw_only=True)
class Reading(ReadOptions):
    """
    Parameters
    ----------
    sheet
        The Excel sheet; needed if several hold data.
    encoding
        The text encoding, if it is not UTF-8, UTF-16 or Windows-1252.
    delimiter
        What separates cells, if it is not found: one character, or "tab".
    header
        Whether the columns have names. With --no-header they are called 1, 2, 3 and so on.
    decimal
        The decimal mark, for numbers such as 1,234 that could be read either way.
    dates
        The order in dates such as 03/04/2025: day first, or month first.
    missing
        A further spelling of a missing value. May be repeated.
    text
        Read this column as text, with every cell as it is spelt. May be repeated.
    """

    # The other fields are parsed as they are declared.
    missing: Names = field(default_factory=list)
    text: Names = field(default_factory=list)


@Parameter(name="*", group="Possible outcomes")
@dataclass(frozen=True, kw_only=True)
class Limits:
    """
    Parameters
    ----------
    min
        The least possible outcome. By default 0, if none is negative; "none" turns that off.
    max
        The greatest possible outcome. By default 1 or 100, if the outcomes look like shares or
        percentages; "none" turns that off.
    integer
        Whether the answers are whole numbers; by default, if the outcomes all are.
    """

    min: Limit = None
    max: Limit = None
    integer: bool | None = None

    def task(self, asked: Task | None) -> Task | None:
        """To give a limit is to say that the outcomes are numbers."""
        if self == Limits():
            return asked
        if asked == "classification":
            raise ValueError("--min, --max and --integer are for numbers, and not for labels")
        return "regression"


@Parameter(name="*", group="Training")
@dataclass(frozen=True, kw_only=True)
class Training:
    """
    Parameters
    ----------
    target
        The column to predict. Repeat it for several numbers, which then get intervals that all
        hold at once.
    task
        Whether the target holds labels or numbers; inferred by default.
    drop
        Leave this column out. May be repeated.
    keep
        Use this column even if it seems only to identify rows. May be repeated.
    group
        The column of repeated subjects, each of which stays on one side of every split.
    time
        The column that says when each row was recorded: a date, a year or a period number. Rows
        after the last are calibrated by a backtest. "auto" finds it, and "none" turns this off.
    by
        Keep the promise within each category of this column, or each label if it is the target.
    within
        Keep the promise in each category of this column, or along it if it holds numbers. May be
        repeated, for groups that overlap.
    pooled
        Calibrate all labels together. Sets are smaller, but a rare label may often be missed.
    estimate
        A column of your own estimates, to build the answers around in place of a learner. For
        labels it holds probabilities: repeat it for each label, or give one column for two.
        COL=LABEL says which label a column is for.
    method
        By default transductive for small tables and inductive for others. Cross has a weaker
        promise.
    score
        The name of a nonconformity score, such as AbsError, ScaledError, APS or KNNDistance.
    learner
        The model inside the score.
    seed
        Seeds every random choice.
    """

    target: Names = field(default_factory=list)
    task: Task | None = None
    drop: Names = field(default_factory=list)
    keep: Names = field(default_factory=list)
    group: str | None = None
    time: str = "auto"
    by: str | None = None
    within: Names = field(default_factory=list)
    pooled: Annotated[bool, Parameter(negative=())] = False
    estimate: Names = field(default_factory=list)
    method: Literal["inductive", "cross", "transductive"] | None = None
    score: str | None = None
    learner: Literal["boosting", "forest", "linear"] | None = None
    seed: int = 0
    limits: Limits = Limits()

    @property
    def is_joint(self) -> bool:
        return len(self.target) > 1

    @property
    def finds_time(self) -> bool:
        """Neither the user's estimates nor several targets have a backtest."""
        return self.time == "auto" and not self.estimate and not self.is_joint

    def roles(self) -> Roles:
        if not self.target:
            raise ValueError("--target COL is needed: the column to predict")
        if self.estimate:
            self._check_beside_estimate()
        if self.is_joint:
            self._check_beside_several_targets()
        if self.within:
            self._check_beside_within()
        return Roles(
            target=self.target[0],
            other_targets=self.target[1:],
            task="regression" if self.is_joint else self.limits.task(self.task),
            drop=self.drop,
            keep=self.keep,
            within=self.within,
            group=self.group,
            by=self.by,
            time=None if self.time in ("auto", "none") else self.time,
            estimates=self.estimate,
            widths_adapt=None if self.score is None else "scaled" in self.score.lower(),
        )

    def _check_beside_several_targets(self) -> None:
        is_given = {
            "--task classification": self.task == "classification",
            "--estimate": bool(self.estimate),
            f"--method {self.method}": self.method not in (None, "inductive"),
            "--within": bool(self.within),
            "--score": self.score is not None,
            "--time": self.time not in ("auto", "none"),
            "--integer": self.limits.integer is True,
        }
        if refused := list(filter(is_given.get, is_given)):
            raise ValueError(f"{refused[0]} is for one --target, and there are {len(self.target)}")

    def _check_beside_within(self) -> None:
        if self.method not in (None, "inductive"):
            raise ValueError(f"--within is for the inductive method, not --method {self.method}")
        if self.group is not None:
            raise ValueError(
                "--within is proved only for independent rows, so it cannot go with --group; --by"
                " COL can"
            )

    def _check_beside_estimate(self) -> None:
        if self.learner is not None:
            raise ValueError("--estimate takes the place of a learner, so leave out --learner")
        if self.method not in (None, "inductive"):
            raise ValueError(
                f"--method {self.method} trains a model again and again, and --estimate has none"
            )
        if self.time not in ("auto", "none"):
            raise ValueError(
                "--time asks for a backtest, which trains a model at past dates, and --estimate has"
                " none"
            )


@Parameter(name="*", group="Answers")
@dataclass(frozen=True, kw_only=True)
class Output:
    """
    Parameters
    ----------
    alpha
        The share of misses allowed: 0.1, the default, gives 90% regions. May be repeated.
    confidence
        The coverage wanted, in place of --alpha: 0.95 or 95. May be repeated.
    out
        Write a .csv, .tsv, .xlsx, .parquet or .jsonl file in place of standard output.
    report
        Also write one HTML page that explains the result.
    """

    alpha: Levels = field(default_factory=list)
    confidence: Levels = field(default_factory=list)
    out: Path | None = None
    report: Path | None = None


@Parameter(name="*", group="Picking rows")
@dataclass(frozen=True, kw_only=True)
class Picking:
    """
    Parameters
    ----------
    select
        Add a column `selected`: a shortlist in which, on average, at most this share of the rows
        do not have the --event. 0.1 is usual.
    recall
        Add a column `flagged`, which catches at least this share of the rows that have the --event,
        with 90% confidence.
    precision
        Add a column `flagged`, in which at least this share of the flagged rows have the --event,
        with 90% confidence.
    """

    select: float | None = None
    recall: float | None = None
    precision: float | None = None

    @property
    def option(self) -> str | None:
        """The first that was given."""
        return next((f"--{name}" for name, share in vars(self).items() if share is not None), None)

    @property
    def is_flagging(self) -> bool:
        return self.recall is not None or self.precision is not None

    def check(self, has_event: bool) -> None:
        for name, share in vars(self).items():
            if share is not None and not 0 < share < 1:
                usual = 0.1 if name == "select" else 0.9
                raise ValueError(
                    f"--{name} is a share between 0 and 1, such as {usual}, and not {share:g}"
                )
        if self.recall is not None and self.precision is not None:
            raise ValueError("one threshold can promise --recall or --precision, but not both")
        if self.option is not None and not has_event:
            raise ValueError(f'{self.option} needs the --event to look for, such as "> 100" or Yes')

    def suited(self, training: Training) -> Training:
        """The same options, with the method that the proofs need."""
        if self.option is None:
            return training
        if training.is_joint:
            raise ValueError(f"{self.option} is for one target, and there are several")
        if training.method not in (None, "inductive"):
            raise ValueError(
                f"{self.option} needs held-out calibration rows, so it cannot go with --method"
                f" {training.method}"
            )
        if training.group is not None:
            raise ValueError(
                f"{self.option} is proved only for independent rows, and those of one"
                f" {training.group!r} are not: give tables with one row for each"
            )
        if self.select is not None and training.within:
            raise ValueError("--select is not proved with --within; it is with --by COL")
        return replace(training, method="inductive")


@dataclass(frozen=True)
class Question:
    """What `predict` is asked about each row, besides its regions."""

    event_text: str | None
    side: Side | None
    picking: Picking = Picking()

    def __post_init__(self) -> None:
        self.picking.check(has_event=self.event_text is not None)

    def check(self, has_labels: bool, is_joint: bool) -> None:
        if is_joint and self != Question(None, None):
            option = "--side" if self.event_text is None else "--event"
            raise ValueError(f"{option} is for one target, and there are several")
        if has_labels and self.side is not None:
            raise ValueError("--side bounds a number, and the target is read as labels: see --task")


Event = Annotated[
    str | None,
    Parameter(
        group="Answers",
        allow_leading_hyphen=True,
        help=(
            'Add the probability of an event, and whether it is ruled in or out: "> 2500", "<= 3",'
            ' "10..20" or "Adelie|Gentoo".'
        ),
    ),
]
OneSide = Annotated[
    Side | None,
    Parameter(
        group="Answers", help="Give a bound on one side only, as for the stock or capacity to hold."
    ),
]
Source = Annotated[Path, Parameter(allow_leading_hyphen=True)]
