"""From point forecasts to intervals, one period at a time.

A learnt centre and scale make the intervals sharp, and a count of excess misses keeps the promise.
Series share nothing. Arrays end in the axes (horizons, series), with horizon h at position h − 1.
"""
