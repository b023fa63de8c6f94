"""`consonant evaluate --model`: judging a saved model on new rows whose outcomes are known."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from ..._common.status_line import working
from ...data import listed
from ...tables import Notes, Piece, Schema, Table, check_none_lacking, read_pieces
from .._levels import levels_of
from .._options import Output, Question, Reading
from .._outputs import checked_writer, write_page
from .._terminal import on_terminal

if TYPE_CHECKING:
    import pandas as pd

    from ...evaluation import Verdict
    from .._answering import Answerer
    from .._models import SavedModel
    from ..reporting import Digest

_NO_QUESTION = Question(None, None)
# The names that the same measures have without --model.
_COLUMN_NAMES = {"name": "category", "low": "coverage_low", "high": "coverage_high"}


def evaluate_model(
    path: Path,
    model: Path,
    trusted: list[str],
    targets: list[str],
    group: str | None,
    output: Output,
    reading: Reading,
    notes: Notes,
) -> Verdict:
    levels = levels_of(output, notes)
    write = checked_writer(output, [path, model], notes)

    @cache
    def saved() -> SavedModel:
        from .._models import load_model

        return load_model(model, trusted).with_roles(targets, group)

    # The model is loaded only once DATA is within the limits, so that a refusal does not wait.
    rest = read_pieces(path, lambda: saved().schema.expected(), reading, notes)
    first = next(rest)
    check_none_lacking(saved().schema, first)
    _require_columns(saved().schema, first)
    answerer = saved().answerer(levels, _NO_QUESTION, reading)

    digest = None
    if output.report:
        from ..reporting import digest_for

        digest = digest_for(answerer)
    n_rows = _answer_in_order(answerer, chain([first], rest), digest, notes)
    verdict = answerer.totals.verdict()
    if not verdict.lines:
        raise ValueError(
            f"no row of {first.name} has its {listed(saved().schema.target_names)} filled in, so"
            " there is nothing to judge the model by"
        )
    notes.count("rows with no outcome, which were left out", n_rows - verdict.overall().rows)
    answerer.note(notes)
    if on_terminal(output.out):
        _print_in_words(verdict, answerer)
    else:
        write([Piece.of_frame(_measures(verdict))])
    if output.report and digest is not None:
        from ..reporting import prediction_report

        write_page(output.report, prediction_report(answerer, digest, _NO_QUESTION, notes))
    return verdict


def _require_columns(schema: Schema, table: Table) -> None:
    if lacking := [name for name in schema.target_names if not table.has(name)]:
        raise ValueError(
            f"{table.name} has no column {listed(lacking)}, and a model is judged by the true"
            " outcomes: add them, or name their column with --target"
        )
    if schema.group is not None and not table.has(schema.group):
        raise ValueError(
            f"{table.name} has no column {schema.group!r}, which tells the subjects apart, and"
            " rows of one subject must count as one: add it, or name its column with --group"
        )


def _answer_in_order(
    answerer: Answerer, tables: Iterator[Table], digest: Digest | None, notes: Notes
) -> int:
    """Answer the rows, look for a change along them, and give their number."""
    from .._changes import ChangeWatch

    watch = ChangeWatch(answerer, notes)
    n_rows = 0
    with working("Evaluating") as work:
        for table in chain.from_iterable(map(answerer.in_pieces, tables)):
            answers = answerer.answer(table)
            if answerer.totals.learnt.n_rows:
                raise ValueError(
                    f"in {table.name}, {answerer.totals.learnt}, which would flatter it: give only"
                    " newer rows, or leave out --model to cross-validate"
                )
            watch.observe(table, answers)
            if digest is not None:
                digest.add(answerer, table, answers)
            n_rows += len(table)
            work.description = f"Evaluating: {n_rows:,} rows done"
    answerer.totals.last_rows = watch.last_shortfall()
    return n_rows


def _print_in_words(verdict: Verdict, answerer: Answerer) -> None:
    from .._coverage_text import print_coverage

    guarantee = answerer.totals.tally.guarantee(answerer.predictor)
    space = answerer.predictor.outcome_space
    print_coverage(verdict, space, is_promised=guarantee.is_average_over_rows)


def _measures(verdict: Verdict) -> pd.DataFrame:
    return verdict.to_frame().rename(columns=_COLUMN_NAMES)
