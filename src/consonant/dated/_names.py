"""What a column's name says of its place in time."""

from __future__ import annotations

import re

_BIRTH_WORDS = frozenset(
    {"birth", "birthday", "birthdate", "birthdt", "birthyear", "birthyr", "born", "bday", "bdate"}
    | {"dob", "yob", "dateofbirth", "yearofbirth", "brthdtc"}
    | {"geburtsdatum", "geburtstag", "geboortedatum", "naissance", "nacimiento", "nascimento"}
)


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


def words_of(name: object) -> list[str]:
    """In lower case, split at anything but a letter, and where a capital follows a small one."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return re.findall(r"[^\W\d_]+", spaced.casefold())
