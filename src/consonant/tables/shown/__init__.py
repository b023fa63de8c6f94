"""Numbers for people: only the digits that mean something. Files keep them all."""
