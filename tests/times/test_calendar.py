"""A calendar is found from the dates, and goes on as pandas' own date ranges do."""

import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consonant.data import Calendar, Times, read_times


def continued(column, n, series=None, frequency=None):
    """The calendar, and the n labels after the latest time."""
    times = read_times(column, "t")
    calendar = Calendar.of(times, series, frequency)
    last = calendar.positions(times).max()
    return calendar, calendar.labels(last + np.arange(1, n + 1))


SIX_DAYS = pd.offsets.CustomBusinessDay(weekmask="Mon Tue Wed Thu Fri Sat")
GULF_DAYS = pd.offsets.CustomBusinessDay(weekmask="Sun Mon Tue Wed Thu")
FREQUENCIES = [
    ("min", "every minute", 60),
    ("15min", "every 15 minutes", 96),
    ("h", "hourly", 24),
    ("6h", "every 6 hours", 4),
    ("bh", "hourly in opening hours", 8),
    ("D", "daily", 7),
    ("3D", "every 3 days", 1),
    ("B", "working days", 5),
    (SIX_DAYS, "6 days a week", 6),
    (GULF_DAYS, "5 days a week", 5),
    ("W-WED", "weekly", 52),
    ("2W-FRI", "fortnightly", 26),
    ("4W-SUN", "every 4 weeks", 13),
    ("MS", "monthly", 12),
    ("ME", "monthly", 12),
    ("BME", "monthly", 12),
    ("BMS", "monthly", 12),
    ("QS", "quarterly", 4),
    ("QE-JAN", "quarterly", 4),
    ("BQE", "quarterly", 4),
    ("6MS", "half-yearly", 2),
    ("YS", "yearly", 1),
    ("YE-JUN", "yearly", 1),
]


@pytest.mark.parametrize("is_gappy", [False, True])
@pytest.mark.parametrize(("freq", "name", "season"), FREQUENCIES)
def test_a_calendar_goes_on_as_pandas_does(freq, name, season, is_gappy):
    dates = pd.date_range("2001-03-07", periods=150, freq=freq)
    rng = np.random.default_rng(0)
    rows = rng.permutation([*rng.choice(119, 100, replace=False), 119, 119] if is_gappy else 120)
    calendar, labels = continued(dates[rows], 30)
    assert (calendar.name, calendar.season) == (name, season)
    assert labels.tolist() == dates[120:].tolist()
    positions = calendar.positions(read_times(dates, "t"))
    assert np.diff(positions).tolist() == [1] * 149


@settings(max_examples=60, deadline=None)
@given(
    st.dates(datetime.date(1950, 1, 1), datetime.date(2100, 1, 1)),
    st.sampled_from(["h", "D", "W", "MS", "ME", "QS", "QE", "YS", "YE"]),
    st.integers(2, 5),
)
def test_two_or_three_rows_are_enough(start, freq, n):
    dates = pd.date_range(start, periods=n + 3, freq=freq)
    assert continued(dates[:n], 3)[1].tolist() == dates[n:].tolist()


