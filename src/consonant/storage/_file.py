"""The zip file around a model."""

from __future__ import annotations

import io
import os
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from sklearn.exceptions import NotFittedError

from .._common.files import written_whole
from .._common.training_table import attach_training_table, training_table_of
from ._manifest import (
    MODEL_CLASSES,
    Model,
    Schema,
    check_sizes,
    from_members,
    part_that_answers,
    to_members,
)
from ._types import ModelFileError
from .checks import warn_if_gaps_go_astray

_COMPRESSION_LEVEL = 1  # the quickest; most members are floats, which hardly compress


def save(predictor: Model, path: str | os.PathLike[str]) -> None:
    """Write a fitted predictor to a file, whole or not at all.

    The file opens in every later version of consonant. Your own learner inside it is stored by
    skops, and may need the versions of the libraries that it was saved under. The file of a
    transductive predictor, a neighbour score or a forecaster holds the training rows, and so does
    that of a dated predictor whose table has only times, series and a target.

    Parameters
    ----------
    predictor : predictor, classifier, detector, forecaster, tracker or monitor of this package
        It must be fitted or calibrated.
    path : str or path-like
        The file to write. One that exists is replaced.

    Raises
    ------
    ValueError
        If the file would not load, or would give other answers than the predictor does.

    See Also
    --------
    load : Reads the file.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import consonant as cn
    >>> model = cn.InductiveRegressor("precomputed").calibrate([0] * 19, range(1, 20))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "prices.model")
    ...     cn.save(model, path)
    ...     path.exists()
    True
    """
    table = training_table_of(part_that_answers(predictor))
    write_model(predictor, path, None if table is None else table.stored)


def load(path: str | os.PathLike[str], trusted: Iterable[str] = (), *, check: bool = True) -> Model:
    """Read a predictor that `save` or ``consonant fit`` wrote. There is no pickle in the file.

    Parameters
    ----------
    path : str or path-like
        The file to read.
    trusted : sequence of str, default=()
        The full names of your own classes or functions in the file, such as
        ``"my_module.MyScore"``. The error lists all that are needed.
    check : bool, default=True
        Whether to make sure that the model still gives the answers that it gave when saved. With
        False, its regions carry no promise until it has been calibrated or fitted again.

    Returns
    -------
    predictor, classifier, detector, forecaster, tracker or monitor of this package
        Of the class that was saved. For a type checker, narrow it with `isinstance`.

    Raises
    ------
    ValueError
        If the file is damaged, holds types that are not trusted, or fails its check.

    See Also
    --------
    save : Writes the file.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import consonant as cn
    >>> model = cn.InductiveRegressor("precomputed").calibrate([0] * 19, range(1, 20))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "prices.model")
    ...     cn.save(model, path)
    ...     loaded = cn.load(path)
    >>> loaded.predict_region([100], alpha=0.1).intervals
    [[(82.0, 118.0)]]
    """
    names = [trusted] if isinstance(trusted, str) else trusted
    predictor, schema = read_model(Path(path), names, check=check)
    if schema is not None:
        from ..tables import Respelling

        attach_training_table(part_that_answers(predictor), Respelling(schema))
    return predictor


def write_model(
    predictor: Model, path: str | os.PathLike[str], schema: Mapping[str, object] | None
) -> None:
    """Do what `save` does, and keep the command line's schema in the file too.

    Parameters
    ----------
    predictor : predictor, classifier, detector, forecaster, tracker or monitor of this package
        It must be fitted or calibrated.
    path : Path
        The file to write.
    schema : dict or None
        The command line's account of the training table, in JSON's types.
    """
    if not isinstance(predictor, MODEL_CLASSES):
        raise TypeError(
            f"expected a conformal predictor and then a path, not {type(predictor).__name__}"
        )
    if not predictor.__sklearn_is_fitted__():
        name = type(predictor).__name__
        raise NotFittedError(f"this {name} is not fitted, so there is nothing to save")
    try:
        members = to_members(predictor, schema)
        check_sizes({name: len(data) for name, data in members.items()})
        # Now, and not a year on, is the time to find a lambda, or trees that came out changed.
        from_members(members.__getitem__, trusted=None, check=True)
    except ModelFileError as error:
        hint = "; functions and classes must be importable by name" if error.__cause__ else ""
        raise ValueError(f"cannot save {path}: {error}{hint}") from error
    with written_whole(Path(path)) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, data in members.items():
            # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, _COMPRESSION_LEVEL)


def read_model(
    path: Path, trusted: Iterable[str] = (), data: bytes | None = None, check: bool = True
) -> tuple[Model, Schema | None]:
    """Do what `load` does, and give the command line's schema too.

    Parameters
    ----------
    path : Path
        The file to read; with `data`, only its name in messages.
    trusted : sequence of str, default=()
        See `load`.
    data : bytes, optional
        The file's contents, if they have been read already.
    check : bool, default=True
        See `load`.

    Returns
    -------
    predictor : predictor, classifier, detector, forecaster, tracker or monitor of this package
        Of the class that was saved.
    schema : dict or None
        What `write_model` was given; None for a model that was fitted in Python.
    """
    with path.open("rb") if data is None else io.BytesIO(data) as file:
        try:
            archive = zipfile.ZipFile(file)
            check_sizes({member.filename: member.file_size for member in archive.infolist()})
            predictor, schema = from_members(archive.read, set(trusted), check)
        except ModelFileError as error:
            raise ValueError(f"cannot load {path}: {error}") from error
        except (ImportError, Warning):  # a missing extra, or a warning that was made an error
            raise
        except Exception as error:  # damage can surface as almost any error
            raise ValueError(
                f"cannot load {path}: it is damaged or not a consonant model file ({error})"
            ) from error
    warn_if_gaps_go_astray(predictor)
    return predictor, schema
