import subprocess
import sys

import numpy as np
import pytest
from matplotlib import pyplot
from scipy import stats
from sklearn.linear_model import Ridge

import consonant as cn
from consonant import nonconformity as nc
from consonant.plot._contours import _thinned
from tests.helpers import regression


@pytest.fixture(autouse=True)
def drawn_and_closed():
    yield
    for number in pyplot.get_fignums():
        pyplot.figure(number).canvas.draw()
    pyplot.close("all")


def test_labels():
    contour = cn.transduce(["A"] * 20 + ["$B$"] * 30 + ["C"] * 50, nc.InverseFrequency())
    assert [[bar.get_height() for bar in bars] for bars in contour.plot(alpha=0.3).containers] == [
        [51 / 101, 1],
        [21 / 101],
    ]
    ax = contour.credal_set().plot()
    assert len(ax.patches[0].get_xy()) == 5 and "empirical pmf" in ax.get_legend_handles_labels()[1]
    assert cn.LabelContour(np.eye(4), range(4)).plot().images[0].get_array().shape == (4, 4)
    with pytest.raises(ValueError, match="needs 3 labels"):
        cn.LabelContour([1, 1], ["a", "b"]).credal_set().plot()


def test_numbers():
    contour = cn.transduce([1, 2, 4, 7, 11], nc.MeanDistance())
    given = pyplot.subplots()[1]
    assert contour.plot(given, alpha=0.5) is given
    heights, edges, _ = given.patches[1].get_data()
    assert np.diff(edges)[heights > 0].sum() == pytest.approx(7.5)
    assert contour.credal_set().plot().patches[0].get_data().values.max() == 1
    X, y = regression(60)
    batch = cn.CrossRegressor(Ridge(), random_state=0).fit(X, y).predict_contour(X)
    assert [len(lines.get_segments()) for lines in batch.plot(y=y).collections] == [60] * 3
    assert len(batch.region(0.1).plot().collections) == 1


def test_hulls_evaluations_and_martingales():
    for members in (
        [stats.norm(0, 1), stats.norm(9, 1)],
        [stats.poisson(2), stats.poisson(30)],
        [[0.9, 0.1, 0], [0, 0.1, 0.9]],
    ):
        ax = cn.CredalHull(members).plot()
        assert len(ax.lines) == len(ax.patches) == 2
    result = cn.evaluate(cn.CrossRegressor(Ridge()), *regression(60), alpha=[0.1, 0.5])
    np.testing.assert_array_equal(result.plot().containers[0][0].get_ydata(), result.accuracy())
    assert len(cn.martingale(np.arange(30)).plot().lines[0].get_ydata()) == 30


@pytest.mark.skipif(not hasattr(stats, "Binomial"), reason="needs SciPy's newer random variables")
def test_a_hull_of_random_variables():
    ax = cn.CredalHull([stats.Normal(), stats.norm(0, 1)]).plot()
    np.testing.assert_allclose(ax.lines[0].get_ydata(), ax.lines[1].get_ydata())
    assert ax.get_ylabel() == "density"
    assert cn.CredalHull([stats.Binomial(n=9, p=0.5)]).plot().get_ylabel() == "probability"


def test_an_object_with_no_picture():
    with pytest.raises(TypeError, match="no picture of a str"):
        cn.plot.draw("text")


WITHOUT_MATPLOTLIB = """
import sys
sys.modules["matplotlib"] = None
import consonant as cn
contour = cn.LabelContour([0.2, 0.5, 1], ["a", "b", "c"])
for draw in (
    contour.plot,
    contour.credal_set().plot,
    lambda: cn.plot.label_contour(contour),
    lambda: cn.plot.picture(contour, "svg"),
):
    try:
        draw()
    except ModuleNotFoundError as error:
        print(error)
"""


def test_matplotlib_is_missed_only_when_drawing():
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_MATPLOTLIB], text=True)
    assert printed.count("this needs matplotlib, which comes with the plot extra") == 4


def test_a_new_label_gets_a_bar_only_where_it_matters():
    def names(values):
        ax = cn.transduce(values, nc.InverseFrequency()).plot()
        return [tick.get_text() for tick in ax.get_xticklabels()]

    assert names(["A", "B"] * 20) == ["A", "B"]
    assert names(["A"] * 20 + ["(other)"]) == ["\\(other)", "A", "(other)"]


