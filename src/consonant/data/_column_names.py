"""What a column's name says it is: a time, a date of birth, or a code for subjects."""

from __future__ import annotations

import re

_BIRTH_WORDS = frozenset(
    {"birth", "birthday", "birthdate", "birthdt", "birthyear", "birthyr", "born", "bday", "bdate"}
    | {"dob", "yob", "dateofbirth", "yearofbirth", "brthdtc"}
    | {"geburtsdatum", "geburtstag", "geboortedatum", "naissance", "nacimiento", "nascimento"}
)

YEAR_WORDS = frozenset({"year", "yr", "yyyy", "fy", "fyear"})
MONTH_WORDS = frozenset({"month", "mo", "mon", "mth", "mnth"})
QUARTER_WORDS = frozenset({"quarter", "qtr"})
DAY_WORDS = frozenset({"day"})
# These count periods. "time" and "day" may just as well measure a duration.
_PERIOD_WORDS = (
    YEAR_WORDS
    | MONTH_WORDS
    | QUARTER_WORDS
    | {"week", "wk", "period", "trend", "date", "datetime", "timestamp", "ds"}
    | {"yearmonth", "yearmon", "yearweek", "yearquarter", "yearqtr", "yyyymm", "yyyymmdd"}
)
_TIME_WORDS = _PERIOD_WORDS | DAY_WORDS | {"time", "t", "timestep"}
# With any other word, as in "year built" or "time to failure", a name is about something else.
_QUALIFIERS = frozenset(
    {"id", "idx", "index", "key", "no", "nr", "num", "number", "step", "stamp", "of"}
    | {"calendar", "fiscal", "financial", "tax", "report", "reporting", "survey", "data", "obs"}
    | {"observation", "order", "sale", "sales", "sold", "transaction", "invoice", "ending"}
)
_SUBJECT_WORDS = frozenset(
    {"id", "subject", "subj", "patient", "participant", "person", "respondent", "individual"}
    | {"customer", "client", "user", "student", "household", "animal", "site", "cluster"}
    | {"store", "shop", "firm", "company", "school", "hospital", "item", "sku", "product"}
)
_NUMBER_WORDS = frozenset({"no", "nr", "number", "code", "key"})
_CYCLES = ((MONTH_WORDS, 12), (QUARTER_WORDS, 4))
_YEARS = (1900, 2100)


def is_birth_date(name: object) -> bool:
    """Tell whether a column's name says that it holds dates of birth.

    Such a date describes a subject, and does not say when its row was recorded.

    Parameters
    ----------
    name : str
        The column's name.

    Returns
    -------
    bool
        True for a name such as "DOB", "date_of_birth" or "birthDate".

    Examples
    --------
    >>> is_birth_date("Date of birth"), is_birth_date("order_date")
    (True, False)
    """
    words = words_of(name)
    return "".join(words) in _BIRTH_WORDS or not _BIRTH_WORDS.isdisjoint(words)


def names_time(name: object) -> bool:
    """Whether the name says when a row was recorded, as "year" and "Week No" do."""
    words = telling_words(name)
    is_place_in_cycle = len(words) > 1 and "of" in words_of(name)  # as "week of year" is
    return bool(words) and words <= _TIME_WORDS and not is_place_in_cycle


def names_period(name: object) -> bool:
    """Whether it says so in a way that no duration would be named."""
    return names_time(name) and not _PERIOD_WORDS.isdisjoint(words_of(name))


def may_hold_times(name: str, least: float, greatest: float) -> bool:
    """Tell from its name and its range alone whether a column of numbers seems to be the time.

    Parameters
    ----------
    name : str
        The column's name.
    least, greatest : float
        Its range.

    Returns
    -------
    bool
        False for what may be a duration, or a month or a quarter of the year.

    Examples
    --------
    >>> may_hold_times("month", 1, 36), may_hold_times("month", 1, 12)
    (True, False)
    """
    are_years = _YEARS[0] <= least and greatest <= _YEARS[1]
    is_period = names_period(name) or (names_time(name) and are_years)
    return is_period and not is_place_in_year(name, greatest)


def is_place_in_year(name: object, greatest: float) -> bool:
    words = telling_words(name)
    return any(words <= names and greatest <= most for names, most in _CYCLES)


def names_subject(name: object) -> bool:
    """Whether the name is that of a code for people or things, as "patient" and "plot_id" are."""
    words = [word for word in words_of(name) if word not in _NUMBER_WORDS]
    return bool(words) and (words[-1] == "id" or set(words) <= _SUBJECT_WORDS)


def telling_words(name: object) -> set[str]:
    return set(words_of(name)) - _QUALIFIERS


def words_of(name: object) -> list[str]:
    """In lower case, split at anything but a letter, and where a capital follows a small one."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return re.findall(r"[^\W\d_]+", spaced.casefold())
