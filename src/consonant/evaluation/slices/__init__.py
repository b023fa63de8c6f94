"""Finding the part of a table that is covered worst."""
