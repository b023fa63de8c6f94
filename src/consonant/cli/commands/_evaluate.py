"""`consonant evaluate`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ...imprecise import percent
from ...tables import Dataset, Notes, Piece, shown_share, shown_shares, shown_width
from .._as_written import as_written
from .._coverage_text import print_coverage
from .._datasets import read_dataset
from .._levels import levels_of
from .._options import Output, Reading, Training
from .._outputs import checked_writer, write_page
from .._terminal import on_terminal, print_sentences

if TYPE_CHECKING:
    from ...evaluation import Evaluation

_SIZE_BANDS = 3  # as many as one line holds
_IN_TIME_ORDER = ["rows", "coverage", "mean_size", "interval_score"]


def evaluate_table(
    path: Path, n_folds: int, training: Training, output: Output, reading: Reading, notes: Notes
) -> None:
    levels = levels_of(output, notes)
    write = checked_writer(output, [path], notes)
    data = read_dataset(path, training, reading, notes)
    if not 2 <= n_folds <= len(data.y):
        raise ValueError(f"--folds must lie between 2 and the {len(data.y):,} rows")

    from .._limits import note_limits
    from .._rare_labels import note_rare_in_folds
    from .._training import build_predictor, evaluated, evaluated_in_time_order, is_in_time_order
    from .._wide_regions import WideRegions

    evaluation = evaluated(data, training, n_folds, levels, notes)
    asked = evaluation.at_levels(levels)
    note_limits(evaluation.outcome_space, notes)
    note_rare_in_folds(asked, notes)
    notes.add(_verdict_on_order(asked, data))
    notes.add(_coverage_by_size(asked, levels[0]))
    notes.add(_verdict_on_slices(asked, data, levels[0], training.seed))
    wide = [WideRegions.of(asked)]
    later = None
    if is_in_time_order(data, training):
        later = evaluated_in_time_order(data, training, levels, notes)
    if later is not None:
        _note_time_order(asked, later, data, notes)
        wide.append(WideRegions.of(later, "rows in time order"))
    predictor = build_predictor(data, training, Notes())
    for counts in wide:
        counts.note(notes, predictor, data.is_classification)
    if on_terminal(output.out):
        _print_in_words(asked, later)
    else:
        write([Piece.of_frame(_measures(asked, later, data))])
    if output.report:
        from ..reporting import evaluation_report

        page = evaluation_report(evaluation, later, data, training, levels, notes)
        write_page(output.report, page)


def _by_category(evaluation: Evaluation) -> pd.DataFrame:
    # As objects, the label 1 does not become 1.0 beside the empty category of all rows.
    table = evaluation.coverage_by().reset_index().astype({"category": object})
    table["category"] = table["category"].where(table["category"].notna(), "(missing)")
    return table


def _beside(shuffled: pd.DataFrame, later: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    measures = later.set_index(keys).filter(_IN_TIME_ORDER).add_prefix("time_order_")
    return shuffled.merge(measures.reset_index(), how="left", on=keys)


def _note_time_order(shuffled: Evaluation, later: Evaluation, data: Dataset, notes: Notes) -> None:
    from .._later_rows import time_name

    name = time_name(data.schema, data.time)
    coverages = shuffled.to_frame()["coverage"]
    for level, line in later.to_frame().iterrows():
        notes.add(
            f"coverage of the {percent(level)}% regions: {line['coverage']:.1%} in time order, on"
            f" the last {line['rows']:,.0f} rows by {name!r}, each predicted from earlier ones;"
            f" {coverages[level]:.1%} shuffled, which speaks only for rows within the table's dates"
        )


def _print_in_words(shuffled: Evaluation, later: Evaluation | None) -> None:
    """Time order comes first, since that is how a model of such a table will be used."""
    setting = "On held-out rows"
    if later is not None:
        print_coverage(
            later.verdict(),
            later.outcome_space,
            setting="In time order, with each row predicted from earlier ones",
            is_promised=False,
            remarks=_remarks(later),
        )
        print_sentences([""])
        setting = "With the rows shuffled"
    print_coverage(
        shuffled.verdict(),
        shuffled.outcome_space,
        setting=setting,
        remarks=_remarks(shuffled),
    )


def _remarks(evaluation: Evaluation) -> list[str]:
    """What a verdict lacks: a size where the mean is infinite, and the prediction's error."""
    measures = evaluation.to_frame()
    remarks = [
        f"Of the {percent(level)}% regions, {shown_share(line['unbounded'])} were unbounded, and"
        f" the median size was {shown_width(line['median_size'])}."
        for level, line in measures.iterrows()
        if 0 < line.get("unbounded", 0) < 1
    ]
    first = measures.iloc[0]
    if "point_accuracy" in first:
        right = shown_share(first["point_accuracy"])
        remarks.append(f"The prediction was right {right} of the time.")
    if "mean_abs_error" in first:
        error = shown_width(first["mean_abs_error"])
        remarks.append(f"The prediction was off by {error} on average.")
    return remarks


