"""The command line: arguments, and tables in and out.

scikit-learn takes over a second to load, so commands import it only once their tables have been
read: a table past a limit is refused without that wait.
"""

from ._main import main

__all__ = ["main"]
