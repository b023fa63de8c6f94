"""Reading tables as people save them, and writing answers beside them.

A file goes through the folders in this order:

- ``formats`` turns its bytes into rows of cells;
- ``layout`` finds the table among titles, units and totals;
- ``cells`` says what one cell could mean, and ``columns`` settles that for a whole column;
- ``schema`` records the training table's columns, and reads later tables by them;
- ``writers`` writes the rows out again, and ``shown`` rounds them for people.

Whatever is guessed on the way goes into the `Notes` that the caller passes in, and each `Table`
carries them along. Messages name the command line's options as remedies.

Examples
--------
>>> import tempfile
>>> from pathlib import Path
>>> from consonant.tables import Notes, ReadOptions, Roles, dataset_of, read_training_table
>>> roles = Roles(target="price")
>>> with tempfile.TemporaryDirectory() as folder:
...     path = Path(folder) / "flats.csv"
...     _ = path.write_text("area;price\\n41,5;900,50\\n60;1.200,00\\n75;1.480,25\\n")
...     table = read_training_table(path, roles, ReadOptions(), Notes())
>>> dataset_of(table, roles, ReadOptions()).y.tolist()
[900.5, 1200.0, 1480.25]
>>> list(table.notes)
["'price' is predicted as a number (regression), from 3 rows"]
"""

import lazy_loader

# The exports are listed in __init__.pyi, and each loads on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
