"""Where answers go, checked before any work is done."""

from __future__ import annotations

import io
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TextIO, cast

from .._common.files import written_whole
from .._common.messages import require
from .._common.status_line import status_hidden, working
from ..tables import Notes, Piece, Writer, write_delimited, writer_for
from ._levels import levels_of
from ._options import Output
from ._terminal import on_terminal, print_table


def checked_writer(
    output: Output, inputs: Iterable[Path | None], notes: Notes, plot: Path | None = None
) -> Writer:
    """What writes the answers, once all the outputs have been found possible."""
    if output.out is not None:
        write = writer_for(output.out)
    elif on_terminal(output.out):
        write = partial(print_table, levels=levels_of(output, Notes()), notes=notes)
    else:
        write = _to_standard_output
    check_paths([output.out, output.report, plot], inputs)
    if output.report is not None:
        _check_report(output.report)
    if plot is not None and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ValueError(f"--plot must end in .png, .svg or .pdf, not {plot.name!r}")
    if plot is not None:
        require("matplotlib", "plot")
    return write


def check_paths(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Each output needs a folder, and may replace neither an input nor another output."""
    in_use = [path for path in inputs if path is not None]
    for path in filter(None, outputs):
        for other in in_use:
            if is_same_file(path, other):
                raise ValueError(
                    f"writing {path} would replace {other}, which this command uses; choose another"
                    " name"
                )
        if path.is_dir():
            raise ValueError(f"cannot write {path}: it is a folder")
        if not path.resolve().parent.is_dir():
            raise ValueError(f"cannot write {path}: its folder does not exist")
        in_use.append(path)


def write_page(path: Path, html: str) -> None:
    with written_whole(path) as draft:
        draft.write_text(html, encoding="utf-8")


@working("Drawing")
def write_plot(path: Path, subject: object, outcome: str | None = None, **options: object) -> None:
    from ..plot import picture

    file_format = path.suffix.lower().removeprefix(".")
    with written_whole(path) as draft:
        draft.write_bytes(picture(subject, file_format, outcome, **options))


def refuse_table_name(model: Path) -> None:
    if model.suffix.lower() in (".csv", ".tsv", ".xlsx", ".parquet"):
        raise ValueError(f"a model is not a table: name it something like {model.stem}.model")


def is_same_file(path: Path, other: Path) -> bool:
    if str(other) == "-":
        other = Path("/dev/stdin")
    if path.resolve() == other.resolve():
        return True
    return path.exists() and other.exists() and path.samefile(other)


def _check_report(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"--report must end in .html, not {path.name!r}")
    for module in ("jinja2", "matplotlib"):
        require(module, "plot")


class _StandardOutput(io.TextIOBase):
    """Hides the status line as it writes: a pipe to `head` or `less` ends on the same terminal."""

    def write(self, text: str) -> int:
        with status_hidden():
            n_written = sys.stdout.write(text)
            sys.stdout.flush()
        return n_written


def _to_standard_output(pieces: Iterable[Piece]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    write_delimited(cast(TextIO, _StandardOutput()), pieces)