def _measures(shuffled: Evaluation, later: Evaluation | None, data: Dataset) -> pd.DataFrame:
    """For a file. The lines for all rows come first, with no category."""
    overall = shuffled.to_frame().reset_index()
    if later is not None:
        overall = _beside(overall, later.to_frame().reset_index(), ["alpha"])
    if not data.is_classification and data.by is None:
        return overall
    by_category = _by_category(shuffled)
    if later is not None:
        by_category = _beside(by_category, _by_category(later), ["alpha", "category"])
    measures = overall.columns.drop("alpha")
    return pd.concat([overall, by_category])[["alpha", "category", *measures]]


def _verdict_on_order(evaluation: Evaluation, data: Dataset) -> str:
    from ...evaluation import ALARM

    tests = evaluation.martingales()
    # A false alarm has a chance of at most 1 / threshold in each test, and so 1 / ALARM in all.
    threshold = ALARM * len(tests)
    positions = {subject: test.alarm(threshold) for subject, test in tests.items()}
    alarms = {subject: at for subject, at in positions.items() if at is not None}
    if not alarms:
        return "row order: no sign that later rows differ from earlier ones"
    subject = min(alarms, key=alarms.__getitem__)
    # The tests see the first row of each group.
    tested = evaluation.rows.sort_values("row").drop_duplicates("unit")["row"]
    row = data.rows[tested.iloc[alarms[subject]]]
    return (
        f"warning: the rows do not look exchangeable: by row {row:,} the {subject} differ from"
        " earlier ones. If the file is merely sorted, that does no harm. If it is in time order,"
        " things have changed, and new rows may be covered less often than promised"
    )


def _coverage_by_size(evaluation: Evaluation, level: float) -> str:
    bands = evaluation.at_levels(level).coverage_by_size(_SIZE_BANDS).reset_index()
    parts = []
    for band in bands.to_dict("records"):
        ends = dict.fromkeys(shown_width(band[end]) for end in ("min_size", "max_size"))
        parts.append(f"{band['coverage']:.1%} at {' to '.join(ends)} ({band['rows']:,} rows)")
    return f"coverage by the size of the {percent(level)}% regions: {'; '.join(parts)}"


def _verdict_on_slices(evaluation: Evaluation, data: Dataset, level: float, seed: int) -> str:
    worst = evaluation.worst_slice(as_written(data.schema, data.X), level, random_state=seed)
    if worst is None:
        return "worst slice: none to judge, for want of rows, misses or columns that part them"
    finding = (
        f"where {worst.description}, the {percent(level)}% regions cover {worst.coverage:.1%}"
        f" (likely {shown_shares(worst.coverage_low, worst.coverage_high)}, on {worst.rows:,} rows"
        " that did not choose this slice)"
    )
    if not worst.falls_short:
        return f"worst slice: no clear shortfall; {finding}"
    return (
        f"warning: coverage is uneven: {finding}, and {worst.coverage_elsewhere:.1%} elsewhere. The"
        " promise is an average; --by or --within keeps it in each category of a column"
    )
