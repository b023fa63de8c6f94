"""What one cell says: a gap, a number, a date or a category."""

import datetime
import math
import re
import unicodedata
from decimal import Decimal
from typing import Any

MISSING = frozenset(
    [
        "",
        "na",
        "n/a",
        "n.a.",
        "nan",
        "nat",
        "null",
        "none",
        "nil",
        "missing",
        "<na>",
        "\\n",
        "?",
        ".",
        "-",
        "--",
        "–",
        "—",
        "#n/a",
        "#na",
        "#null!",
        "#div/0!",
        "#value!",
        "#ref!",
        "#num!",
        "#name?",
    ]
)
# As labels to predict, these are more often meant than missing.
LABEL_WORDS = frozenset(["none", "nil", "missing"])

_CURRENCY = (
    r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪¢]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|SEK|NOK|DKK|PLN|kr\.?|zł)"
)
_NUMBER = re.compile(
    rf"(?P<sign>[+-]?)\s*(?:{_CURRENCY}\s*(?P<inner>[+-]?))?(?P<digits>[\d.,](?:[\d.,' ]*[\d.,])?)"
    rf"(?P<power>[eE][+-]?\d{{1,3}})?\s*(?:%|{_CURRENCY})?(?P<after>-?)",
    re.ASCII,
)
_DIGITS = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?P<group>[{other}'"
        rf" ])(?:\d{{3}}(?P=group))*\d{{3}}|[1-9]\d?(?:{other}\d\d)+{other}\d{{3}})(?:{point}\d*)?"
    )
    for mark, point, other in (("point", r"\.", ","), ("comma", ",", r"\."))
}
_MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
_TIME = re.compile(
    r"(?:[ t]|, )(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)? ?(z|utc|[+-]\d\d:?\d\d)?$"
)


def tidy(cell: Any) -> str:
    """The cell as text, without stray spaces."""
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return " ".join(unicodedata.normalize("NFC", str(cell)).replace("\u200b", "").split())


def key(cell: Any) -> str:
    """What two spellings of one name or category share. Spreadsheets turn 007 and 7.0 into 7."""
    return re.sub(r"^(-?)0*(\d+)(\.0+)?$", r"\1\2", tidy(cell).casefold())


def number_readings(cell: Any) -> dict[str, float]:
    """The cell's value with each decimal mark ("point", "comma") under which it is a number.

    Currency and percent signs are dropped, so 12% is 12.

    >>> number_readings("1,234"), number_readings("(€ 1.234,50)")
    ({'point': 1234.0, 'comma': 1.234}, {'comma': -1234.5})
    """
    if isinstance(cell, int | float | Decimal) and not isinstance(cell, bool):
        return dict.fromkeys(_DIGITS, float(cell)) if math.isfinite(cell) else {}
    text = tidy(cell).replace("−", "-").replace("’", "'").removeprefix("'")
    bracketed = re.fullmatch(rf"({_CURRENCY}?) ?\((.*)\)", text)
    found = (
        _NUMBER.fullmatch(f"-{bracketed[1]}{bracketed[2].strip()}" if bracketed else text)
        if len(text) < 400
        else None
    )
    if not found or not re.search(r"\d", found["digits"]):
        return {}
    sign = found["sign"] + (found["inner"] or "") + found["after"]
    readings = {}
    for mark, pattern in _DIGITS.items():
        if len(sign) < 2 and pattern.fullmatch(found["digits"]):
            digits = re.sub(
                r"[^\d.]" if mark == "point" else r"[^\d,]", "", found["digits"]
            ).replace(",", ".")
            readings[mark] = float(sign + digits + (found["power"] or ""))
    return {mark: value for mark, value in readings.items() if math.isfinite(value)}


def date_readings(cell: Any) -> dict[str, float]:
    """The cell's days since 1970 with each order ("dmy", "mdy") under which it is a date.

    >>> date_readings("2 Jan 1970"), date_readings("01/31/1970 12:00")
    ({'dmy': 1.0, 'mdy': 1.0}, {'mdy': 30.5})
    """
    text = tidy(cell).casefold()
    if len(text) > 60:
        return {}
    if re.fullmatch(
        r"[2-6]\d{4}(\.\d+)?", text, re.ASCII
    ):  # a spreadsheet's count of days since 1900
        return dict.fromkeys(("dmy", "mdy"), float(text) - 25_569)
    seconds, clock = 0, _TIME.search(text)
    if clock:
        hour = int(clock[1]) % 12 + 12 * (clock[4] == "pm") if clock[4] else int(clock[1])
        text, seconds = text[: clock.start()], 3600 * hour + 60 * int(clock[2]) + int(clock[3] or 0)
    readings = {}
    for order, (year, month, day) in _date_parts(text).items():
        # Two-digit years are read as spreadsheets read them.
        full_year = int(year) + (0 if len(year) == 4 else 2000 if int(year) < 30 else 1900)
        try:
            date = datetime.date(full_year, int(month), int(day))
        except ValueError:
            continue
        readings[order] = (date - datetime.date(1970, 1, 1)).days + seconds / 86_400
    return readings


def _date_parts(text: str) -> dict[str, tuple[str, Any, str]]:
    if found := re.fullmatch(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)", text):
        first, separator, second, year = found.groups()
        day_first = {"dmy": (year, second, first)}
        return day_first if separator == "." else {**day_first, "mdy": (year, first, second)}
    text = re.sub(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? |(?<=\d)(?:st|nd|rd|th)\b", "", text)
    for pattern in (
        r"(?P<y>\d{4})[-/.](?P<m>\d\d?|[a-z]{3,9})[-/.](?P<d>\d\d?)",
        r"(?P<y>\d{4})-(?P<m>\d\d)(?P<d>)",
        r"(?P<d>\d\d?)\.?[- /]?(?P<m>[a-z]{3,9})\.?,?[- /]?(?P<y>\d{4}|\d\d)",
        r"(?P<m>[a-z]{3,9})\.?[- ](?P<d>\d\d?),?[- ](?P<y>\d{4}|\d\d)",
        r"(?P<m>[a-z]{3,9})\.?[- ](?P<y>\d{4})(?P<d>)",
    ):
        if found := re.fullmatch(pattern, text):
            named = (
                number for number, month in enumerate(_MONTHS, 1) if month.startswith(found["m"])
            )
            month = found["m"] if found["m"].isdigit() else next(named, 0)
            return dict.fromkeys(("dmy", "mdy"), (found["y"], month, found["d"] or "1"))
    return {}
