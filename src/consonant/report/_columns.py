"""The columns that the predictions rest on."""

from __future__ import annotations

from ._blocks import Bar, Bars, Section
from ._findings import Findings
from ._words import counted, shortened

_MOST_COLUMNS = 10
_MOST_IDLE_COLUMNS = 3


def section(findings: Findings) -> Section:
    effects = findings.effects
    title = "Which columns matter?"
    if effects is None:
        return Section(title, [])
    rows = f"{effects.n_rows:,} of these rows"
    if not effects.are_new_rows:
        rows = f"{counted(effects.n_rows, 'past row')} that a trial model had not learnt from"
    how = f"Each column in turn was shuffled among {rows}."
    if effects.are_new_rows and findings.unlike_columns:
        how += " A column whose values have gone wrong may seem not to matter."
    clear = {name: effect for name, effect in effects.by_column.items() if effect}
    if not clear:
        return Section(title, [f"{how} No one column clearly changed the predictions."])
    meaning = "The bar shows how much the error of the predictions then grew."
    sign = "+"
    if effects.measure == "movement":
        meaning = (
            "The bar shows how far the predictions then moved, where 100% is as far as shuffling"
            " every column moves them. That tells what the model relies on, and not whether it is"
            " right to."
        )
        sign = ""
    shown = list(effects.by_column.items())[: min(len(clear) + _MOST_IDLE_COLUMNS, _MOST_COLUMNS)]
    bars = [
        Bar(shortened(name), effect, f"{sign}{effect:,.0%}" if effect else "none seen", not effect)
        for name, effect in shown
    ]
    caveat = "Columns that say the same thing share the credit, and none is shown to be a cause."
    if n_others := effects.n_columns - len(shown):
        caveat = f"{counted(n_others, 'other column')} mattered no more than these. {caveat}"
    return Section(title, [f"{how} {meaning}", Bars(bars), caveat])
