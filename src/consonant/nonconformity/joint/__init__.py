"""One score for several numbers at once."""
