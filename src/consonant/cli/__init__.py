"""The command line: arguments, and tables in and out."""

from ._main import main

__all__ = ["main"]
