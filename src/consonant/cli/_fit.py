"""Training on a table, and `consonant fit`."""

from pathlib import Path
from typing import Any

from ..evaluation import Evaluation, evaluate
from ..storage._file import write_model
from ._dataset import Dataset, read_dataset
from ._notes import notes
from ._options import Reading, Training
from ._recipes import build_predictor
from ._writers import check_outputs


def trained(data: Dataset, training: Training) -> Any:
    return build_predictor(data, training).fit(data.X, data.y, data.groups, by=data.by)


def evaluated(
    data: Dataset, training: Training, folds: int, levels: list[float], for_report: bool
) -> Evaluation:
    """A report also draws the levels from 80% down, which come from the same fits."""
    levels = levels + [level / 10 for level in range(2, 10) if for_report]
    predictor = build_predictor(data, training)
    return evaluate(
        predictor,
        data.X,
        data.y,
        folds,
        levels,
        groups=data.groups,
        by=data.by,
        random_state=training.seed,
    )


def fit_table(path: Path, out: Path, training: Training, reading: Reading) -> None:
    check_outputs([out], [path])
    if out.suffix.lower() in (".csv", ".tsv", ".xlsx", ".parquet"):
        raise ValueError(f"a model is not a table: name it something like {out.stem}.model")
    data = read_dataset(path, training, reading)
    write_model(trained(data, training), out, data.schema.to_data())
    notes.add(f"saved {out}")
