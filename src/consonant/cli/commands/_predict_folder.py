"""`consonant predict` on a folder of Parquet files, with Dask."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from ..._common.files import written_whole
from ..._common.messages import progress
from ...tables import (
    Notes,
    ParquetPart,
    Table,
    check_none_lacking,
    parquet_parts,
    parquet_pieces,
    write_parquet,
)
from .._cluster import connected, result_of
from .._levels import levels_of
from .._marks import Marks
from .._options import Output, Question, Reading
from .._warnings import noting_warnings

if TYPE_CHECKING:
    from .._answering import Totals
    from .._models import SavedModel
    from .._picking import Seen


@dataclass(frozen=True)
class _Job:
    """What all the parts share."""

    draft: Path  # the folder to write in
    levels: list[float]
    question: Question
    reading: Reading


def predict_folder(
    folder: Path,
    model: Path | None,
    trusted: list[str],
    n_workers: int | None,
    scheduler: str | None,
    question: Question,
    output: Output,
    reading: Reading,
    notes: Notes,
) -> None:
    if not folder.is_dir() or model is None or output.out is None or output.report:
        raise ValueError(
            "Dask takes a folder of Parquet files, --model FILE and --out FOLDER, and no --report"
        )
    if n_workers is not None and (n_workers < 1 or scheduler):
        raise ValueError("give either --workers, at least 1, or --scheduler")
    _check_out_folder(output.out, folder)
    levels = levels_of(output, notes)
    content = model.read_bytes()

    from .._models import load_model
    from .._picking import marks_of

    # A slip in the model or the event should not wait for the cluster.
    loaded = load_model(model, trusted, content)
    whole = loaded.answerer(levels, question, reading)
    loaded.note_limits(notes)
    with written_whole(output.out) as draft:
        parts = list(parquet_parts(folder.resolve()))
        for part in parts:
            (draft / part.name).parent.mkdir(parents=True, exist_ok=True)
        job = _Job(draft, levels, question, reading)
        with connected(n_workers, scheduler) as client:
            # A task, not scattered data, so that a worker that replaces a dead one can get it too.
            saved = client.submit(load_model, model, trusted, content)
            marks = [Marks() for _ in parts]
            if question.picking.option is not None:
                readings = [client.submit(_read_part, saved, part, job) for part in parts]
                seen = list(progress(map(result_of, readings), len(parts), "Picking rows"))
                every_piece = list(chain.from_iterable(seen))
                whole = replace(whole, marks=marks_of(whole, every_piece, question.picking))
                marks = [Marks(whole.marks.take(sum(map(len, pieces)))) for pieces in seen]
            futures = [
                client.submit(_answer_part, saved, part, job, own_marks)
                for part, own_marks in zip(parts, marks, strict=True)
            ]
            results = progress(map(result_of, futures), len(futures), "Predicting")
            for part_totals, part_notes in results:
                whole.totals.include(part_totals)
                notes.include(part_notes)
        for leftover in list(draft.rglob(".unfinished-*")):  # of workers that died
            shutil.rmtree(leftover)
    whole.note(notes)
    notes.add(f"wrote {len(parts):,} files to {output.out}")


def _check_out_folder(out: Path, folder: Path) -> None:
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise ValueError(f"{out} exists and is not an empty folder; choose another name")
    if out.resolve().is_relative_to(folder.resolve()):
        raise ValueError(f"{out} lies inside {folder}, which is being read; choose another place")


def _read_part(saved: SavedModel, part: ParquetPart, job: _Job) -> list[Seen]:
    """Runs on a worker."""
    from .._picking import first_reading

    answerer = saved.answerer(job.levels, job.question, job.reading)
    return first_reading(answerer, _tables_of(saved, part, Notes()), job.question.picking)


def _answer_part(
    saved: SavedModel, part: ParquetPart, job: _Job, marks: Marks
) -> tuple[Totals, Notes]:
    """Runs on a worker. Each part has its own output file, so running one twice repeats no row."""
    answerer = saved.answerer(job.levels, job.question, job.reading)
    answerer = replace(answerer, marks=replace(marks))  # a copy, in case the task runs again
    with noting_warnings() as notes:
        tables = chain.from_iterable(map(answerer.in_pieces, _tables_of(saved, part, notes)))
        pieces = (answerer.answer(table).piece for table in tables)
        write_parquet(job.draft / part.name, pieces)
    return answerer.totals, notes


def _tables_of(saved: SavedModel, part: ParquetPart, notes: Notes) -> Iterator[Table]:
    rest = parquet_pieces(
        part.path, str(part.path), notes, row_groups=part.row_groups, shows_index=part.shows_index
    )
    first = next(rest)
    check_none_lacking(saved.schema, first)
    return chain([first], rest)
