"""Running a command, and turning whatever ends it into an exit code."""

from __future__ import annotations

import gc
import io
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from .._common.files import NO_ROOM
from ..tables import Notes, printable

_BAD_INPUT = 2
BROKEN_PROMISE = 3
FAILING_AT_THE_END = 4
# As a shell reports a process that a signal has ended: 128 and the signal's number.
_INTERRUPTED = 130
_BROKEN_PIPE = 141
# Rows are millions of short lists, which by default the collector rescans all the while.
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


@dataclass
class Alarm:
    """What a command gives that did its work, and found that a model has stopped working."""

    notes: Notes
    status: int


def main(argv: Sequence[str] | None = None) -> int:
    """Run the ``consonant`` command.

    Its notes go to standard error once it has succeeded, so that an error stands alone.

    Parameters
    ----------
    argv : sequence of str, optional
        The words after ``consonant``; by default this process's own.

    Returns
    -------
    int
        0 on success; 2 on bad input, with one line that names the cause; 3 if ``evaluate --model``
        finds the promise broken, and 4 if it fails only in the last rows; 130 if interrupted; and
        141 if standard output was closed.
    """
    try:
        with _process_settings():
            result = _run(argv)
            sys.stdout.flush()
    except BrokenPipeError:
        _abandon_standard_output()
        return _BROKEN_PIPE
    except KeyboardInterrupt as interrupt:
        return _fail(f"interrupted: {interrupt}" if str(interrupt) else "interrupted", _INTERRUPTED)
    except OSError as error:
        return _fail_on_file(error)
    except MemoryError:
        return _fail("there is not enough memory for this table; try fewer rows or columns")
    except (ValueError, TypeError, ModuleNotFoundError) as error:
        return _fail(str(error))
    for note in result.notes if isinstance(result, Alarm) else result:
        print(printable(note), file=sys.stderr)
    return result.status if isinstance(result, Alarm) else 0


@contextmanager
def _process_settings() -> Iterator[None]:
    # Being told to stop should clear away unfinished output, as Ctrl-C does.
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, handler)
        gc.set_threshold(*thresholds)


def _run(argv: Sequence[str] | None) -> Notes | Alarm:
    # Imported here, so that Ctrl-C while they load is caught too.
    from cyclopts import CycloptsError

    from ._app import app

    try:
        result = app(argv, print_error=False, exit_on_error=False, result_action="return_value")
    except CycloptsError as error:
        raise ValueError(str(error)) from None
    return result if isinstance(result, Notes | Alarm) else Notes()  # as for --help


def _fail_on_file(error: OSError) -> int:
    if error.errno not in NO_ROOM:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    name = error.filename
    if name is None:  # every file's errors carry its name
        _abandon_standard_output()
        name = "standard output"
    return _fail(f"{name}: {error.strerror}; make room, or write elsewhere")


def _abandon_standard_output() -> None:
    """Python flushes once more on the way out, and would print that failure too."""
    with suppress(io.UnsupportedOperation):  # it has been replaced by something that is no file
        descriptor = sys.stdout.fileno()
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _fail(message: str, code: int = _BAD_INPUT) -> int:
    print("error:", printable(" ".join(message.split())), file=sys.stderr)
    return code
