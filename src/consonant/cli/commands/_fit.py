"""`consonant fit`."""

from __future__ import annotations

from pathlib import Path

from ..._common.status_line import working
from ...tables import Notes
from .._datasets import read_dataset
from .._options import Reading, Training
from .._outputs import check_paths, refuse_table_name


def fit_table(path: Path, out: Path, training: Training, reading: Reading, notes: Notes) -> None:
    check_paths([out], [path])
    refuse_table_name(out)
    data = read_dataset(path, training, reading, notes)

    from ...storage import write_model
    from .._later_rows import time_name
    from .._rare_labels import note_rare_labels
    from .._training import trained

    predictor = trained(data, training, notes)
    # A dated predictor trains its parts as it is saved.
    with working("Saving" if data.time is None else "Training"):
        write_model(predictor, out, data.schema.to_data())
    note_rare_labels(predictor, notes)
    if data.time is not None:
        name = time_name(data.schema, data.time)
        notes.add(
            f"rows that come after the training rows in {name!r} will get a model and a"
            " calibration of their own (--time none turns this off)"
        )
    notes.add(f"saved {out}")
