"""Choosing an action: by its worst loss over a region, or by its expected loss in a credal set."""
