import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import consonant as cn
from consonant.cli._event_text import parse_event
from consonant.data import date_readings
from consonant.imprecise._answers import escaped_label
from consonant.tables import number_readings

amounts = st.decimals(-(10**9), 10**9, places=2)


@given(
    amounts,
    st.sampled_from([",.", ".,", " ,", "\u00a0,", "'."]),
    st.sampled_from(["{}", "${}", "{} €", "{}%", " CHF {} "]),
)
def test_a_number_is_read_back_in_any_spelling(amount, marks, frame):
    spelled = frame.format(f"{amount:,}".translate(str.maketrans(",.", marks)))
    assert number_readings(spelled) == {"point" if marks[1] == "." else "comma": float(amount)}


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_float_is_read_back_exactly(value):
    assert number_readings(repr(value))["point"] == value


@pytest.mark.parametrize(
    "text", ["1,2,3", "12 34", "1.2.3", "--1", "1_000", "inf", "1e999", "$", "5 kg", "2020-01", "."]
)
def test_what_is_not_a_number(text):
    assert number_readings(text) == {}


@given(
    st.dates(datetime.date(1930, 1, 1), datetime.date(2029, 12, 31)),
    st.sampled_from(
        [
            "%Y-%m-%d",
            "%d.%m.%Y",
            "%d/%m/%y",
            "%d-%b-%y",
            "%A, %B %d, %Y",
            "%Y/%m/%d 00:00",
            "%Y-%m-%dT00:00:00Z",
        ]
    ),
)
def test_a_date_is_read_back(date, spelling):
    assert date_readings(date.strftime(spelling))["dmy"] == (date - datetime.date(1970, 1, 1)).days


@given(st.text() | st.text("0123456789.,-<>=|\\ e$()/:"))
def test_any_text_is_read_or_refused_in_words(text):
    assert all(np.isfinite([*number_readings(text).values(), *date_readings(text).values()]))
    try:
        assert isinstance(parse_event(text, None), cn.imprecise.Event)
    except ValueError as error:
        assert "--event" in str(error) or "lower end first" in str(error)


@given(amounts, amounts)
def test_events_on_numbers(a, b):
    low, high = sorted([float(a), float(b)])
    y = np.array([low - 1, low, high, high + 1])
    for text, expected in [
        (f"> {low}", y > low),
        (f"<={low}", y <= low),
        (f"{low}..{high}", (low <= y) & (y <= high)),
        (f"<{low} | >= {high}", (y < low) | (y >= high)),
    ]:
        np.testing.assert_array_equal(parse_event(text, None).on_labels(y)[0], expected)


@given(st.lists(st.text("ab|\\>", min_size=1), min_size=1, unique=True))
def test_a_set_as_it_is_written_is_an_event(labels):
    assert parse_event("|".join(map(escaped_label, labels)), labels) == labels
