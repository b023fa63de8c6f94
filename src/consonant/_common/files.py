"""Writing output whole or not at all."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """A path at which to write a file or folder. It takes the real name only if all goes well."""
    path = path.resolve()
    if not path.parent.is_dir():
        raise ValueError(f"cannot write {path.name}: there is no folder {path.parent}")
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise ValueError(f"cannot write {path}: it is not a regular file")
    scratch = Path(tempfile.mkdtemp(prefix=".unfinished-", dir=path.parent))
    try:
        yield scratch / path.name
        if path.exists():
            shutil.copymode(path, scratch / path.name)
        (scratch / path.name).replace(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
