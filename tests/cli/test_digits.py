"""Numbers for people: rounded outward, to the digits that an interval's width supports."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from consonant.tables import Piece, shown_cells, shown_width

INF = math.inf
ANY_FLOAT = st.floats(allow_nan=False)
USUAL = st.floats(-1e7, 1e7) | st.decimals(-1000, 1000, places=2).map(float)
ONE_LEVEL = ["low_90", "prediction", "high_90"]
TWO_LEVELS = ["low_99", *ONE_LEVEL, "high_99"]


def ascending(n_values, numbers=ANY_FLOAT):
    return st.one_of(
        st.lists(each, min_size=n_values, max_size=n_values) for each in (numbers, USUAL)
    ).map(sorted)


def read(text):
    return float(text.replace(",", ""))


def shown(values, limits=(-INF, INF)):
    """One answer, given and returned from its lowest end to its highest."""
    names = ONE_LEVEL if len(values) == 3 else TWO_LEVELS
    order = [name for name in ["prediction", *ONE_LEVEL[::2], *TWO_LEVELS[::4]] if name in names]
    piece = Piece.of_frame(pd.DataFrame([values], columns=names)[order])
    (row,) = shown_cells(replace(piece, limits=limits))
    return [row[order.index(name)] for name in names]


@given(ascending(5))
def test_shown_intervals_hold_the_true_ones_each_other_and_the_prediction(values):
    numbers = list(map(read, shown(values)))
    assert numbers == sorted(numbers)
    assert numbers[0] <= values[0] and numbers[1] <= values[1]
    assert numbers[3] >= values[3] and numbers[4] >= values[4]


@given(ascending(5), st.booleans())
def test_rounding_never_passes_a_limit(values, touches):
    least, low, prediction, high, greatest = values
    limits = (low, high) if touches else (least, greatest)
    shown_low, shown_prediction, shown_high = map(read, shown([low, prediction, high], limits))
    assert limits[0] <= shown_low <= low and high <= shown_high <= limits[1]
    assert shown_low <= shown_prediction <= shown_high


@given(ascending(3))
def test_no_sign_is_made_up(values):
    for value, text in zip(values, shown(values), strict=True):
        assert not text.startswith("-") or (value < 0 and read(text) < 0)


@given(USUAL, st.floats(1e-3, 1e7), st.floats(0, 1), st.integers(-200, 200))
def test_rounding_adds_little_and_leaves_few_digits(low, width, share, power):
    low, prediction, high = (10.0**power * x for x in (low, low + share * width, low + width))
    ends = [Fraction(text.replace(",", "")) for text in shown([low, prediction, high])[::2]]
    true_width = Fraction(high) - Fraction(low)
    assert ends[1] - ends[0] <= 1.101 * true_width
    if min(abs(low), abs(high)) > true_width / 10:
        unit = Fraction(10) ** math.ceil(math.log10(true_width / 201))
        assert all(end % unit == 0 for end in ends)


@given(st.integers(-999, 999), st.integers(1, 19), st.integers(-30, 30))
def test_round_ends_stay_as_they_are(first, n_units, power):
    low, high = float(f"{first}e{power}"), float(f"{first + n_units}e{power}")
    assert list(map(read, shown([low, low, high]))) == [low, low, high]


@given(st.lists(st.integers(-(10**14), 10**14), min_size=3, max_size=3).map(sorted))
def test_whole_numbers_get_no_decimals(values):
    texts = shown(values)
    assert "." not in "".join(texts)
    assert read(texts[0]) <= values[0] and values[2] <= read(texts[2])


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([481203.7, 545740.2989786069, 610276.9], "481,000 546,000 611,000"),
        ([0.1, 0.2, 0.3], "0.10 0.20 0.30"),
        ([-0.004, -0.001, 1.0], "-0.01 0.00 1.00"),
        ([-1.0, -0.0, -0.0], "-1.00 0.00 0.00"),
        ([12.3, 310.0, 9021.0], "10 300 9,100"),
        ([-INF, 545740.3, 610276.9], "-inf 546,000 611,000"),
        ([0.0, 299.5234, 301.2012], "0.0 299.5 301.3"),
        ([-INF, 545740.2989786069, INF], "-inf 545,740 inf"),
        ([2.5, 2.5, 2.5], "2.5 2.5 2.5"),
        ([math.pi] * 3, "3.1415 3.1416 3.1416"),
        ([545740.2989786068, 545740.2989786069, 545740.298978607], "545,740 545,740 545,741"),
        ([math.nan, 1 / 3, math.nan], " 0.33333 "),
        ([1.234e-9, 2.345e-9, 3.456e-9], "1.2e-9 2.3e-9 3.5e-9"),
        ([1.234e20, 2.345e20, 3.456e20], "1.2e+20 2.3e+20 3.5e+20"),
        ([3, 5, 8], "3 5 8"),
    ],
)
def test_examples(values, expected):
    assert " ".join(shown(values)) == expected


def test_an_end_stops_at_a_limit_that_is_not_round():
    assert shown([1.5, 120.0, 253.7], limits=(1, 255)) == ["1", "120", "255"]
    assert shown([3.0, 120.0, 253.7], limits=(-INF, 255)) == ["3", "120", "255"]


def test_each_row_and_each_target_has_its_own_digits():
    middle = np.array([123.456, 123.456])
    columns = {}
    for target, half in {"low_90": np.array([0.5, 50]), "b": np.array([5, 0.05])}.items():
        columns[f"{target}_prediction_2"] = middle
        columns[f"{target}_low_97.5_2"] = middle - half
        columns[f"{target}_high_97.5_2"] = middle + half
    assert shown_cells(Piece.of_answers(columns)) == [
        ["123.46", "122.95", "123.96", "123.5", "118.4", "128.5"],
        ["123", "73", "174", "123.456", "123.406", "123.506"],
    ]


@given(st.floats(0, 1))
def test_bounds_on_a_probability_and_p_values_go_outward(value):
    names = ["lower_probability", "upper_probability", "p_value"]
    (row,) = shown_cells(Piece.of_answers(dict.fromkeys(names, np.array([value]))))
    lower, upper, p_value = map(read, row)
    assert 0 <= lower <= value <= p_value <= upper <= 1
    assert upper - lower < 0.00101


def test_own_cells_stay_as_typed_unless_they_were_computed():
    cells = {
        "729.526495207286": "729.526495207286",
        123456.78: "123456.78",
        -122.2573419: "-122.2573419",
        1234567890123.0: "1234567890123",
        545740.2989786069: "545740",
        0.1 + 0.2: "0.3",
        float(np.float32(0.1)): "0.1",
        (1 / 3, None): "[0.333333, null]",
        "a\x1b": r"a\x1b",
        None: "",
    }
    piece = Piece(["prediction"], [pd.Series(list(cells), dtype=object)], n_inputs=1)
    assert shown_cells(piece) == [[text] for text in cells.values()]


def test_widths_in_sentences():
    assert list(map(shown_width, [0.0, 99.96, 1234567, INF])) == ["0", "100", "1,230,000", "inf"]


def test_years_have_no_commas():
    assert shown([1974, 1981, 1987]) == ["1974", "1981", "1987"]
    assert shown([1974.0, 1981.5, 1987.0]) == ["1,974.0", "1,981.5", "1,987.0"]
    masses = pd.DataFrame([[1981, 1974, 1987], [3981, 3974, 3987]])
    masses.columns = ["prediction", "low_90", "high_90"]
    assert [row[0] for row in shown_cells(Piece.of_frame(masses))] == ["1,981", "3,981"]
