"""A column of times: how it is read, its calendar, and how later times are written."""