@pytest.mark.parametrize(
    ("cells", "following"),
    [
        (["Nov-24", "Dec-24"], ["Jan-25", "Feb-25"]),
        (["Nov-29", "Dec-29", "Jan-30"], ["Feb-30"]),
        (["APRIL 2025", "MAY 2025"], ["JUNE 2025"]),
        (["2025 Apr", "2025 May"], ["2025 Jun"]),
        (["11/2025", "12/2025"], ["01/2026"]),
        (["9/2025", "12/2025", "11/2025"], ["1/2026"]),
        (["2025/11", "2025/12"], ["2026/01"]),
        (["2025M11", "2025M12"], ["2026M01"]),
        (["2025-11", "2025-12"], ["2026-01"]),
        (["2025 Q3", "2025 Q4"], ["2026 Q1"]),
        (["Q3 2025", "Q4 2025"], ["Q1 2026"]),
        (["2025Q4"], ["2026Q1"]),
        (["2025-Q3", "2025-Q4"], ["2026-Q1"]),
        (["2024 H2", "2025 H1", "2025 H2"], ["2026 H1"]),
        (["2020-W51", "2020-W52"], ["2020-W53", "2021-W01"]),
        (["2024-W51", "2024-W52"], ["2025-W01"]),
        (["31.12.2023", "31.01.2024"], ["29.02.2024", "31.03.2024"]),
        (["2023-11-15", "2023-12-15"], ["2024-01-15"]),
        (["2023-11-30", "2023-12-30", "2024-01-30"], ["2024-02-29", "2024-03-30"]),
        (["9/29/2025", "9/30/2025"], ["10/1/2025"]),
        (["Monday, March 31st, 2025", "Tuesday, April 1st, 2025"], ["Wednesday, April 2nd, 2025"]),
        (["1/13/25 10:00 PM", "1/13/25 11:00 PM", "1/13/25 9:00 PM"], ["1/14/25 12:00 AM"]),
        (["2025-01-01T22:00:00.000Z", "2025-01-01T23:00:00.000Z"], ["2025-01-02T00:00:00.000Z"]),
        (["2025-01-01 08:30", "2025-01-02 08:30"], ["2025-01-03 08:30"]),
        ([202511, 202512], [202601]),
        ([202511.0, 202512.0], [202601.0]),
        (["202511", "202512"], ["202601"]),
        ([202451, 202452], [202501]),
        ([20243, 20244, 20251], [20252]),
        ([20250130, 20250131], [20250201]),
        ([20241231, 20250131], [20250228]),
        ([2025013122, 2025013123], [2025020100]),
        ([45658, 45689, 45717], [45748]),
        ([1735686000, 1735689600], [1735693200]),
        ([1735603200000, 1735689600000], [1735776000000]),
        (["2025.10", "2025.11", "2025.12"], ["2026.01"]),
        ([2024.3, 2024.4, 2025.1, 2025.2, 2025.3, 2025.4], [2026.1]),
        (["2009-10", "2010-11", "2011-12"], ["2012-13"]),
        (["FY 2023/2024"], ["FY 2024/2025"]),
        (["1982.5", "1982.75"], ["1983", "1983.25"]),
        ([2023, 2024], [2025]),
        ([1990, 2000, 2010], [2020]),
        ([1982.25, 1982.5, 1982.75], [1983.0, 1983.25]),
        ([1982.25, 1982.3333, 1982.4167], [1982.5, 1982.5833]),
        ([1982.75, 1982.83, 1982.92], [1983.0, 1983.08]),
        ([-1, 0, 1], [2, 3]),
        ([15, 5, 10, 25], [30, 35]),
        ([0.5, 1.0, 1.5], [2.0]),
        (["Week 8", "Week 9"], ["Week 10"]),
        (["008", "009"], ["010"]),
        ([datetime.date(2025, 1, 31), datetime.date(2025, 2, 28)], [datetime.date(2025, 3, 31)]),
        (pd.period_range("2025Q3", periods=2, freq="Q-MAR"), [pd.Period("2026Q1", "Q-MAR")]),
        (pd.period_range("2025-01-06", periods=2, freq="W"), [pd.Period("2025-01-20", "W")]),
    ],
)
def test_labels_go_on_as_the_column_was_written(cells, following):
    labels = continued(cells, len(following))[1].tolist()
    assert labels == following
    assert type(labels[0]) is type(following[0])


@pytest.mark.parametrize("decimals", [3, 4, 10])
@pytest.mark.parametrize(
    ("start", "per_unit"), [(1991, 12), (1991, 52), (1991.1, 365.25 / 7), (1991.5, 260), (1, 7)]
)
def test_fractions_as_r_writes_them(start, per_unit, decimals):
    exact = start + np.arange(405) / per_unit
    rows = np.delete(np.arange(400), [7, 100, 101])
    calendar, labels = continued(exact[rows].round(decimals), 5)
    positions = calendar.positions(read_times(exact[rows].round(decimals), "t"))
    assert (positions - positions[0]).tolist() == rows.tolist()
    assert calendar.season == round(per_unit)
    np.testing.assert_allclose(labels, exact[400:], atol=max(10.0**-decimals, 1e-8), rtol=0)


