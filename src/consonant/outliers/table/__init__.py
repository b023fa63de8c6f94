"""The default detector, which judges each cell of a table alone and beside the rest of its row.

Every judgement is a *surprise*: minus the log of the estimated chance that a usual row has a cell
so strange. That puts numbers, categories and gaps on one scale. The estimates are rough, which
costs power at worst: the p-values come from calibration.
"""
