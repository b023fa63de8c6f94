"""Dates, durations and decimals keep their precision, and a zoned time is its instant in UTC."""

import datetime
import json
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from consonant.data import date_readings, duration_reading
from tests.cli.tables import PREDICT, both_ways, learnt, predictions, write

DAY = datetime.timedelta(days=1)
EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
offsets = st.integers(-12 * 60, 14 * 60).map(
    lambda minutes: datetime.timezone(datetime.timedelta(minutes=minutes))
)
moments = st.datetimes(
    datetime.datetime(1900, 1, 1), datetime.datetime(2100, 1, 1), timezones=offsets
)
durations = st.timedeltas(-1000 * DAY, 1000 * DAY)


@given(moments, offsets)
def test_one_instant_has_one_value_in_any_zone(moment, zone):
    days = date_readings(moment.isoformat())["dmy"]
    assert days == pytest.approx((moment - EPOCH) / DAY, abs=1e-11, rel=0)
    elsewhere = moment.astimezone(zone)
    for spelling in (elsewhere, f"{elsewhere:%d %b %Y %H:%M:%S.%f %z}"):
        assert date_readings(spelling)["dmy"] == days


@pytest.mark.parametrize(
    "time",
    ["12:00", "12:00Z", "12:00 UTC", "14:00+02", "7:00 AM GMT-5", "13:00+01:00[Europe/Rome]"],
)
def test_spellings_of_a_zone(time):
    assert date_readings(f"1970-01-01 {time}")["dmy"] == 0.5


@given(durations)
def test_a_duration_is_read_back(length):
    spellings = [length, pd.Timedelta(length)]
    if length.days >= 0:
        spellings.append(pd.Timedelta(length).isoformat())
    assert [duration_reading(cell) for cell in spellings] == [length / DAY] * len(spellings)


@pytest.mark.parametrize("text", ["", "p", "pt", "2:1", "12", "1:99:00", "days", "P1M"])
def test_what_is_no_duration(text):
    assert duration_reading(text) is None


def save(table, name):
    if name.endswith("xlsx"):
        openpyxl = pytest.importorskip("openpyxl")
        book = openpyxl.Workbook()
        for row in [list(table), *table.astype(object).to_numpy().tolist()]:
            book.active.append(row)
        book.save(name)
    else:
        table.to_parquet(name) if name.endswith("parquet") else table.to_csv(name, index=False)


@pytest.mark.parametrize("name", ["t.csv", "t.parquet", "t.xlsx"])
def test_fractions_of_a_second_and_decimals_are_kept(run, name):
    steps = pd.to_timedelta(np.arange(20) * 25, unit="ms")
    amounts = [Decimal(k) / 10**12 for k in range(20)]
    table = pd.DataFrame({"at": pd.Timestamp("2025-03-01 10:00") + steps, "took": steps})
    save(table.assign(amount=amounts, y=np.arange(20) / 2), name)
    X = learnt(name).X
    np.testing.assert_allclose((X["at"] - X["at"][0]) * 86_400, steps.total_seconds(), atol=1e-6)
    np.testing.assert_allclose(X.took * 86_400, steps.total_seconds(), rtol=1e-12)
    assert X.amount.tolist() == list(map(float, amounts))


@pytest.fixture
def hours(run):
    times = pd.date_range("2025-03-01", periods=48, freq="h", tz="UTC")
    write("old.csv", at=times, y=np.arange(48) + 0.5)
    write("new.csv", at=["2025-03-01T20:00Z", "2025-03-02T05:00+09:00", "2025-03-01 20:00"])


def test_one_instant_in_two_zones_gets_one_answer(run, hours):
    found = predictions(both_ways(run))
    assert found == [found[0]] * 3
    zoned = pd.DataFrame({"at": [pd.Timestamp("2025-03-01 15:00", tz="America/New_York")]})
    zoned.to_parquet("new.parquet")
    assert predictions(run("predict new.parquet --model m")) == pytest.approx(found[:1])


def test_a_model_that_was_trained_without_zones_still_ignores_them(run, hours):
    run("fit old.csv --target y --out m")
    with zipfile.ZipFile("m") as new, zipfile.ZipFile("older", "w") as old:
        manifest = json.loads(new.read("manifest.json"))
        manifest["schema"]["exact_times"] = False
        old.writestr("manifest.json", json.dumps(manifest))
        for member in set(new.namelist()) - {"manifest.json"}:
            old.writestr(member, new.read(member))
    write("new.csv", at=["2025-03-01 20:00:00.9+09:00", "2025-03-01 20:00"])
    first, second = predictions(run("predict new.csv --model older"))
    assert first == second


def test_a_date_far_ahead_is_read(run, hours):
    write("new.csv", at=["9999-12-31"])
    assert predictions(run(PREDICT))[0] > 1e6


@pytest.mark.parametrize("name", ["t.csv", "t.parquet", "t.xlsx"])
@pytest.mark.parametrize("task", ["", "--task regression"])
def test_a_target_of_durations_is_refused_with_the_remedy(run, name, task):
    save(pd.DataFrame({"y": pd.to_timedelta(np.arange(1, 30), unit="min")}), name)
    run(f"next {name} --column y {task}").refused("holds durations", "as numbers in the unit")
