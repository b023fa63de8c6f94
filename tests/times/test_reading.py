"""A column of times reads the same in every type and spelling, or is refused with the cause."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consonant.data import Calendar, Times, UnreadableTime, date_readings, read_times

EPOCH = datetime.date(1970, 1, 1)
dates = st.dates(datetime.date(1930, 1, 1), datetime.date(2029, 12, 1))


def days(column, **options):
    return read_times(column, "t", **options).values.tolist()


def since_1970(*texts):
    return [(datetime.date.fromisoformat(text) - EPOCH).days for text in texts]


@given(dates, st.sampled_from(["%b-%y", "%y-%b", "%Y %b", "%m/%Y", "%Y/%m", "%YM%m", "%B, %Y"]))
def test_a_month_is_its_first_day(date, spelling):
    assert date_readings(date.strftime(spelling))["dmy"] == (date.replace(day=1) - EPOCH).days


@given(dates, st.sampled_from(["%Y Q{}", "Q{} %Y", "%YQ{}", "%Y-Q{}", "{}Q%y", "q{}-%y"]))
def test_a_quarter_is_its_first_day(date, spelling):
    quarter = pd.Period(date, "Q")
    text = date.strftime(spelling.format(quarter.quarter))
    assert date_readings(text)["dmy"] == (quarter.start_time.date() - EPOCH).days


@given(dates)
def test_an_iso_week_is_its_monday(date):
    assert days([date.strftime("%G-W%V")]) == [(date - EPOCH).days - date.weekday()]
    assert days([date.strftime("%G-W%V-%u")]) == [(date - EPOCH).days]


@given(st.lists(st.datetimes(datetime.datetime(1000, 1, 1)), min_size=1), st.sampled_from(" T"))
def test_a_column_read_at_once_is_its_cells_read_one_by_one(moments, separator):
    texts = [moment.isoformat(separator) for moment in moments]
    expected = [date_readings(text)["dmy"] for text in texts]
    assert days(texts) == expected
    assert days(np.array(moments, dtype="datetime64[us]")) == expected


@settings(max_examples=200, deadline=None)
@given(
    st.lists(st.text("0129-/.: QWjan{}", max_size=10), min_size=1, max_size=4)
    | st.lists(st.floats() | st.integers() | st.none(), min_size=1, max_size=4)
    | st.lists(st.floats(1990, 1992) | st.integers(1, 9), min_size=1, max_size=6)
    | st.lists(st.datetimes(max_value=datetime.datetime(5000, 1, 1)), min_size=1, max_size=4)
)
def test_any_column_gets_a_calendar_or_is_refused_in_words(column):
    try:
        times = read_times(column, "t")
    except UnreadableTime as error:
        assert str(error).startswith("in 't', ")
        return
    times = times.take(~np.isnan(times.values))
    if len(times):
        calendar = Calendar.of(times)
        positions = calendar.positions(times)
        assert np.all(np.diff(positions[np.argsort(times.values)]) >= 0)
        assert len(calendar.labels(positions)) == len(times)
        assert calendar.season >= 1
        assert calendar.name


MOMENTS = pd.Series(pd.to_datetime(["2025-01-01", None, "2025-02-01"]))
DATES = [datetime.date(2025, 1, 1), None, datetime.date(2025, 2, 1)]


@pytest.mark.parametrize(
    "column",
    [
        MOMENTS,
        MOMENTS.astype("category"),
        MOMENTS.dt.to_period("M"),
        MOMENTS.dt.tz_localize("UTC"),
        MOMENTS.astype("timestamp[us][pyarrow]"),
        MOMENTS.tolist(),
        MOMENTS.to_numpy().astype("datetime64[M]"),
        pd.DatetimeIndex(MOMENTS),
        DATES,
        pd.Series(DATES, dtype="date32[pyarrow]"),
        pl.Series(DATES),
        pl.Series(DATES).cast(pl.Datetime("ms", "UTC")),
        pl.Series(["Jan-25", None, "Feb-25"]),
        pl.Series([202501, None, 202502]),
        pa.chunked_array([DATES]),
        pa.chunked_array([MOMENTS.dt.tz_localize("UTC")]),
        pd.Series([20250101, None, 20250201], dtype="Int64"),
        pd.Series([" 1 Jan 2025", "NA", "2025-02"], index=[5, 3, 1]),
        np.array([2025, np.nan, 2025.0833], dtype="float32"),
    ],
    ids=lambda column: f"{type(column).__name__}-{getattr(column, 'dtype', '')}",
)
def test_every_type_of_column_gives_the_same_days(column):
    times = read_times(column, "t")
    first, last = since_1970("2025-01-01", "2025-02-01")
    np.testing.assert_array_equal(times.values, [first, np.nan, last])
    assert times.is_dated
    assert Calendar.of(times).name == "monthly"
    assert read_times(times, "t") is times


def test_day_and_month_are_settled_by_the_column_then_the_option_then_the_calendar():
    assert days(["01/02/2025", "13/02/2025"], order="mdy") == since_1970("2025-02-01", "2025-02-13")
    assert days(["01/02/2025", "01/03/2025"], order="mdy") == since_1970("2025-01-02", "2025-01-03")
    for start, n_months in [("2024-11", 4), ("2025-01", 12)]:
        months = pd.date_range(start, periods=n_months, freq="MS")
        assert (
            days(months.strftime("%d/%m/%Y")) == days(months.strftime("%m/%d/%Y")) == days(months)
        )
    with pytest.raises(ValueError, match="'01/02/2025' could be read day first or month first"):
        days(["01/01/2025", "01/02/2025", "01/03/2025"])


def test_earlier_rows_settle_what_a_few_cells_cannot():
    assert days([2025], like=read_times(range(1, 2025), "t")) == [2025]
    assert days([2025], like=read_times([2024.5, 2024.75], "t")) == since_1970("2025-01-01")
    assert days(["02/01/2025"], like=read_times(["01/31/2025"], "t")) == since_1970("2025-02-01")
    assert days(["Jan-30"], like=read_times(["Dec-29"], "t")) == since_1970("2030-01-01")
    with pytest.raises(ValueError, match="'202513' is not a time like the rest"):
        days([202513], like=read_times([202512], "t"))


@pytest.mark.parametrize(
    ("column", "cause", "row"),
    [
        (["2025-01-01", "2025-01-01", "soon"], "'soon' is not a date like the rest", 2),
        (["2025-02-28", "2025-02-30"], "'2025-02-30' is not a date", 1),
        ([*range(202401, 202413), 202501, 202513], "'202513' is not a time like the rest", 13),
        (["north", "south"], "'north' is no date or number of a period", 0),
        ([True, False], "'True' is no date", 0),
        (["Jan-30", "Jan-31", "Feb-01"], "without a year", 0),
        ([f"Jan-{day:02}" for day in range(1, 32)], "without a year", 0),
    ],
)
def test_a_cell_that_is_no_time_is_named(column, cause, row):
    with pytest.raises(UnreadableTime, match=cause) as caught:
        days(column)
    assert caught.value.row == row


def test_joined_times_keep_each_row_s_clock():
    winter = read_times(["2025-03-29 00:00+01:00", "2025-03-30 00:00+01:00"], "t")
    both = Times.joined(winter, read_times(["2025-03-31 00:00+02:00"], "t", like=winter))
    assert np.diff(both.local) == pytest.approx([1, 1])
    assert both.take(slice(2)).values.tolist() == winter.values.tolist()
    assert both == both.take(np.arange(3)) != winter
    calendar = Calendar.of(both)
    assert calendar.labels(calendar.positions(both) + 1)[2] == "2025-04-01 00:00+02:00"
