"""The zip file around a model."""

import io
import json
import os
import zipfile
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from .._common.files import written_whole
from ..predictors._base import Predictor
from ._decode import Decoder, ModelFileError
from ._encode import Encoder

FORMAT_VERSION = 1
UNPACKED_LIMIT = 4 * 10**9
_MANIFEST_LIMIT = 500 * 10**6
_LIBRARIES = ("consonant", "numpy", "scipy", "scikit-learn", "skops", "treelite")


def save(predictor: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted predictor to a file, whole or not at all.

    The file opens in every later version of consonant. Your own learner inside it is stored by
    skops, and may need the scikit-learn version that it was saved under.
    """
    write_model(predictor, Path(path), None)


def load(path: str | os.PathLike[str], trusted: Iterable[str] = ()) -> Any:
    """Read a predictor that `save` or ``consonant fit`` wrote. There is no pickle in the file.

    Parameters
    ----------
    trusted : sequence of str
        The full names of your own classes or functions in the file. The error names those needed.
    """
    return read_model(Path(path), [trusted] if isinstance(trusted, str) else trusted)[0]


def write_model(predictor: Any, path: Path, schema: dict[str, Any] | None) -> None:
    """`schema` is the command line's account of the training table."""
    if not isinstance(predictor, Predictor):
        raise TypeError(
            f"expected a conformal predictor and then a path, not {type(predictor).__name__}"
        )
    predictor._require_fitted()
    encode = Encoder()
    manifest = {
        "format": "consonant",
        "format_version": FORMAT_VERSION,
        "libraries": {name: version(name) for name in _LIBRARIES},
        "schema": schema,
        "predictor": encode(predictor),
    }
    members = {"manifest.json": json.dumps(manifest, allow_nan=False).encode(), **encode.members}
    _check_sizes({name: len(data) for name, data in members.items()})
    with written_whole(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, data in members.items():
            # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 1)


def read_model(
    path: Path, trusted: Iterable[str] = (), data: bytes | None = None
) -> tuple[Any, Any]:
    """The predictor and the schema; from `data`, if the file has been read already."""
    with path.open("rb") if data is None else io.BytesIO(data) as file:
        try:
            return _read(zipfile.ZipFile(file), trusted)
        except ModelFileError as error:
            raise ValueError(f"cannot load {path}: {error}") from error
        except ImportError:
            raise
        except Exception as error:  # damage can surface as almost any error
            raise ValueError(
                f"cannot load {path}: it is damaged or not a consonant model file ({error})"
            ) from error


def _read(archive: zipfile.ZipFile, trusted: Iterable[str]) -> tuple[Any, Any]:
    _check_sizes({member.filename: member.file_size for member in archive.infolist()})
    manifest = json.loads(archive.read("manifest.json"))
    if manifest["format_version"] > FORMAT_VERSION:
        raise ModelFileError(
            f"it has format version {manifest['format_version']}, and this consonant reads up to "
            f"{FORMAT_VERSION}: upgrade consonant"
        )
    predictor = Decoder(archive.read, trusted, manifest["libraries"]["scikit-learn"])(
        manifest["predictor"]
    )
    if not isinstance(predictor, Predictor):
        raise ModelFileError("it holds no predictor")
    return predictor, manifest["schema"]


def _check_sizes(sizes: dict[str, int]) -> None:
    if sum(sizes.values()) > UNPACKED_LIMIT or sizes.get("manifest.json", 0) > _MANIFEST_LIMIT:
        raise ModelFileError(
            f"a model file is limited to {UNPACKED_LIMIT:,} bytes unpacked, {_MANIFEST_LIMIT:,} of"
            " them text"
        )
