"""Contours and regions of several numbers at once."""
