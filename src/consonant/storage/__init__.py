"""Model files. Loading one runs no code from it. The format is in docs/model-files.md."""

from ._file import load, save

__all__ = ["load", "save"]
