"""Watching a model as outcomes arrive: `_urn.py` ranks each row, and `_capital.py` bets on that."""
