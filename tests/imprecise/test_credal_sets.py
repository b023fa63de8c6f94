"""Closed forms against the worked values, linear programs and enumeration."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.spatial import ConvexHull, Delaunay

import consonant as cn
from tests.helpers import PAPER, number, subsets

EXAMPLE = PAPER["section_5_2"]
ABC = cn.LabelContour(number(EXAMPLE["contour"]), EXAMPLE["labels"])
approx = pytest.approx

contours = st.lists(st.integers(0, 6), min_size=1, max_size=4).flatmap(
    lambda v: st.permutations([*v, 6])
)
contours = contours.map(lambda v: cn.LabelContour(np.array(v) / 6, range(len(v))))
weights = st.lists(st.integers(0, 5), min_size=5, max_size=5)


def pmf_from(weights, size):
    pmf = np.array(weights[:size]) + np.eye(size)[0]
    return pmf / pmf.sum()


def constraints(contour):
    """One row for each event, and its upper probability."""
    events = subsets(contour.labels)
    table = np.array([[label in event for label in contour.labels] for event in events], float)
    return table, np.array([contour.upper_probability(event) for event in events])


def marginal_vectors(contour):
    values = contour.values
    for order in map(list, permutations(range(len(values)))):
        yield np.diff(np.maximum.accumulate(values[order]), prepend=0)[np.argsort(order)]


def as_set(points):
    return {tuple(point) for point in np.round(points, 12)}


def test_the_papers_example():
    credal = ABC.credal_set()
    assert as_set(credal.extreme_points()) == as_set(number(EXAMPLE["extreme_points"]))
    for case in EXAMPLE["expectations"]:
        assert credal.lower_expectation(case["gamble"]) == approx(number(case["lower"]))
        assert credal.upper_expectation(case["gamble"]) == approx(number(case["upper"]))
    assert credal.upper_entropy() * np.log(2) == approx(EXAMPLE["max_entropy_nats"])
    assert credal.lower_entropy() == EXAMPLE["min_entropy"] and credal.contains(
        number(EXAMPLE["min_entropy_pmf"])
    )
    assert credal.nonspecificity() == approx(EXAMPLE["generalised_hartley_bits"])
    assert credal.centroid("gravity") == approx(number(EXAMPLE["centre_of_gravity"]))
    assert 2 * ConvexHull(credal.extreme_points()[:, :2]).volume == approx(
        number(EXAMPLE["fraction_of_simplex_area"])
    )
    table, upper = constraints(ABC)
    for end in number(EXAMPLE["tv_incenter_segment_ends"]):
        assert (upper - table @ end)[1:-1].min() == approx(credal.inradius())
    for case in EXAMPLE["distances"]:
        q = number(case["pmf_q"])
        assert credal.contains(q) is case["member"]
        assert credal.distance(q) == approx(number(case["total_variation"]))
        assert credal.distance(q, "kl") == approx(case["kl_q_to_set_nats"])
        assert credal.distance(q, "reverse_kl") == approx(case["kl_set_to_q_nats"])
        assert credal.projection(q) == approx(number(case["kl_projection"]))
    masses = {frozenset(name): number(mass) for name, mass in EXAMPLE["moebius_masses"].items()}
    assert ABC.focal_sets() == approx(masses) and ABC.capacity().dual().focal_sets() == approx(
        masses
    )
    assert ABC.cloud()[0] == approx(number(EXAMPLE["cloud_lower_function"]))
    assert (
        ABC.event_table().loc["{B, C}"].tolist() == approx([80 / 101, 1])
        and len(ABC.event_table()) == 6
    )


@pytest.mark.parametrize("case", [EXAMPLE, *PAPER["other_contours"]])
def test_worked_centroids(case):
    credal = cn.LabelContour(number(case["contour"]), range(len(case["contour"]))).credal_set()
    keys = {
        "shapley": "shapley_pignistic",
        "vertex_mean": "mean_of_extreme_points",
        "contraction": "contraction_centroid",
        "max_entropy": "max_entropy_pmf",
    }
    for kind, key in keys.items():
        assert credal.centroid(kind) == approx(number(case[key]))
    assert credal.inradius() == approx(number(case["tv_incenter_radius"]))
    assert credal.upper_entropy() == approx(case["max_entropy_bits"])
    assert len(credal.extreme_points()) == case.get("number_of_extreme_points", 4)


@given(contours)
def test_vertices_and_centroids_equal_enumeration(contour):
    credal, vectors = contour.credal_set(), list(marginal_vectors(contour))
    vertices = credal.extreme_points()
    assert (
        as_set(vertices) == as_set(vectors)
        and len(vertices) == len(as_set(vectors)) == credal.count_extreme_points()
    )
    assert credal.centroid("shapley") == approx(np.mean(vectors, axis=0))
    assert credal.centroid("vertex_mean") == approx(vertices.mean(axis=0))
    focal = contour.capacity().dual().focal_sets()
    assert credal.nonspecificity() == approx(
        sum(mass * np.log2(len(s)) for s, mass in focal.items())
    )
    possible = contour.values > 0
    # At the maximum of entropy, moving toward any vertex does not increase it.
    top = credal.centroid("max_entropy")
    assert (
        credal.contains(top)
        and ((vertices - top)[:, possible] @ -np.log(top[possible])).max() < 1e-12
    )
    if possible.sum() > 2:
        flat = vertices[:, possible][:, :-1]
        pieces = Delaunay(flat).simplices
        volumes = np.abs(np.linalg.det(flat[pieces[:, 1:]] - flat[pieces[:, :1]]))
        assert credal.centroid("gravity") == approx(
            np.average(vertices[pieces].mean(axis=1), 0, volumes)
        )


@given(contours.filter(lambda contour: contour.values.min() > 0))
def test_the_contraction_centroid_equals_iterated_linear_programs(contour):
    (table, upper), size = constraints(contour), len(contour.labels)
    table, upper, loose, radii = table[1:-1], upper[1:-1], np.ones(2**size - 2, bool), []
    total = [[1] * size + [0]]
    while loose.any():
        best = linprog([0] * size + [-1], np.column_stack([table, loose]), upper, total, [1])
        radii.append(best.x[-1])
        upper = upper - loose * best.x[-1]
        loose &= best.ineqlin.marginals > -1e-9
    assert contour.credal_set().centroid("contraction") == approx(best.x[:-1])
    assert contour.credal_set().inradius() == approx(radii[0])


@given(contours, weights)
def test_expectations_and_distances_equal_linear_programs(contour, weights):
    credal, size, (table, upper) = contour.credal_set(), len(contour.labels), constraints(contour)
    f, q, eye = np.array(weights[:size]) - 2.0, pmf_from(weights, size), np.eye(size)
    assert credal.lower_expectation(f) == approx(linprog(f, table, upper, [[1] * size], [1]).fun)
    assert credal.upper_expectation(f) == approx(-linprog(-f, table, upper, [[1] * size], [1]).fun)
    rules = np.block([[table, 0 * table], [eye, -eye]])
    nearest = linprog(
        [0] * size + [1] * size, rules, np.r_[upper, q], [[1] * size + [0] * size], [1]
    )
    assert credal.distance(q) == approx(nearest.fun, abs=1e-9)
    p, used = credal.projection(q), q > 0
    assert credal.contains(p)
    if np.isfinite(credal.distance(q, "kl")):
        assert ((credal.extreme_points() - p)[:, used] @ (q[used] / p[used])).max() < 1e-9
    else:
        assert (contour.values[used] == 0).any()


@given(contours, weights)
def test_proposition_6_and_the_cloud(contour, weights):
    pmf, (table, upper) = pmf_from(weights, len(contour.labels)), constraints(contour)
    levels, (gamma, _) = np.arange(13) / 12, contour.cloud()
    covers = all(pmf[contour.region(alpha).mask].sum() >= 1 - alpha - 1e-12 for alpha in levels)
    assert contour.credal_set().contains(pmf) == covers == (table @ pmf <= upper + 1e-12).all()
    assert not covers or all(pmf[gamma >= alpha].sum() <= 1 - alpha + 1e-12 for alpha in levels)


@given(contours, st.lists(weights, min_size=2, max_size=4))
def test_decisions_equal_a_search_of_the_vertices(contour, losses):
    losses = np.array(losses)[:, : len(contour.labels)]
    expected, decision = (
        losses @ contour.credal_set().extreme_points().T,
        contour.credal_set().decide(losses),
    )
    dominated = (expected[:, None] > expected + 1e-9).all(axis=2).any(axis=1)
    np.testing.assert_array_equal(decision.undominated, ~dominated)
    assert expected[decision.best].max() == approx(expected.max(axis=1).min())


def test_a_batch_equals_its_rows_and_losses_go_by_name():
    rng = np.random.default_rng(0)
    credal = cn.LabelContour(
        rng.random((6, 3)).round(1), list("abc"), consonance="lift"
    ).credal_set()
    f, losses = (
        rng.random((6, 3)),
        pd.DataFrame({"c": [0, 5], "a": [9, 1], "b": [1, 1]}, ["go", "stop"]),
    )
    assert credal.upper_expectation(f) == approx(
        [row.upper_expectation(g) for row, g in zip(credal, f, strict=True)]
    )
    for kind in ("shapley", "vertex_mean", "contraction", "max_entropy", "gravity"):
        np.testing.assert_allclose(credal.centroid(kind), [row.centroid(kind) for row in credal])
    by_order = credal.decide({"go": [9, 1, 0], "stop": [1, 1, 5]})
    assert credal.decide(losses).to_frame().equals(by_order.to_frame())


def test_a_thousand_labels():
    contour = cn.LabelContour(np.arange(1, 1001) / 1000, range(1000))
    credal = contour.credal_set()
    assert credal.upper_entropy() == approx(np.log2(1000)) and len(contour.focal_sets()) == 1000
    assert credal.contains(credal.centroid("contraction")) and credal.contains(
        credal.centroid("vertex_mean")
    )
    with pytest.raises(ValueError, match=f"{2**999:,} extreme points"):
        credal.extreme_points()


def test_expectations_and_quantiles_on_numbers():
    case = PAPER["split_regression_expectation"]
    model = cn.InductiveRegressor("precomputed").calibrate([0] * 4, case["absolute_residuals"])
    credal = model.predict_contour([case["prediction"]]).credal_set()[0]
    assert [credal.lower_expectation(), credal.upper_expectation()] == number(
        list(case["unbounded"].values())
    )
    for bounded in case["bounded"]:
        assert credal.upper_expectation(bounds=bounded["bounds"]) == approx(
            number(bounded["upper_mean"])
        )
        assert credal.lower_expectation(bounds=bounded["bounds"]) == approx(
            number(bounded["lower_mean"])
        )
    assert credal.upper_expectation(np.tanh) == approx((1 + np.tanh([1, 2, 3, 4]).sum()) / 5)
    assert credal.upper_expectation(lambda y: y > 2) == approx(
        credal.upper_probability(cn.above(2))
    )
    assert credal.cdf_bounds(2) == approx((0.4, 1)) and credal.cdf_bounds(-4) == approx((0, 0.4))
    assert credal.quantile_bounds(0.5) == (-3, 3) and credal.quantile_bounds(0.8) == (-2, 4)
    with pytest.raises(ValueError, match="outside the bounds"):
        credal.upper_expectation(bounds=(5, 9))
