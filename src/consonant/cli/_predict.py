"""`consonant predict` on one table."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

from .._common.messages import progress
from ..imprecise._answers import check_levels
from ._answering import Answering, labels_of, load_model, report_coverage
from ._dataset import read_dataset
from ._options import Output, Reading, Training
from ._schema import Reader, Schema
from ._tables import read_pieces
from ._terminal import on_terminal, print_table
from ._writers import check_outputs, check_report, writer_for


def predict_table(
    new: Path,
    train: Path | None,
    model: Path | None,
    trusted: list[str],
    event_text: str | None,
    training: Training,
    output: Output,
    reading: Reading,
) -> None:
    levels, write = check_levels(output.alpha or 0.1), writer_for(output.out)
    check_outputs([output.out, output.report], [new, train, model])
    check_report(output.report)
    if str(new) == str(train) == "-":
        raise ValueError("standard input can be NEW or --train, but not both")
    data = None if train is None else read_dataset(train, training, reading)

    @cache
    def opened() -> tuple[Any, Schema]:
        if data is not None:
            return None, data.schema
        assert model is not None
        return load_model(model, trusted)

    def wanted() -> Iterator[str]:
        """Asked for only once NEW is within the limits, so a refusal does not wait for the
        model."""
        yield from opened()[1].names

    tables = read_pieces(new, wanted(), reading)
    first, (predictor, schema) = next(tables), opened()
    labels = schema.labels if predictor is None else labels_of(predictor)
    event, reader = schema.event(event_text, labels, reading), Reader(schema, reading)
    if data is not None:
        reader.check(first)  # a fault in NEW should not wait for the training
        from ._recipes import trained

        predictor = trained(data, training)
    answering = Answering(predictor, reader, levels, event)
    pieces = map(answering, progress(chain([first], tables), None, "Predicting"))
    if on_terminal(output.out):
        answers = 1 + len(levels) * (1 if labels else 2) + 2 * (event is not None)
        write = partial(print_table, answers=answers)
    write(pieces)
    report_coverage(answering.tally, levels)
    if output.report:
        from ._report import write_prediction_report

        write_prediction_report(output.report, answering, first, data, training, event_text)
