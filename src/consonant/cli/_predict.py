"""`consonant predict` on one table."""

from functools import partial
from itertools import chain
from pathlib import Path

from .._common.messages import progress
from ..predictors._answers import check_levels
from ._answering import Answering, labels_of, load_model, report_coverage
from ._dataset import read_dataset
from ._fit import trained
from ._options import Output, Reading, Training
from ._report import check_report, write_prediction_report
from ._schema import Reader
from ._tables import read_pieces
from ._terminal import on_terminal, print_table
from ._writers import check_outputs, writer_for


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
    if data is None:
        assert model is not None
        predictor, schema = load_model(model, trusted)
        labels = labels_of(predictor)
    else:
        schema, labels = data.schema, data.schema.labels
    event, reader = schema.event(event_text, labels, reading), Reader(schema, reading)
    tables = read_pieces(new, schema.names, reading)
    first = next(tables)
    if data is not None:
        reader.check(first)  # a fault in NEW should not wait for the training
        predictor = trained(data, training)
    answering = Answering(predictor, reader, levels, event)
    pieces = map(answering, progress(chain([first], tables), None, "Predicting"))
    if on_terminal(output.out):
        write = partial(
            print_table, answers=1 + len(levels) * (1 if labels else 2) + 2 * (event is not None)
        )
    write(pieces)
    report_coverage(answering.tally, levels)
    if output.report:
        write_prediction_report(output.report, answering, first, data, training, event_text)