def test_holidays_are_gaps_and_may_move_a_week():
    days = pd.bdate_range("2024-01-01", "2024-12-27").drop(["2024-03-29", "2024-12-25"])
    calendar, labels = continued(days, 1)
    assert (calendar.name, labels[0]) == ("working days", pd.Timestamp("2024-12-30"))
    assert np.ptp(calendar.positions(read_times(days, "t"))) == len(days) + 1

    weeks = read_times(days.to_series().resample("W").max(), "t")
    assert set(np.diff(Calendar.of(weeks).positions(weeks))) == {1}


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(("n_series", "n_rows"), [(1, 40), (300, 2), (50, 6)])
def test_a_sparse_log_is_daily(n_series, n_rows, seed):
    rng = np.random.default_rng(seed)
    series = np.repeat(np.arange(n_series), n_rows)
    seconds = rng.integers(0, 730 * 86_400, len(series))
    for unit in (1, 60, 86_400):
        stamps = pd.Timestamp("2023-01-01") + pd.to_timedelta(seconds // unit * unit, unit="s")
        calendar, labels = continued(stamps, 1, series)
        assert calendar.name == "daily"
        assert labels[0] == stamps.max().normalize() + pd.Timedelta(days=1)


def test_a_busy_log_is_daily_and_a_late_logger_is_not():
    rng = np.random.default_rng(0)
    start = pd.Timestamp("2025-01-01")
    busy = start + pd.to_timedelta(rng.integers(0, 30 * 1440, 3000), unit="min")
    assert continued(busy, 1)[0].name == "daily"
    late = start + pd.to_timedelta(600 * np.arange(500) + rng.integers(-9, 10, 500), unit="s")
    calendar, labels = continued(late, 1)
    assert labels[0] == start + pd.Timedelta(minutes=5000)
    assert set(np.diff(calendar.positions(read_times(late, "t")))) == {1}


@pytest.mark.parametrize("freq", ["B", "W-MON", "ME", "QS"])
@pytest.mark.parametrize("odd", ["D", "17D", "5h"])
def test_one_odd_series_leaves_the_calendar_alone(freq, odd):
    usual = pd.date_range("2020-01-01", periods=30, freq=freq)
    others = pd.date_range("2020-01-03", periods=400, freq=odd)
    series = np.repeat(np.arange(5), [30] * 4 + [400])
    calendar = Calendar.of(read_times(np.concatenate([usual] * 4 + [others]), "t"), series)
    assert calendar.name == Calendar.of(read_times(usual, "t")).name
    assert calendar.labels(calendar.positions(read_times(usual, "t"))).tolist() == usual.tolist()


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("start", ["2025-03-28", "2025-10-24"])
@pytest.mark.parametrize("freq", ["h", "30min", "D", "MS", "bh"])
def test_a_change_of_the_clocks_makes_no_gap_and_no_repeat(freq, start, as_text):
    dates = pd.date_range(start, periods=130, freq=freq, tz="Europe/Berlin")
    column = dates.astype(str) if as_text else dates
    calendar, labels = continued(column[:129], 1)
    assert set(np.diff(calendar.positions(read_times(column, "t")))) == {1}
    if as_text:  # text does not say when the clocks will change next
        assert labels[0][:19] == column[129][:19]
    else:
        assert labels[0] == dates[129]
        assert labels.dtype == dates.dtype


@pytest.mark.parametrize(
    ("frequency", "period"),
    [("hourly", "h"), ("daily", "D"), ("weekly", "W"), ("monthly", "M"), ("yearly", "Y")],
)
def test_a_frequency_gathers_a_log_into_periods(frequency, period):
    seconds = np.random.default_rng(0).integers(0, 10**8, 200)
    stamps = pd.Timestamp("1968-11-05") + pd.to_timedelta(seconds, unit="s")
    times = read_times(stamps, "t")
    calendar = Calendar.of(times, frequency=frequency)
    labels = calendar.labels(calendar.positions(times))
    assert labels.tolist() == stamps.to_period(period).start_time.tolist()


def test_the_frequency_that_is_found_anyway_keeps_its_days():
    assert continued(["2025-01-31", "2025-02-28"], 1, frequency="monthly")[1][0] == "2025-03-31"


def test_what_has_no_calendar():
    with pytest.raises(ValueError, match="one of 'hourly'"):
        continued([2024, 2025], 1, frequency="M")
    with pytest.raises(ValueError, match="plain count"):
        continued([1, 2], 1, frequency="daily")
    with pytest.raises(ValueError, match="no row has a time"):
        continued([None, "NA"], 1)
    with pytest.raises(ValueError, match="plain count"):
        Times.joined(read_times([1], "t"), read_times([2025], "t"))