def test_counts_are_bars_that_stop_at_their_limits():
    model = cn.InductiveRegressor("precomputed", bounds=(0, 3), integer=True)
    contour = model.calibrate([0] * 19, [0] * 9 + [1] * 9 + [2]).predict_contour([1.0])[0]
    values, edges, _ = contour.plot().patches[0].get_data()
    heights = values[np.searchsorted(edges, np.arange(-1, 5)) - 1]
    assert heights.tolist() == [0, 11 / 20, 1, 11 / 20, 2 / 20, 0]

    upper, edges, lower = contour.credal_set().plot().patches[0].get_data()
    for y in range(-1, 4):
        step = np.searchsorted(edges, y + 0.5) - 1
        assert upper[step] == contour.upper_probability(~cn.above(y))
        assert lower[step] == contour.lower_probability(~cn.above(y))


def test_a_distribution_and_a_one_sided_contour():
    model = cn.InductiveRegressor("precomputed").calibrate([0] * 5, [-3, -1, 0, 2, 6])
    upper, edges, lower = model.predict_distribution([10]).plot().patches[0].get_data()
    assert edges[1:-1].tolist() == [7, 9, 10, 12, 16]
    np.testing.assert_allclose([lower, upper], [np.arange(6) / 6, np.arange(1, 7) / 6])
    with pytest.raises(TypeError, match="single row"):
        model.predict_distribution([10, 11]).plot()
    heights = model.predict_contour([10], side="upper")[0].plot(alpha=0.4).patches[0].get_data()[0]
    assert heights[0] == 1 and (np.diff(heights) <= 0).all()


def test_reliability():
    result = cn.evaluation.Reliability([0.25] * 4 + [0.9], [True, False, False, False, True], "$x$")
    points = result.plot().containers[0].lines[0].get_xydata()
    assert points.tolist() == [[0.25, 0.25], [0.9, 1]]


@pytest.mark.parametrize("shape", ["box", "ellipsoid"])
def test_two_of_several_targets(shape):
    X, y = regression(200)
    Y = np.column_stack([y, X[:, 0] * X[:, 1], y + X[:, 2] ** 2])
    contour = cn.JointRegressor(Ridge(), shape, random_state=0).fit(X, Y).predict_contour(X[:40])
    ax = contour[0].plot(alpha=[0.5, 0.1], y=Y[0], targets=(2, 0))
    region = contour[0].region(0.1)
    np.testing.assert_allclose(ax.patches[0].get_xy().max(axis=0), region.high[[2, 0]], rtol=1e-3)
    assert len(ax.patches) == 2 and ax.get_xlabel() == "target 2"
    assert len(contour.region(0.1).plot(y=Y[:40]).patches) == 30
    assert not contour[0].plot(alpha=0.001).patches


def test_a_curve_of_many_steps_is_thinned_to_what_can_be_seen():
    y = np.random.default_rng(0).exponential(size=20_000)
    contour = cn.transduce(y, nc.MeanDistance())
    heights, edges, _ = contour.plot().patches[0].get_data()
    assert len(heights) < 1100 and heights.max() == 1
    # Each height is the contour's own somewhere within a thousandth of the width.
    points = np.linspace(edges[0], edges[-1], 3000)[3:-3]
    drawn = heights[np.searchsorted(edges, points, "right") - 1]
    reach = np.ptp(edges) / 1000
    nearby = np.array([contour(points + shift) for shift in (-reach, 0, reach)])
    is_at_the_peak = np.abs(points - y.mean()) < reach
    assert np.all(drawn >= nearby.min(axis=0))
    assert np.all((drawn <= nearby.max(axis=0)) | is_at_the_peak)


def test_thinning_keeps_a_narrow_peak_and_a_narrow_gap():
    values = np.full(50_000, 0.5)
    values[[12_345, 34_567]] = [1, 0]
    edges, thinned = _thinned(np.arange(50_001.0), values)
    assert edges[[thinned.argmax(), thinned.argmin()]].tolist() == [12_345, 34_567]
    assert len(thinned) < 1100
